"""Step back toward the starting weights until general search is kept (WiSE-FT, Wortsman 2022)."""

from collections.abc import Sequence

import torch

from picsift.finetune.results import Blend, TrainingStage
from picsift.finetune.training.loop import History, Learner, Weights, restore


def blend(
    learner: Learner,
    start: Weights,
    history: History,
    *,
    max_drift: float,
    weights: Sequence[float],
) -> list[Blend]:
    """Leave the learner at the first of `weights` that drifts little enough and still gains.

    Returns the blends tried, which end with that one. The last resort is the start itself.
    """
    at_start = history.curve[0].validation or 0.0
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
        if drift <= max_drift and validation is not None and validation >= at_start:
            break
    return tried


def summary(method: str, objective: str, history: History, tried: Sequence[Blend]) -> TrainingStage:
    return TrainingStage(
        method=method,
        objective=objective,
        curve=tuple(history.curve),
        best_step=history.best_step,
        blend=tried[-1],
        blends_tried=tuple(tried),
        resumed_at=history.resumed_at,
    )
