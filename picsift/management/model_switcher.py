"""Switch a library to another model."""

import os
from dataclasses import dataclass

from picsift.adding.library_indexer import LibraryIndexer
from picsift.catalogue import models
from picsift.catalogue.paths import AnyPath
from picsift.errors import InputError
from picsift.indexer.index_run import IndexReport
from picsift.labels.label_sets import LabelSets
from picsift.labels.updater import LabelSetUpdater
from picsift.progress import OnProgress, silent
from picsift.store.models import Models
from picsift.store.storage import Storage


@dataclass(frozen=True)
class ModelSwitcher:
    storage: Storage
    models: Models
    indexer: LibraryIndexer
    label_sets: LabelSets
    label_updater: LabelSetUpdater

    def use_model(self, model: AnyPath, *, progress: OnProgress = silent) -> IndexReport:
        """Embed the photos that `model` has no vectors for, then make it the library's model.

        `model` is a name or a folder. Until the switch the old model answers, and its vectors are
        kept for switching back. Returns the report of the embedding run.
        """
        embedder, report = self.indexer.adopt(model, progress)
        for label_set in self.label_sets.label_sets():
            self.label_updater.relabel_all(label_set.id, embedder, progress)
        self.storage.spaces.discard_heads(but=self.models.similarity_space(embedder))
        return report

    def previous_model(self) -> str:
        """Return the name of the model that the library used before its current one."""
        with self.storage.catalogue.reading() as db:
            return models.previous(db)

    def drop_model(self, model: AnyPath) -> None:
        """Remove `model`, a name or folder, from the library's list. Its files are not touched."""
        with self.storage.catalogue.writing() as db:
            if os.fspath(model) == models.current(db):
                raise InputError("The library uses this model: switch to another first.")
            models.drop(db, os.fspath(model))
