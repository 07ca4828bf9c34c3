"""Split grouped photos, so that each held-out photo has another of its group to find."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Sized
from dataclasses import replace

from picsift.errors import InputError
from picsift.finetune.data.pairs import Splits, caption_key
from picsift.finetune.data.splits import (
    HELD_OUT,
    MIN_PHOTOS,
    CheckedRow,
    apply_given_splits,
    set_aside,
    splits_of,
)
from picsift.finetune.results import SkippedRow

_LARGE = 10  # photos: a smaller group is better held out whole
_LEAST = 6  # photos of a group, or small groups, that give two to each split
_ENOUGH = f"two groups of {_LEAST} photos, or {_LEAST} groups of two"

SplitResult = tuple[Splits, list[SkippedRow], list[str]]


def split_photos(rows: Sequence[CheckedRow]) -> SplitResult:
    """Split photos that have no captions or groups. Each counts as a group of its own."""
    rows, split_by_family, leaks, notes = apply_given_splits(
        [replace(row, captions=(row.photo.digest,)) for row in rows]
    )
    if len(split_by_family) < MIN_PHOTOS:
        raise InputError(
            f"Learning from photos alone needs at least {MIN_PHOTOS} different ones, and does best "
            f"with hundreds; this data has {len(split_by_family)}."
        )
    notes += set_aside(split_by_family)
    splits = splits_of(rows, split_by_family)
    for name, pairs in splits.by_name.items():
        if len(pairs.photos) < 2:
            raise InputError(f"The {name} split needs at least two different photos: add more.")
    return splits, leaks, notes


def split_groups(rows: Sequence[CheckedRow]) -> SplitResult:
    rows, skipped = _usable(rows)
    rows, split_by_family, leaks, notes = apply_given_splits(rows)
    spare = _members(row for row in rows if row.split == "train")
    missing = [split for split in HELD_OUT if split not in split_by_family.values()]
    for split, digests in _held_out(list(spare.values()), missing).items():
        split_by_family |= dict.fromkeys(digests, split)
        notes.append(f"{len(digests)} photos were set aside as the {split} split.")
    splits = splits_of(rows, split_by_family)
    for name, pairs in splits.by_name.items():
        if not 1 < len(pairs.captions) < len(pairs.photos):
            raise InputError(
                f"There are too few photos: the {name} split needs two groups, and two photos of "
                f"one of them. It takes at least {_ENOUGH}, and does best with hundreds."
            )
    return splits, skipped + leaks, notes


def _usable(rows: Sequence[CheckedRow]) -> tuple[list[CheckedRow], list[SkippedRow]]:
    """Skip the photos that are in several groups, or alone in theirs."""
    groups = defaultdict[str, set[str]](set)
    for row in rows:
        groups[row.photo.digest].update(map(caption_key, row.captions))
    members = _members(row for row in rows if len(groups[row.photo.digest]) == 1)
    kept, skipped = [], []
    for row in rows:
        if len(groups[row.photo.digest]) > 1:
            skipped.append(row.skipped("it is in more than one group"))
        elif len(members[caption_key(row.captions[0])]) == 1:
            skipped.append(row.skipped("it is the only photo of its group"))
        else:
            kept.append(row)
    if not kept:
        raise InputError(
            f"No group has two different photos of its own, so nothing shows what is the same: it "
            f"takes at least {_ENOUGH}, or learn from the photos alone (the objective photos)."
        )
    if len(_members(kept)) == 1:
        raise InputError(
            f"Only one group, “{kept[0].captions[0]}”, has two or more photos, so nothing shows "
            "what is different: add another, or learn from the photos alone (the objective photos)."
        )
    return kept, skipped


def _members(rows: Iterable[CheckedRow]) -> dict[str, list[str]]:
    """The families of copies in each group, sorted by hash, which is as good as shuffled."""
    members = defaultdict(set)
    for row in rows:
        members[caption_key(row.captions[0])].add(row.photo.family)
    return {group: sorted(digests) for group, digests in members.items()}


def _held_out(groups: list[list[str]], splits: Sequence[str]) -> dict[str, list[str]]:
    """Choose photos for `splits`: a few from each large group, and whole small groups."""
    small = sorted(group for group in groups if 1 < len(group) < _LARGE)
    if len(small) < _LEAST:
        small = []
    large = [group for group in groups if len(group) >= (_LARGE if small else _LEAST)]
    total, held = max(1, sum(map(len, groups))), {}
    for turn, split in enumerate(splits):
        share = min(HELD_OUT[split][0], HELD_OUT[split][1] / total)
        # One split takes from the front and the other from the back, so they never meet.
        step = -1 if turn else 1
        parts = [group[::step][: _count(group, share)] for group in large]
        parts += small[::step][: _count(small, share)]
        held[split] = [digest for part in parts for digest in part]
    return held


def _count(items: Sized, share: float) -> int:
    return max(2, round(share * len(items)))
