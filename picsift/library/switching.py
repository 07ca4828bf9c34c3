"""List a library's models, and switch between them."""

import os
from dataclasses import dataclass

from picsift.embedder import Embedder
from picsift.indexer import folders, models, stored_vectors
from picsift.indexer.indexing import IndexReport
from picsift.indexer.paths import AnyPath
from picsift.library.adding import Adding
from picsift.library.core import index_name
from picsift.progress import OnProgress, silent


@dataclass(frozen=True)
class KnownModel:
    """`photos` is how many of the library's photos it has vectors for."""

    name: str
    current: bool
    photos: int


class Switching(Adding):
    def models(self) -> list[KnownModel]:
        """The model that the library uses, and every other that it has used."""
        with self._catalogue.reading() as db:
            current = models.current(db)
            return [
                KnownModel(name, name == current, stored_vectors.count(db, space))
                for name, space in ({current: ""} | models.known(db)).items()
            ]

    def use_model(self, model: AnyPath, *, progress: OnProgress = silent) -> IndexReport:
        """Embed the photos that `model` has no vectors for, then make it the library's model.

        Until then the old model answers, and its vectors are kept for switching back.
        """
        embedder = Embedder(os.fspath(model), exact=self._exact, progress=progress)
        with self._catalogue.reading() as db:
            followed = folders.followed(db)
        report = self._index(followed, embedder, progress)
        with self._catalogue.writing() as db:
            models.remember(db, embedder.info, adopt=True)
        self._model, self._opened = None, (embedder.info.name, embedder)
        for label_set in self.label_sets():
            self._apply(label_set, embedder, progress)
        self._discard_other_heads(embedder)
        return report

    def _discard_other_heads(self, embedder: Embedder) -> None:
        """Heads are quick to make and so pile up, while each one's index is as large as two."""
        for folder in (self.folder / "qdrant").glob("*-*"):
            if folder.name != index_name(embedder):
                from picsift.indexer.qdrant.embedded import discard

                discard(folder)
