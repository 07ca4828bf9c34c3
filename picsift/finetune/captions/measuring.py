"""Validation and drift for a model whose towers are being trained."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

import numpy as np

from picsift.finetune.captions.drift import (
    PROBE_PICTURES,
    General,
    drawn_picture,
    drift,
    general_prompts,
)
from picsift.finetune.captions.encoders import Encoders
from picsift.finetune.data.pairs import CheckedPhoto, Pairs
from picsift.finetune.retrieval import Embedded
from picsift.finetune.settings import Settings
from picsift.progress import OnProgress, silent
from picsift.vectors import Vectors

Item = TypeVar("Item", bound=Hashable)


class Measurer:
    """Make it while the model is still the base, since drift counts from there."""

    def __init__(
        self, encoders: Encoders, val: Pairs, settings: Settings, progress: OnProgress
    ) -> None:
        self._encoders, self._val, self._settings = encoders, val, settings
        self._locked: dict[Hashable, Vectors] = {}
        self._progress = progress
        self._base = None if settings.from_scratch else self._probes()

    def images(self, photos: Sequence[CheckedPhoto], progress: OnProgress = silent) -> Vectors:
        encoders = self._encoders
        return self._once(
            "image", photos, lambda some: encoders.images(some, encoders.open, progress)
        )

    def texts(self, captions: Sequence[str], progress: OnProgress = silent) -> Vectors:
        return self._once("text", captions, lambda some: self._encoders.texts(some, progress))

    def embed(self, pairs: Pairs) -> Embedded:
        images = self.images(pairs.photos, self._progress)
        return Embedded(pairs, images, self.texts(pairs.captions, self._progress))

    def validation(self) -> float:
        return self.embed(self._val).precision()

    def drift(self) -> float:
        return drift(self._base, self._probes()) if self._base else 0.0

    def _probes(self) -> General:
        encoders, progress = self._encoders, self._progress
        return General(
            self.texts(general_prompts()[1], progress),
            self._once(
                "image", PROBE_PICTURES, lambda some: encoders.images(some, drawn_picture, progress)
            ),
        )

    def _once(
        self, tower: str, items: Sequence[Item], encode: Callable[[Sequence[Item]], Vectors]
    ) -> Vectors:
        """A locked tower encodes each item only once."""
        if self._settings.trains(tower):
            return encode(items)
        if new := [item for item in items if item not in self._locked]:
            self._locked.update(zip(new, encode(new), strict=True))
        return np.stack([self._locked[item] for item in items])
