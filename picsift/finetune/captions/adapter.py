"""The adapter: a linear map on the text vectors, trained on cached vectors."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import torch
from scipy.special import logsumexp
from torch import Tensor, nn
from torch.nn import functional

from picsift.finetune.captions.anchor_loss import AnchorLoss
from picsift.finetune.captions.batches import Batches
from picsift.finetune.captions.drift import GeneralVectors, drift
from picsift.finetune.captions.losses import ContrastiveLoss, label_loss
from picsift.finetune.results import TrainingStage
from picsift.finetune.retrieval import EmbeddedPairs
from picsift.finetune.settings import Settings
from picsift.finetune.training.blending import blend
from picsift.finetune.training.loop import Callbacks, Schedule, snapshot, train
from picsift.vectors import Vectors, unit

# Set by cross-validation on fashion's training and validation pairs.
_BATCH = 512
_RATES = {"infonce": 1.5e-3, "sigmoid": 2.5e-3}
_RATES_WIDTH = 768
_EPOCHS, _MIN_STEPS, _MAX_STEPS = 20, 40, 3000
_ANCHOR_WEIGHT = 0.5
_LABEL_WEIGHTS = {"infonce": 0.1, "sigmoid": 0.5}  # the sigmoid loss is the larger one
# The weight decay is divided by the root of the number of captions, so few captions change little.
_DECAYS = {"infonce": 0.15, "sigmoid": 0.05}
_DECAYS_SCALE = 50.0  # at a lower logit scale the map must move further, so the decay is less
_DAMPING_RIDGE = 0.3

_BLENDS = tuple(share / 20 for share in range(20, 0, -1))


@dataclass(frozen=True, kw_only=True)
class AdapterData:
    """The base model's vectors, logit scale and bias. Without `val`, the last step is kept."""

    train: EmbeddedPairs
    val: EmbeddedPairs | None
    anchors: GeneralVectors
    probes: GeneralVectors
    scale: float
    bias: float


def adapted(embedded: EmbeddedPairs, matrix: Tensor) -> EmbeddedPairs:
    """The same pairs, as the model with this adapter embeds them."""
    labels = {name: _times(vector, matrix) for name, vector in embedded.labels.items()}
    return replace(embedded, texts=_times(embedded.texts, matrix), labels=labels)


def adapter_drift(probes: GeneralVectors, matrix: Tensor) -> float:
    return drift(probes, replace(probes, prompts=_times(probes.prompts, matrix)))


def fit_adapter(
    data: AdapterData, settings: Settings, callbacks: Callbacks
) -> tuple[Tensor, TrainingStage]:
    """Return the (d, d) map, and the record of its training."""
    learner = AdapterLearner(data, settings)
    steps = learner.batches.per_epoch * (settings.epochs or _EPOCHS)
    if not settings.epochs:
        steps = min(max(steps, _MIN_STEPS), _MAX_STEPS)
    schedule = Schedule(steps=steps, seconds=settings.seconds, validations=10, patience=5)
    start = snapshot(learner)
    history = train(learner, schedule, callbacks, stage="Training the adapter")
    tried = blend(learner, start, history, max_drift=settings.max_drift, weights=_BLENDS)
    return learner.matrix(), history.summary("adapter", settings.caption_objective, tried)


class AdapterLearner:
    """Learns the map I + change @ damping. Only `change` is trained; see `_damping`."""

    def __init__(self, data: AdapterData, settings: Settings) -> None:
        self._data, self._seed = data, settings.seed
        pairs, objective = data.train.pairs, settings.caption_objective
        self.batches = Batches(pairs, settings.batch_size or _BATCH, seed=settings.seed)
        self._loss = ContrastiveLoss.for_tuning(
            objective, scale=data.scale, bias=_fitted_bias(data)
        )
        self._anchor_loss = AnchorLoss(data.anchors, data.train.images, weight=_ANCHOR_WEIGHT)
        self._label_weight = _LABEL_WEIGHTS[objective]
        decay = _DECAYS[objective] * min(1, data.scale / _DECAYS_SCALE) ** 2
        self._decay = decay / len(data.train.texts) ** 0.5
        self._damping = _damping(torch.from_numpy(data.anchors.prompts))
        # A label with no training photo is left out, as it could only ever be pushed away.
        names = [name for name in pairs.labels if name in data.train.labels]
        self._has_label = pairs.label_matrix(names)
        labels = np.array([data.train.labels[name] for name in names], np.float32)
        self._captions, self._anchors, self._labels = (
            torch.stack([texts, texts @ self._damping])
            for texts in map(
                torch.from_numpy,
                (data.train.texts, data.anchors.prompts, labels.reshape(-1, len(self._damping))),
            )
        )
        self._change = nn.Parameter(torch.zeros_like(self._damping))
        self.weights = {"change": self._change, **dict(self._loss.named_parameters())}
        # Adam moves every entry about equally, so one step changes a wider map by more.
        rate = settings.learning_rate or _RATES[objective] * _RATES_WIDTH / len(self._damping)
        self.optimizer: torch.optim.Optimizer = torch.optim.Adam(
            self.weights.values(), rate, fused=True
        )
        self.scaler = torch.amp.GradScaler(enabled=False)

    def matrix(self) -> Tensor:
        return torch.eye(len(self._damping)) + self._change.detach() @ self._damping

    def backward(self, step: int) -> float:
        train = self._data.train
        photos, captions, positives = train.pairs.batch(self.batches.at(step))
        # Each step takes a sample of the anchors, which would otherwise be most of its cost.
        rng = np.random.default_rng([self._seed, step])
        anchors = rng.permutation(self._anchors.shape[1])[: max(128, len(captions) // 2)]
        inputs = [self._captions[:, captions], self._anchors[:, anchors.tolist()], self._labels]
        texts, prompts, labels = self._map(torch.cat(inputs, 1)).split([x.shape[1] for x in inputs])
        images = torch.from_numpy(train.images[photos])

        loss = self._loss(images, texts, torch.from_numpy(positives))
        has_label = torch.from_numpy(self._has_label[photos].toarray())
        total = loss + self._label_weight * label_loss(images, labels, has_label)
        decay = self._decay * self._change.square().sum()
        (total + decay + self._anchor_loss(prompts, anchors)).backward()
        return float(loss.detach())

    def validation(self) -> float | None:
        return adapted(self._data.val, self.matrix()).precision() if self._data.val else None

    def drift(self) -> float:
        return adapter_drift(self._data.probes, self.matrix())

    def _map(self, texts: Tensor) -> Tensor:
        """`texts` is (2, n, d): the vectors as they are, and after the damping."""
        return functional.normalize(texts[0] + texts[1] @ self._change.T)


def _fitted_bias(data: AdapterData) -> float:
    """The sigmoid loss's bias for this data: the model's own, unless that is too low.

    If a model expects fewer true pairs than a batch has, the loss pulls every caption toward every
    photo, and never learns to tell them apart.
    """
    photos, captions, positives = data.train.pairs.batch(np.arange(len(data.train.pairs))[:_BATCH])
    logits = data.scale * data.train.images[photos] @ data.train.texts[captions].T
    balanced = float(np.log(positives.sum()) - logsumexp(logits))
    return max(data.bias, balanced) if data.bias else balanced


def _damping(prompts: Tensor) -> Tensor:
    """A symmetric (d, d) map that damps the directions in which general prompts lie.

    Learning then goes to what sets the user's captions apart, which gains more and forgets less.
    """
    ridge = _DAMPING_RIDGE * torch.eye(prompts.shape[1])
    return cast(Tensor, torch.linalg.solve(prompts.T @ prompts + ridge, ridge))


def _times(vectors: Vectors, matrix: Tensor) -> Vectors:
    return unit((torch.from_numpy(vectors) @ matrix.T).numpy())
