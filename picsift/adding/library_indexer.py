"""Index folders into a library, and run the extractors that are due on its photos."""

import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from picsift.adding.named_tables import tables_among
from picsift.adding.passes import Cost, Passes
from picsift.catalogue import models
from picsift.catalogue.indexing import due, folders
from picsift.catalogue.media import captions, files
from picsift.catalogue.paths import AnyPath, canonical, listed
from picsift.embedder import Embedder
from picsift.errors import InputError, LibraryError, disk_errors
from picsift.indexer.first_look import MIN_IF_UNATTENDED, MIN_IF_WAITING, size_of
from picsift.indexer.index_run import IndexReport, IndexRun
from picsift.indexer.passes import Runner
from picsift.indexer.pipeline import Pipeline, visit_here
from picsift.indexer.ray_pipeline import visit_on_ray
from picsift.indexer.recorder import Recorder
from picsift.progress import OnProgress, silent
from picsift.store.models import Models
from picsift.store.storage import Storage
from picsift.tables import TableReading


@dataclass(frozen=True)
class _Run:
    """The options of one run. `named` are the paths that the user asked for by name.

    An import of at least the size `first_look_from` is embedded at low resolution first. Background
    passes run if their cost is `up_to` the given one.
    """

    progress: OnProgress
    named: Sequence[str] = ()
    ray: str | None = None
    download: bool = False
    first_look_from: float = math.inf
    up_to: Cost = Cost.HIGH
    low_priority: bool = False


@dataclass(frozen=True)
class LibraryIndexer:
    """Runs indexing. `label_new` applies the saved label sets to new photos."""

    storage: Storage
    models: Models
    passes: Passes
    label_new: Callable[[Embedder, OnProgress], None]

    def index(
        self,
        paths: AnyPath | Iterable[AnyPath] | None = None,
        *,
        exclude: str | Iterable[str] = (),
        reset_exclusions: bool = False,
        quick: bool = False,
        thorough: bool = False,
        first_look: bool = True,
        reread: bool = False,
        download: bool = False,
        ray: str | None = None,
        table: TableReading | None = None,
        progress: OnProgress = silent,
    ) -> IndexReport:
        """Index the folders or files at `paths`, or all that were indexed before. Return a report.

        Photos stay where they are. The `exclude` globs hold for later scans too, as does `forget`,
        until `reset_exclusions`. `quick` stops once all is searchable, and leaves the background
        passes to `catch_up`. `thorough` also embeds crops of each photo, which finds small things.
        `reread` reads even the files that seem unchanged, and `download` fetches those that are
        kept in the cloud. `ray` is the address of a Ray cluster to run the extractors on.

        A large import is searchable sooner by a `first_look` at fewer pixels, which `catch_up`
        replaces. A table among the `paths` brings in the photos that it names; `table` says
        how to read it.
        """
        if quick and thorough:
            raise InputError("Indexing can be quick or thorough, but not both.")
        targets = self._targets(paths)
        globs = [exclude] if isinstance(exclude, str) else list(exclude)
        tables = tables_among(self.storage.catalogue, targets, table) if paths or table else {}
        self.models.embedder(progress)  # so that a model which cannot be had changes nothing
        with self.storage.catalogue.writing() as db:
            for path, reading in tables.items():
                captions.mark_indexed(db, path, reading)
            for path in targets:
                if paths is not None or globs or reset_exclusions:
                    folders.follow(db, path, globs, reset=reset_exclusions)
                if reread:
                    files.mark_for_rereading(
                        db, {seen.photo_id for seen in files.below(db, path).values()}
                    )
        run = _Run(progress, targets, ray, download, up_to=Cost.HIGHEST if thorough else Cost.HIGH)
        if first_look and ray is None:
            run = replace(run, first_look_from=MIN_IF_WAITING if quick else MIN_IF_UNATTENDED)
        report = self._rescan(targets, run)
        if not quick:
            later = self._catch_up(None if paths is None or tables else targets, run)
            report.notes.extend(note for note in later if note not in report.notes)
            report = replace(report, first_look=0)
            if report.added:  # embed the concept bank now, so that a search need not wait for it
                self.models.bank(self.models.embedder(progress), progress)
        return report

    def rescan(
        self, paths: AnyPath | Iterable[AnyPath], *, progress: OnProgress = silent
    ) -> IndexReport:
        """Quickly index the `paths` that are followed, adding no folder, and return a report."""
        run = _Run(progress, first_look_from=MIN_IF_WAITING)
        return self._rescan([canonical(path) for path in listed(paths)], run)

    def catch_up(
        self,
        paths: AnyPath | Iterable[AnyPath] | None = None,
        *,
        only: str | None = None,
        costly: bool = True,
        thorough: bool = False,
        low_priority: bool = False,
        progress: OnProgress = silent,
    ) -> list[str]:
        """Run what is due, such as the background passes, on all photos or those at `paths`.

        `only` names the one background pass to run. Otherwise `costly=False` leaves out reading
        text and speech, and `thorough` runs every pass, the closer look included. With
        `low_priority`, other work on the computer goes first. It scans nothing, and returns notes.
        """
        below = None if paths is None else [canonical(path) for path in listed(paths)]
        up_to = Cost.HIGHEST if thorough else Cost.HIGH if costly else Cost.LOW
        return self._catch_up(below, _Run(progress, up_to=up_to, low_priority=low_priority), only)

    def adopt(self, model: AnyPath, progress: OnProgress) -> tuple[Embedder, IndexReport]:
        """Embed the photos that `model` has not embedded yet, and make it the library's model."""
        embedder = Embedder(
            self.models.loadable(os.fspath(model)), exact=self.models.exact, progress=progress
        )
        report = self._first_pass(embedder, self._followed(), _Run(progress))
        self.models.adopt(embedder)
        # Other processes have gone on adding photos with the old model until now.
        with self.storage.catalogue.reading() as db:
            name = self.passes.first(embedder).steps[-1].extractor.name
            late = due.photos(db, name, lacking=embedder.info.image_fingerprint)
            paths = [path for path, seen in files.showing(db, late).items() if not seen.missing]
        if paths:
            added = self._first_pass(embedder, paths, _Run(progress)).added
            report = replace(report, added=report.added + added)
        return embedder, report

    def _followed(self) -> list[str]:
        with self.storage.catalogue.reading() as db:
            return folders.followed(db)

    def _targets(self, paths: AnyPath | Iterable[AnyPath] | None) -> list[str]:
        followed = self._followed()
        targets = followed if paths is None else [canonical(path) for path in listed(paths)]
        with self.storage.catalogue.reading() as db:
            for path in set(targets).difference(followed):
                # A known folder that is gone may be on an unplugged disk.
                if not os.path.exists(path) and not folders.holds_files(db, path):
                    raise InputError(f"There is no folder or file at {path}.")
        if not targets:
            raise InputError("Name a folder to index.")
        return targets

    def _rescan(self, paths: Sequence[str], run: _Run) -> IndexReport:
        embedder = self.models.embedder(run.progress)
        report = self._first_pass(embedder, paths, run)
        while embedder is not (embedder := self.models.embedder(run.progress)):
            self._first_pass(embedder, paths, run)  # it was switched meanwhile
        return report

    @disk_errors()
    def _first_pass(self, embedder: Embedder, paths: Sequence[str], run: _Run) -> IndexReport:
        with self.storage.catalogue.writing() as db:
            models.remember(db, embedder.info, adopt=False)
        recorder, runner = self._runner(run)
        first = self.passes.first(embedder)
        report = IndexRun(
            catalogue=self.storage.catalogue,
            thumbnails=self.storage.thumbnails,
            recorder=recorder,
            runner=runner,
            first=first,
            first_look=lambda unread: (
                self.passes.first_look(embedder, run.progress)
                if size_of(unread) >= run.first_look_from
                else None
            ),
            space=embedder.info.image_fingerprint,
            embedding=first.steps[-1].extractor.name,
            later_readers=lambda: [
                step.extractor.name
                for later in self.passes.background(embedder)
                for step in later.steps
                if step.extractor.needs.tags
            ],
            progress=run.progress,
        ).run(paths, download=run.download)
        self.label_new(embedder, run.progress)
        changed = report.added or report.moved or report.missing
        if changed or self.storage.spaces.server or embedder.head:
            report.notes.extend(self._update_indexes(embedder, run.progress))
        report.notes.extend(embedder.notes)
        return report

    @disk_errors()
    def _catch_up(
        self, below: Sequence[str] | None, run: _Run, only: str | None = None
    ) -> list[str]:
        embedder, notes = self.models.embedder(run.progress), list[str]()
        recorder, runner = self._runner(run)
        first = replace(self.passes.first(embedder), title="Reading in more detail")

        def update_index(progress: OnProgress) -> None:
            """Update the index during a long pass, or the next search would have to catch up."""
            if recorder.outcomes["read again"]:
                self._update_indexes(embedder, progress)

        for work in (first, *self.passes.background(embedder, only=only, up_to=run.up_to)):
            skipped = runner.catch_up(replace(work, follow_up=update_index), below)
            notes += [f"{work.title}: passed over {e.path}: {e.reason}" for e in skipped]
        if recorder.outcomes["read again"]:
            self.label_new(embedder, run.progress)
            notes += self._update_indexes(embedder, run.progress)
        return notes

    def _runner(self, run: _Run) -> tuple[Recorder, Runner]:
        storage = self.storage
        recorder = Recorder(storage.catalogue, storage.thumbnails, run.named)
        pipeline: Pipeline = partial(visit_here, storage.decoders, low_priority=run.low_priority)
        if run.ray is not None:
            pipeline = partial(visit_on_ray, run.ray, storage.decoders)
        return recorder, Runner(storage.catalogue, recorder, pipeline, run.progress)

    def _update_indexes(self, embedder: Embedder, progress: OnProgress) -> list[str]:
        """Update the vector indexes now, so that the next search need not wait."""
        try:
            for space in self.models.searched(embedder):
                space.index(progress)
        except LibraryError as error:
            return [f"{error} The next search will catch up."]
        return []
