"""The facets for when a photo was taken or added."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import Any

from picsift.catalogue.database import IN_LIST, Db, as_list
from picsift.catalogue.filters.facet_kinds import Choice, Clause, Facet, alternatives
from picsift.catalogue.filters.periods import period
from picsift.errors import InputError
from picsift.text.calendar import ADDING, MONTHS, WEEKDAYS, month_number
from picsift.text.phrases import Phrase

RECENT_DAYS = 30

_DATED = "photos WHERE taken_at > '' AND NOT is_hidden"
_DAY_NAME = rf"(?P<day>{'|'.join(WEEKDAYS)}|weekend|weekday)s?"
_DAYS = {name: [(at + 1) % 7] for at, name in enumerate(WEEKDAYS)}  # SQLite's Sunday is 0
_DAYS |= {"weekend": [6, 0], "weekday": [1, 2, 3, 4, 5]}
_MONTH = "|".join(MONTHS)
_ORDINAL = r"(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?"


def of_date(title: str, help: str, *, latest: bool) -> Facet:
    """Return a facet for the earliest date taken, or with `latest` for the latest."""

    def clause(when: Any) -> Clause:
        start, end = period(when)
        sql, bound = ("taken_at < ?", end) if latest else ("taken_at >= ?", start)
        return Clause(
            sql=sql, values=[_stored(bound)], taken=(None, end) if latest else (start, None)
        )

    return Facet(
        title=title,
        help=help,
        metavar="DATE",
        example="2024-06",
        clauses=lambda db, wanted: [*map(clause, wanted)],
    )


def _stored(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds")[:19]


def _in_months(db: Db, wanted: Sequence[object]) -> list[Clause]:
    def number(text: str) -> str:
        found = int(text) if text.isdecimal() and len(text) < 3 else month_number(text)
        if not (found and found <= len(MONTHS)):
            raise InputError(f"“{text}” is not a month like June or 6.")
        return f"{found:02}"

    numbers = as_list(map(number, alternatives(wanted)))
    return [Clause(sql=f"substr(taken_at, 6, 2) {IN_LIST}", values=[numbers])]


def _month_choices(db: Db) -> list[Choice]:
    query = f"SELECT DISTINCT substr(taken_at, 6, 2) FROM {_DATED} ORDER BY 1"
    return [Choice(MONTHS[int(month) - 1]) for (month,) in db.execute(query)]


MONTH = Facet(
    title="Month",
    help="Only photos from this month, of any year.",
    metavar="NAME",
    clauses=_in_months,
    choices=_month_choices,
)


def _on_weekdays(db: Db, wanted: Sequence[object]) -> list[Clause]:
    numbers = []
    for text in alternatives(wanted):
        if (name := text.lower().removesuffix("s")) not in _DAYS:
            raise InputError(f"“{text}” is not a day like Monday, nor “weekend” or “weekday”.")
        numbers += _DAYS[name]
    sql = f"CAST(strftime('%w', taken_at) AS INTEGER) {IN_LIST}"
    return [Clause(sql=sql, values=[as_list(numbers)])]


def _weekday_choices(db: Db) -> list[Choice]:
    is_dated = db.exists(f"SELECT 1 FROM {_DATED}")
    return [Choice(name.title()) for name in _DAYS] if is_dated else []


def _named_day(match: re.Match[str]) -> str:
    return f"{match['day'].title()}s"


WEEKDAY = Facet(
    title="Day of the week",
    help="Only photos from this day of the week, or from a “weekend” or “weekday”.",
    metavar="NAME",
    clauses=_on_weekdays,
    choices=_weekday_choices,
    phrases=(
        Phrase("clause", rf"(?:(?:on|at|during|over)(?: an?| the)?|every) {_DAY_NAME}", _named_day),
        Phrase("adjective", rf"(?<!last )(?<!this ){_DAY_NAME}", _named_day),
    ),
)


def _on_days(db: Db, wanted: Sequence[object]) -> list[Clause]:
    def month_and_day(text: str) -> str:
        if text.lower() == "today":
            return f"{date.today():%m-%d}"
        words = " ".join(re.findall(r"\w+", re.sub(r"(?<=\d)(st|nd|rd|th)", "", text)))
        for layout in ("%m %d", "%d %B", "%d %b", "%B %d", "%b %d"):
            with suppress(ValueError):  # in a leap year, so that 29 February exists
                return f"{datetime.strptime(f'2000 {words}', f'%Y {layout}'):%m-%d}"
        raise InputError(f"“{text}” is not a day like “14 March”, 03-14 or “today”.")

    days = as_list(map(month_and_day, alternatives(wanted)))
    return [Clause(sql=f"substr(taken_at, 6, 5) {IN_LIST}", values=[days])]


def _day_of_month(match: re.Match[str]) -> str:
    """Return the matched day as "14 March", or an empty string if there is no such day."""
    day, month = int(re.findall(r"\d+", match[0])[0]), month_number(match["month"]) or 0
    with suppress(ValueError):
        return f"{date(2000, month, day).day} {MONTHS[month - 1]}"
    return ""


_NO_YEAR = r"(?!,? (?:of )?(?:\d{4}|last year|this year))"
DAY = Facet(
    title="Day of the year",
    help="Only photos from this day of any year, such as “14 March” or “today”.",
    metavar="DAY",
    example="14 March",
    clauses=_on_days,
    phrases=(
        Phrase(
            "clause",
            r"(?:(?:on |from )?this (?:day|date)|today(?= in (?:history|\w+ years))|(?<=ago )today)"
            r"(?: in (?:history|the past|(?:past|previous|earlier|other) years))?",
            "today",
            "On this day",
        ),
        Phrase("clause", rf"(?:on )?{_ORDINAL} (?P<month>{_MONTH}){_NO_YEAR}", _day_of_month),
        Phrase("clause", rf"(?:on )?(?P<month>{_MONTH}) {_ORDINAL}{_NO_YEAR}", _day_of_month),
    ),
)


def _added(db: Db, wanted: Sequence[object]) -> list[Clause]:
    clauses = []
    for text in map(str, wanted):
        if text.strip().lower() == "recently":
            latest = "(SELECT max(added_at) FROM photos)"
            sql = f"added_at >= date({latest}, '-{RECENT_DAYS} days')"
            clauses.append(Clause(sql=sql, values=[]))
            continue
        first, last = text.split("..", 1) if ".." in text else (text, text)
        if first:
            clauses.append(Clause(sql="added_at >= ?", values=[_stored(period(first)[0])]))
        if last:
            clauses.append(Clause(sql="added_at < ?", values=[_stored(period(last)[1])]))
    return clauses


ADDED = Facet(
    title="Added",
    help="Only photos that came into the library “recently”, at a DATE, or in DATE..DATE.",
    metavar="WHEN",
    example="recently",
    clauses=_added,
    phrases=(
        Phrase("adjective", f"(?:newly|last|just) {ADDING}", "recently", "Added {}"),
        Phrase("clause", r"what (?:did|have) i add(?:ed)? recently", "recently", "Added {}"),
        Phrase("anywhere", f"recently {ADDING}|{ADDING} recently", "recently", "Added {}"),
        Phrase(
            "noun",
            r"(?:recent|new|latest|last) (?:imports?|uploads|additions)",
            "recently",
            "Added {}",
        ),
    ),
)
