"""Colour spaces that a file names instead of embedding a profile: wide-gamut and HDR ones.

The codes are those of ITU-T H.273, which HEIF, AVIF and PNG share. HDR curves are BT.2100's.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Floats = NDArray[np.floating]
Primaries = tuple[float, float, float, float, float, float]  # x and y of red, green and blue
Curve = Literal["srgb", "gamma 2.2", "pq", "hlg"]

_SRGB: Primaries = (0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
_PRIMARIES: dict[int, Primaries] = {
    9: (0.708, 0.292, 0.170, 0.797, 0.131, 0.046),  # BT.2020
    12: (0.68, 0.32, 0.265, 0.69, 0.15, 0.06),  # Display P3
}
_CURVES: dict[int, Curve] = {16: "pq", 18: "hlg"}
_D65 = (0.9505, 1.0, 1.0891)
_WHITE_NITS = 203  # BT.2408's reference white
_KNEE = 0.75  # of white; brighter light is compressed into what is left
_STEPS = 4095  # of the look-up table from linear light to 8-bit levels
_STRIP_PIXELS = 1 << 18


@dataclass(frozen=True)
class ColourSpace:
    primaries: Primaries
    curve: Curve


ADOBE_RGB = ColourSpace((0.64, 0.33, 0.21, 0.71, 0.15, 0.06), "gamma 2.2")


def coded_space(primaries: int, transfer: int) -> ColourSpace | None:
    """Return the space for these H.273 codes, or None if viewers show it as sRGB."""
    space = ColourSpace(_PRIMARIES.get(primaries, _SRGB), _CURVES.get(transfer, "srgb"))
    return None if space == ColourSpace(_SRGB, "srgb") else space


def from_space(image: Image.Image, space: ColourSpace) -> Image.Image:
    """Convert an RGB picture from `space` to sRGB, a strip at a time to save memory."""
    to_light = _light(np.linspace(0, 1, 256), space.curve).astype(np.float32)
    matrix = np.linalg.solve(_to_xyz(_SRGB), _to_xyz(space.primaries)).T.astype(np.float32)
    thresholds = _light((np.arange(255) + 0.5) / 255, "srgb")
    to_code = np.searchsorted(thresholds, np.linspace(0, 1, _STEPS + 1)).astype(np.uint8)
    pixels = np.array(image).reshape(-1, 3)
    for start in range(0, len(pixels), _STRIP_PIXELS):
        strip = pixels[start : start + _STRIP_PIXELS]
        light = to_light[strip] @ matrix
        if space.curve in ("pq", "hlg"):
            light = _tone_mapped(light)
        strip[:] = to_code[(light.clip(0, 1) * _STEPS + 0.5).astype(np.uint16)]
    return Image.fromarray(pixels.reshape(image.height, image.width, 3))


def _light(signal: Floats, curve: Curve) -> Floats:
    """Convert a signal in 0..1 to linear light, where 1 is paper white."""
    if curve == "srgb":
        return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
    if curve == "gamma 2.2":
        return np.power(signal, 2.2)
    if curve == "pq":
        root = signal ** (1 / 78.84375)
        ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        nits: Floats = 10_000 * ratio ** (1 / 0.1593017578125)
        return nits / _WHITE_NITS
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return np.asarray(np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2 * 1000 / _WHITE_NITS)


def _tone_mapped(light: Floats) -> Floats:
    """Roll highlights off instead of clipping them, all channels alike to keep the hue. (n, 3)"""
    peak = np.maximum(light.max(axis=1, keepdims=True), _KNEE)
    excess = (peak - _KNEE) / (1 - _KNEE)
    mapped: Floats = light * (_KNEE + (1 - _KNEE) * excess / (1 + excess)) / peak
    return mapped


def _to_xyz(primaries: Primaries) -> Floats:
    x, y = np.array(primaries[0::2]), np.array(primaries[1::2])
    columns = np.stack([x, y, 1 - x - y])
    matrix: Floats = columns * np.linalg.solve(columns, _D65)
    return matrix
