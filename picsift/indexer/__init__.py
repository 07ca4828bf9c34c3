"""Scan folders, run the extractors that are due, and replay the catalogue into Qdrant."""
