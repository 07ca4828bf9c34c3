"""Limit drift by interpolating toward the starting weights (WiSE-FT, Wortsman et al. 2022)."""

from collections.abc import Sequence

import torch

from picsift.finetune.results import Blend
from picsift.finetune.training.loop import History, Learner, Weights, restore


def blend(
    learner: Learner,
    start: Weights,
    history: History,
    *,
    max_drift: float,
    weights: Sequence[float],
) -> list[Blend]:
    """Set the learner to the first of `weights` that is within `max_drift` and validates no worse.

    Returns the blends tried, of which that one is the last. If none passes, the learner goes back
    to `start`.
    """
    at_start = history.curve[0].validation
    tried = []
    for weight in (*(weights if history.best_step else ()), 0.0):
        restore(
            learner, {n: torch.lerp(start[n], best, weight) for n, best in history.best.items()}
        )
        drift, validation = learner.drift(), None
        if weight in (0, 1):
            validation = history.best_validation if weight else at_start
        elif drift <= max_drift:
            validation = learner.validation()
        tried.append(Blend(weight=weight, validation=validation, drift=drift))
        if drift <= max_drift and (validation or 0) >= (at_start or 0):
            break
    return tried
