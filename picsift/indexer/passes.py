"""Run the extractors that are due. A run can stop at any point, and the next does what is left."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from picsift.catalogue import Catalogue
from picsift.catalogue.indexing import due
from picsift.catalogue.media import files, photos
from picsift.extractors.protocol import Extractor
from picsift.indexer.pipeline import Pipeline
from picsift.indexer.placeholders import is_local_file
from picsift.indexer.recorder import Recorder, Store
from picsift.indexer.scan import Skipped
from picsift.indexer.visits import Plan, Visit
from picsift.progress import OnProgress, Progress

# The most work that a kill can lose, and the longest that a photo waits to become searchable.
COMMIT_SECONDS = 1.0
COMMIT_FILES = 256
# During a long pass, the follow-up work runs at least this often.
FOLLOW_UP_SECONDS = 60.0
_BLOCK = 256


@dataclass(frozen=True)
class Step:
    """An extractor, and the optional work that a library does around it."""

    extractor: Extractor
    select: Callable[[Sequence[int], OnProgress], Sequence[int]] | None = None
    """A cheap test. Given the ids of the due photos, it returns those to read, the best first."""
    prepare: Callable[[OnProgress], object] | None = None
    """Loads or downloads the model."""
    store: Store | None = None
    """Stores findings other than vectors, words, facts and thumbnails."""
    follow_up: Callable[[OnProgress], object] | None = None
    """Acts on stored findings. A run can be killed, so it must find out for itself what is new."""
    after: str = ""
    """The name of an extractor that must have finished with a photo before this one reads it."""
    seeks: str = ""
    """What progress says is being looked for."""


@dataclass(frozen=True)
class Pass:
    """Steps that share one visit to each file. `title` is the stage that progress shows."""

    title: str
    steps: tuple[Step, ...]
    follow_up: Callable[[OnProgress], object] | None = None
    """Called after those of the steps."""


class Runner:
    def __init__(
        self, catalogue: Catalogue, recorder: Recorder, pipeline: Pipeline, progress: OnProgress
    ) -> None:
        self._catalogue, self._recorder = catalogue, recorder
        self._pipeline, self._progress = pipeline, progress

    def register(self, work: Pass) -> None:
        with self._catalogue.writing() as db:
            for step in work.steps:
                due.register(db, step.extractor.name, step.extractor.version)

    def catch_up(self, work: Pass, below: Sequence[str] | None) -> list[Skipped]:
        """Run what is due of a pass on the library's photos, or on those `below` some paths."""
        self.register(work)
        chosen = {step: self._selected(step, below) for step in work.steps}
        # The steps with a cheap test have put their photos in order, so they lead.
        ranked = sorted(chosen, key=lambda step: step.select is None)
        ids = list(dict.fromkeys(photo_id for step in ranked for photo_id in chosen[step]))

        def plan(visit: Visit) -> list[Extractor]:
            with self._catalogue.reading() as db:
                photo_id = photos.with_digest(db, visit.digest)
                names = set() if photo_id is None else due.on_photo(db, photo_id)
            return [
                step.extractor
                for step in work.steps
                if step.extractor.name in names and step.after not in names
            ]

        needed = [step for step in work.steps if chosen[step]]
        if sought := [step.seeks for step in needed if step.seeks]:
            named = " and ".join(filter(None, [", ".join(sought[:-1]), sought[-1]]))
            work = replace(work, title=f"Looking for {named}")
        stores = {step.extractor.name: step.store for step in work.steps if step.store}
        record = partial(self._recorder.known, stores=stores)
        turned = self._recorder.outcomes["turned"]
        skipped = self.visit(work, self._files_of(ids), len(ids), plan, record, needed)
        if self._recorder.outcomes["turned"] > turned:  # their sidecars made these photos due again
            skipped += self.catch_up(work, below)
        return list(dict.fromkeys(skipped))

    def visit(
        self,
        work: Pass,
        visits: Iterable[Visit],
        total: int,
        plan: Plan,
        record: Callable[[Sequence[Visit], Sequence[Extractor]], list[Skipped]],
        needed: Sequence[Step] | None = None,
    ) -> list[Skipped]:
        """Read files and `record` them in batches. Only the `needed` steps load their models."""

        def prepare() -> None:
            for step in work.steps if needed is None else needed:
                if step.prepare:
                    step.prepare(self._progress)

        extractors = [step.extractor for step in work.steps]
        skipped, pending, done = list[Skipped](), list[Visit](), 0
        committed = followed_up = time.monotonic()
        try:
            with closing(self._pipeline(visits, plan, prepare, self._progress)) as outcomes:
                for outcome in outcomes:
                    if isinstance(outcome, Skipped):
                        skipped.append(outcome)
                    elif outcome:
                        pending.append(outcome)
                    now, done = time.monotonic(), done + bool(outcome)
                    if pending and (
                        now - committed > COMMIT_SECONDS or len(pending) >= COMMIT_FILES
                    ):
                        batch, pending = pending, []
                        skipped += record(batch, extractors)
                        committed = time.monotonic()
                    if now - followed_up > FOLLOW_UP_SECONDS:
                        self._follow_up(work)
                        followed_up = time.monotonic()
                    self._progress(Progress(work.title, done, total))
        finally:
            skipped += record(pending, extractors) if pending else []
        self._follow_up(work)
        return skipped

    def _follow_up(self, work: Pass) -> None:
        for follow_up in (*(step.follow_up for step in work.steps), work.follow_up):
            if follow_up:
                follow_up(self._progress)

    def _selected(self, step: Step, below: Sequence[str] | None) -> Sequence[int]:
        """Return the due photos that the step wants to read, and mark the others as done."""
        extractor = step.extractor
        with self._catalogue.reading() as db:
            kinds = due.photos(db, extractor.name, below)
        chosen: Sequence[int] = [i for i in kinds if kinds[i] in extractor.needs.kinds]
        if chosen and step.select:
            chosen = step.select(chosen, self._progress)
        if len(chosen) < len(kinds):
            with self._catalogue.writing() as db:
                due.done(db, extractor.name, kinds.keys() - {*chosen})
        return chosen

    def _files_of(self, ids: Sequence[int]) -> Iterator[Visit]:
        """Yield one file of each photo, looked up in blocks so that forgotten ones drop out."""
        for start in range(0, len(ids), _BLOCK):
            block = ids[start : start + _BLOCK]
            with self._catalogue.reading() as db:
                digests, seen = photos.digests(db, block), files.showing(db, block)
            there = {
                file.photo_id: Visit(path, file.stamp, digests[file.photo_id])
                for path, file in seen.items()
                if not file.missing and is_local_file(path)
            }
            yield from (there[photo_id] for photo_id in block if photo_id in there)
