"""Parse the dates, places, names and exclusions in a typed query."""
