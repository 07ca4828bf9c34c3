"""Few-shot learning: examples correct the prompts' scores, and the result stays linear and fast.

A logistic regression is added to the prompts' logits. Unlabelled photos (anchors) regularise it
while examples are few, and refine the class means by soft k-means as examples grow. Every weight
moves a little with each example, so no single one overturns a label. benchmarks/teaching.py set the
constants.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from picsift.maths.neighbours import Rows
from picsift.vectors import Logits, Vectors, unit

_WEIGHT_DECAY, _STEPS = 0.01, 40
_FEATURE_SCALE, _INTERCEPT = 1.26, 0.55  # the scales of the regression's features and constant term
_ENOUGH_EXAMPLES = 3  # per label, for the class means and priors to get full weight
_MANY_EXAMPLES = 80  # in total; among so many, no single example counts for much
_ANCHOR_WEIGHT = 24  # the initial weight of all of a label's anchors, in examples
_MAX_ANCHORS, _ANCHORS_PER_LABEL = 300, 40
_CORRECTION_WEIGHT = 1 / 6  # a correction's weight, if an example that the prompts got right has 1
_NEW_NAME_REACH = 3
# Each pair is for many examples and for few. The means' weight is a share of the logit scale.
_MEANS_WEIGHTS, _PRIOR_WEIGHTS = (0.12, 0.35), (1.5, 0.8)
_MEANS_ROUNDS = 3
_PRIOR_PHOTOS = 2  # a pseudo-count per label, so that a few photos cannot move the priors far
_MAX_EXAMPLES = 4000


@dataclass(frozen=True, eq=False)
class Classifier:
    """A linear classifier with `weights` (L, d) and `bias` (L,)."""

    weights: Vectors
    bias: Logits

    def logits(self, photos: Vectors) -> Logits:
        logits: Logits = photos @ self.weights.T + self.bias
        return logits


def fit_few_shot(
    labels: Vectors, examples: Vectors, answers: Rows, sample: Vectors, *, scale: float
) -> Classifier:
    """Fit a classifier to prompts `labels` (L, d) and `examples` (m, d) of labels `answers` (m,).

    `sample` (n, d) holds unlabelled photos.
    """
    prompts = Classifier(scale * labels, np.zeros(len(labels), np.float32))
    if not len(examples):
        return prompts
    kept = round_robin_by_label(answers)[:_MAX_EXAMPLES]
    examples, answers = examples[kept], answers[kept]
    counts = np.bincount(answers, minlength=len(labels))
    trust = float(np.minimum(counts / _ENOUGH_EXAMPLES, 1).mean())
    few = math.exp(-((len(examples) / _MANY_EXAMPLES) ** 2))
    means_weight, prior_weight = (
        trust * float(np.interp(few, (0, 1), each)) for each in (_MEANS_WEIGHTS, _PRIOR_WEIGHTS)
    )
    corrected = _regression(prompts, examples, answers, sample, few * _ANCHOR_WEIGHT)

    sums = np.zeros_like(labels)
    np.add.at(sums, answers, examples)
    sums += 0.01 * examples.mean(axis=0)  # a label without photos gets the mean of all examples

    def with_priors(weights: Vectors) -> Classifier:
        priors = log_priors(Classifier(weights, corrected.bias).logits(sample))
        return Classifier(weights, corrected.bias + prior_weight * priors)

    result = with_priors(corrected.weights)
    for _ in range(_MEANS_ROUNDS):
        means = unit(sums + softmax(result.logits(sample)).T @ sample)
        result = with_priors(corrected.weights + means_weight * scale * means)
    return result


def log_priors(logits: Logits) -> Logits:
    """Return the (L,) log priors to add to `logits` (n, L), from each label's share of the photos.

    People give about as many examples of a rare label as of a common one. This is the
    expectation maximisation of Saerens, Latinne and Decaestecker (2002).
    """
    priors = np.zeros(logits.shape[1], dtype=np.float32)
    for _ in range(10):
        priors = np.log(softmax(logits + priors).sum(axis=0) + _PRIOR_PHOTOS)
    return priors


def softmax(logits: Logits) -> Logits:
    """Return the softmax of each row of (n, L)."""
    odds: Logits = logits - logits.max(axis=1, keepdims=True)
    np.exp(odds, out=odds)
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def round_robin_by_label(answers: Rows) -> Rows:
    """Order the rows round-robin by label, so that truncating drops rows of the largest labels."""
    return np.argsort(_rank_within_label(answers), kind="stable")


def _rank_within_label(answers: Rows) -> Rows:
    """Return (m,): for each row, the number of earlier rows with the same label."""
    order = np.argsort(answers, kind="stable")
    turns = np.empty_like(order)
    turns[order] = np.arange(len(order)) - np.searchsorted(answers[order], answers[order])
    return turns


def _regression(
    prompts: Classifier, examples: Vectors, answers: Rows, sample: Vectors, anchoring: float
) -> Classifier:
    """Fit a correction to the prompts' classifier, from the examples and from anchors.

    Anchors are photos of the sample whose targets are their current probabilities. An anchor weighs
    less the more it resembles an example of another label.
    """
    centre = np.vstack([sample, examples.mean(axis=0)]).mean(axis=0)
    guesses = prompts.logits(sample).argmax(axis=1)
    # Corrected photos are atypical by nature, so they say less about their label.
    typical = np.where(prompts.logits(examples).argmax(axis=1) == answers, 1, _CORRECTION_WEIGHT)
    known = np.bincount(answers, typical, len(prompts.bias))
    anchoring *= np.exp(-known[guesses]).sum() / max(len(sample), 1)
    # But a label that the prompts predict for hardly any photo depends on its examples alone.
    shares = np.bincount(guesses, minlength=len(known)) * len(known) / max(len(sample), 1)
    reach = 1 + _NEW_NAME_REACH * np.exp(-10 * shares)
    rows = round_robin_by_label(guesses)[:_MAX_ANCHORS]
    rows = rows[_rank_within_label(guesses[rows]) < _ANCHORS_PER_LABEL]
    anchors, guesses = sample[rows], guesses[rows]
    similarity = unit(anchors - centre) @ unit(examples - centre).T
    doubt = (similarity * reach[answers] * (guesses[:, None] != answers)).max(axis=1).clip(0, 1)
    weights = anchoring * (1 - doubt) / (np.bincount(guesses)[guesses] + 2)

    photos = np.vstack([examples, anchors])
    logits = prompts.logits(photos)
    # Only the labels that are plausible for some photo need fitting.
    plausible = np.union1d(answers, np.flatnonzero((softmax(logits) > 1e-3).any(axis=0)))
    logits = logits[:, plausible]
    targets = softmax(logits)
    targets[: len(answers)] = answers[:, None] == plausible
    inputs = np.c_[_FEATURE_SCALE * (photos - centre), np.full(len(photos), _INTERCEPT, np.float32)]
    fitted = _fit(inputs, logits, targets, np.r_[np.ones(len(answers)), weights])

    corrected = Classifier(prompts.weights.copy(), prompts.bias.copy())
    corrected.weights[plausible] += _FEATURE_SCALE * fitted[:-1].T
    corrected.bias[plausible] += _INTERCEPT * fitted[-1] - _FEATURE_SCALE * centre @ fitted[:-1]
    return corrected


def _fit(inputs: Vectors, logits: Logits, targets: Logits, weights: NDArray[np.float64]) -> Logits:
    """Fit (f, L) weights on `inputs` (m, f) that correct `logits` (m, L) towards `targets`."""
    from scipy.optimize import minimize

    # The answer lies in the span of the inputs, which is small while examples are few.
    basis = np.eye(inputs.shape[1], dtype=np.float32)
    if len(inputs) < len(basis):
        squares, axes = np.linalg.eigh(inputs @ inputs.T)
        basis = inputs.T @ (axes[:, squares > 1e-4] / np.sqrt(squares[squares > 1e-4]))
    features, weighted = inputs @ basis, weights.astype(np.float32)[:, None]

    def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scores = logits + features @ flat.reshape(-1, logits.shape[1]).astype(np.float32)
        scores -= scores.max(axis=1, keepdims=True)
        scores -= np.log(np.exp(scores).sum(axis=1, keepdims=True))
        cross_entropy = -(weighted * targets * scores).sum(dtype=np.float64)
        gradient = (features.T @ (weighted * (np.exp(scores) - targets))).ravel()
        penalty = _WEIGHT_DECAY / 2 * flat @ flat
        return float(cross_entropy + penalty), gradient + _WEIGHT_DECAY * flat

    start = np.zeros(basis.shape[1] * logits.shape[1])
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x
    fitted: Logits = basis @ best.reshape(-1, logits.shape[1]).astype(np.float32)
    return fitted
