"""Pixels and text become unit vectors."""

from picsift.embedder.embedder import DEFAULT_MODEL, Embedder
from picsift.embedder.info import ModelInfo
from picsift.embedder.towers import ImageTower, Reading

__all__ = ["DEFAULT_MODEL", "Embedder", "ImageTower", "ModelInfo", "Reading"]
