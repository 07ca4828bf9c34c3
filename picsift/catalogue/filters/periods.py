"""Parse days, months and years as people type them."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta

from picsift.errors import InputError

_DAYS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")
_MONTHS = ("%Y %m", "%m %Y", "%B %Y", "%b %Y")


def period(when: date | str) -> tuple[datetime, datetime]:
    """Return the start and the exclusive end of the day, month or year that `when` names."""
    if isinstance(when, datetime):
        return when, when + timedelta(seconds=1)
    text = " ".join(re.findall(r"[^\W_]+", str(when)))
    try:
        days = _readings(text, _DAYS)
        if len(days) > 1:
            raise InputError(f"“{when}” could be day or month first: write it like 2024-01-31.")
        for day in days:
            return day, day + timedelta(days=1)
        for month in _readings(text, _MONTHS):
            return month, (month + timedelta(days=31)).replace(day=1)
        year = datetime.strptime(text, "%Y")
        return year, year.replace(year=year.year + 1)
    except (ValueError, OverflowError):
        raise InputError(f"“{when}” is not a date like 2024, 2024-01 or 2024-01-31.") from None


def _readings(text: str, layouts: tuple[str, ...]) -> set[datetime]:
    found = set()
    for layout in layouts:
        with suppress(ValueError):
            found.add(datetime.strptime(text, layout))
    return found


def seconds(moment: datetime) -> int:
    """Return the seconds since 1970 of the local clock time, ignoring the time zone."""
    return int((moment.replace(tzinfo=None) - datetime(1970, 1, 1)).total_seconds())
