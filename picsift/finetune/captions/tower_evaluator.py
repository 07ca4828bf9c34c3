"""Embed, validate and measure drift with a model whose towers are being trained."""

from collections.abc import Callable, Hashable, Sequence
from itertools import count
from typing import TypeVar

import numpy as np

from picsift.finetune.captions.drift import (
    PROBE_PICTURES,
    GeneralVectors,
    drawn_picture,
    drift,
    general_prompts,
)
from picsift.finetune.captions.encoders import Encoders
from picsift.finetune.data.embedding import as_stage, mean_of_prompts
from picsift.finetune.data.pairs import CheckedPhoto, Pairs
from picsift.finetune.retrieval import EmbeddedPairs
from picsift.finetune.settings import Settings
from picsift.progress import OnProgress, silent
from picsift.vectors import Vectors

Item = TypeVar("Item", bound=Hashable)


class TowerEvaluator:
    """Measures a model in training. Create it before the first step, as drift counts from then."""

    def __init__(
        self, encoders: Encoders, val: Pairs, settings: Settings, progress: OnProgress
    ) -> None:
        self._encoders, self._val, self._settings = encoders, val, settings
        self._frozen: dict[Hashable, Vectors] = {}
        self._progress = progress
        self._validations, self._drift_checks = count(1), count(1)
        self._base = None if settings.from_scratch else self._probes()

    def images(self, photos: Sequence[CheckedPhoto], progress: OnProgress = silent) -> Vectors:
        encoders = self._encoders
        return self._encoded(
            "image", photos, lambda some: encoders.images(some, encoders.open, progress)
        )

    def texts(self, captions: Sequence[str], progress: OnProgress = silent) -> Vectors:
        return self._encoded("text", captions, lambda some: self._encoders.texts(some, progress))

    def embed(self, pairs: Pairs, stage: str, labels: Sequence[str] = ()) -> EmbeddedPairs:
        """`stage` tells the user what the vectors are for."""
        images = self.images(pairs.photos, as_stage(self._progress, f"{stage}: photos"))
        texts = self.texts(pairs.captions, as_stage(self._progress, f"{stage}: captions"))
        by_label = dict(zip(labels, mean_of_prompts(labels, self.texts), strict=True))
        return EmbeddedPairs(pairs, images, texts, by_label)

    def validation(self) -> float:
        return self.embed(self._val, f"Validation {next(self._validations)}").precision()

    def drift(self) -> float:
        return drift(self._base, self._probes()) if self._base else 0.0

    def _probes(self) -> GeneralVectors:
        stage = f"Check {next(self._drift_checks)} of general search"
        prompts = self.texts(general_prompts()[1], as_stage(self._progress, f"{stage}: prompts"))
        progress = as_stage(self._progress, f"{stage}: pictures")
        pictures = self._encoded(
            "image",
            PROBE_PICTURES,
            lambda some: self._encoders.images(some, drawn_picture, progress),
        )
        return GeneralVectors(prompts, pictures)

    def _encoded(
        self, tower: str, items: Sequence[Item], encode: Callable[[Sequence[Item]], Vectors]
    ) -> Vectors:
        """A tower that is not being trained encodes each item only once."""
        if self._settings.trains(tower):
            return encode(items)
        if new := [item for item in items if item not in self._frozen]:
            self._frozen.update(zip(new, encode(new), strict=True))
        return np.stack([self._frozen[item] for item in items])
