"""The result of labelling one file, built from a classifier's output or from a saved set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from picsift.catalogue.labels.assignments import PhotoLabels
from picsift.catalogue.labels.predictions import TOP
from picsift.labels.maths.classifier import LabelPredictions


@dataclass(frozen=True)
class Labelled:
    """One file's labels, best first, and the `top` probabilities, whether they apply or not.

    `id` is None for a file that was named by path. `certainty` runs from 0 to 1.
    """

    path: Path
    id: int | None
    labels: tuple[str, ...]
    top: tuple[tuple[str, float], ...]
    certainty: float
    confirmed: bool = False

    @property
    def label(self) -> str | None:
        return self.labels[0] if self.labels else None

    @property
    def score(self) -> float:
        """The probability of `label`; with none, of the label that came closest."""
        return dict(self.top).get(self.label or "", self.top[0][1] if self.top else 0.0)

    def record(self) -> dict[str, Any]:
        """Return its JSON form."""
        return {
            "id": self.id,
            "path": str(self.path),
            "label": self.label,
            "score": self.score,
            "labels": list(self.labels),
            "top": [{"label": label, "score": score} for label, score in self.top],
            "confirmed": self.confirmed,
        }


def from_predictions(
    path: Path, photo_id: int | None, predicted: LabelPredictions, row: int, names: Sequence[str]
) -> Labelled:
    """Build the result from one `row` of a classifier's output."""
    probabilities = predicted.probabilities[row]
    order = np.argsort(-probabilities, kind="stable")
    chosen = order[predicted.chosen[row][order]]
    top = tuple((names[at], float(probabilities[at])) for at in order[: max(TOP, len(chosen))])
    labels = tuple(names[at] for at in chosen)
    return Labelled(path, photo_id, labels, top, float(predicted.certainty[row]))


def as_stored(
    path: Path, photo_id: int, photo_labels: PhotoLabels, names: Mapping[int, str]
) -> Labelled:
    """Build the result from a photo's stored labels. `names` maps label ids to names."""
    labels = tuple(names[i] for i in photo_labels.scores if i in names)
    scores = photo_labels.scores | photo_labels.runners_up
    top = tuple((names[i], score) for i, score in scores.items() if i in names)
    return Labelled(path, photo_id, labels, top, photo_labels.certainty, photo_labels.confirmed)
