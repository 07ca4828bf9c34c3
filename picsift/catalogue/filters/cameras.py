"""The camera as a filter. People name one by any part of it: "iPhone", "Canon 6D", "D300"."""

import re
from collections.abc import Iterable, Iterator, Sequence

from picsift.catalogue.database import IN_LIST, Db, as_list
from picsift.catalogue.filters.facet_kinds import (
    Choice,
    Clause,
    Facet,
    alternatives,
    distinct_values,
    having_fact,
)
from picsift.catalogue.media.photos import SHOWN
from picsift.errors import InputError
from picsift.text.concepts import things
from picsift.text.folding import tokens
from picsift.text.phrases import Phrase

_FILLERS = ("digital", "camera")  # as in "KODAK DX4330 DIGITAL CAMERA"
_TAKEN_WITH = r"(?:(?:taken|shot|made|filmed|recorded) (?:with|on|by|using)|from)"


def phrases_for(cameras: Iterable[str]) -> list[Phrase]:
    """Return the search phrases that select these cameras.

    A name that is also an object needs words such as "taken with", or it may be the subject.
    """
    names = {_joined(name): name for camera in cameras for name in _short_names(camera)}
    longest_first = sorted(names.values(), key=len, reverse=True)

    def any_of(chosen: Iterable[str]) -> str:
        each = ("[ ()./_-]*".join(map(re.escape, tokens(name))) for name in chosen)
        return rf"(?P<name>{'|'.join(each) or '(?!)'})\)?"

    def value(match: re.Match[str]) -> str:
        return names.get(_joined(match["name"]), "")

    if not names:
        return []
    models = (name for name in longest_first if " " in name and re.search(r"\d", name))
    not_things = (name for name in longest_first if name.lower() not in things())  # Apple
    owned = rf"{_TAKEN_WITH} (?:(?:my|our|the|an?) )?(?:(?:old|new) )?"
    return [
        Phrase("clause", rf"{owned}{any_of(longest_first)}(?: camera| phone)?", value),
        Phrase("clause", any_of(models), value),
        Phrase("adjective", any_of(not_things), value),
    ]


def _short_names(camera: str) -> Iterator[str]:
    """Yield a camera's short names: "Canon EOS 6D" gives Canon, EOS 6D, Canon 6D, 6D and so on."""
    words = [word for word in camera.split() if word.lower() not in _FILLERS and tokens(word)]
    for start, word in enumerate(words):
        is_code = not (word.isalpha() or word.isdecimal())
        for end in range(start + 1, len(words) + 1):
            if start == 0 or is_code or (start == 1 and word.isalpha() and len(word) > 2):
                yield " ".join(words[start:end])
            if start > 0:
                yield " ".join([words[0], *words[start:end]])


def _joined(text: str) -> str:
    return "".join(tokens(text))


def _cameras(db: Db) -> list[str]:
    return distinct_values(db, "findings", "value", "name = 'camera' AND NOT searched")


def _matching_cameras(db: Db, text: str) -> list[str]:
    """Return the matching cameras. "iPhone 13" matches a 13 Pro only if there is no plain 13."""
    sought = _joined(text)
    found = [each for each in _cameras(db) if sought in map(_joined, (each, *_short_names(each)))]
    if not found:
        cameras = [choice.value for choice in _choices(db)]
        known = f"there are: {', '.join(cameras[:12])}" if cameras else "no file names one"
        raise InputError(f"No photo is from the camera “{text}” ({known}).")
    last_word = _joined(text.split()[-1])
    exact = [each for each in found if _joined(each).endswith(last_word)]
    return exact if exact and re.search(r"\d", text) else found


def _clauses(db: Db, wanted: Sequence[object]) -> list[Clause]:
    meant = [camera for text in alternatives(wanted) for camera in _matching_cameras(db, text)]
    return [Clause(sql=having_fact("camera", IN_LIST), values=[as_list(meant)], lists=True)]


def _choices(db: Db) -> list[Choice]:
    """Return the cameras, the one with the most photos first."""
    rows = db.execute(
        "SELECT value, count(*) FROM findings JOIN photos ON id = photo_id"
        f" WHERE name = 'camera' AND NOT searched AND {SHOWN} GROUP BY 1 ORDER BY 2 DESC"
    )
    return [Choice(*row) for row in rows]


CAMERA = Facet(
    title="Camera",
    help="Only photos from this camera or phone, such as “iPhone 6s” or “Canon”.",
    metavar="NAME",
    clauses=_clauses,
    choices=_choices,
    own_phrases=lambda db: phrases_for(_cameras(db)),
)
