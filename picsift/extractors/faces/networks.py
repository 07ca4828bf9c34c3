"""Detect, align and embed a picture's faces with OpenCV."""

import queue
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import cv2
import numpy as np
from PIL import Image

from picsift.errors import ModelError
from picsift.extractors.faces.detection import (
    GLIMPSE_SCORE,
    SHEET,
    Pixels,
    detect,
    moved_by,
    pixels_of,
)
from picsift.extractors.faces.models import FaceModel
from picsift.extractors.faces.portraits import portrait
from picsift.extractors.faces.quality import face_quality
from picsift.findings import FoundFace
from picsift.vectors import Vectors, unit

_ALIGNED = 112  # pixels a side of the recogniser's input
_WIDEST_VECTOR = 4096  # a network with more outputs is of another kind
_AROUND = 1.2  # from its middle, in lengths of a face: more than alignment takes at any tilt
# A network serves one thread at a time, and each copy holds its own weights.
_COPIES = 4
_NO_CONFIG = np.empty(0, np.uint8)


class Networks:
    def __init__(self, model: FaceModel) -> None:
        # OpenCV 5 warns of its own default settings whenever it opens a network.
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        self._model = model
        self._idle = queue.LifoQueue[tuple[Any, Any] | None]()
        for _ in range(_COPIES):
            self._idle.put(None)

    def faces(self, image: Image.Image, at: float | None = None) -> list[FoundFace]:
        """Return the faces from left to right. A video frame gives only its clear faces."""
        found, size = [], np.array(image.size * 2)
        with self._lent() as (detector, recogniser):
            for face in detect(detector, image):
                edges = np.clip(np.r_[face[:2], face[:2] + face[2:4]] / size, 0, 1)
                left, top, right, bottom = (round(edge, 4) for edge in edges.tolist())
                box, aligned = (left, top, right, bottom), _aligned(recogniser, image, face)
                clear, quality = face_quality(face, aligned, seen=(right - left) * image.width)
                if left < right and top < bottom and (clear or at is None):
                    found.append(
                        FoundFace(
                            box=box,
                            at=at,
                            vector=_embedded(recogniser, aligned, mirrored=clear),
                            clear=clear,
                            quality=quality,
                            portrait=portrait(image, box),
                        )
                    )
        return found

    def check(self) -> None:
        """Raise `ModelError` unless both networks run."""
        with self._lent():
            pass

    @contextmanager
    def _lent(self) -> Iterator[tuple[Any, Any]]:
        pair = self._idle.get()
        try:
            pair = pair or self._opened()
            yield pair
        finally:
            self._idle.put(pair)

    def _opened(self) -> tuple[Any, Any]:
        first, second = self._model.files()
        # From memory, since OpenCV cannot open every path that a system allows.
        trying, kind = first, "YuNet face detector"
        try:
            detector = cv2.FaceDetectorYN.create(
                "onnx", np.fromfile(first, np.uint8), _NO_CONFIG, (SHEET, SHEET), GLIMPSE_SCORE
            )
            detector.detect(np.zeros((SHEET, SHEET, 3), np.uint8))
            trying, kind = second, "face recogniser that takes 112 × 112 pixels"
            recogniser = cv2.FaceRecognizerSF.create(
                "onnx", np.fromfile(second, np.uint8), _NO_CONFIG
            )
            vector = recogniser.feature(np.zeros((_ALIGNED, _ALIGNED, 3), np.uint8))
            if len(vector.squeeze()) > _WIDEST_VECTOR:
                raise ValueError
        except (cv2.error, OSError, ValueError, TypeError) as error:
            raise ModelError(f"{trying} is damaged, or is not a {kind}.") from error
        return detector, recogniser


def _aligned(recogniser: Any, image: Image.Image, face: Vectors) -> Pixels:
    """Return the aligned crop. A large face is reduced first, or OpenCV's warp would alias."""
    middle, reach = face[:2] + face[2:4] / 2, _AROUND * face[2:4].max()
    left, top = np.clip(middle - reach, 0, np.array(image.size) - 1).astype(int).tolist()
    right, bottom = np.clip(middle + reach, (left + 1, top + 1), image.size).astype(int).tolist()
    factor = max(1, int(face[2] // _ALIGNED))
    around = pixels_of(image.reduce(factor, (left, top, right, bottom)))
    moved = moved_by(face[None], -left, -top, factor)
    aligned: Pixels = recogniser.alignCrop(around, moved)
    return aligned


def _embedded(recogniser: Any, aligned: Pixels, *, mirrored: bool) -> Vectors:
    """Embed a face. `mirrored` averages in its mirror image, which makes the vector steadier."""
    views = [aligned, cv2.flip(aligned, 1)] if mirrored else [aligned]
    return unit(np.nan_to_num(sum(recogniser.feature(view).ravel().copy() for view in views)))
