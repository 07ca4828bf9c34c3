"""Teach a small head on the image vectors what "similar" means. Importing this loads no torch."""
