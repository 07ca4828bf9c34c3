"""Embed pictures and texts with one model, whichever back end runs it."""

import functools
from collections.abc import Iterable, Sequence, Sized
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from picsift.embedder.derivation import derivation_of
from picsift.embedder.hardware import gpu_notes
from picsift.embedder.head import read_head
from picsift.embedder.info import describe
from picsift.embedder.loader import Loader
from picsift.embedder.locate import locate
from picsift.embedder.shipped_texts import shipped_texts
from picsift.embedder.storage import cache_folder
from picsift.embedder.streams import in_streams
from picsift.embedder.text_cache import TextCache
from picsift.embedder.towers import ImageTower, Reading
from picsift.errors import ModelError
from picsift.progress import OnProgress, Progress, silent
from picsift.vectors import Vectors

if TYPE_CHECKING:
    from PIL.Image import Image

DEFAULT_MODEL = "timm/ViT-B-16-SigLIP2"

# New vectors reach the text cache in groups, so that an interruption loses little.
STORE_EVERY = 64


class Embedder:
    """Finds or downloads a model at once, and loads each tower on first need. Thread-safe.

    `model` is a Hub repository, an OpenCLIP name or a folder. `exact` forces fp32. A similarity
    head's folder opens as its base model does, and only `project` applies the head.
    """

    def __init__(
        self,
        model: str | Path = DEFAULT_MODEL,
        *,
        exact: bool = False,
        progress: OnProgress = silent,
    ) -> None:
        name, folder = locate(model, progress)
        self.head = read_head(folder)
        base = (
            self.head.open_base(name, progress) if self.head else describe(name, folder, progress)
        )
        self.info = replace(base, name=name)
        self.exact = exact
        self._loader = Loader(self.info, exact=exact)
        self._derivation = derivation_of(self.info, progress)
        text_model = self._derivation.base if self._derivation else self.info
        self._text_loader = self._loader
        if self._derivation:  # whose base may be deleted while this model is in use
            self._text_loader = Loader(text_model, exact=exact, words=self.info.folder)
        self._text_fingerprint = text_model.text_fingerprint
        precision = "exact" if exact else "tuned"
        self._cache = TextCache(
            cache_folder() / "texts" / f"{text_model.text_fingerprint}-{precision}.sqlite"
        )

    @property
    def notes(self) -> list[str]:
        """What the user should know about the towers loaded so far, such as a fall to fp32."""
        return list(dict.fromkeys([*self._loader.notes, *self._text_loader.notes, *gpu_notes()]))

    def image_tower(self, progress: OnProgress = silent) -> ImageTower:
        return self._loader.image(progress)

    def embed_images(self, images: Iterable["Image"], progress: OnProgress = silent) -> Vectors:
        """Return (n, dim) unit vectors. Only a few of the images are held at a time."""
        total = len(images) if isinstance(images, Sized) else None
        rows: list[Vectors] = []
        if total != 0:
            tower = self.image_tower(progress)
            prepared = map(tower.prepare, images)
            for vectors in in_streams(
                tower.embed, prepared, streams=tower.streams, batch_size=tower.batch_size
            ):
                rows.extend(self._checked(vectors))
                progress(Progress("Reading photos", len(rows), total))
        return self._matrix(rows)

    def project(self, vectors: Vectors) -> Vectors:
        """Apply the similarity head, if there is one. Photos are compared by the result."""
        return self.head.project(vectors) if self.head else vectors

    def embed_texts(
        self, texts: Sequence[str], progress: OnProgress = silent, *, cache: bool = False
    ) -> Vectors:
        """Return (n, dim) unit vectors. `cache` stores them on disk, so never pass it queries."""
        texts = [_encodable(text) for text in texts]
        return self._embedded(texts, self._cache.get(texts) if cache else {}, progress, cache=cache)

    def embed_concepts(self, texts: Sequence[str], progress: OnProgress = silent) -> Vectors:
        """Embed with the cache, using the vectors that ship for the default model."""
        known = shipped_texts(self._text_fingerprint)
        known |= self._cache.get([text for text in texts if text not in known])
        return self._embedded(texts, known, progress, cache=True)

    def _embedded(
        self, texts: Sequence[str], known: dict[str, Vectors], progress: OnProgress, *, cache: bool
    ) -> Vectors:
        wanted = [text for text in dict.fromkeys(texts) if text not in known]
        if wanted:
            tower = self._text_loader.text(progress, count=len(wanted))
            rows: list[Vectors] = []
            stored = 0
            for vectors in in_streams(
                tower.embed, wanted, streams=tower.streams, batch_size=tower.batch_size
            ):
                rows.extend(self._checked(vectors))
                if cache and (len(rows) - stored >= STORE_EVERY or len(rows) == len(wanted)):
                    self._cache.put(wanted[stored : len(rows)], self._matrix(rows[stored:]))
                    stored = len(rows)
                if len(wanted) > 1:
                    progress(Progress("Reading texts", len(rows), len(wanted), "texts"))
            known.update(zip(wanted, rows, strict=True))
        found = self._matrix([known[text] for text in texts])
        return self._derivation(found) if self._derivation else found

    def reading(self, text: str, progress: OnProgress = silent) -> Reading:
        """Say whether the model sees nothing of the text, all of it, or only its start."""
        return self._text_loader.text(progress).reading(_encodable(text))

    def warm(self, progress: OnProgress = silent) -> None:
        """Load both towers now, text first, so that the first search does not wait."""
        self.embed_texts(["a photo"], progress)
        self.image_tower(progress)

    def __reduce__(self) -> tuple[Any, ...]:
        return _open_on_worker, (self.info.name, self.info.image_fingerprint, self.exact)

    def _matrix(self, rows: list[Vectors]) -> Vectors:
        return np.array(rows, dtype=np.float32).reshape(len(rows), self.info.dim)

    def _checked(self, vectors: Vectors) -> Vectors:
        if not np.isfinite(vectors).all():
            raise ModelError(f"The model {self.info.name} gives vectors that are not numbers.")
        return vectors


@functools.cache
def _open_on_worker(model: str, image_fingerprint: str, exact: bool) -> Embedder:
    """Unpickle an embedder on a Ray worker, which has the model under the same name."""
    embedder = Embedder(model, exact=exact)
    if embedder.info.image_fingerprint != image_fingerprint:
        raise ModelError(f"Its copy of {model} has other weights.")
    return embedder


def _encodable(text: str) -> str:
    """Bytes that were not UTF-8 reach Python as lone surrogates, which tokenizers refuse."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
