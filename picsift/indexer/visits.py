"""Process one file: identify it by its hash, and run the extractors on it."""

import hashlib
import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from picsift.catalogue.media.files import Stamp, stamp_of
from picsift.child import THIS_PROCESS, Caller, ChildBug
from picsift.errors import UnreadablePhoto
from picsift.extractors.protocol import Extractor, is_split
from picsift.findings import Finding, Vector
from picsift.indexer.scan import Skipped
from picsift.photos import check_file_size, kind_of
from picsift.photos.media import Media


@dataclass(frozen=True)
class Visit:
    """A file on its way through indexing.

    `found` has the findings and `failed` the error messages, each by the extractor's name.
    `digest` is the file's SHA-256, which is valid for as long as the file keeps its `stamp`.
    """

    path: str
    stamp: Stamp = (-1, 0, 0)
    digest: str = ""
    found: dict[str, list[Finding]] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)

    @cached_property
    def first_look(self) -> bool:
        """Whether this was only a first look."""
        found = (finding for findings in self.found.values() for finding in findings)
        return any(isinstance(each, Vector) and each.first_look for each in found)


Outcome = Visit | Skipped
# The extractors that an identified file needs.
Plan = Callable[[Visit], Sequence[Extractor]]

_CHANGED = "the file changed while it was being read"


def identified(visit: Visit) -> Outcome:
    """Hash the file, unless its size and times show that its digest is still valid."""
    try:
        with open(visit.path, "rb") as file:
            stamp = stamp_of(os.fstat(file.fileno()))
            if stamp == visit.stamp:
                return visit
            check_file_size(stamp[0], kind_of(visit.path))
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        return Skipped.of(visit.path, error)
    except UnreadablePhoto as error:
        return Skipped(Path(visit.path), str(error))
    return unless_changed(Visit(visit.path, stamp, digest))


def run_extractors(
    visit: Visit, extractors: Sequence[Extractor], decoder: Caller, helper: Caller | None = None
) -> Outcome:
    """Run the extractors on a file. A bug is not stored as the file's failure, so it is retried.

    Given a `helper`, each `SplitExtractor` does all that comes before its model in the decoder.
    """
    media = Media(visit.path, decoder, max(each.needs.side for each in extractors))
    found, failed = dict(visit.found), dict(visit.failed)
    fitting = [each for each in extractors if media.kind in each.needs.kinds]
    found |= {each.name: [] for each in extractors if media.kind not in each.needs.kinds}
    split = tuple((e.name, e.preprocessor()) for e in fitting if helper and is_split(e))
    results: dict[str, Any] = {}
    for extractor in fitting:
        try:
            if helper and is_split(extractor):
                results = results or media.read(_preprocess, media.side, split)
                if isinstance(preprocessed := results[extractor.name], UnreadablePhoto):
                    raise preprocessed
                found[extractor.name] = list(extractor.finish(preprocessed, helper))
            else:
                found[extractor.name] = list(extractor.extract(media))
        except UnreadablePhoto as error:
            failed[extractor.name] = str(error)
        except ChildBug as bug:
            logging.getLogger(__name__).exception("A bug in picsift stopped it reading a file.")
            return Skipped(Path(visit.path), f"{bug} (a bug in picsift, not a fault of the file)")
    return replace(visit, found=found, failed=failed)


def _preprocess(
    path: Path, side: int, preprocessors: Sequence[tuple[str, Callable[[Media], Any]]]
) -> dict[str, Any]:
    """In the decoder process: return each preprocessor's result or error, by its name."""
    media, results = Media(str(path), THIS_PROCESS, side), {}
    for name, preprocess in preprocessors:
        try:
            results[name] = preprocess(media)
        except UnreadablePhoto as error:
            results[name] = error
    return results


def unless_changed(visit: Outcome) -> Outcome:
    """Skip a file that has changed since it was hashed, as its findings may not match its hash."""
    if isinstance(visit, Skipped):
        return visit
    try:
        still = stamp_of(os.stat(visit.path)) == visit.stamp
    except OSError as error:
        return Skipped.of(visit.path, error)
    return visit if still else Skipped(Path(visit.path), _CHANGED)
