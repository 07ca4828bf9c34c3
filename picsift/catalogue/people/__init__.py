"""Faces, people, and what someone has decided about them."""
