"""Find the dates in a query, and leave the numbers and seasons that only look like one."""

import re
from datetime import date, timedelta

from picsift.search.language.negation import NEGATION, exclusion_at
from picsift.text.calendar import (
    ADDING,
    DECADE,
    MONTHS,
    RELATIVE,
    YEAR,
    days_of,
    format_date_range,
    month_number,
    month_pattern,
    phrase_pattern,
)
from picsift.text.lexicon import STOP_WORDS, word_set
from picsift.text.library_vocabulary import Condition, LibraryVocabulary, Mention

_Range = tuple[date | None, date | None]

# A number after one of these is not a year, and nor is a number before one of the units.
_NUMBERED = word_set(
    "room flight number no nr model route bus train line gate seat page order invoice bib size "
    "code pin part item sku ref windows office img dsc dscn dscf pict image scan says saying "
    "reads reading"
)
_UNITS = re.compile(
    r"(piece|pc|calorie|kcal|met(re|er)|mile|foot|feet|watt|lumen|dollar|euro|pound|yen|point|step"
    r"|year|rupee|peso|people|gram|word|page|pixel|ton|volt)s?|[mkc]?[mglw]|ft|cc|mah|rpm|px|lbs?"
)
_NOT_A_DATE = re.compile(
    r"\b((protest|pride|climate|peace|women'?s|a) march|(hot|a) spring|water fall)$"
)
_ADDED = re.compile(rf"\b(?:that )?(?:(?:i|we|were) )?{ADDING} $", re.IGNORECASE)
_MONTH = "|".join(MONTHS)
# After these, a month is part of a day, a bound or someone's name.
_BEFORE_NO_MONTH = re.compile(
    r"(\d(st|nd|rd|th)?|\b(of|with|and|by|before|after|since|until|aunt|auntie|miss|mrs)) $"
)


def _pattern(text: str) -> re.Pattern[str]:
    month, phrase = month_pattern(text), phrase_pattern(text)
    return re.compile(
        r"(?<![^\s(,])(?:(?P<lead>before|after|since|until|till|up to|between|from|in|on|at|during)"
        rf" )?(?:(?P<first>{phrase}|{month}(?= ?[-–] ?| to | and ))"
        r"(?: ?[-–] ?|\.\.| (?:to|until|through|and|or) ))?"
        rf"(?P<phrase>{phrase})(?=[,.?!;)]*(?:\s|$))",
        re.IGNORECASE,
    )


def dates_in(text: str, known: LibraryVocabulary, *, is_description: bool) -> list[Mention]:
    """Return the dates in `text`. A description needs more evidence, as a date may be scenery."""
    if not (re.search(r"\d", text) or RELATIVE.search(text)):
        return []  # most queries, which need not wait for the pattern to compile
    pattern, found, ranges, at = _pattern(text), [], [], 0
    while match := pattern.search(text, at):
        first_word = match.start() + len(match[0].split()[0])
        if _NOT_A_DATE.search(text[:first_word].lower()):
            at = first_word
            continue
        at = match.end()
        days = _range(match, known)
        if not days or exclusion_at(text, match.start()) == "":
            continue
        if verb := _ADDED.search(text, 0, match.start()):
            added = (("added", "..".join(str(day or "") for day in days)),)
            title = f"Added {format_date_range(*days)}"
            found.append(Mention(verb.start(), match.end(), title, added))
        elif _is_meant(match, days, known, is_description):
            bounds = zip(("since", "until"), days, strict=True)
            conditions: list[Condition] = [(facet, day) for facet, day in bounds if day]
            found.append(Mention(*match.span(), format_date_range(*days), tuple(conditions)))
            ranges.append(days)
    latest_start = max((since for since, _ in ranges if since), default=date.min)
    return found if all(not until or latest_start <= until for _, until in ranges) else []


def months_in(text: str, known: LibraryVocabulary) -> list[Mention]:
    """Return months without a year, as in "snow in March", but not "may flowers" or "4 July"."""
    if not re.search(_MONTH, text, re.IGNORECASE):
        return []
    match = re.search(
        rf"(?<![^\s\0])(?:(?P<lead>in|from|during|between) )?(?P<first>{_MONTH})"
        rf"(?:(?P<link> ?[-–] ?| (?:to|until|through|and|or) )(?P<last>{_MONTH}))?"
        r"(?=[,.?!;]*(?:$| (?P<next>\w*)))",
        text,
        re.IGNORECASE | re.ASCII,
    )
    if not match or not _means_months(match, known):
        return []
    first, last = (month_number(match[each] or match["first"]) or 0 for each in ("first", "last"))
    link, lead = (match["link"] or "or").strip().lower(), (match["lead"] or "").lower()
    if link in ("and", "or") and lead != "between":
        names = [*dict.fromkeys([MONTHS[first - 1], MONTHS[last - 1]])]
        title = " or ".join(names)
    else:
        names = [MONTHS[(first - 1 + step) % 12] for step in range((last - first) % 12 + 1)]
        title = f"{names[0]} to {names[-1]}"
    return [Mention(*match.span(), title, tuple(("month", name) for name in names))]


def _means_months(match: re.Match[str], known: LibraryVocabulary) -> bool:
    before, month = match.string[: match.start()].lower(), match["first"]
    following = (match["next"] or "").lower()
    ends_phrase = following in {"", *STOP_WORDS} or re.match(
        rf",? {NEGATION} ", match.string[match.end() :], re.IGNORECASE
    )
    if not ends_phrase or exclusion_at(match.string, match.start()) == "":
        return False
    if not match["lead"]:
        if month.lower() in known.names or _BEFORE_NO_MONTH.search(before):
            return False
        is_alone = month.istitle() and not (following or before.strip("\0 "))
        if month.lower() in ("may", "march") and not (match["last"] or is_alone):
            return False
    return known.has_photos(None, None)


def _range(match: re.Match[str], known: LibraryVocabulary) -> _Range | None:
    """Return the days of a match, which has no start after "before" and no end after "since"."""
    if not (days := days_of(match["phrase"], known)):
        return None
    if first := match["first"]:
        if month_number(first):  # "March to May 2020", "Nov to Feb 2020"
            each = (days_of(f"{first} {days[1].year - back}", known) for back in (0, 1))
            start = next((span for span in each if span and span[0] <= days[1]), None)
        else:
            start = days_of(first, known)
        return start and (min(start[0], days[0]), max(start[1], days[1]))
    lead = (match["lead"] or "").lower()
    if lead in ("before", "until", "till", "up to"):
        return None, days[0] - timedelta(1) if lead == "before" else days[1]
    if lead in ("after", "since"):
        return days[1] + timedelta(1) if lead == "after" else days[0], None
    return days


def _is_meant(
    match: re.Match[str], days: _Range, known: LibraryVocabulary, is_description: bool
) -> bool:
    """Return whether the words around a match show that it is a date, and not another number."""
    before = re.findall(r"\w+", match.string[: match.start()].lower())
    after = re.findall(r"\w+", match.string[match.end() :].lower())
    phrase, has_lead = match["phrase"].lower(), bool(match["lead"])
    is_year = bool(re.fullmatch(YEAR, phrase)) and not match["first"]
    if is_year and after and _UNITS.fullmatch(after[0]):
        return False
    if is_year and before and before[-1] in _NUMBERED and not has_lead:
        return False
    if not (before or after):
        return not is_year or int(phrase) <= known.today.year
    if re.fullmatch(f"{DECADE}|today|yesterday", phrase):  # "1950s diner", "a man in his 30s"
        if not before and after in (["photos"], ["pictures"], ["videos"]):
            return True
        ends = not after or (has_lead and after[0] in ("in", "at", "with", "of"))
        is_explicit = phrase.startswith(("19", "20", "today", "yesterday"))
        return ends and not is_description and (has_lead or is_explicit)
    if is_description:
        return (has_lead or not is_year) and known.has_photos(*days)
    if is_year and not has_lead:
        if int(phrase) > known.today.year:
            return False
        return known.has_photos(*days) or (
            not after and len(before) < 4 and known.has_photos(None, None)
        )
    return True
