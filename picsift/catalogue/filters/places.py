"""Places and map areas as filters. A photo's `place` goes from town to country, with commas."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from picsift.catalogue.database import IN_LIST, Db, as_list
from picsift.catalogue.filters.facet_kinds import (
    Choice,
    Clause,
    Facet,
    alternatives,
    distinct_values,
)
from picsift.catalogue.media.photos import SHOWN
from picsift.errors import InputError
from picsift.places.areas import groups
from picsift.places.boxes import area_in
from picsift.places.names import also_known_as, is_well_known, positions, regions_coded
from picsift.text.folding import key
from picsift.text.lexicon import OR

NOWHERE = "none"  # asks for the photos that have no place
NEAR_KM = 40
_STATE = " State"
# Distances are measured between grid cells, so the cost does not grow with the photos.
_CELLS_A_DEGREE = 20
_CELL_KM = 111.2 / _CELLS_A_DEGREE
_ROW_STEP = 10_000  # more than the cells in a row, so that each cell has a number of its own
_ROW, _COLUMN = (f"CAST(round({x} * {_CELLS_A_DEGREE}) AS INTEGER)" for x in ("lat", "lon"))


def _names(db: Db) -> dict[str, str]:
    """Return each town, region, country and continent of a photo that is not hidden, by key."""
    shown = "SELECT 1 FROM photos WHERE place = value AND NOT is_hidden"
    query = f"SELECT value FROM json_each(?) WHERE EXISTS ({shown})"
    own = {name for place in db.column(query, [as_list(_places(db))]) for name in _names_in(place)}
    wider = (group for group, members in groups().items() if members & own) if own else ()
    return {key(name): name for name in (*wider, *own)}


def _names_in(place: str) -> list[str]:
    """Split a place into names. A US state also gets "... State", to tell it from a city."""
    names = place.split(", ")
    return [*names, names[-2] + _STATE] if names[1:] and names[-1] == "United States" else names


def is_southern(db: Db) -> bool:
    """Return whether most photos were taken south of the equator."""
    return bool(db.value("SELECT avg(lat < 0) > 0.5 FROM photos WHERE lat"))


def overlap(db: Db, place: str, other: str) -> bool:
    """Return whether any photo is in both places."""
    own = _name_keys(places := _places(db))
    in_first = _places_with(places, _matching_names(place, own))
    return bool(_places_with(in_first, _matching_names(other, own)))


def among(places: Sequence[str], text: str) -> set[str]:
    """Return the `places` that lie within the one that `text` names, such as "Paris, France"."""
    own, found = _name_keys(places), list(places)
    for part in text.split(","):
        found = _places_with(found, _matching_names(part, own)) if found else []
    return set(found)


def _clauses(db: Db, wanted: Sequence[str]) -> list[Clause]:
    """Match every part of "Paris, France", and either part of "Italy or France"."""
    if any("," in text and OR.search(text) for text in wanted):
        raise InputError("Put “or” between all the places, or a comma, as in “Paris, France”.")
    own = _name_keys(places := _places(db))
    clauses = []
    for text in (part for each in wanted for part in each.split(",") if part.strip()):
        if key(text) == NOWHERE:
            clauses.append(Clause(sql="place IS NULL", values=[], any_of=[NOWHERE]))
            continue
        options = {text: _matching_names(text, own)}
        if not options[text]:
            options = {each: _matching_names(each, own) for each in OR.split(text)}
        meant = {name for found in options.values() for name in found}
        # A known place without photos is allowed among alternatives, but a typo is refused.
        typos = [each for each, found in options.items() if not (found or is_well_known(key(each)))]
        if typos or not meant:
            raise InputError(f"The library has no photos from “{[*typos, text][0].strip()}”.")
        passing = as_list(_places_with(places, meant))
        indexed = None if any(name.endswith(_STATE) for name in meant) else sorted(meant)
        clauses.append(Clause(sql=f"place {IN_LIST}", values=[passing], any_of=indexed))
    return clauses


def _places(db: Db) -> list[str]:
    return distinct_values(db, "photos", "place")


def _name_keys(places: Sequence[str]) -> dict[str, str]:
    """Return the search key of each name in these places."""
    return {name: key(name) for place in places for name in _names_in(place)}


def _places_with(places: list[str], meant: set[str]) -> list[str]:
    return [place for place in places if meant.intersection(_names_in(place))]


def _matching_names(text: str, own: dict[str, str]) -> set[str]:
    sought = key(text)
    keys = [sought] if sought in own.values() or not own else also_known_as(sought)
    members = next((each for group, each in groups().items() if key(group) == sought), ())
    found = {name for name, each in own.items() if each in keys or name in members}
    coded = regions_coded(sought)
    return found or {name for name, each in own.items() if each in coded}


def _choices(db: Db) -> list[Choice]:
    """Return the place names, the one with the most photos first."""
    counts = Counter[str]()
    query = f"SELECT place, count(*) FROM photos WHERE place NOT NULL AND {SHOWN} GROUP BY place"
    for place, count in db.execute(query):
        counts.update(dict.fromkeys(reversed(place.split(", ")), count))
    return [Choice(name, count) for name, count in counts.most_common()]


def _indexed(db: Db, ids: Sequence[int]) -> Iterator[tuple[int, str]]:
    query = f"SELECT id, place FROM photos WHERE id {IN_LIST}"
    for photo_id, place in db.execute(query, [as_list(ids)]):
        for name in (place or NOWHERE).split(", "):
            yield photo_id, name


def _near(db: Db, wanted: Sequence[object]) -> list[Clause]:
    """Match photos near the library's photos of a place or, if it has none, near its centre."""
    places = _places(db)
    cells = f"SELECT DISTINCT {_ROW}, {_COLUMN} FROM photos WHERE +lat IS NOT NULL"
    inside, centres = list[str](), list[tuple[int, int]]()
    for text in alternatives(wanted):
        found = among(places, text)
        inside += found
        if not found:
            if not is_well_known(name := key(text.split(",")[0])):
                raise InputError(f"“{text}” is neither a place in the library nor a city.")
            centres += [
                (round(lat * _CELLS_A_DEGREE), round(lon * _CELLS_A_DEGREE))
                for lat, lon in positions(name)
            ]
    centres += db.execute(f"{cells} AND place {IN_LIST}", [as_list(inside)])
    reached = {cell for centre in centres for cell in _cells_around(*centre)}
    rows = [row for row, _ in reached] or [0]
    # The band of latitudes lets SQLite read only a part of the index of positions.
    band = (min(rows) - 1) / _CELLS_A_DEGREE, (max(rows) + 1) / _CELLS_A_DEGREE
    numbers = as_list(row * _ROW_STEP + column for row, column in reached)
    query = (
        f"SELECT id AS photo_id FROM photos WHERE place {IN_LIST} UNION ALL SELECT id FROM photos"
        f" WHERE lat BETWEEN ? AND ? AND {_ROW} * {_ROW_STEP} + {_COLUMN} {IN_LIST}"
    )
    return [Clause(sql=query, values=[as_list(inside), *band, numbers], lists=True)]


def _cells_around(row: int, column: int) -> Iterator[tuple[int, int]]:
    reach = NEAR_KM / _CELL_KM
    narrowing = max(math.cos(math.radians(row / _CELLS_A_DEGREE)), 0.1)
    for north in range(-int(reach), int(reach) + 1):
        east = int(math.sqrt(reach**2 - north**2) / narrowing)
        yield from ((row + north, column + step) for step in range(-east, east + 1))


def _in_areas(db: Db, wanted: Sequence[object]) -> list[Clause]:
    """Match photos that are in any of the areas."""
    areas = [area_in(str(text)) for text in wanted]
    inside = " OR ".join(
        f"lat BETWEEN ? AND ? AND (lon >= ? {'AND' if area.west <= area.east else 'OR'} lon <= ?)"
        for area in areas
    )
    values = [edge for area in areas for edge in (area.south, area.north, area.west, area.east)]
    query = f"SELECT id AS photo_id FROM photos WHERE {inside}"
    return [Clause(sql=query, values=values, lists=True)]


PLACE = Facet(
    title="Place",
    help="Only photos from this town, region or country, or with “none”.",
    metavar="NAME",
    clauses=_clauses,
    choices=_choices,
    indexed=_indexed,
    names=_names,
)
NEAR = Facet(
    title="Near",
    help=f"Only photos from this place, or from within about {NEAR_KM} km of it.",
    metavar="NAME",
    example="Lisbon",
    clauses=_near,
)
AREA = Facet(
    title="Map area",
    help="Only photos taken between these south, west, north and east edges, in degrees.",
    metavar="S,W,N,E",
    example="38.6,-9.3,38.8,-9.0",
    clauses=_in_areas,
)
