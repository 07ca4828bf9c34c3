"""One file a page. `picsift.web.frame` lists them."""
