"""A linear map on the text vectors, trained on cached vectors with the image tower locked."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from picsift.finetune.batches import Batches
from picsift.finetune.blending import blend, summary
from picsift.finetune.drift import drift
from picsift.finetune.loop import Schedule, Watchers, snapshot, train
from picsift.finetune.losses import ContrastiveLoss
from picsift.finetune.results import Training
from picsift.finetune.retrieval import Embedded
from picsift.finetune.settings import OBJECTIVES, Settings
from picsift.vectors import Vectors, unit

_BATCH = 512
_RATE = 1e-3
_ANCHOR_WEIGHT = 1.0
_EPOCHS = 30
_BLENDS = tuple(tenths / 20 for tenths in range(20, 0, -1))


@dataclass(frozen=True, kw_only=True)
class Material:
    """The base model's vectors, temperature and bias."""

    train: Embedded
    val: Embedded
    anchors: Vectors
    probes: Vectors
    scale: float
    bias: float


def adapted(embedded: Embedded, matrix: Tensor) -> Embedded:
    return replace(embedded, texts=unit(embedded.texts @ matrix.numpy().T))


def fit_adapter(
    material: Material, settings: Settings, watchers: Watchers
) -> tuple[Tensor, Training]:
    """The (d, d) map. Unless one loss is asked for, both are tried and validation picks."""
    objectives = [settings.objective] if settings.objective else OBJECTIVES
    fits = [_fit(material, objective, settings, watchers) for objective in objectives]
    return max(fits, key=lambda fit: fit[1].blend.validation or 0)


def _fit(
    material: Material, objective: str, settings: Settings, watchers: Watchers
) -> tuple[Tensor, Training]:
    learner = AdapterLearner(material, objective, settings)
    steps = learner.batches.per_epoch * (settings.epochs or _EPOCHS)
    seconds = settings.minutes and 60 * settings.minutes / (1 if settings.objective else 2)
    schedule = Schedule(steps=steps, seconds=seconds, validations=15, patience=5)
    start = snapshot(learner)
    history = train(learner, schedule, watchers, stage=f"Training the adapter ({objective})")
    tried = blend(learner, start, history, max_drift=settings.max_drift, weights=_BLENDS)
    return learner.matrix().detach(), summary("adapter", objective, history, tried)


class AdapterLearner:
    def __init__(self, material: Material, objective: str, settings: Settings) -> None:
        self._material = material
        self.batches = Batches(
            material.train.pairs, settings.batch_size or _BATCH, seed=settings.seed
        )
        self._loss = ContrastiveLoss(objective, scale=material.scale, bias=material.bias)
        dim = material.train.texts.shape[1]
        self._change = nn.Parameter(torch.zeros(dim, dim))
        self.weights = {"change": self._change, **dict(self._loss.named_parameters())}
        groups = [{"params": [self._change]}, {"params": list(self._loss.parameters()), "lr": 0.02}]
        self.optimizer: torch.optim.Optimizer = torch.optim.Adam(
            groups, settings.learning_rate or _RATE
        )
        self.scaler = torch.amp.GradScaler(enabled=False)

    def matrix(self) -> Tensor:
        return torch.eye(len(self._change)) + self._change

    def backward(self, step: int) -> float:
        train = self._material.train
        photos, captions, positives = train.pairs.batch(self.batches.at(step))
        texts = functional.normalize(torch.from_numpy(train.texts[captions]) @ self.matrix().T)
        loss = self._loss(
            torch.from_numpy(train.images[photos]), texts, torch.from_numpy(positives)
        )
        loss.backward()
        return float(loss.detach())

    def validation(self) -> float:
        return adapted(self._material.val, self.matrix().detach()).precision()

    def drift(self) -> float:
        probes = self._material.probes
        return drift(probes, unit(probes @ self.matrix().detach().numpy().T))
