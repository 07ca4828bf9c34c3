"""Parse a phrase such as "June 2016", "last summer" or "Easter 2019" into a range of days."""

import re
from collections.abc import Callable
from datetime import date, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import SA, TH, relativedelta

from picsift.text.library_vocabulary import LibraryVocabulary
from picsift.text.phrases import NUMBER, number

Days = tuple[date, date]  # the first and the last

# English first, and then German, French, Spanish, Italian, Portuguese and Dutch.
_MONTH_NAMES = (
    "january jan januar janvier enero gennaio janeiro januari",
    "february feb februar février febrero febbraio fevereiro februari",
    "march mar märz marzo março maart",
    "april apr avril abril aprile",
    "may mai mayo maggio maio mei",
    "june jun juni juin junio giugno junho",
    "july jul juli juillet julio luglio julho",
    "august aug août agosto augustus",
    "september sep sept septembre septiembre settembre setembro",
    "october oct oktober octobre octubre ottobre outubro",
    "november nov novembre noviembre novembro",
    "december dec dezember décembre diciembre dicembre dezembro",
)
_MONTHS = {name: at for at, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
MONTHS = tuple(names.split()[0].title() for names in _MONTH_NAMES)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# The first month of a part of a year, and how many it has. People mean these loosely.
_YEAR_PARTS = {"early": (1, 5), "start": (1, 3), "beginning": (1, 3), "mid": (4, 6), "late": (8, 5)}
_YEAR_PARTS |= {"end": (10, 3)}
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}  # northern first months
_HOLIDAYS: dict[str, Callable[[int], Days]] = {
    r"(christmas|xmas)( day| eve)?": lambda y: (date(y, 12, 24), date(y, 12, 26)),
    r"new year['’]?s eve|nye": lambda y: (date(y, 12, 31), date(y + 1, 1, 1)),
    r"new year(['’]?s)?( day)?": lambda y: (date(y - 1, 12, 31), date(y, 1, 1)),
    r"easter": lambda y: (easter(y) - timedelta(2), easter(y) + timedelta(1)),
    r"halloween": lambda y: (date(y, 10, 31), date(y, 10, 31)),
    r"valentine['’]?s( day)?": lambda y: (date(y, 2, 14), date(y, 2, 14)),
    r"thanksgiving": lambda y: (date(y, 11, 1) + relativedelta(weekday=TH(4)),) * 2,
}

YEAR = r"(?:18[5-9]\d|19\d\d|20\d\d)"
DECADE = r"(?:the )?(?:19|20|['’])?\d0['’]?s"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_AMOUNT = rf"{NUMBER} (?:day|week|month|year)s?"
ADDING = "(?:added|imported|uploaded)"  # before a date, these select the `added` facet
RELATIVE = re.compile("last|this|past|ago|today|yesterday", re.IGNORECASE)
_NEVER = "(?!)"


def month_number(name: str) -> int | None:
    return _MONTHS.get(name.lower())


def month_pattern(text: str) -> str:
    """Return a regex for only the month names in `text`, since compiling all is too slow."""
    names = sorted(_MONTHS.keys() & re.findall(r"[^\W\d]+", text.lower()), reverse=True)
    return f"(?:{'|'.join(names) or _NEVER})"


def _yearly_pattern(text: str) -> str:
    others = (name for name in (*_SEASONS, *_HOLIDAYS) if re.search(name, text.lower()))
    return f"(?:{'|'.join([month_pattern(text), *others])})"


def phrase_pattern(text: str) -> str:
    """Return a regex for the date phrases that `text` may contain."""
    month, yearly = month_pattern(text), _yearly_pattern(text)
    phrases = [
        rf"{YEAR}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]{YEAR}",
        rf"{YEAR}[-/](?:0[1-9]|1[0-2])|(?:0?[1-9]|1[0-2])/{YEAR}",
        rf"(?:the )?{_DAY} (?:of |de )?{month}\.?,? (?:de )?{YEAR}|{month}\.? {_DAY},? {YEAR}",
        rf"(?:(?:the )?winter (?:of )?)?{YEAR}[-/](?:1[3-9]|[2-9]\d)",
        rf"winter {YEAR}[-/](?:\d\d){{1,2}}",
        rf"(?:the )?{yearly}\.?,? (?:of |de |in )?(?:{YEAR}|['’]\d\d)|{YEAR} {yearly}(?! \w)",
        rf"(?:the )?(?:{'|'.join(_YEAR_PARTS)})(?: of |[ -]){YEAR}",
    ]
    if RELATIVE.search(text):
        phrases += [
            rf"{yearly} (?:of )?(?:last|this) year|(?:last|this) {yearly}",
            rf"{_AMOUNT} ago|(?:the )?(?:last|past) {_AMOUNT}|(?:the )?past (?:week|month|year)",
            r"(?:today|this time) last year|last night|this (?:morning|afternoon|evening)",
            rf"(?:last|this) (?:weekend|week|month|year|{'|'.join(WEEKDAYS)})|today|yesterday",
        ]
    return "|".join([*phrases, DECADE, YEAR])


def days_of(phrase: str, known: LibraryVocabulary) -> Days | None:
    """Return the days of a `phrase_pattern` match, or None if it is invalid or ambiguous."""
    try:
        return _days(phrase.lower().removeprefix("the "), known)
    except (ValueError, OverflowError):
        return None


def _days(phrase: str, known: LibraryVocabulary) -> Days | None:
    today, numbers = known.today, [int(n) for n in re.findall(r"\d+", phrase)]
    if re.fullmatch(DECADE, phrase):
        start = _full_year(numbers[0], today)
        return date(start, 1, 1), date(start + 9, 12, 31)
    if re.fullmatch(rf"winter .*[-/].*|{YEAR}[-/](1[3-9]|[2-9]\d)", phrase):  # 2018/19
        first, last = numbers[0], numbers[0] + (numbers[1] - numbers[0]) % 100
        if "winter" in phrase:
            return _in_year("winter", last, known) if last == first + 1 else None
        return (date(first, 1, 1), date(last, 12, 31)) if last - first <= 10 else None
    if part := _YEAR_PARTS.get(re.split("[ -]", phrase)[0]):
        day = date(numbers[0], part[0], 1)
        return day, day + relativedelta(months=part[1], days=-1)
    if not re.search(r"[a-z]", phrase):
        return _numeric_date(numbers, day_first="." in phrase)
    yearly = re.search(rf"\b{_yearly_pattern(phrase)}(?!\w)", phrase)
    if not yearly:
        return _relative_days(phrase, today)
    if len(numbers) == 2:
        return _numeric_date([numbers[1], _MONTHS[yearly[0]], numbers[0]])
    if numbers or re.search("(last|this) year$", phrase):
        year = _full_year(numbers[0], today) if numbers else today.year - ("last" in phrase)
        return _in_year(yearly[0], year, known)
    each = [_in_year(yearly[0], today.year + shift, known) for shift in (1, 0, -1, -2)]
    if phrase.startswith("last"):
        return next(days for days in each if days[1] < today)
    return next(days for days in each if days[0] <= today)


def _full_year(year: int, today: date) -> int:
    return year if year > 99 else today.year - (today.year - year) % 100


def _numeric_date(numbers: list[int], *, day_first: bool = False) -> Days | None:
    if numbers[0] < 100:
        *rest, year = numbers
        if len(rest) == 2 and not day_first and rest[0] != rest[1] and max(rest) <= 12:
            return None
        numbers = [year, *(rest[::-1] if day_first else sorted(rest))]
    year, month, day = [*numbers, 1, 1][:3]
    return _calendar_period(("year", "month", "day")[len(numbers) - 1], date(year, month, day))


def _in_year(name: str, year: int, known: LibraryVocabulary) -> Days:
    if name in _MONTHS:
        return _calendar_period("month", date(year, _MONTHS[name], 1))
    if name in _SEASONS:
        month = (_SEASONS[name] + 5) % 12 + 1 if known.is_southern() else _SEASONS[name]
        start = date(year - (month == 12), month, 1)  # two of its three months are in that year
        return start, start + relativedelta(months=3, days=-1)
    return next(days(year) for feast, days in _HOLIDAYS.items() if re.fullmatch(feast, name))


def _relative_days(phrase: str, today: date) -> Days:
    words = phrase.split()
    if len(words) == 1 or words[-1] in ("morning", "afternoon", "evening"):
        return _calendar_period("day", today - timedelta(phrase == "yesterday"))
    if phrase == "last night":
        return today - timedelta(1), today
    if phrase.endswith(" last year"):
        day, leeway = today - relativedelta(years=1), timedelta(14 * (words[0] == "this"))
        return day - leeway, day + leeway
    if words[-1] in WEEKDAYS:
        back = (today.weekday() - WEEKDAYS.index(words[-1])) % 7
        return _calendar_period("day", today - timedelta(back or 7 * (words[0] == "last")))
    if words[-1] == "weekend":
        sunday_is_over = today - timedelta(2 * (words[0] == "last"))
        saturday = sunday_is_over + relativedelta(weekday=SA(-1))
        return saturday, saturday + timedelta(1)
    *_, count, unit = words[:-1] if words[-1] == "ago" else words
    unit = unit.removesuffix("s")
    then = today - relativedelta(**{f"{unit}s": 0 if count == "this" else number(count)})
    if words[-1] == "ago" or count in ("last", "this"):
        return _calendar_period(unit, then)
    return then, today


def _calendar_period(unit: str, day: date) -> Days:
    """Return the first and last day of the calendar year, month, week or day that holds `day`."""
    if unit == "year":
        return date(day.year, 1, 1), date(day.year, 12, 31)
    if unit == "month":
        return day.replace(day=1), day + relativedelta(day=31)
    if unit == "week":
        return day - timedelta(day.weekday()), day + timedelta(6 - day.weekday())
    return day, day


def format_date_range(first: date | None, last: date | None) -> str:
    """Format a range briefly: "2019", "Jun 2016 to Aug 2016" or "14 Jul 2018 or earlier"."""
    starts = not first or first.day == 1
    months = starts and (not last or (last + timedelta(1)).day == 1)
    years = months and (not first or first.month == 1) and (not last or last.month == 12)
    layout = "%Y" if years else "%b %Y" if months else "%d %b %Y"
    since, until = (day and day.strftime(layout).lstrip("0") for day in (first, last))
    if since and until:
        return since if since == until else f"{since} to {until}"
    return f"{since} or later" if since else f"{until} or earlier"
