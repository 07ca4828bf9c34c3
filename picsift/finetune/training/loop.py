"""The training loop that all methods share: schedule, early stopping and resuming."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import torch
from torch import Tensor, nn

from picsift.errors import InputError
from picsift.finetune.results import Blend, CurvePoint, TrainingStage
from picsift.finetune.training.checkpoints import Checkpoints
from picsift.finetune.training.distributed import Processes
from picsift.progress import OnProgress, Progress, parts

WARM_UP = 0.08  # of the schedule
_VALIDATION_SHARE = 0.15  # the largest share of a time limit that validations may take

Weights = dict[str, Tensor]


class Learner(Protocol):
    optimizer: torch.optim.Optimizer
    scaler: torch.amp.GradScaler

    @property
    def weights(self) -> Mapping[str, nn.Parameter]: ...

    def backward(self, step: int) -> float:
        """Set the gradients for a batch that depends on `step` alone, and return the loss."""

    def validation(self) -> float | None:
        """Higher is better. None means that there is no validation data: keep the last step."""

    def drift(self) -> float: ...


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """Ends after `steps` or `seconds`, or after `patience` validations that bring no gain."""

    steps: int
    seconds: float | None
    validations: int
    patience: int

    def affordable(self, cost: float) -> int:
        """How many validations of `cost` seconds fit in the time. The last one is extra."""
        if not self.seconds:
            return self.validations
        return min(self.validations, 1 + int(_VALIDATION_SHARE * self.seconds / max(cost, 1e-3)))

    def share(self, steps: float, seconds: float) -> float:
        """How much of the schedule is done, by steps or by time, whichever is further."""
        return max(steps / self.steps, seconds / self.seconds if self.seconds else 0)


@dataclass(kw_only=True)
class History:
    """The state of a run. `stale` counts the validations since the best one."""

    best: Weights
    best_step: int = 0
    best_validation: float | None
    validations: int
    curve: list[CurvePoint] = field(default_factory=list)
    seconds: float = 0.0
    validated: int = 0
    stale: int = 0
    resumed_at: int | None = None

    @property
    def step(self) -> int:
        return self.curve[-1].step

    def summary(self, method: str, objective: str, blends: Sequence[Blend]) -> TrainingStage:
        """Describe the run for the report. The last of `blends` is the one that was kept."""
        return TrainingStage(
            method=method,
            objective=objective,
            curve=tuple(self.curve),
            best_step=self.best_step,
            blend=blends[-1],
            blends_tried=tuple(blends),
            resumed_at=self.resumed_at,
        )


@dataclass(frozen=True)
class Callbacks:
    """`on_step` is called with each point of the loss curve."""

    progress: OnProgress
    on_step: Callable[[CurvePoint], None] = lambda point: None

    def parts(self, *weights: float) -> list["Callbacks"]:
        return [Callbacks(part, self.on_step) for part in parts(self.progress, *weights)]


def snapshot(learner: Learner) -> Weights:
    return {name: weight.detach().to("cpu", copy=True) for name, weight in learner.weights.items()}


@torch.no_grad()
def restore(learner: Learner, weights: Weights) -> None:
    for name, weight in learner.weights.items():
        weight.copy_(weights[name])


def rate_factor(share: float) -> float:
    """Linear warm-up, then cosine decay to zero."""
    if share < WARM_UP:
        return share / WARM_UP
    return (1 + math.cos(math.pi * min(1, (share - WARM_UP) / (1 - WARM_UP)))) / 2


def train(
    learner: Learner,
    schedule: Schedule,
    callbacks: Callbacks,
    *,
    stage: str,
    processes: Processes | None = None,
    checkpoints: Checkpoints | None = None,
) -> History:
    """Train, and return the best step's weights. The learner is left at the last step."""
    rates = [group["lr"] for group in learner.optimizer.param_groups]
    callbacks.progress(Progress(stage, unit="steps"))
    history = _resume(learner, checkpoints) or _begin(learner, schedule, processes)
    for point in history.curve:
        callbacks.on_step(point)

    began = time.monotonic() - history.seconds
    while history.validated < history.validations and history.stale < schedule.patience:
        step = history.step + 1
        factor = rate_factor(schedule.share(step - 0.5, history.seconds))
        for group, rate in zip(learner.optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * factor
        loss = _step(learner, step)

        history.seconds = _since(began, processes)
        share = min(1, schedule.share(step, history.seconds))
        due = int(share * history.validations)
        is_due = due > history.validated
        validation = learner.validation() if is_due else None
        history.curve.append(CurvePoint(step=step, loss=loss, validation=validation))
        if is_due:
            history.validated, history.stale = due, history.stale + 1
            if validation is None or validation >= (history.best_validation or 0):
                history.best, history.best_step = snapshot(learner), step
                history.best_validation, history.stale = validation, 0

        if checkpoints and checkpoints.due():
            checkpoints.save(_state(learner, history))
        callbacks.on_step(history.curve[-1])
        callbacks.progress(Progress(stage, step, max(step, round(step / share)), "steps"))
    if checkpoints:
        checkpoints.save(_state(learner, history))
    return history


def _since(began: float, processes: Processes | None) -> float:
    """The seconds since `began` on the first process's clock, so that all processes agree."""
    seconds = time.monotonic() - began
    return processes.from_main(lambda: seconds) if processes else seconds


def _begin(learner: Learner, schedule: Schedule, processes: Processes | None) -> History:
    began = time.monotonic()
    validation = learner.validation()
    return History(
        best=snapshot(learner),
        best_validation=validation,
        validations=schedule.affordable(_since(began, processes)),
        curve=[CurvePoint(step=0, loss=None, validation=validation)],
    )


def _step(learner: Learner, step: int) -> float:
    loss = learner.backward(step)
    if not math.isfinite(loss):
        raise InputError(f"Training diverged at step {step}: lower the learning rate.")
    learner.scaler.unscale_(learner.optimizer)
    nn.utils.clip_grad_norm_(learner.weights.values(), 1.0)
    learner.scaler.step(learner.optimizer)
    learner.scaler.update()
    learner.optimizer.zero_grad()
    return loss


def _state(learner: Learner, history: History) -> dict[str, object]:
    return {
        "weights": {name: weight.detach() for name, weight in learner.weights.items()},
        "optimizer": learner.optimizer.state_dict(),
        "scaler": learner.scaler.state_dict(),
        "history": vars(history) | {"curve": [vars(point) for point in history.curve]},
    }


def _resume(learner: Learner, checkpoints: Checkpoints | None) -> History | None:
    state = checkpoints.load() if checkpoints else None
    if state is None:
        return None
    restore(learner, state["weights"])
    learner.optimizer.load_state_dict(state["optimizer"])
    learner.scaler.load_state_dict(state["scaler"])
    curve = [CurvePoint(**point) for point in state["history"]["curve"]]
    return History(**state["history"] | {"curve": curve, "resumed_at": curve[-1].step})
