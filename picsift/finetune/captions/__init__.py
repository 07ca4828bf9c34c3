"""Teach a model the words of the captions. Importing this loads no torch."""
