"""What the indexer asks of an extractor."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from picsift.findings import Finding
from picsift.photos.media import Media


@dataclass(frozen=True, kw_only=True)
class Needs:
    """Extractors that run together share one decode, for the largest `side` among them.

    One that reads `tags` may look at the files beside the photo, so it runs where they are.
    """

    side: int = 0
    tags: bool = False
    kinds: tuple[str, ...] = ("photo",)


class Extractor(Protocol):
    """Threads share it, and Ray pickles it, so it loads its model on first use.

    Its findings replace those that were stored under its `name`. Another `version` makes every
    photo due again.
    """

    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str: ...

    @property
    def needs(self) -> Needs: ...

    def extract(self, media: Media) -> Iterable[Finding]: ...
