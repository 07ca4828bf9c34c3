"""Validation and drift for a model whose towers are being trained."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

import numpy as np

from picsift.finetune.drift import PROBE_PICTURES, drift, general_prompts, probe_picture
from picsift.finetune.encoders import Encoders
from picsift.finetune.pairs import Pairs, Picture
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
        self.anchors: list[str] = []
        self.anchor_vectors: Vectors = np.empty((0, encoders.dim), np.float32)
        self._progress = progress
        self._base = self._probes()

    def hold_anchors(self) -> None:
        """From now on, training keeps the general prompts' vectors where they are."""
        if self._settings.trains("text") and not self._settings.from_scratch:
            self.anchors = general_prompts()[0]
            self.anchor_vectors = self._encoders.texts(self.anchors, self._progress)

    def images(self, photos: Sequence[Picture], progress: OnProgress = silent) -> Vectors:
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
        """That of whichever tower has moved more."""
        return max(map(drift, self._base, self._probes()), default=0.0)

    def _probes(self) -> list[Vectors]:
        if self._settings.from_scratch:
            return []
        sides = [self._encoders.texts(general_prompts()[1], self._progress)]
        if self._settings.trains("image"):
            sides.append(
                self._encoders.images(range(PROBE_PICTURES), probe_picture, self._progress)
            )
        return sides

    def _once(
        self, tower: str, items: Sequence[Item], encode: Callable[[Sequence[Item]], Vectors]
    ) -> Vectors:
        """A locked tower encodes each item only once."""
        if self._settings.trains(tower):
            return encode(items)
        if new := [item for item in items if item not in self._locked]:
            self._locked.update(zip(new, encode(new), strict=True))
        return np.stack([self._locked[item] for item in items])
