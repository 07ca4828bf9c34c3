"""Judge whether a face is clear enough to start a new person, and how good a portrait it is."""

import cv2
import numpy as np

from picsift.extractors.faces.detection import Pixels
from picsift.vectors import Vectors

# Together they pass 99% of the posed faces in benchmarks/people.py, and a third of the bystanders.
_LEAST_WIDTH = 36  # pixels
_LEAST_SCORE = 0.85
_MOST_TURNED = 0.6  # the nose's distance from the middle, in distances between the eyes
_LEAST_SHARPNESS = 0.06
_LEAST_SEEN = 0.8  # of its width, where the picture's edge cuts it


def face_quality(face: Vectors, aligned: Pixels, *, seen: float) -> tuple[bool, float]:
    """Return whether a face is clear, and its quality, which is above 1 only for a clear face.

    `face` is a row of `Detections`, and `seen` is how much of its width is inside the picture.
    """
    width, score, points = float(face[2]), float(face[14]), face[4:14].reshape(5, 2)
    eyes = points[1] - points[0]
    turned = abs(float((points[2] - points[[0, 1, 3, 4]].mean(axis=0)) @ eyes))
    turned /= max(float(eyes @ eyes), 1e-6)
    sharpness = _sharpness(aligned)
    clear = (
        width >= _LEAST_WIDTH
        and score >= _LEAST_SCORE
        and turned <= _MOST_TURNED
        and sharpness >= _LEAST_SHARPNESS
        and seen >= _LEAST_SEEN * width
    )
    looks = score * min(width / 150, 1) * min(sharpness / 0.15, 1) / (1 + 2 * turned)
    return clear, round(clear + looks, 4)


def _sharpness(aligned: Pixels) -> float:
    """Return fine detail divided by contrast, so that dark skin or dim light is not blur."""
    grey = cv2.cvtColor(aligned, cv2.COLOR_BGR2GRAY).astype(np.float32)
    smooth = cv2.GaussianBlur(grey, (0, 0), 1)  # otherwise noise would count as detail
    inside = slice(32, 104), slice(24, 88)
    return float(cv2.Laplacian(smooth, cv2.CV_32F)[inside].std() / (smooth[inside].std() + 4))
