"""Train a head on cached vectors."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from picsift.embedder.head import Projection
from picsift.finetune.data.pairs import Indices
from picsift.finetune.settings import HEAD_OBJECTIVES, Settings
from picsift.finetune.similarity.image_retrieval import ImageRetrieval
from picsift.finetune.similarity.objectives import loss_of
from picsift.finetune.similarity.whitening import whitenings
from picsift.finetune.training.loop import Callbacks, History, Schedule, restore, train
from picsift.vectors import Vectors

_BATCH = 256
_GROUP_RUN = 4  # vectors of one group that enter a batch together, so that each has a partner
_STEPS = 200
# The learning rate, and the length of the noise on each input, set on validation data.
_FROM_GROUPS, _FROM_VIEWS = (3e-3, 0.7), (3e-4, 0.3)


@dataclass(frozen=True, kw_only=True)
class HeadData:
    """Training `vectors` (n, d) and their `groups` (n,). Photos come before their views."""

    vectors: Vectors
    groups: Indices
    val: ImageRetrieval


@dataclass(frozen=True)
class HeadFit:
    """The head at its best step, and whether it had `collapsed` by the last one."""

    project: Projection
    history: History
    collapsed: bool


def best_start(data: HeadData) -> Projection:
    starts = whitenings(data.vectors, data.groups)
    return max(starts, key=lambda start: data.val.projected(start).precisions().mean())


def fit_head(data: HeadData, objective: str, settings: Settings, callbacks: Callbacks) -> HeadFit:
    learner = HeadLearner(data, best_start(data), objective, settings)
    steps = max(_STEPS, 5 * learner.per_epoch)
    if settings.epochs:
        steps = settings.epochs * learner.per_epoch
    schedule = Schedule(steps=steps, seconds=settings.seconds, validations=10, patience=10)
    history = train(learner, schedule, callbacks, stage="Training")
    collapsed = data.val.projected(learner.projection()).collapsed()
    restore(learner, history.best)
    return HeadFit(learner.projection(), history, collapsed)


class HeadLearner:
    """Learns a change to the identity, which is applied after `start`."""

    def __init__(
        self, data: HeadData, start: Projection, objective: str, settings: Settings
    ) -> None:
        self._data, self._start, self._seed = data, start, settings.seed
        rate, self._noise = _FROM_GROUPS if objective in HEAD_OBJECTIVES["groups"] else _FROM_VIEWS
        self._inputs = torch.from_numpy((data.vectors - start.centre) @ start.matrix)
        self._change = nn.Parameter(torch.zeros(start.matrix.shape))
        _, firsts = np.unique(data.groups, return_index=True)
        self._loss = loss_of(objective, self._inputs[firsts.tolist()], self._change)
        self.weights = {"change": self._change, **dict(self._loss.named_parameters())}
        self.optimizer: torch.optim.Optimizer = torch.optim.Adam(
            self.weights.values(), settings.learning_rate or rate, fused=True
        )
        self.scaler = torch.amp.GradScaler(enabled=False)
        self.per_epoch = math.ceil(len(data.groups) / (settings.batch_size or _BATCH))
        self._batches: list[Indices] = []

    def projection(self) -> Projection:
        start = self._start
        return Projection(start.centre, start.matrix + start.matrix @ self._change.detach().numpy())

    def backward(self, step: int) -> float:
        rng = np.random.default_rng([self._seed, step])
        if not self._batches:
            self._batches = np.array_split(_order(self._data.groups, rng), self.per_epoch)
        rows = self._batches.pop()
        inputs = self._inputs[rows]
        # Noise keeps a few thousand vectors from being memorised.
        noise = torch.from_numpy(rng.standard_normal(inputs.shape, np.float32))
        inputs = inputs + self._noise * noise / math.sqrt(inputs.shape[1])
        groups = torch.from_numpy(self._data.groups[rows])
        loss = self._loss(inputs + inputs @ self._change, groups)
        loss.backward()
        return float(loss.detach())

    def validation(self) -> float:
        return float(self._data.val.projected(self.projection()).precisions().mean())

    def drift(self) -> float:
        return 0.0  # text search never sees a head


def _order(groups: Indices, rng: np.random.Generator) -> Indices:
    """Every row once, in shuffled runs of rows that share a group."""
    rows = np.lexsort((rng.random(len(groups)), groups))
    members = np.split(rows, np.flatnonzero(np.diff(groups[rows])) + 1)
    runs = [run for m in members for run in np.array_split(m, math.ceil(len(m) / _GROUP_RUN))]
    return np.concatenate([runs[i] for i in rng.permutation(len(runs))])
