"""A linear map on the text vectors, trained on cached vectors with the image tower locked."""

from dataclasses import dataclass, replace
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from picsift.finetune.captions.anchoring import AnchorLoss
from picsift.finetune.captions.batches import Batches
from picsift.finetune.captions.drift import General, drift
from picsift.finetune.captions.losses import ContrastiveLoss
from picsift.finetune.results import TrainingStage
from picsift.finetune.retrieval import Embedded
from picsift.finetune.settings import OBJECTIVES, Settings
from picsift.finetune.training.blending import blend, summary
from picsift.finetune.training.loop import Schedule, Watchers, snapshot, train
from picsift.vectors import Vectors, unit

# Set on the validation pairs of benchmarks/finetuning.py, with titles and with labels as captions.
_BATCH = 512
_RATES = {"infonce": 1.5e-3, "sigmoid": 2.5e-3}
_EPOCHS, _MIN_STEPS, _MAX_STEPS = 20, 100, 3000
_ANCHOR_WEIGHT = 0.5
_DECAY = 0.05  # over the root of the number of captions: the fewer, the nearer to the base
_FOCUS_RIDGE = 0.3

_BLENDS = tuple(share / 20 for share in range(20, 0, -1))


@dataclass(frozen=True, kw_only=True)
class AdapterMaterial:
    """The base model's vectors, temperature and bias."""

    train: Embedded
    val: Embedded
    anchors: General
    probes: General
    scale: float
    bias: float


def adapted(embedded: Embedded, matrix: Tensor) -> Embedded:
    return replace(embedded, texts=_times(embedded.texts, matrix))


def fit_adapter(
    material: AdapterMaterial, settings: Settings, watchers: Watchers
) -> tuple[Tensor, TrainingStage]:
    """The (d, d) map. Unless one loss is asked for, both are tried and validation picks."""
    objectives = [settings.objective] if settings.objective else OBJECTIVES
    turns = zip(objectives, watchers.parts(*(1 for _ in objectives)), strict=True)
    fits = [_fit(material, objective, settings, turn) for objective, turn in turns]
    return max(fits, key=lambda fit: fit[1].blend.validation or 0)


def _fit(
    material: AdapterMaterial, objective: str, settings: Settings, watchers: Watchers
) -> tuple[Tensor, TrainingStage]:
    learner = AdapterLearner(material, objective, settings)
    steps = learner.batches.per_epoch * (settings.epochs or _EPOCHS)
    if not settings.epochs:
        steps = min(max(steps, _MIN_STEPS), _MAX_STEPS)
    seconds = settings.minutes and 60 * settings.minutes / (1 if settings.objective else 2)
    schedule = Schedule(steps=steps, seconds=seconds, validations=10, patience=5)
    start = snapshot(learner)
    history = train(learner, schedule, watchers, stage="Training")
    tried = blend(learner, start, history, max_drift=settings.max_drift, weights=_BLENDS)
    return learner.matrix(), summary("adapter", objective, history, tried)


class AdapterLearner:
    """The map is I + change @ focus, where only `change` is learned."""

    def __init__(self, material: AdapterMaterial, objective: str, settings: Settings) -> None:
        self._material = material
        size = settings.batch_size or _BATCH
        self.batches = Batches(material.train.pairs, size, seed=settings.seed)
        self._loss = ContrastiveLoss.for_tuning(objective, scale=material.scale, bias=material.bias)
        self._hold = AnchorLoss(material.anchors, material.train.images, weight=_ANCHOR_WEIGHT)
        self._focus = _away_from(torch.from_numpy(material.anchors.prompts))
        self._captions, self._anchors = (
            torch.stack([texts, texts @ self._focus])
            for texts in map(torch.from_numpy, (material.train.texts, material.anchors.prompts))
        )
        self._change = nn.Parameter(torch.zeros_like(self._focus))
        self.weights = {"change": self._change, **dict(self._loss.named_parameters())}
        rate = settings.learning_rate or _RATES[objective]
        self.optimizer: torch.optim.Optimizer = torch.optim.Adam(self.weights.values(), rate)
        self.scaler = torch.amp.GradScaler(enabled=False)

    def matrix(self) -> Tensor:
        return torch.eye(len(self._focus)) + self._change.detach() @ self._focus

    def backward(self, step: int) -> float:
        train = self._material.train
        photos, captions, positives = train.pairs.batch(self.batches.at(step))
        images, texts = (
            torch.from_numpy(train.images[photos]),
            self._map(self._captions[:, captions]),
        )
        loss = self._loss(images, texts, torch.from_numpy(positives))
        decay = _DECAY / len(train.texts) ** 0.5 * self._change.square().sum()
        (loss + decay + self._hold(self._map(self._anchors))).backward()
        return float(loss.detach())

    def validation(self) -> float:
        return adapted(self._material.val, self.matrix()).precision()

    def drift(self) -> float:
        probes = self._material.probes
        return drift(probes, replace(probes, prompts=_times(probes.prompts, self.matrix())))

    def _map(self, texts: Tensor) -> Tensor:
        """`texts` is (2, n, d): the vectors as they are, and after `focus`."""
        return functional.normalize(texts[0] + texts[1] @ self._change.T)


def _away_from(prompts: Tensor) -> Tensor:
    """A symmetric (d, d) map that mutes the directions in which general prompts lie.

    Learning then goes to what sets the user's captions apart, which gains more and forgets less.
    """
    ridge = _FOCUS_RIDGE * torch.eye(prompts.shape[1])
    return cast(Tensor, torch.linalg.solve(prompts.T @ prompts + ridge, ridge))


def _times(vectors: Vectors, matrix: Tensor) -> Vectors:
    return unit((torch.from_numpy(vectors) @ matrix.T).numpy())
