"""The facets for what sort of photo or video something is, from its file's facts and its pixels."""

import re
from collections.abc import Sequence

from picsift.catalogue.database import IN_LIST, Db, as_list
from picsift.catalogue.filters.facet_kinds import Choice, Clause, Facet, alternatives, having_fact
from picsift.catalogue.media import photos
from picsift.errors import InputError
from picsift.text.folding import key
from picsift.text.phrases import NUMBER, Phrase, number

# Limits on the measures of maths/picture_quality.py. benchmarks/traits.py checks them.
MOST_COLOUR_IN_BLACK_AND_WHITE = 10
MOST_SHARPNESS_IN_BLURRY = 0.36
_PANORAMA_SHAPE = 2.25  # a photo that fills a phone's screen is up to 20:9
_SPHERE_WIDTH = 5000  # a 360° photo is 2:1, as are some phones' smaller photos
SHORT_SECONDS, LONG_SECONDS = 15, 60


def _has(fact: str, test: str = "IS NOT NULL") -> str:
    return f"photos.id IN ({having_fact(fact, test)})"


_PANORAMA = (
    f"kind = 'photo' AND NOT {_has('screenshot')} AND (width > {_PANORAMA_SHAPE} * height"
    f" OR width = 2 * height AND width >= {_SPHERE_WIDTH}"
    # Without a camera, a tall picture is a receipt or a web page.
    f" OR height > {_PANORAMA_SHAPE} * width AND {_has('camera')})"
)
_TRAITS = {
    "favourites": "is_favourite",
    "panoramas": _PANORAMA,
    "screenshots": f"kind = 'photo' AND {_has('screenshot')}",
    "black and white": _has("colourfulness", f"<= {MOST_COLOUR_IN_BLACK_AND_WHITE}"),
    "blurry": _has("sharpness", f"<= {MOST_SHARPNESS_IN_BLURRY}"),
    "no date": "taken_at IS NULL",
    "no location": "lat IS NULL AND place IS NULL",
    "geotagged": "lat IS NOT NULL",
}

_BLACK_AND_WHITE = r"black(?:[ -]and[ -]| ?[&/] ?| n | )white|b ?[&/] ?w|bw|monochrome|gr[ae]yscale"
_LACKING = r"(?:without|with no|no|missing|lacking|(?:that )?(?:have|has) no)(?: an?| any)?"
_DATA = "(?: data| info(?:rmation)?| tags?)?"
_LOCATION = "(?:(?:gps )?(?:location|coordinate)s?|gps|geotags?)"
_TRAIT_PHRASES = (
    Phrase("noun", r"favou?rites|fave?s", "favourites"),
    Phrase("adjective", r"favou?rited?|fave?|hearted", "favourites"),
    Phrase("clause", r"marked(?: as)?(?: a)? favou?rites?", "favourites"),
    Phrase("opening", r"favou?rite", "favourites"),
    Phrase("noun", r"(?:wide )?panoramas|panos|panorama(?= of )", "panoramas"),
    Phrase("adjective", r"panoram(?:a|ic)|pano", "panoramas"),
    Phrase("noun", r"screen[ -]?(?:shot|grab|cap|capture)s?", "screenshots"),
    Phrase("adjective", _BLACK_AND_WHITE, "black and white"),
    Phrase("clause", rf"(?<!dressed )(?<!clad )in (?:{_BLACK_AND_WHITE})", "black and white"),
    Phrase("adjective", r"blurry|blurred|out[ -]of[ -]focus|unfocus+ed|unsharp", "blurry"),
    Phrase("anywhere", r"undated", "no date"),
    Phrase("clause", rf"{_LACKING} (?:date|timestamp)s?{_DATA}|unknown date", "no date"),
    Phrase("clause", rf"{_LACKING} (?:{_LOCATION}|place){_DATA}|unknown location", "no location"),
    Phrase("clause", rf"(?<=date )(?:n?or|and) (?:an? )?{_LOCATION}", "no location"),
    Phrase("anywhere", r"geo-?tagged", "geotagged"),
    Phrase("clause", rf"with (?:an? )?{_LOCATION}{_DATA}", "geotagged"),
)


def _trait(text: str) -> str:
    """Return the SQL condition for a trait, given its name or any search phrase for it."""
    if key(text) in _TRAITS:
        return _TRAITS[key(text)]
    for phrase in _TRAIT_PHRASES:
        if re.fullmatch(phrase.pattern, text, re.IGNORECASE):
            return _TRAITS[str(phrase.value)]
    raise InputError(f"There is no sort of photo “{text}” (there are: {', '.join(_TRAITS)}).")


def _with_traits(db: Db, wanted: Sequence[object]) -> list[Clause]:
    either = (" OR ".join(map(_trait, alternatives([text]))) for text in wanted)
    return [Clause(sql=f"({sql})", values=[]) for sql in either if sql]


ONLY = Facet(
    title="Only",
    help=f"Only photos of this sort: {', '.join(name.replace(' ', '-') for name in _TRAITS)}.",
    metavar="SORT",
    clauses=_with_traits,
    choices=lambda db: [Choice(name) for name in _TRAITS],
    phrases=_TRAIT_PHRASES,
)


ONLY_HIDDEN, WITH_HIDDEN = "only", "include"


def _with_hidden(db: Db, wanted: Sequence[object]) -> list[Clause]:
    """Match only hidden photos, or all. `Selection` leaves them out unless this facet is set."""
    modes = {str(each).strip().lower() for each in wanted}
    if not modes <= {ONLY_HIDDEN, WITH_HIDDEN}:
        raise InputError(f"“hidden” is {ONLY_HIDDEN} or {WITH_HIDDEN}.")
    return [Clause(sql="is_hidden", values=[], any_of=[ONLY_HIDDEN])] * (ONLY_HIDDEN in modes)


HIDDEN = Facet(
    title="Hidden photos",
    help="Show only the hidden photos, or include them.",
    metavar=f"{ONLY_HIDDEN}|{WITH_HIDDEN}",
    clauses=_with_hidden,
    choices=lambda db: [Choice(ONLY_HIDDEN), Choice(WITH_HIDDEN)] * photos.any_hidden(db),
    indexed=lambda db, ids: ((photo_id, ONLY_HIDDEN) for photo_id in photos.hidden(db, ids)),
)


_RATINGS = {str(stars): [stars] for stars in range(6)} | {"rejected": [-1]}
_RATINGS |= {f"{stars}+": [*range(stars, 6)] for stars in range(1, 6)}
_FEW = "[1-5]|one|two|three|four|five"
_OR_MORE = r"(?: or| and| &) (?:more|up|above|better|higher)"
_STARS = (
    rf"(?:(?P<least>at least )|(?P<above>more than |over |above ))?(?P<stars>{_FEW})"
    rf"(?: ?(?:-|to|or|and) ?(?P<most>{_FEW}))?(?P<more>\+|{_OR_MORE})?"
)


def _with_stars(db: Db, wanted: Sequence[object]) -> list[Clause]:
    ratings = []
    for text in alternatives(wanted):
        if text.lower() not in _RATINGS:
            raise InputError(f"“{text}” is not a rating like 4, 4+, 0 for none, or “rejected”.")
        ratings += _RATINGS[text.lower()]
    sql = _has("rating", IN_LIST)
    unrated = f" OR NOT {_has('rating')}" if 0 in ratings else ""
    return [Clause(sql=f"({sql}{unrated})", values=[as_list(ratings)])]


def _star_choices(db: Db) -> list[Choice]:
    is_rated = db.exists(f"{having_fact('rating', '!= 0')} AND {photos.NOT_HIDDEN}")
    values = ("5", "4+", "3+", "2+", "1+", "0", "rejected")
    return [Choice(value) for value in values] if is_rated else []


def _stars(match: re.Match[str]) -> str:
    stars = number(match["stars"]) + bool(match["above"])
    if match["most"]:
        return " or ".join(map(str, range(stars, number(match["most"]) + 1)))
    is_least = match["least"] or match["above"] or match["more"] or re.search(_OR_MORE, match[0])
    return "" if stars > 5 else f"{stars}{'+' if is_least else ''}"


STARS = Facet(
    title="Stars",
    help="Only photos with this rating: 4, 4+ for four or more, 0 for none, or “rejected”.",
    metavar="N",
    clauses=_with_stars,
    choices=_star_choices,
    phrases=(
        Phrase("adjective", rf"{_STARS}[ -]?stars?(?:{_OR_MORE})?", _stars, "{} ★"),
        Phrase("clause", rf"(?=\d){_STARS} ?stars(?:{_OR_MORE})?", _stars, "{} ★"),
        Phrase("clause", rf"rated {_STARS}(?: ?stars?)?(?:{_OR_MORE})?", _stars, "{} ★"),
        Phrase("anywhere", r"(?:top|best|highest|highly)[ -]rated", "4+", "{} ★"),
        Phrase("adjective", r"rated|starred", "1+", "{} ★"),
        Phrase("anywhere", r"unrated|(?:i )?(?:not|haven['’]?t) rated", "0", "Unrated"),
        Phrase("clause", rf"{_LACKING} ratings?", "0", "Unrated"),
        Phrase("adjective", r"rejected", "rejected"),
    ),
)


_UNITS = {"s": 1, "m": 60, "h": 3600}
_DURATION = rf"(?P<count>{NUMBER}) ?(?P<unit>sec(?:ond)?s?|s|min(?:ute)?s?|hours?|h)"
_LONGER, _SHORTER = "over|longer than|more than|at least", "under|shorter than|less than|at most"
_LENGTHS = {"short": f"under {SHORT_SECONDS} s", "long": f"over {LONG_SECONDS} s"}
_LENGTH = rf"(?:(?P<longer>{_LONGER})|{_SHORTER}) {_DURATION}"
_BEFORE_VIDEOS = "(?= (?:video|clip|movie)s?(?![a-z]))"


def _of_length(db: Db, wanted: Sequence[object]) -> list[Clause]:
    clauses = []
    for text in (str(each).strip().lower() for each in wanted):
        if not (match := re.fullmatch(_LENGTH, _LENGTHS.get(text, text))):
            raise InputError(f"“{text}” is not a length like long, short or “over 2 minutes”.")
        seconds = number(match["count"]) * _UNITS[match["unit"][0]]
        sql = f"kind = 'video' AND duration {'>=' if match['longer'] else '<='} ?"
        clauses.append(Clause(sql=sql, values=[seconds]))
    return clauses


def _length_choices(db: Db) -> list[Choice]:
    has_videos = db.exists("SELECT 1 FROM photos WHERE kind = 'video' AND NOT is_hidden")
    return [Choice(name) for name in _LENGTHS] if has_videos else []


LENGTH = Facet(
    title="Length of video",
    help="Only videos that are “long”, “short”, “over 2 minutes” or “under 10 seconds”.",
    metavar="LENGTH",
    clauses=_of_length,
    choices=_length_choices,
    phrases=(
        Phrase(
            "adjective", rf"long(?:er|est)?{_BEFORE_VIDEOS}", "long", f"{LONG_SECONDS} s or more"
        ),
        Phrase(
            "adjective", rf"short(?:er|est)?{_BEFORE_VIDEOS}", "short", f"Up to {SHORT_SECONDS} s"
        ),
        # Only after the word, since "recipes under 30 minutes" are no videos.
        Phrase(
            "clause",
            rf"(?:(?<=videos )|(?<=video )|(?<=clips )|(?=longer|shorter))"
            rf"(?:of |that are )?(?P<length>{_LENGTH})(?: long)?",
            lambda match: match["length"].lower(),
        ),
    ),
)
