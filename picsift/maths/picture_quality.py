"""Measure a picture's colourfulness and sharpness. A thumbnail is enough for both."""

import math

import numpy as np
from PIL import Image

_DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))
_REACH = 3  # pixels from an edge to either of its sides
_STRONGEST = 0.002  # the share of pixels that stand for a picture's strongest colours or edges
_FAINTEST_EDGE = 12  # levels of 255


def colourfulness(image: Image.Image) -> float:
    """Return how far a picture's most colourful spots are from grey, in 8-bit levels.

    A tone that follows the brightness, as sepia does, counts for a quarter.
    """
    pixels = np.asarray(image.reduce(4).convert("YCbCr"), np.float32).reshape(-1, 3) - 128
    curve, colour = np.vander(pixels[:, 0] / 128, 3), pixels[:, 1:]
    tone = curve @ np.linalg.lstsq(curve, colour, rcond=None)[0]
    spots = np.quantile(np.hypot(*(colour - tone).T), 1 - _STRONGEST)
    return float(spots + np.hypot(*tone.T).mean() / 4)


def sharpness(image: Image.Image) -> float | None:
    """Return the share of its strongest edges' contrast that a picture gains within one pixel.

    It is 1 for a perfect edge, and falls to 1/6 as edges get wider. Only the strongest edges count,
    so a sharp face against a soft background is sharp. The worst direction counts, since camera
    shake smears only one. Returns None for a picture without edges, such as a clear sky.
    """
    grey = np.asarray(image.convert("L"), np.int16)
    height, width = grey.shape
    if min(height, width) <= 4 * _REACH:
        return None

    def strongest_step(down: int, right: int, before: int, after: int) -> float:
        def moved(by: int) -> np.ndarray:
            top, left = _REACH + by * down, _REACH + by * right
            return grey[top : top + height - 2 * _REACH, left : left + width - 2 * _REACH]

        return _mean_of_largest(np.abs(moved(after) - moved(-before)), _STRONGEST * grey.size)

    shares = [
        strongest_step(*direction, 0, 1) / contrast
        for direction in _DIRECTIONS
        if (contrast := strongest_step(*direction, _REACH, _REACH)) >= _FAINTEST_EDGE
    ]
    return min(shares, default=None)


def _mean_of_largest(levels: np.ndarray, count: float) -> float:
    """Return the mean of the `count` largest of some (rows, columns) small natural numbers."""
    # If that many columns reach a level, no lower level matters. This leaves few to be counted.
    peaks = np.sort(levels.max(axis=0))
    floor = peaks[-math.ceil(count)] if count <= len(peaks) else 0
    counts = np.bincount(levels[levels >= floor])[::-1]
    kept = np.diff(np.minimum(counts.cumsum(), count), prepend=0)
    return float(np.arange(len(counts))[::-1] @ kept / kept.sum())
