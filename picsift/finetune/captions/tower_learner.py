"""Training steps for the towers, through LoRA (Hu et al. 2021) or on all their weights."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass
from itertools import count
from typing import Any, cast

import numpy as np
import torch
from PIL.Image import Image
from torch import Tensor, nn

from picsift.finetune.captions.batches import Batches
from picsift.finetune.captions.drift import general_prompts
from picsift.finetune.captions.encoders import Encoders
from picsift.finetune.captions.gradient_cache import CachedPass
from picsift.finetune.captions.losses import ContrastiveLoss
from picsift.finetune.captions.tower_evaluator import TowerEvaluator
from picsift.finetune.captions.warm_start import WarmStart
from picsift.finetune.data.pairs import CheckedPhoto, Indices, Mask, Pairs
from picsift.finetune.settings import Settings
from picsift.finetune.training.memory import pairs_that_fit, usable_bytes
from picsift.finetune.training.prefetch import prefetched

_RATES = {"lora": 4e-4, "full": 5e-6}
_SCRATCH_RATE = 5e-4
_WEIGHT_DECAY = 0.05
_TEMPERATURE_RATE = 2e-3
_CROP_AREA = 0.8  # the least share of a training photo that a crop keeps
# A container may be allowed far less memory than the system reports as free.
_LARGEST_CHUNK_IN_MAIN_MEMORY = 32


def tower_of(name: str) -> str:
    return "image" if name.startswith("visual.") else "text"


def unlock(model: Any, settings: Settings) -> Any:
    """Make the chosen weights trainable. For LoRA, returns the wrapper that can merge them."""
    model.requires_grad_(False)
    if settings.method == "lora":
        import peft

        targets = [
            name
            for name, module in model.named_modules()
            if isinstance(module, nn.Linear)
            and settings.trains(tower_of(name))
            and not name.endswith("text_projection")  # OpenCLIP checks this one's class
        ]
        config = peft.LoraConfig(r=settings.rank, lora_alpha=settings.rank, target_modules=targets)
        return peft.get_peft_model(model, config)
    for name, module in model.named_modules():
        # The token embeddings can be half of the model, and captions use few of them.
        if isinstance(module, nn.Embedding) and not settings.from_scratch:
            continue
        for own, weight in module.named_parameters(name, recurse=False):
            weight.requires_grad_(settings.trains(tower_of(own)) and "logit_" not in own)
    return None


@dataclass(frozen=True, kw_only=True)
class StepInputs:
    """One step's batch. `pixels` and `tokens` are this process's share, or None if not needed."""

    photos: list[CheckedPhoto]
    captions: list[str]
    anchors: Indices
    positives: Mask
    pixels: Tensor | None
    tokens: Tensor | None


class TowerLearner:
    """Trains the towers. Every process computes the whole loss, and backpropagates its share."""

    def __init__(
        self,
        encoders: Encoders,
        evaluator: TowerEvaluator,
        pairs: Pairs,
        loss: ContrastiveLoss,
        warm: WarmStart,
        settings: Settings,
    ) -> None:
        self._encoders, self._evaluator, self._pairs = encoders, evaluator, pairs
        self._settings, self._processes = settings, encoders.processes
        self._loss, self._anchor_loss = loss.to(self._processes.device), warm.anchor_loss
        size = settings.batch_size or (32 if self._processes.device.type == "cpu" else 256)
        self.batches = Batches(pairs, size, seed=settings.seed, images=warm.images)
        self._anchors = general_prompts()[0] if warm.anchor_loss else []
        self._upcoming: Generator[StepInputs, None, None] | None = None
        self._towers = {n: w for n, w in encoders.model.named_parameters() if w.requires_grad}
        self.weights = self._towers | dict(loss.named_parameters("loss"))
        # Decay pulls toward zero, which is the base model for LoRA and is not for `full`.
        decay = _WEIGHT_DECAY if settings.method == "lora" or settings.from_scratch else 0.0
        groups: list[dict[str, Any]] = [
            {"params": [w for w in self._towers.values() if w.ndim > 1], "weight_decay": decay},
            {"params": [w for w in self._towers.values() if w.ndim <= 1]},
            {"params": list(loss.parameters()), "lr": _TEMPERATURE_RATE},
        ]
        default_rate = _SCRATCH_RATE if settings.from_scratch else _RATES[settings.method]
        rate = settings.learning_rate or default_rate
        self.optimizer: torch.optim.Optimizer = torch.optim.AdamW(
            groups, rate, betas=(0.9, 0.98), eps=1e-6, weight_decay=0, fused=True
        )
        self.scaler = torch.amp.GradScaler(enabled=encoders.precision == torch.float16)
        self.chunk_size = settings.chunk_size or self._chunk_that_fits()

    def close(self) -> None:
        """Stop preparing batches."""
        if self._upcoming:
            self._upcoming.close()

    def backward(self, step: int) -> float:
        self._upcoming = self._upcoming or prefetched(self._inputs, count(step))
        batch, encoders, device = next(self._upcoming), self._encoders, self._processes.device
        captions, chunk = len(batch.captions), self.chunk_size

        passes: list[Callable[[], None]] = []
        if self._settings.trains("image"):
            total = len(batch.photos)
            images = self._forward(encoders.encode_pixels, batch.pixels, total, chunk, passes)
        else:
            images = torch.from_numpy(self._evaluator.images(batch.photos)).to(device)
        if self._settings.trains("text"):
            total, chunk = captions + len(batch.anchors), chunk + _anchor_count(chunk)
            texts = self._forward(encoders.encode_tokens, batch.tokens, total, chunk, passes)
        else:
            texts = torch.from_numpy(self._evaluator.texts(batch.captions)).to(device)

        positives = torch.from_numpy(batch.positives).to(device)
        objective = loss = self._loss(images, texts[:captions], positives)
        if self._anchor_loss and len(texts) > captions:
            objective = loss + self._anchor_loss(texts[captions:], batch.anchors)
        self.scaler.scale(objective).backward()
        for go_backward in passes:
            go_backward()
        if self._processes.size > 1:
            for weight in self._towers.values():
                mine = torch.zeros_like(weight) if weight.grad is None else weight.grad
                weight.grad = self._processes.sum(mine)
        return float(loss.detach())

    def validation(self) -> float:
        return self._evaluator.validation()

    def drift(self) -> float:
        return self._evaluator.drift()

    def _inputs(self, step: int) -> StepInputs:
        """Decode and tokenize a step's batch. It depends on the seed and the step alone."""
        encoders, pairs, seed = self._encoders, self._pairs, self._settings.seed
        rows, columns, positives = pairs.batch(self.batches.at(step))
        captions = [pairs.captions[column] for column in columns]
        order = np.random.default_rng([seed, step]).permutation(len(self._anchors))
        anchors = order[: _anchor_count(len(captions))]

        def cropped(row: int) -> Image:
            rng = np.random.default_rng([seed, step, row])
            return _random_crop(encoders.open(pairs.photos[row]), rng)

        texts = captions + [self._anchors[i] for i in anchors]
        my_rows = rows[self._processes.share(len(rows))].tolist()
        my_texts = texts[self._processes.share(len(texts))]
        trains = self._settings.trains
        return StepInputs(
            photos=[pairs.photos[row] for row in rows],
            captions=captions,
            anchors=anchors,
            positives=positives,
            pixels=encoders.pixels(my_rows, cropped) if my_rows and trains("image") else None,
            tokens=encoders.tokens(my_texts) if my_texts and trains("text") else None,
        )

    def _forward(
        self,
        encode: Callable[[Tensor], Tensor],
        mine: Tensor | None,
        total: int,
        chunk_size: int,
        passes: list[Callable[[], None]],
    ) -> Tensor:
        """Return all `total` vectors, and add the backward pass for `mine` to `passes`."""
        if mine is None:
            nothing = torch.empty(0, self._encoders.dim, device=self._processes.device)
            return self._processes.assemble(nothing, total)
        cached, share = CachedPass(encode, mine, chunk_size), self._processes.share(total)
        vectors = self._processes.assemble(cached.vectors, total).requires_grad_()
        passes.append(lambda: cached.backward(cast(Tensor, vectors.grad)[share]))
        return vectors

    def _chunk_that_fits(self) -> int:
        encoders, pairs, device = self._encoders, self._pairs, self._processes.device

        def forward(size: int) -> None:
            if self._settings.trains("image"):
                encoders.encode_pixels(encoders.pixels([pairs.photos[0]] * size, encoders.open))
            if self._settings.trains("text"):  # twice as many, to leave room for the anchors
                encoders.encode_tokens(encoders.tokens([pairs.captions[0]] * 2 * size))

        trained = sum(weight.nbytes for weight in self._towers.values())
        fitting = pairs_that_fit(forward, trained, usable_bytes(device))
        return fitting if device.type == "cuda" else min(fitting, _LARGEST_CHUNK_IN_MAIN_MEMORY)


def _anchor_count(captions: int) -> int:
    return max(4, captions // 4)


def _random_crop(image: Image, rng: np.random.Generator) -> Image:
    """A mild crop. There are no flips or colour changes, as captions say "left" and "red"."""
    width, height = (math.ceil(side * rng.uniform(math.sqrt(_CROP_AREA), 1)) for side in image.size)
    left = int(rng.integers(image.width - width + 1))
    top = int(rng.integers(image.height - height + 1))
    return image.crop((left, top, left + width, top + height))
