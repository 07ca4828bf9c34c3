"""What a picture shows, as the image tower's vector."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from picsift.embedder import Embedder
from picsift.embedder.gathering import Gathering
from picsift.errors import ModelError, UnreadablePhoto
from picsift.extractors.protocol import Needs
from picsift.findings import Finding, Vector
from picsift.photos.media import Media
from picsift.vectors import unit


class Scene:
    version = "1"

    def __init__(self, embedder: Embedder) -> None:
        self._embedder, self._space = embedder, embedder.info.image_fingerprint
        # A name for each model, so that its vectors are still there after switching back.
        self.name = f"scene/{self._space}"
        self.needs = Needs(side=embedder.info.image_size, kinds=("photo", "video"))
        self._gathering = Gathering()

    def extract(self, media: Media) -> Iterator[Finding]:
        if media.kind == "video":
            glimpses = [frame.image for frame in media.decoded().glimpses]
            yield Vector(self._space, unit(self._embedder.embed_images(glimpses).mean(axis=0)))
            return
        tower = self._embedder.image_tower()
        vector = self._gathering.run(tower, tower.embed, tower.prepare(media.photo().image))
        if not np.isfinite(vector).all():  # Qdrant would accept NaN, and rank by it
            raise UnreadablePhoto("the model gave no usable vector for it")
        yield Vector(self._space, vector)

    def __reduce__(self) -> tuple[Any, ...]:
        return _elsewhere, (self._embedder.info.name, self._space, self._embedder.exact)


@cache
def _elsewhere(model: str, space: str, exact: bool) -> Scene:
    """On another computer, which has the model under the same name."""
    embedder = Embedder(model, exact=exact)
    if embedder.info.image_fingerprint != space:
        raise ModelError(f"Its copy of {model} has other weights.")
    return Scene(embedder)
