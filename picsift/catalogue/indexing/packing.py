"""Quantise vectors to four bits a dimension, for those that are many and need not be exact."""

import numpy as np

from picsift.vectors import Vectors

_STEP = 0.335  # standard deviations: the best uniform 16-level step for a Gaussian (Max 1960)
_SCALE = np.dtype("<f4")
# The two signed levels that each byte holds.
_PAIRS = np.stack(np.divmod(np.arange(256), 16), axis=1).astype(np.float32) - 7.5


def packed(vectors: Vectors) -> bytes:
    """Quantise (n, width) vectors into bytes. An odd number of values is padded."""
    step = max(_STEP * float(np.sqrt(np.mean(np.square(vectors)))), 1e-12)
    levels = np.clip(np.floor(vectors.ravel() / step) + 8, 0, 15).astype(np.uint8)
    levels = np.append(levels, np.uint8(0)) if len(levels) % 2 else levels
    return np.array(step, _SCALE).tobytes() + bytes(levels[::2] * 16 + levels[1::2])


def unpacked(blob: bytes, width: int) -> Vectors:
    step = np.frombuffer(blob, _SCALE, 1)[0]
    values = (_PAIRS * step).take(np.frombuffer(blob, np.uint8, offset=4), axis=0).ravel()
    vectors: Vectors = values[: len(values) // width * width].reshape(-1, width)
    return vectors
