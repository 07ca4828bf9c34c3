"""Labels for photos, from prompts alone or refined by examples."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from picsift.analysis.bank import Bank
from picsift.analysis.neighbours import Rows
from picsift.analysis.relevance import Logits, margins
from picsift.analysis.teaching import log_priors, resemblance, softmax, taught_logits
from picsift.vectors import Vectors

# Logits by which a label may miss the bar of a search: a person's labels are likelier to be in
# their photos than any query is. Set with benchmarks/teaching.py.
_LENIENCY = 2.0


@dataclass(frozen=True)
class Labelling:
    """`probabilities` (n, L), `chosen` (n, L), and `certainty` (n,), which is 0 for a toss-up.

    A row of probabilities sums to one, except with `multi`, where each label stands alone.
    """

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
    bank: Bank | None = None,
    multi: bool = False,
    allow_none: bool = False,
) -> Labelling:
    """Label `photos` (n, d) from prompt vectors `labels` (L, d).

    `examples` (m, d) belong to the labels numbered in `example_labels` (m,). `multi` chooses every
    label that applies, which may be none; it and `allow_none` need the concepts' `bank`.
    """
    answers = np.asarray([] if example_labels is None else example_labels, dtype=np.intp)
    examples = photos[:0] if examples is None else examples
    if len(examples) != len(answers):
        raise ValueError("Each example needs one label.")
    scale = float(scale)
    if len(examples) and len(photos):
        logits = taught_logits(photos, labels, examples, answers, scale=scale)
        logits += log_priors(logits, answers)
    else:
        logits = scale * (photos @ labels.T)
    probabilities = softmax(logits)
    best = np.arange(len(labels)) == probabilities.argmax(axis=1)[:, None]
    lead = probabilities[best] - np.where(best, 0, probabilities).max(axis=1)
    if not (multi or allow_none):
        return Labelling(probabilities, best, lead)
    if bank is None:
        raise ValueError("multi and allow_none need the bank.")
    evidence = margins(photos, labels, bank, scale=scale, leniency=_LENIENCY)
    applies = _sigmoid(_with_examples(evidence, photos, best, examples, answers, scale))
    clearness = np.abs(2 * applies - 1)
    if multi:
        return Labelling(applies, applies > 0.5, clearness.min(axis=1))
    chosen = best & (applies > 0.5)
    certainty = np.where(chosen.any(axis=1), np.minimum(lead, clearness[best]), clearness[best])
    return Labelling(applies if len(labels) == 1 else probabilities, chosen, certainty)


def _with_examples(
    evidence: Logits,
    photos: Vectors,
    best: NDArray[np.bool_],
    examples: Vectors,
    answers: Rows,
    scale: float,
) -> Logits:
    """A photo's best label also applies if it looks like the examples: "Rex" means nothing."""
    for label in np.unique(answers):
        rows = np.flatnonzero(best[:, label])
        looks = resemblance(photos[rows], examples[answers == label], scale=scale)
        evidence[rows, label] = np.maximum(evidence[rows, label], looks)
    return evidence


def _sigmoid(logits: Logits) -> NDArray[np.float32]:
    probabilities: NDArray[np.float32] = (1 + np.tanh(logits / 2)) / 2
    return probabilities
