"""Albums keep their people, whatever those come to be called."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from picsift.catalogue import Db, albums
from picsift.catalogue.facets import Filter
from picsift.catalogue.people import names
from picsift.language.interpreting import Chip, Interpretation, interpret
from picsift.library.known_words import known

_TIES = r"(?:and|with|of|&)"


@contextmanager
def following(db: Db) -> Iterator[None]:
    """Where the block makes a typed name mean nobody, the album gets that person as a filter."""
    before, read = names.every(db), _readings(db)
    yield
    for album, now in _readings(db).items():
        if not {*_people(read[album])} <= {*_people(now)}:
            albums.update(db, album, _filtered(albums.every(db)[album], read[album]))
    after = names.every(db)
    renamed = {
        name.casefold(): after.get(person, str(person))
        for person, name in before.items()
        if after.get(person) != name
    }
    whole = {name.casefold() for name in before.values()}

    def followed(old: str) -> str:
        either = [old] if names.folded(old) in whole else old.split(" or ")
        return " or ".join(renamed.get(names.folded(each), each) for each in either)

    albums.follow_facet(db, "person", followed)


def _readings(db: Db) -> dict[str, Interpretation]:
    texts = {album: terms["text"] for album, terms in albums.every(db).items() if terms["text"]}
    if not texts:
        return {}
    words = known(db)
    return {album: interpret(text, words) for album, text in texts.items()}


def _people(reading: Interpretation) -> list[Chip]:
    return [chip for chip in reading.filters if chip.conditions[0][0] == "person"]


def _filtered(terms: dict[str, Any], reading: Interpretation) -> dict[str, Any]:
    """`terms` with the people of their text in their filter instead."""
    people, text = _people(reading), reading.mended
    for chip in people:
        name = rf"(?:(?<!\S){_TIES} )?(?<!\w){re.escape(chip.typed)}(?!\w),?"
        text = " ".join(re.sub(name, "", text, count=1).split())
    text = re.sub(rf"^{_TIES} ", "", text)
    if not reading.text and len(people) == len(reading.filters):
        text = ""
    wanted = [*Filter(**terms["where"]).values("person"), *(c.conditions[0][1] for c in people)]
    return terms | {"text": text, "where": terms["where"] | {"person": wanted}}
