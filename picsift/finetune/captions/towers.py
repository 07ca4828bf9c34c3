"""Training inside the towers, through LoRA (Hu et al. 2021) or on all their weights."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import torch
from PIL.Image import Image
from torch import Tensor, nn

from picsift.finetune.captions.anchoring import AnchorLoss
from picsift.finetune.captions.augmenting import random_crop
from picsift.finetune.captions.batches import Batches
from picsift.finetune.captions.drift import general_prompts
from picsift.finetune.captions.encoders import Encoders
from picsift.finetune.captions.gradient_cache import CachedPass
from picsift.finetune.captions.losses import ContrastiveLoss
from picsift.finetune.captions.measuring import Measurer
from picsift.finetune.data.pairs import Pairs
from picsift.finetune.settings import Settings

_WEIGHT_DECAY = 0.05
_TEMPERATURE_RATE = 2e-3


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
        # The word table can be half the model, and one shop's captions touch little of it.
        if isinstance(module, nn.Embedding) and not settings.from_scratch:
            continue
        for own, weight in module.named_parameters(name, recurse=False):
            weight.requires_grad_(settings.trains(tower_of(own)) and "logit_" not in own)
    return None


@dataclass(frozen=True, kw_only=True)
class Lesson:
    pairs: Pairs
    batches: Batches
    loss: ContrastiveLoss
    hold: AnchorLoss | None
    learning_rate: float


class TowerLearner:
    """Every process computes the whole batch's loss, and goes backward through its own share."""

    def __init__(
        self, encoders: Encoders, measurer: Measurer, lesson: Lesson, settings: Settings
    ) -> None:
        self._encoders, self._measurer, self._lesson = encoders, measurer, lesson
        self._settings, self._team = settings, encoders.team
        self._anchors = general_prompts()[0] if lesson.hold else []
        self._towers = {n: w for n, w in encoders.model.named_parameters() if w.requires_grad}
        loss = dict(lesson.loss.to(self._team.device).named_parameters("loss"))
        self.weights = self._towers | loss
        # Decay pulls toward zero, which is the base model for LoRA and is not for `full`.
        decay = _WEIGHT_DECAY if settings.method == "lora" or settings.from_scratch else 0.0
        groups: list[dict[str, Any]] = [
            {"params": [w for w in self._towers.values() if w.ndim > 1], "weight_decay": decay},
            {"params": [w for w in self._towers.values() if w.ndim <= 1]},
            {"params": list(loss.values()), "lr": _TEMPERATURE_RATE},
        ]
        self.optimizer: torch.optim.Optimizer = torch.optim.AdamW(
            groups, lesson.learning_rate, betas=(0.9, 0.98), eps=1e-6, weight_decay=0
        )
        self.scaler = torch.amp.GradScaler(enabled=encoders.precision == torch.float16)

    def backward(self, step: int) -> float:
        encoders, measurer, settings = self._encoders, self._measurer, self._settings
        pairs, device = self._lesson.pairs, self._team.device
        rows, columns, positives = pairs.batch(self._lesson.batches.at(step))
        captions = [pairs.captions[column] for column in columns]
        rng = np.random.default_rng([settings.seed, step])
        anchors = rng.permutation(len(self._anchors))[: max(4, len(captions) // 4)]

        def view(row: int) -> Image:
            rng = np.random.default_rng([settings.seed, step, row])
            return random_crop(encoders.open(pairs.photos[row]), rng)

        passes: list[Callable[[], None]] = []
        if settings.trains("image"):
            images = self._forward(
                rows.tolist(),
                lambda some: encoders.pixels(some, view),
                encoders.encode_pixels,
                passes,
            )
        else:
            images = torch.from_numpy(measurer.images([pairs.photos[r] for r in rows])).to(device)
        if settings.trains("text"):
            prompts = captions + [self._anchors[i] for i in anchors]
            texts = self._forward(prompts, encoders.tokens, encoders.encode_tokens, passes)
        else:
            texts = torch.from_numpy(measurer.texts(captions)).to(device)

        truth = torch.from_numpy(positives).to(device)
        total = loss = self._lesson.loss(images, texts[: len(captions)], truth)
        if self._lesson.hold and len(texts) > len(captions):
            total = loss + self._lesson.hold(texts[len(captions) :], anchors)
        self.scaler.scale(total).backward()
        for go_backward in passes:
            go_backward()
        if self._team.size > 1:
            for weight in self._towers.values():
                mine = torch.zeros_like(weight) if weight.grad is None else weight.grad
                weight.grad = self._team.sum(mine)
        return float(loss.detach())

    def validation(self) -> float:
        return self._measurer.validation()

    def drift(self) -> float:
        return self._measurer.drift()

    def _forward(
        self,
        items: Sequence[Any],
        prepare: Callable[[Sequence[Any]], Tensor],
        encode: Callable[[Tensor], Tensor],
        passes: list[Callable[[], None]],
    ) -> Tensor:
        """All the items' vectors. Adds to `passes` the way back through this process's share."""
        share = self._team.share(len(items))
        if not items[share]:
            nothing = torch.empty(0, self._encoders.dim, device=self._team.device)
            return self._team.assemble(nothing, len(items))
        cached = CachedPass(encode, prepare(items[share]), self._encoders.chunk_size)
        vectors = self._team.assemble(cached.vectors, len(items)).requires_grad_()
        passes.append(lambda: cached.backward(cast(Tensor, vectors.grad)[share]))
        return vectors
