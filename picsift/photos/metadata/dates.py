"""When a photo was taken: the sources in order of trust, and dates as they are written."""

import re
from datetime import datetime, timedelta
from enum import Enum, auto


class DateSource(Enum):
    """Where a date came from, most trusted first: what a person can set outranks a machine."""

    SIDECAR = "its XMP sidecar"
    EDITED = "its XMP or IPTC tags"
    TAKEOUT = "Google Takeout"
    CAMERA = "the camera"
    ICLOUD = "iCloud's export"
    SIDECAR_CREATED = "its XMP sidecar (file created)"
    CREATED = "its tags (file created)"
    GPS = "GPS time"
    PNG_TEXT = "its PNG text"
    NAME = "the file's name"
    UPLOADED = "Google Takeout (uploaded)"

    @property
    def rank(self) -> int:
        return list(DateSource).index(self)


# These often give the date of a copy, such as one that WhatsApp saved, and not that of the photo.
FILE_DATE_SOURCES = (DateSource.NAME, DateSource.UPLOADED)


class Clock(Enum):
    """The clock that a date was read from."""

    LOCAL = auto()  # that of the place where the photo was taken
    UTC = auto()
    ELSEWHERE = auto()  # a stated zone that may be another, such as the exporting computer's
    UTC_OR_LOCAL = auto()  # a video's header is meant to be in UTC, but cameras write their own


# Two clocks that are this close may be the same moment in different zones.
ZONES_APART = timedelta(hours=26)

_DATE = re.compile(
    r"\s*(\d{4})(?:$|[-:/.](\d\d?)(?:$|[-:/.](\d\d?)(?:[T ]+(\d\d?):(\d\d)(?::(\d\d))?)?))"
)
_OFFSET = re.compile(
    r"(?:^|:\d\d(?:\.\d+)? ?)(?:Z|(?P<sign>[-+])(?P<hours>[01]\d):?(?P<minutes>[0-5]\d)?)$"
)
_ANDROID_DEFAULT = datetime(2002, 12, 8, 12)  # some phones give every photo this date
_FIRST_PHOTOGRAPH = 1826
# What a clock that was never set reads: the epochs of QuickTime and Unix.
_UNSET_CLOCKS = (datetime(1904, 1, 1), datetime(1970, 1, 1))
_DATED_NAME = re.compile(
    r"""(?<!\d) (?P<year>19\d\d|20\d\d) (?P<gap>[-_.]?) (?P<month>\d\d) (?P=gap) (?P<day>\d\d)
    (?: (?:[-_\ T]|\ [^\W\d]{1,5}\ )?  # "2021-07-04 at 18.15.00", in any language
        (?P<hour>[01]\d|2[0-3]|\d(?=[-_.:])) [-_.:h]? (?P<minute>[0-5]\d) [-_.:m]?
        (?P<second>[0-5]\d) (?:\d{3})? (?:\s?(?P<half>[AP])M)? )? (?!\d)""",
    re.VERBOSE,
)
_STAMPED_NAME = re.compile(r"(?:FB_IMG_|mmexport|wx_camera_)(1\d{9})\d{3}(?!\d)")
# Flickr's ids, hashes and UUIDs have runs of digits that read as dates by chance.
_RANDOM_NAME = re.compile(
    r"(?=[\d-]*[a-f])[\da-f]{8}(-?[\da-f]{4}){2}|\d+_[\da-f]{10}(_\w)?$", re.I
)
_FIRST_DIGITAL_NAME = 1990


def written_date(text: str) -> datetime | None:
    """Parse a date as written, without its zone. A year or a month alone gives its first day."""
    if not (match := _DATE.match(text)):
        return None
    year, month, day, hour, minute, second = map(int, match.groups("0"))
    try:
        # IPTC writes an unknown month or day as 00, and some Android cameras midnight's hour as 24.
        date = datetime(year, month or 1, day or 1, 0 if hour == 24 else hour, minute, second)
    except ValueError:
        return None
    unset = date in _UNSET_CLOCKS and match[3] is not None
    return date if _FIRST_PHOTOGRAPH <= year < datetime.max.year and not unset else None


def utc_offset(text: str) -> timedelta | None:
    """Parse the offset from UTC that a text ends with: "Z", "+0100" or "-08:00"."""
    if not (match := _OFFSET.search(text)):
        return None
    offset = timedelta(hours=int(match["hours"] or 0), minutes=int(match["minutes"] or 0))
    return -offset if match["sign"] == "-" else offset


def looks_reset(date: datetime) -> bool:
    """Whether a camera may have lost its clock, which then restarts from a New Year's Day."""
    restarted = date.month == 1 and (date.year >= 2000 or date.year in (1970, 1980))
    return restarted or date == _ANDROID_DEFAULT


def name_clock(stem: str) -> Clock:
    """Return the clock of the date in a file name. Pixel phones name their files in UTC."""
    return Clock.UTC if re.match(r"PXL_\d{8}_\d{9}", stem) else Clock.LOCAL


def name_date(stem: str) -> datetime | None:
    """Parse the date in a file name from a phone, a messenger, a screenshot tool or a person."""
    if stamped := _STAMPED_NAME.match(stem):
        return datetime.fromtimestamp(int(stamped[1]))
    if _RANDOM_NAME.match(stem):
        return None
    for match in _DATED_NAME.finditer(stem):
        year, month, day, hour, minute, second = (
            int(match[part] or 0) for part in ("year", "month", "day", "hour", "minute", "second")
        )
        if not match["gap"] and (year < _FIRST_DIGITAL_NAME or match[0] == stem[:8] == stem):
            continue  # eight digits, old or by themselves, are as likely an article number
        if match["half"]:
            hour = hour % 12 + 12 * (match["half"] == "P")
        try:
            date = datetime(year, month, day, hour, minute, second)
        except ValueError:
            continue
        if date < datetime.now() + ZONES_APART:
            return date
    return None
