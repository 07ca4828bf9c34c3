"""A cache of what reading one or two photos showed. Editing either photo deletes the entry."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from picsift.catalogue.database import Catalogue

_Answers = dict[tuple[int, int, str], int | None]


class Comparisons:
    def __init__(self, known: _Answers) -> None:
        self._known = known
        self.new: _Answers = {}

    def answer(
        self, one: int, other: int, question: str, compare: Callable[[], int | None]
    ) -> int | None:
        """Return the cached answer for these two photo ids, or call `compare` and cache it.

        A question about one photo gives its id twice. True and false come back as 1 and 0.
        """
        key = one, other, question
        if key not in self._known:
            self._known[key] = self.new[key] = compare()
        return self._known[key]


@contextmanager
def remembering(catalogue: Catalogue, digests: Mapping[int, str]) -> Iterator[Comparisons]:
    """Load the cache, and on exit store new answers for photos that still have their `digests`."""
    with catalogue.reading() as db:
        rows = db.execute("SELECT one, other, question, answer FROM comparisons")
        comparisons = Comparisons({row[:3]: row[3] for row in rows})
    try:
        yield comparisons
    finally:  # so that a search which was stopped carries on from there
        if comparisons.new:
            with catalogue.writing() as db:
                db.executemany(
                    "REPLACE INTO comparisons SELECT a.id, b.id, ?3, ?4"
                    " FROM photos AS a, photos AS b"
                    " WHERE a.id = ?1 AND b.id = ?2 AND a.digest = ?5 AND b.digest = ?6",
                    (
                        (one, other, question, answer, digests[one], digests[other])
                        for (one, other, question), answer in sorted(comparisons.new.items())
                    ),
                )
