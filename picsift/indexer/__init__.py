"""Files become catalogue rows, and catalogue rows become Qdrant points."""
