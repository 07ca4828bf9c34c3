"""A perceptual signature: a tiny copy of a photo that resizing and re-encoding barely change."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_SIDE = 16  # pixels a side of the tiny picture that a signature is made from
BRIGHTNESS_BYTES = _SIDE * _SIDE
SIGNATURE_BYTES = BRIGHTNESS_BYTES * 3 // 2

# The eight ways to mirror and turn a picture. None leaves it as it is.
TURNS = (None, *Image.Transpose)

# A product shot's border is mostly one light shade, out of 255. The product may touch the rest.
# Set on half of the fashion and COCO photos, and measured by benchmarks/closer_look.py.
_LIGHT, _SAME_SHADE, _PLAIN_SHARE = 200, 8, 0.7


def signature(image: Image.Image) -> bytes:
    """Return 384 bytes: brightness at 16 x 16, then the two colour planes at 8 x 8."""
    rgb = image if image.mode == "RGB" else image.convert("RGB")
    small = rgb.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR, reducing_gap=4)
    brightness, blue, red = small.convert("YCbCr").split()
    return brightness.tobytes() + blue.reduce(2).tobytes() + red.reduce(2).tobytes()


def brightness_of(signature: bytes) -> Image.Image:
    return Image.frombytes("L", (_SIDE, _SIDE), signature[:BRIGHTNESS_BYTES])


def is_product_shot(signature: bytes) -> bool:
    """Return whether the picture has a plain, light background, where nothing small can hide."""
    if len(signature) != SIGNATURE_BYTES:  # it has not been decoded yet
        return False
    shades = np.asarray(brightness_of(signature), float)
    border = np.concatenate([shades[0], shades[-1], shades[1:-1, 0], shades[1:-1, -1]])
    usual = np.median(border)
    return bool(usual >= _LIGHT and np.mean(abs(border - usual) <= _SAME_SHADE) >= _PLAIN_SHARE)


def unpack(signatures: Sequence[bytes]) -> NDArray[np.float32]:
    """Return the signatures as an (n, 384) array of levels centred on zero."""
    levels = np.frombuffer(b"".join(signatures), dtype=np.uint8)
    return np.subtract(levels.reshape(len(signatures), SIGNATURE_BYTES), 128, dtype=np.float32)


@cache
def turned_orders() -> NDArray[np.intp]:
    """Return (8, 384) indices: `levels[order]` is the signature after each of `TURNS`."""
    indices = np.arange(SIGNATURE_BYTES, dtype=np.int32)
    planes = [Image.fromarray(plane[0]) for plane in _planes(indices)]
    orders = []
    for turn in TURNS:
        turned = planes if turn is None else [plane.transpose(turn) for plane in planes]
        orders.append(np.concatenate([np.asarray(plane).ravel() for plane in turned]))
    return np.array(orders, dtype=np.intp)


def orientation_invariant(levels: NDArray[np.float32]) -> NDArray[np.float32]:
    """Map (n, 384) `levels` to (n, 96) features that mirroring and turning leave unchanged.

    Their distances never exceed those of the levels. They are the magnitudes of the lowest DCT
    frequencies. Mirroring changes only their signs, and turning swaps the two sides of the
    diagonal, so the larger of each such pair is put above it.
    """
    parts = []
    for plane in _planes(levels):
        side = plane.shape[-1]
        waves = np.cos(np.pi * np.outer(np.arange(side // 2), np.arange(side) + 0.5) / side)
        waves = (waves / np.linalg.norm(waves, axis=1, keepdims=True)).astype(np.float32)
        spectrum = waves @ plane @ waves.T
        sizes, swapped = np.abs(spectrum), np.abs(spectrum.swapaxes(1, 2))
        below = np.tri(side // 2, dtype=bool)
        sizes = np.where(below, np.minimum(sizes, swapped), np.maximum(sizes, swapped))
        sizes[:, 0, 0] = spectrum[:, 0, 0]  # the mean keeps its sign
        parts.append(sizes.reshape(len(plane), -1))
    return np.concatenate(parts, axis=1)


def _planes(levels: NDArray[Any]) -> list[NDArray[Any]]:
    """Split levels into (n, 16, 16) brightness, and (n, 8, 8) for each colour."""
    parts = np.split(levels, [BRIGHTNESS_BYTES, BRIGHTNESS_BYTES * 5 // 4], axis=-1)
    sides = _SIDE, _SIDE // 2, _SIDE // 2
    return [part.reshape(-1, side, side) for part, side in zip(parts, sides, strict=True)]
