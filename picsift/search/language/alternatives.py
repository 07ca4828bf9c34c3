"""Join lists of names into one filter that any of them passes: "Italy, France and Spain"."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from picsift.text.library_vocabulary import LibraryVocabulary, Mention

_OR = r"(?:and/)?or"
_PREPOSITION = r"(?:(?:in|from|at|to|of|with) +)?(?:the +)?"
# No photo is from both Italy and France, but one can show both Anna and Bill.
_LINKS = {
    "place": re.compile(rf",? *(?:(?P<either>{_OR}) +|(?P<both>and|&) +)?{_PREPOSITION}", re.I),
    "person": re.compile(rf", *|,? *(?P<either>{_OR}) +{_PREPOSITION}", re.IGNORECASE),
}
_OR_BEFORE = re.compile(rf"\b{_OR} +{_PREPOSITION}$", re.IGNORECASE)
_OR_AFTER = re.compile(rf",? +{_OR}\b", re.IGNORECASE)


def with_lists_joined(
    text: str, sure: Collection[Mention], doubtful: Collection[Mention], known: LibraryVocabulary
) -> list[Mention]:
    """Return the names with each list as one. The `doubtful` count only beside some `sure` one."""
    found = []
    for run in _runs(text, sorted([*sure, *doubtful], key=lambda mention: mention.start)):
        links = [_link(text, one, other) or {} for one, other in pairwise(run)]
        options = run[:1] + [
            other
            for (one, other), link in zip(pairwise(run), links, strict=True)
            if any(link.values()) or not _locates(other, one, known)
        ]
        own = [each for each in options if each in sure]
        is_either = any(link.get("either") for link in links)
        if own and (is_either or (len(own) > 1 and run[0].facet == "place")):
            value = " or ".join(each.title for each in options if each.conditions[0][1])
            title = " or ".join(each.title for each in options)
            found.append(Mention(run[0].start, run[-1].end, title, ((run[0].facet, value),)))
        else:
            found += [each for each in run if each in sure]
    # No filters can ask for "Anna or a dog", nor for "Anna in Italy or Bill in France".
    is_split = any(
        _OR_BEFORE.search(text[: m.start]) or _OR_AFTER.match(text, m.end) for m in found
    )
    return [] if is_split else found


def _runs(text: str, mentions: Sequence[Mention]) -> Iterator[list[Mention]]:
    """Yield the groups of mentions that are linked to each other, as in a list."""
    run = [*mentions[:1]]
    for one, other in pairwise(mentions):
        if _link(text, one, other) is None:
            yield run
            run = []
        run.append(other)
    yield from [run] if run else []


def _link(text: str, one: Mention, other: Mention) -> dict[str, str] | None:
    """Return the conjunctions between two mentions, or None if they are not in one list."""
    pattern = _LINKS.get(one.facet) if one.facet == other.facet else None
    found = pattern and pattern.fullmatch(text, one.end, other.start)
    return found.groupdict() if found else None


def _locates(wider: Mention, place: Mention, known: LibraryVocabulary) -> bool:
    """Return whether `wider` only says where `place` is, as in "Paris, France"."""
    return place.facet == "place" and known.overlap(place.title, wider.title)
