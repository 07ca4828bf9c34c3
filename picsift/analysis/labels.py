"""Zero-shot and taught labels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from picsift.analysis.relevance import matches
from picsift.vectors import Vectors, unit


@dataclass(frozen=True)
class Labelling:
    """`probabilities` (n, L), `chosen` (n, L) and `certainty` (n,), from 0 to 1."""

    probabilities: NDArray[np.float32]
    chosen: NDArray[np.bool_]
    certainty: NDArray[np.float32]


def label_photos(
    photos: Vectors,
    labels: Vectors,
    *,
    scale: float,
    examples: Vectors | None = None,
    example_labels: NDArray[np.integer] | None = None,
    bank: Vectors | None = None,
    multi: bool = False,
    allow_none: bool = False,
) -> Labelling:
    """Label `photos` (n, d) with `labels` (L, d)."""
    weights = labels.copy()
    if examples is not None and example_labels is not None and len(examples):
        np.add.at(weights, example_labels, 0.1 * (examples - examples.mean(axis=0)))
    logits = scale * photos @ unit(weights).T
    probabilities = np.exp(logits - logits.max(axis=1, keepdims=True))
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    chosen = np.arange(len(labels)) == probabilities.argmax(axis=1)[:, None]
    if bank is not None and (multi or allow_none):
        shown = np.stack([matches(photos, label, bank, scale=scale) for label in labels], axis=1)
        chosen = shown if multi else chosen & shown
    return Labelling(probabilities, chosen, probabilities.max(axis=1))
