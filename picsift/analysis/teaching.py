"""Examples correct the prompts' scores: kernel logistic regression on top of the zero-shot logits.

The kernel keeps a correction near the photos that look like its example, so one example cannot
overturn a whole label. Constants were set with benchmarks/teaching.py on fashion's validation part.
"""

import numpy as np
from numpy.typing import NDArray

from picsift.analysis.neighbours import Rows, nearest
from picsift.analysis.relevance import Logits
from picsift.vectors import Vectors

_KERNEL_SHARPNESS = 1 / 20  # of the model's logit scale
_WEIGHT_DECAY = 0.01
_STEPS = 30
_STAND_INS = 3  # for a label without examples, per example of a typical taught label
_MAX_EXAMPLES = 4000
_MAX_SUPPORT = 1000
_PRIOR_PHOTOS = 2  # imagined for each label, so that a few photos cannot move the priors far
_ENOUGH_EXAMPLES = 3  # to tell how varied a label is
_SAMPLE = 5000
_BLOCK = 4096


def taught_logits(
    photos: Vectors, labels: Vectors, examples: Vectors, answers: Rows, *, scale: float
) -> Logits:
    """(n, L) for `photos` (n, d), from `labels` (L, d), and `examples` (m, d) of `answers` (m,)."""
    logits = scale * (photos @ labels.T)
    some = slice(None, None, 1 + len(photos) // _SAMPLE)
    # A photo very like an example more probably shares its label than the prompts' guess.
    seen = examples[_labels_in_turn(answers)[:_MAX_SUPPORT]]
    unlike = _kernel(photos[some], seen, scale).max(axis=1) < 0.5
    rows, guesses = _stand_ins(logits[some], answers, among=unlike)
    examples = np.concatenate([examples, photos[some][rows]])
    answers = np.concatenate([answers, guesses])
    kept = _labels_in_turn(answers)[:_MAX_EXAMPLES]
    examples, answers = examples[kept], answers[kept]
    support = examples[:_MAX_SUPPORT]
    weights = _fit(_kernel(examples, support, scale), scale * (examples @ labels.T), answers)
    for start in range(0, len(photos), _BLOCK):
        block = slice(start, start + _BLOCK)
        logits[block] += _kernel(photos[block], support, scale) @ weights
    return logits


def log_priors(logits: Logits, answers: Rows) -> Logits:
    """(L,) to add to taught `logits` (n, L), for how common each label is among the photos.

    People give about as many examples of a rare label as of a common one. This is the
    expectation maximisation of Saerens, Latinne and Decaestecker (2002).
    """
    some = logits[:: 1 + len(logits) // _SAMPLE]
    priors = np.zeros(logits.shape[1], dtype=np.float32)
    for _ in range(10):
        priors = np.log(softmax(some + priors).sum(axis=0) + _PRIOR_PHOTOS)
    # Counts from barely taught labels mostly repeat the prompts' mistakes.
    trust = min(1.0, len(answers) / (2 * logits.shape[1]))
    return (trust * priors).astype(np.float32)


def resemblance(photos: Vectors, examples: Vectors, *, scale: float) -> Logits:
    """(n,) logits, positive where a photo is as near an example as they are to each other."""
    examples = examples[:_MAX_SUPPORT]
    bar = 1 - 1 / (_KERNEL_SHARPNESS * scale)  # where the kernel has fallen to 1/e
    if len(examples) >= _ENOUGH_EXAMPLES:
        among = examples @ examples.T - 2 * np.eye(len(examples))
        bar = min(bar, float(np.median(among.max(axis=1))))
    closest = examples[nearest(photos, examples, 1)[:, 0]]
    logits: Logits = scale / 2 * (np.einsum("nd,nd->n", photos, closest) - bar)
    return logits


def softmax(logits: Logits) -> Logits:
    """Each row of (n, L) as probabilities."""
    odds: Logits = logits - logits.max(axis=1, keepdims=True)
    np.exp(odds, out=odds)
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def _kernel(photos: Vectors, support: Vectors, scale: float) -> Logits:
    likeness: Logits = np.exp(_KERNEL_SHARPNESS * scale * (photos @ support.T - 1))
    return likeness


def _stand_ins(logits: Logits, answers: Rows, *, among: NDArray[np.bool_]) -> tuple[Rows, Rows]:
    """The surest photos of each label without examples, lest the taught labels swallow it."""
    counts = np.bincount(answers, minlength=logits.shape[1])
    probabilities = softmax(logits)
    guesses, sureness = probabilities.argmax(axis=1), probabilities.max(axis=1)
    rows = np.flatnonzero(among & (counts[guesses] == 0) & (sureness > 0.5))
    rows = rows[np.argsort(-sureness[rows], kind="stable")]
    rows = rows[_turns(guesses[rows]) < _STAND_INS * max(2, np.median(counts[counts > 0]))]
    rows = rows[_labels_in_turn(guesses[rows])[: _MAX_SUPPORT // 2]]
    return rows, guesses[rows]


def _turns(answers: Rows) -> Rows:
    """(m,) how many earlier rows have the same label."""
    order = np.argsort(answers, kind="stable")
    turns = np.empty_like(order)
    turns[order] = np.arange(len(order)) - np.searchsorted(answers[order], answers[order])
    return turns


def _labels_in_turn(answers: Rows) -> Rows:
    """An order of the rows in which any cut takes from the largest labels only."""
    return np.argsort(_turns(answers), kind="stable")


def _fit(kernel: Logits, logits: Logits, answers: Rows) -> Logits:
    """Weights (s, L) for `kernel` (m, s), whose first s rows are the support's own."""
    from scipy.linalg import cholesky, solve_triangular
    from scipy.optimize import minimize

    size = kernel.shape[1]
    # In this basis the weight decay is the kernel's own norm, and L-BFGS needs few steps.
    root = cholesky(kernel[:size] + 1e-3 * np.eye(size, dtype=np.float32), lower=True)
    features = solve_triangular(root, kernel.T, lower=True).T
    right = np.arange(len(answers)), answers

    def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scores = logits + features @ flat.reshape(size, -1).astype(np.float32)
        scores -= scores.max(axis=1, keepdims=True)
        errors = softmax(scores)
        surprise = (-np.log(errors.max(axis=1)) - scores[right]).sum(dtype=np.float64)
        errors[right] -= 1
        slope = (features.T @ errors).ravel() + _WEIGHT_DECAY * flat
        return float(surprise + _WEIGHT_DECAY / 2 * flat @ flat), slope

    start = np.zeros(size * logits.shape[1])
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x
    weights: Logits = solve_triangular(root.T, best.reshape(size, -1).astype(np.float32))
    return weights
