"""A search after parsing. Later stages read this, and never the typed text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from picsift.catalogue.filters.facets import Filter
from picsift.findings import Box
from picsift.store.queries import PhotoTerm, RawVector


@dataclass(frozen=True, kw_only=True)
class Query:
    """What to search for. Texts and photos map to their weights, which are all positive."""

    # A match shows every one of `sought`, or with `either` any one, and none of `avoided`.
    sought: Mapping[str, float] = field(default_factory=dict)
    either: bool = False
    or_people: Sequence[Filter] = ()  # their photos match too, as in "Rex or a cat"
    avoided: Mapping[str, float] = field(default_factory=dict)
    like: Mapping[PhotoTerm | RawVector, float] = field(default_factory=dict)
    unlike: Mapping[PhotoTerm | RawVector, float] = field(default_factory=dict)
    crop: Box | None = None

    # The caller's own filter always holds. `where` adds the filters that were parsed from the text,
    # and is None if no photo can pass them all. A photo that passes any of `excluded` is left out.
    given: Filter
    where: Filter | None
    excluded: Sequence[Filter] = ()

    # `words` are looked up in the full-text index. If filters were parsed from the text, `typed`
    # and `words_with_filters` also find photos outside them, such as an undated Reunion2019.jpg.
    words: str = ""
    typed: str = ""
    words_with_filters: str = ""

    # The photos that the user has marked.
    right: frozenset[int] = frozenset()
    wrong: frozenset[int] = frozenset()

    date_order: Literal["newest", "oldest"] | None = None
    by_time_added: bool = False  # the order of a listing, for "recently added"

    # A place or label that was parsed as a filter may also be a thing to see, as "Paris" is in a
    # photo without GPS. The matches of this second query are offered as possible matches.
    fallback: "Query | None" = None
    notes: Sequence[str] = ()

    @property
    def is_ranked(self) -> bool:
        """Whether there is anything to score photos by. If not, they are listed by date."""
        return bool(self.sought or self.like or self.unlike)
