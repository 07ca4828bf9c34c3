"""Everything that a reader, who holds the read-only token, may use.

Whatever is not listed here is refused, so a new route, page, action or `Library` method is closed
to readers until it is added. Add only what changes nothing and shows nothing but the library's
photos. A `Library` method is listed here even when a listed page or route is what calls it.
"""

from picsift.errors import InputError

# The guard sets this header on every request that it lets in, over any that the client sent.
ROLE_HEADER = "x-picsift-role"
OWNER, READER = "owner", "reader"

# Each route by its method and its path as declared. GET includes HEAD.
READER_ROUTES = {
    "GET /api/albums",
    "GET /api/docs",
    "GET /api/home",
    "GET /api/map",
    "GET /api/months",
    "GET /api/openapi.json",
    "GET /api/photos",
    "GET /api/timeline",
    "GET /api/trips",
    "GET /api/search",
    "POST /api/search",
    "GET /api/download",
    "GET /photos/{id:int}",
    "GET /photos/{id:int}/thumbnail",
    "GET /photos/{id:int}/large",
    "GET /photos/{id:int}/original",
    "GET /photos/{id:int}/playback",
    "GET /photos/{id:int}/video",
    "GET /photos/{id:int}/video/{number:int}",
    "GET /page/activity",
    "GET /page/downloads/{id}",
    "GET /page/faces/{id:int}",
    "GET /page/feeds/{id}",
    "POST /page/feeds/{id}/shown",
    "GET /page/feeds/{id}/months",
    "GET /page/feeds/{id}/months/{month}",
    "GET /page/filters",
    "GET /page/home",
    "POST /page/pictures",
    "GET /page/pictures/{id}",
    "GET /page/pictures/{id}/large",
    "GET /page/towns",
    "GET /assets",
    # Streamlit's own: its page and scripts, its settings and its websocket.
    "GET /",
    "GET /_stcore/host-config",
    "GET /_stcore/stream",
}

# The messages that a reader's browser may send over Streamlit's websocket.
READER_MESSAGES = {"rerun_script", "stop_script", "app_heartbeat"}

READER_PAGES = {"search", "albums", "places"}

# The kinds of action that a grid offers and that a script may send to a page.
READER_ACTIONS = {"download", "similar", "more", "less"}

READER_LIBRARY = {
    "album",
    "album_picks",
    "albums",
    "browse",
    "choices",
    "dropped_folder",
    "faces_in",
    "files_of",
    "highlights",
    "interpret",
    "labels_of",
    "moments_of",
    "months",
    "originals",
    "photos_by_id",
    "picture",
    "place_map",
    "playback",
    "portrait",
    "saved_searches",
    "search",
    "subfolders",
    "tags_of",
    "text_of",
    "thumbnail",
    "thumbnails_to_come",
    "timeline",
    "transcript",
    "trips",
    "video_file",
    "video_piece",
    "zipped",
}

# The parameters of those methods that take text. Any other string is checked as a path.
TEXT_PARAMETERS = {"avoid", "facet", "name", "people", "sort", "start", "text"}

# Their parameters that take photos. A hidden one is refused, as if the library did not have it.
PHOTO_PARAMETERS = {
    "chosen",
    "like",
    "photo",
    "photo_id",
    "photo_ids",
    "photos",
    "unlike",
    "videos",
}

READER_APP_STATE = {
    "cached_jobs",
    "contents",
    "downloads",
    "feeds",
    "page_of",
    "pictures",
    "ready",
    "revision",
}


class NotAllowed(InputError):
    """A reader has asked for something that only the owner may do."""

    def __init__(self, message: str = "This token can only search, view and download.") -> None:
        super().__init__(message)
