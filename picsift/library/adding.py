"""Put folders into a library, and take photos out of it."""

import os
from collections.abc import Iterable, Sequence
from functools import partial

from picsift.embedder import Embedder
from picsift.errors import InputError, LibraryError
from picsift.indexer import folders, models, recording
from picsift.indexer.indexing import Indexing, IndexReport
from picsift.indexer.paths import AnyPath, canonical, listed, spellings
from picsift.indexer.pipeline import Pipeline, read_files
from picsift.indexer.ray_pipeline import read_files_on
from picsift.library.core import disk_errors
from picsift.library.label_sets import LabelSets
from picsift.progress import OnProgress, silent


class Adding(LabelSets):
    def index(
        self,
        paths: AnyPath | Iterable[AnyPath] | None = None,
        *,
        exclude: str | Iterable[str] = (),
        reset_exclusions: bool = False,
        ray: str | None = None,
        progress: OnProgress = silent,
    ) -> IndexReport:
        """Bring the library up to date with folders or files; with none, with all that it follows.

        Photos stay where they are. The `exclude` globs hold for later scans too, as does `forget`,
        until `reset_exclusions`. `ray` is the address of a Ray cluster to decode and embed on.
        """
        with self._catalogue.reading() as db:
            if paths is None:
                targets = folders.followed(db)
            else:
                targets = [canonical(path) for path in listed(paths)]
                for path in targets:
                    # A known folder that is gone may be on an unplugged disk.
                    if not os.path.exists(path) and not folders.holds_files(db, path):
                        raise InputError(f"There is no folder or file at {path}.")
        if not targets:
            raise InputError("Name a folder to index.")
        globs = [exclude] if isinstance(exclude, str) else list(exclude)
        embedder = self.embedder(progress)
        with self._catalogue.writing() as db:
            for path in targets:
                folders.follow(db, path, globs, reset=reset_exclusions)
        pipeline = read_files if ray is None else partial(read_files_on, ray)
        return self._index(targets, embedder, progress, pipeline)

    @disk_errors()
    def forget(self, paths: AnyPath | Iterable[AnyPath]) -> int:
        """Take files or folders out of the library, with their labels. Returns how many files.

        Nothing is deleted from disk. Scans pass a forgotten path over until it is indexed by name.
        """
        files: set[str] = set()
        with self._catalogue.writing() as db:
            for path in listed(paths):
                below = {f for form in spellings(path) for f in recording.files_below(db, form)}
                dropped = sum(folders.unfollow(db, form) for form in spellings(path))
                if not below and not dropped:
                    raise InputError(f"{canonical(path)} is not in the library.")
                files |= below
            orphans = recording.remove_orphans(db, recording.remove_files(db, files))
        for digest in orphans:
            self._thumbnails.remove(digest)
        return len(files)

    @disk_errors()
    def _index(
        self,
        paths: Sequence[str],
        embedder: Embedder,
        progress: OnProgress,
        pipeline: Pipeline = read_files,
    ) -> IndexReport:
        with self._catalogue.writing() as db:
            models.remember(db, embedder.info, adopt=False)
        report = Indexing(self._catalogue, self._thumbnails, embedder, pipeline, progress).run(
            paths
        )
        self._label_new_photos(embedder, progress)
        if report.added or report.moved or report.missing or self._qdrant or embedder.head:
            try:
                self._replica(embedder, progress)  # now, so that the next search need not wait
            except LibraryError as error:
                report.notes.append(f"{error} The next search will catch up.")
        return report
