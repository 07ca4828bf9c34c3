"""Every way to narrow down the photos, each declared once.

SQL, the Qdrant filter, the command's option, the address's parameter, the app's control and the
words in the search box all come from the fields of `Filter`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from datetime import date
from typing import Any

from picsift.catalogue.database import Db
from picsift.catalogue.filters import (
    album_facet,
    cameras,
    column_facet,
    places,
    time_facets,
    traits,
    trip_facet,
)
from picsift.catalogue.filters.facet_kinds import FOLDER, Choice, Facet, of_column, of_rows
from picsift.catalogue.filters.time_facets import of_date
from picsift.catalogue.labels import label_names
from picsift.catalogue.paths import AnyPath
from picsift.catalogue.people import listing
from picsift.errors import InputError
from picsift.text.folding import key
from picsift.text.person_names import by_typed_name
from picsift.text.phrases import PHOTOS, Phrase

Wanted = str | Sequence[str] | None


def _facet(declared: Facet) -> Any:
    return field(default=None, metadata={"facet": declared})


def _label_ids(db: Db, text: str) -> list[int]:
    if ids := label_names.ids_named(db, text):
        return ids
    raise InputError(f"No saved label set has the label “{text}”.")


def _label_choices(db: Db) -> list[Choice]:
    return [Choice(text) for text in label_names.spellings(db).values()]


def _label_names(labels: list[str]) -> dict[str, str]:
    """Map search words to labels. A bare name matches that label in any set."""
    bare = (label.partition(": ")[2] for label in labels)
    return {key(label): label for label in (*bare, *labels)}


_BEFORE_PHOTOS = rf"(?= (?:{PHOTOS}|video|shot)s\b)"
_FORMAT = "(?:orientation|format)"


@dataclass(frozen=True, kw_only=True)
class Filter:
    """Conditions that a photo must all meet. `missing` includes photos whose files are missing.

    Each field takes one value or a list: a photo must have all the labels, and be in any of the
    folders. `since` and `until` are inclusive. Each is a date, or text for a day, month or year.
    Hidden photos pass only if `hidden` is "only" or "include".
    """

    folder: AnyPath | Sequence[AnyPath] | None = _facet(FOLDER)
    since: date | Wanted = _facet(
        of_date("From", "Only photos from this year, month or day on.", latest=False)
    )
    until: date | Wanted = _facet(
        of_date("Until", "Only photos up to the end of this year, month or day.", latest=True)
    )
    person: Wanted = _facet(
        of_rows(
            "Person",
            "Only photos of this person or pet, by name or number, or of “ANNA or BILL”.",
            listing.APPEARANCES,
            meanings=listing.filter_ids,
            choices=listing.choices,
            names=by_typed_name,
        )
    )
    label: Wanted = _facet(
        of_rows(
            "Label",
            "Only photos with this saved label, or with “SET: LABEL”.",
            "SELECT photo_id, label_id AS value FROM assignments",
            meanings=_label_ids,
            choices=_label_choices,
            names=_label_names,
        )
    )
    album: Wanted = _facet(album_facet.ALBUM)
    place: Wanted = _facet(places.PLACE)
    near: Wanted = _facet(places.NEAR)
    area: Wanted = _facet(places.AREA)
    trip: Wanted = _facet(trip_facet.TRIP_FACET)
    only: Wanted = _facet(traits.ONLY)
    stars: int | Wanted = _facet(traits.STARS)
    camera: Wanted = _facet(cameras.CAMERA)
    orientation: Wanted = _facet(
        of_column(
            "Shape",
            "Only photos of this shape.",
            "iif(width > height, 'landscape', iif(width < height, 'portrait', 'square'))",
            ("landscape", "portrait", "square"),
            Phrase("adjective", f"vertical{_BEFORE_PHOTOS}|portrait {_FORMAT}", "portrait"),
            Phrase("adjective", f"horizontal{_BEFORE_PHOTOS}|landscape {_FORMAT}", "landscape"),
            Phrase("adjective", f"square(?:{_BEFORE_PHOTOS}| {_FORMAT})", "square"),
            Phrase("clause", f"in (portrait|landscape|square) {_FORMAT}", lambda m: m[1].lower()),
        )
    )
    kind: Wanted = _facet(
        of_column(
            "Kind",
            "Only photos, or only videos.",
            "kind",
            ("photo", "video"),
            Phrase("noun", r"video clips?|videos?", "video", "Videos"),
            # After another word, these are paper clips or the cinema.
            Phrase(
                "noun", r"(?:^|(?<=^my )|(?<=short )|(?<=long ))(?:clips|movies)", "video", "Videos"
            ),
        )
    )
    length: Wanted = _facet(traits.LENGTH)
    month: Wanted = _facet(time_facets.MONTH)
    weekday: Wanted = _facet(time_facets.WEEKDAY)
    day: Wanted = _facet(time_facets.DAY)
    added: date | Wanted = _facet(time_facets.ADDED)
    column: Wanted = _facet(column_facet.COLUMN)
    hidden: Wanted = _facet(traits.HIDDEN)
    missing: bool = False

    def __post_init__(self) -> None:
        """Normalise the values, so that equivalent filters are equal and can be hashed."""
        for name in FACETS:
            values = self.values(name)
            object.__setattr__(self, name, values if len(values) > 1 else next(iter(values), None))

    def values(self, facet: str) -> tuple[Any, ...]:
        given = getattr(self, facet)
        several = given if isinstance(given, list | tuple | set | frozenset) else [given]
        return tuple(dict.fromkeys(each for each in several if each or each == 0))  # 0 stars

    def groups(self) -> list[tuple[str, tuple[Any, ...]]]:
        """Return each facet that is set, with its values."""
        return [(name, values) for name in FACETS if (values := self.values(name))]


@dataclass(frozen=True, kw_only=True)
class CombinedFilter(Filter):
    """Two filters that set the same facet, of which both must hold.

    The fields have the values of both, but in one list "June" and "March" would mean either month.
    So `apart` has each filter's own values too.
    """

    apart: tuple[tuple[str, tuple[Any, ...]], ...] = ()

    def groups(self) -> list[tuple[str, tuple[Any, ...]]]:
        return [*super().groups(), *self.apart]


FACETS: dict[str, Facet] = {f.name: f.metadata["facet"] for f in fields(Filter) if f.metadata}
EVERYTHING = Filter()
