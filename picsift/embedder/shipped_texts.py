"""Text vectors that are installed with picsift, so that nobody waits for them to be embedded."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from picsift.vectors import Vectors, unit

_FOLDER = Path(__file__).with_name("texts")


def shipped_texts(text_fingerprint: str) -> dict[str, Vectors]:
    found: dict[str, Vectors] = {}
    for path in _FOLDER.glob(f"{text_fingerprint}*.npz"):
        with np.load(path) as stored:
            vectors = unit(stored["centre"] + stored["steps"] * stored["codes"])
            found |= zip(stored["texts"].tobytes().decode().split("\n"), vectors, strict=True)
    return found


def ship(name: str, texts: Sequence[str], vectors: Vectors) -> None:
    """Store vectors at one byte a number, which is finer than the int8 tower's own rounding.

    The file's `name` must start with the text tower's fingerprint.
    """
    centre = vectors.mean(axis=0)
    steps = np.abs(vectors - centre).max(axis=0) / 127
    _FOLDER.mkdir(exist_ok=True)
    np.savez(
        _FOLDER / f"{name}.npz",
        texts=np.frombuffer("\n".join(texts).encode(), np.uint8),
        centre=centre,
        steps=steps,
        codes=np.round((vectors - centre) / steps).astype(np.int8),
    )
