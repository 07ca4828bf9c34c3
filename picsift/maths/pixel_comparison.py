"""Test whether two pictures differ only by resizing and re-encoding.

Embeddings cannot tell: a model puts two colours of one shirt closer than a photo and its small
copy. The limits are in 8-bit levels, grow with the pair's own noise, and were set with
benchmarks/duplicates.py.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Plane = NDArray[np.float32]

_SIDE = 128  # the longer side, in pixels, at which `difference` compares
_MAX_NOISE = 5.0
_MAX_LOCAL_CHANGE = 10.0
_MAX_SHIFT = 0.2  # pixels at the compared size
_MAX_ROUNDING = 1.1  # pixels of a small copy
_SHAPE_TOLERANCE = 0.02
_CONTRAST = 30  # local contrast or saturation at which codecs' errors double

DETAIL_SIDE = 512  # the `side` to decode at for `same_detail`
_DETAIL = 1024  # the longer side, in pixels, at which `same_detail` compares
_PAPER = 0.4  # the share of a page that is within 16 levels of one tone


def difference(first: Image.Image, second: Image.Image) -> float:
    """Return at most 1 for copies, and more if the shape, any position or any colour differs."""
    width, height = min(first.width, second.width), min(first.height, second.height)
    stretch = (first.width * second.height) / (first.height * second.width)
    if abs(np.log(stretch)) > _SHAPE_TOLERANCE + 1 / min(width, height):
        return np.inf
    # At least halving both averages away the block edges and ringing of the poorer one.
    factor = min(_SIDE / max(width, height), 0.5)
    size = max(2, round(width * factor)), max(2, round(height * factor))
    one, other = _planes(first, size), _planes(second, size)
    mean, change = (one + other) / 2, one - other
    if first.size != second.size:
        change[0] -= _rounding_error(mean[0], change[0], _MAX_ROUNDING * factor)
        change[0, [0, -1]] = change[0, :, [0, -1]] = 0  # an edge may have been padded or cropped
    noise = float(np.sqrt(np.mean(change[0] ** 2)))
    if _shift(mean[0], change[0]) > _MAX_SHIFT:
        return np.inf
    unexplained = change[0] / (1 + _contrast(mean[0]) / _CONTRAST)
    return max(
        noise / _MAX_NOISE,
        _tone_change(mean[0], unexplained) / (1.5 + noise),
        float(np.sqrt(_blur(unexplained**2, 3).max())) / min(4 + 2 * noise, _MAX_LOCAL_CHANGE),
        _colour_change(mean[1:], change[1:]) / (2 + 0.8 * noise),
    )


def same_detail(first: Image.Image, second: Image.Image) -> bool:
    """Return whether two large pictures with equal thumbnails also agree in detail.

    They do not if one spot, such as a digit of an invoice, differs far more than edges generally
    do.
    """
    width, height = min(first.width, second.width), min(first.height, second.height)
    factor = min(_DETAIL / max(width, height), 0.5)
    size = max(4, round(width * factor)), max(4, round(height * factor))
    one, other = (
        np.asarray(image.convert("L").resize(size, Image.Resampling.BILINEAR), np.float32)
        for image in (first, second)
    )
    mean, change = (one + other) / 2, one - other
    if first.size != second.size:
        change -= _rounding_error(mean, change, _MAX_ROUNDING * factor)
    local = np.sqrt(np.abs(_blur(change[1:-1, 1:-1] ** 2, 3)))
    contrast = _contrast(mean)[1:-1, 1:-1]
    # Take at least 1% of the pixels, or a lone mark on a smooth background would be compared only
    # with itself.
    edges = contrast >= min(contrast.max() / 3, np.quantile(contrast, 0.99))
    return bool(local.max() <= 12 + 4 * np.median(local[edges]))


def is_page(thumbnail: Image.Image) -> bool:
    """Return whether a picture is mostly one tone, as a document or a screenshot is."""
    counts = np.convolve(thumbnail.convert("L").histogram(), np.ones(16))
    return bool(counts.max() >= _PAPER * thumbnail.width * thumbnail.height)


def _planes(image: Image.Image, size: tuple[int, int]) -> Plane:
    """Return the (3, h, w) YCbCr planes of the resized picture."""
    small = image.convert("RGB").resize(size, Image.Resampling.BILINEAR).convert("YCbCr")
    return np.stack([np.asarray(band) for band in small.split()], dtype=np.float32)


def _rounding_error(brightness: Plane, change: Plane, limit: float) -> Plane:
    """Return the part of `change` explained by moving each border by at most `limit` pixels.

    Halving an odd size leaves half a pixel over, which each program pads, crops or spreads.
    """
    down, across = np.gradient(brightness)
    y, x = (np.linspace(0, 1, side, dtype=np.float32) for side in brightness.shape)
    edges = np.reshape(
        [down * y[:, None], down * (1 - y[:, None]), across * x, across * (1 - x)], (4, -1)
    )
    moves = np.linalg.solve(edges @ edges.T + np.eye(4) * change.size / 4, edges @ change.ravel())
    if np.abs(moves).max() > limit:
        return np.zeros_like(change)
    explained: Plane = (moves @ edges).reshape(change.shape).astype(np.float32)
    return explained


def _shift(brightness: Plane, change: Plane) -> float:
    """Estimate the translation between two pictures, in pixels (Lucas and Kanade, 1981)."""
    slopes = np.reshape(np.gradient(brightness), (2, -1))
    # The identity keeps a blank picture, whose motion cannot be seen, from seeming to move.
    normal = slopes @ slopes.T + np.eye(2) * change.size
    return float(np.linalg.norm(np.linalg.solve(normal, slopes @ change.ravel())))


def _tone_change(brightness: Plane, change: Plane) -> float:
    """Return the largest mean change among four bands of brightness, in which noise cancels."""
    bands = (brightness.ravel() / 64).astype(np.intp)
    return float(np.abs(np.bincount(bands, change.ravel()) / (np.bincount(bands) + 30)).max())


def _contrast(brightness: Plane) -> Plane:
    deviation: Plane = np.sqrt(np.abs(_blur(brightness**2, 5) - _blur(brightness, 5) ** 2))
    return deviation


def _colour_change(colour: Plane, change: Plane) -> float:
    saturation = _blur(np.abs(colour - 128).max(axis=0), 15)
    return float((np.abs(_blur(change, 15)) / (1 + saturation / _CONTRAST)).max())


def _blur(planes: Plane, window: int) -> Plane:
    from scipy.ndimage import uniform_filter

    blurred: Plane = uniform_filter(planes, window, axes=(-2, -1))
    return blurred
