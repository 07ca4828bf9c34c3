"""What the indexer asks of an extractor."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, TypeGuard

from picsift.child import Caller
from picsift.findings import Finding
from picsift.photos.media import Media


@dataclass(frozen=True, kw_only=True)
class Needs:
    """What an extractor reads: pixels for a model input of size `side`, `tags`, or both.

    Extractors that run together share one decode, at the largest `side` among them. One that reads
    tags may also read sidecar files, so it runs on the computer that has them. It is run only on
    files of these `kinds`.
    """

    side: int = 0
    tags: bool = False
    kinds: tuple[str, ...] = ("photo",)


class Extractor(Protocol):
    """Reads one file and returns findings.

    Threads share it and Ray pickles it, so it should load its model on first use. Its findings
    replace those that were stored under its `name`. Another `version` makes every photo due again.
    """

    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str: ...

    @property
    def needs(self) -> Needs: ...

    def extract(self, media: Media) -> Iterable[Finding]: ...


class SplitExtractor(Extractor, Protocol):
    """An extractor whose `extract` is `finish` after `preprocessor`.

    A large import runs the first half in the decoder process, where it does not hold the GIL of
    the main one. All the preprocessors of a file share one call to that process.
    """

    def preprocessor(self) -> Callable[[Media], Any]:
        """Return a function that can be pickled, and that loads no model."""

    def finish(self, preprocessed: Any, helper: Caller) -> Iterable[Finding]:
        """Run the model. `helper` is the place to run any more work that holds the GIL."""

    def batch_capacity(self) -> int:
        """Return how many files must be in `finish` at once to fill the model's batches."""


def is_split(extractor: Extractor) -> TypeGuard[SplitExtractor]:
    return hasattr(extractor, "preprocessor")


class ModelFree:
    """Makes a `SplitExtractor` of one that has no model, and so can run wholly in the decoder."""

    def __init__(self, extractor: Extractor) -> None:
        self.name, self.version, self.needs = extractor.name, extractor.version, extractor.needs
        self._findings = partial(_all_findings, extractor)

    def extract(self, media: Media) -> list[Finding]:
        return self._findings(media)

    def preprocessor(self) -> Callable[[Media], list[Finding]]:
        return self._findings

    def finish(self, preprocessed: list[Finding], helper: Caller) -> list[Finding]:
        return preprocessed

    def batch_capacity(self) -> int:
        return 0


def _all_findings(extractor: Extractor, media: Media) -> list[Finding]:
    return list(extractor.extract(media))
