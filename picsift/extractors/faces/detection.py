"""Detect faces with YuNet (Wu, Peng and Yu, 2023).

The published network takes only 640 by 640 pixels. A picture shares one such input, the sheet, with
a small copy of itself, in which a face that fills the frame is small enough for YuNet. If there are
small faces, the picture is also searched in tiles.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]  # (height, width, 3), BGR
# (n, 15), as OpenCV gives them: left, top, width, height, five landmarks, and the score.
Detections = NDArray[np.float32]

SHEET = 640
LEAST_SCORE = 0.7  # benchmarks/people.py, on the first half of the group photos
GLIMPSE_SCORE = 0.5  # enough to ask for a closer look
_MARGIN = 160  # of the sheet, kept for the small copy
_MOST_ENLARGED = 2.0
_SMALL = 24  # a face narrower than this on the sheet has rough landmarks, and missed neighbours
_CLOSER = 2.7  # the zoom of the second detection, in tiles, for small faces
_OVERLAP = 96  # of tiles: wider than any face that needs them
_SAME_FACE = 0.5  # of the smaller box


def detect(network: Any, image: Image.Image) -> Detections:
    """Return the faces in `image`, from left to right. `network` is a `cv2.FaceDetectorYN`."""
    short, long = sorted(image.size)
    scale = min(SHEET / long, (SHEET - _MARGIN) / short, _MOST_ENLARGED)
    whole, large = _overview(network, _reduced(image, scale), scale)
    looks = [whole, large]
    closer = min(scale * _CLOSER, 1)
    if closer > 1.3 * scale and (whole[:, 2] * scale < _SMALL).any():
        looks.insert(0, np.concatenate(list(_tiles(network, _reduced(image, closer), closer))))
    faces = _distinct(np.concatenate([look[np.argsort(-look[:, 14])] for look in looks]))
    return faces[np.argsort(faces[:, 0])]


def pixels_of(image: Image.Image) -> Pixels:
    return np.asarray(cv2.cvtColor(np.asarray(image), cv2.COLOR_RGB2BGR), np.uint8)


def _overview(network: Any, main: Pixels, scale: float) -> tuple[Detections, Detections]:
    """Return the faces found in the picture, and those found in its small copy."""
    reduction = min((_MARGIN - 16) / min(main.shape[:2]), 0.5)
    small = _scaled(main, main.shape[1::-1], reduction)
    wide = main.shape[1] >= main.shape[0]
    left, top = (0, SHEET - small.shape[0]) if wide else (SHEET - small.shape[1], 0)
    found = _look(network, (main, 0, 0), (small, left, top))
    on_small = (found[:, :2] + found[:, 2:4] / 2 >= (left, top)).all(axis=1)
    return (
        moved_by(found[~on_small], 0, 0, scale),
        moved_by(found[on_small], -left, -top, scale * reduction),
    )


def _tiles(network: Any, picture: Pixels, scale: float) -> Iterator[Detections]:
    height, width = picture.shape[:2]
    for top in _starts(height):
        for left in _starts(width):
            found = _look(network, (picture[top : top + SHEET, left : left + SHEET], 0, 0))
            # A face that an inner edge cuts is whole on the next tile, or in the overview.
            clear_of_start = (found[:, :2] > 4) | (left == 0, top == 0)
            at_end = left + SHEET >= width, top + SHEET >= height
            clear_of_end = (found[:, :2] + found[:, 2:4] < SHEET - 4) | at_end
            wanted = (clear_of_start & clear_of_end).all(axis=1) & (found[:, 2] < 2 * _OVERLAP)
            yield moved_by(found[wanted], left, top, scale)


def _starts(length: int) -> list[int]:
    count = max(1, math.ceil((length - _OVERLAP) / (SHEET - _OVERLAP)))
    return [round(start) for start in np.linspace(0, max(0, length - SHEET), count)]


def _look(network: Any, *placed: tuple[Pixels, int, int]) -> Detections:
    sheet = np.zeros((SHEET, SHEET, 3), np.uint8)
    for pixels, left, top in placed:
        sheet[top : top + pixels.shape[0], left : left + pixels.shape[1]] = pixels
    found = network.detect(sheet)[1]
    return np.empty((0, 15), np.float32) if found is None else found


def _reduced(image: Image.Image, scale: float) -> Pixels:
    """Scale an image to BGR pixels. Reducing it first avoids a full-size array."""
    blocks = image.reduce(max(1, int(1 / scale))) if scale <= 0.5 else image
    return _scaled(pixels_of(blocks), image.size, scale)


def _scaled(pixels: Pixels, of: Sequence[int], scale: float) -> Pixels:
    """Resize `pixels` to `scale` times the width and height in `of`."""
    size = [max(1, round(edge * scale)) for edge in of]
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, size, interpolation=method), np.uint8)


def moved_by(faces: Detections, right: int, down: int, scale: float) -> Detections:
    shift = np.array([right, down, 0, 0, *[right, down] * 5], np.float32)
    return np.column_stack([(faces[:, :14] + shift) / np.float32(scale), faces[:, 14]])


def _distinct(faces: Detections) -> Detections:
    """Drop low scores, and keep only the first of several overlapping detections."""
    faces = faces[faces[:, 14] >= LEAST_SCORE]
    start, end, areas = faces[:, :2], faces[:, :2] + faces[:, 2:4], faces[:, 2:4].prod(axis=1)
    kept: list[int] = []
    for row in range(len(faces)):
        shared = (np.minimum(end[row], end[kept]) - np.maximum(start[row], start[kept])).clip(0)
        if not (shared.prod(axis=1) > _SAME_FACE * np.minimum(areas[row], areas[kept])).any():
            kept.append(row)
    return faces[kept]
