"""Divide captioned photos into the train, validation and test splits."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

from picsift.errors import InputError
from picsift.finetune.data.pairs import SMALL_SET, CheckedPhoto, Pairs, Splits
from picsift.finetune.results import SkippedRow

MIN_PHOTOS = 12
_NAMES = {
    "train": ("train", "training", "restval"),
    "val": ("val", "valid", "validation", "dev", "eval", "evaluation"),
    "test": ("test", "testing"),
}
# The share of the photos that is set aside, and at most how many.
HELD_OUT = {"test": (0.15, 2000), "val": (0.15, 1000)}
_MIN_HELD_OUT = MIN_PHOTOS // 4


@dataclass(frozen=True)
class CheckedRow:
    """A readable photo with its captions, and its split as the user wrote it."""

    where: str
    photo: CheckedPhoto
    captions: tuple[str, ...]
    split: str

    def skipped(self, reason: str) -> SkippedRow:
        return SkippedRow(self.where, self.photo.name, reason)


def split_named(text: str) -> str | None:
    """Return train, val or test for any of their usual spellings, COCO's val2017 included."""
    word = re.sub(r"(20\d\d)?\W*$", "", unicodedata.normalize("NFKC", text).casefold().strip())
    return next((split for split, names in _NAMES.items() if word in names), None)


def split_key(text: str) -> str:
    """Return the standard name of a split, or any other name in lower case."""
    return split_named(text) or text.strip().casefold()


def pairs_of(rows: Sequence[CheckedRow]) -> Pairs:
    return Pairs.of((row.photo, caption) for row in rows for caption in row.captions)


def split_captions(rows: Sequence[CheckedRow]) -> tuple[Splits, list[SkippedRow], list[str]]:
    """Keep the given splits and make the missing ones. Also returns skipped rows and notes."""
    rows, split_by_family, leaks, notes = apply_given_splits(rows)
    if len(split_by_family) < MIN_PHOTOS:
        raise InputError(
            f"Fine-tuning needs at least {MIN_PHOTOS} different captioned photos, and does best "
            f"with hundreds; this data has {len(split_by_family)}."
        )

    is_small = len({row.photo.digest for row in rows}) <= SMALL_SET
    cross_validated = is_small and "test" not in split_by_family.values()
    notes += set_aside(split_by_family)
    splits = replace(splits_of(rows, split_by_family), cross_validated=cross_validated)
    for split, pairs in splits.by_name.items():
        if len(pairs) == len(pairs.photos) * len(pairs.captions):
            raise InputError(
                f"The {split} split needs photos with different captions, and has "
                f"{len(pairs.photos)} photo(s) and {len(pairs.captions)} caption(s): add more."
            )
    return splits, leaks, notes


def apply_given_splits(
    rows: Sequence[CheckedRow],
) -> tuple[list[CheckedRow], dict[str, str], list[SkippedRow], list[str]]:
    """Assign each family of copies to one of the splits that the data names.

    A family that is in several goes to the last of train, val and test. Returns the rows kept, each
    family's split, the rows skipped, and notes.
    """
    rows = [replace(row, split=_standard(row)) for row in rows]
    given = {row.split for row in rows}
    notes = []
    if "train" not in given:
        rows, given = [replace(row, split="train") for row in rows], {"train"}
        notes.append("No row is marked for training, so the given split was not used.")
    if given == {"train", "val"}:
        rows = [replace(row, split="test") if row.split == "val" else row for row in rows]
        notes.append("There is no test split, so the validation split serves as one.")

    split_by_family = {
        row.photo.family: split for split in _NAMES for row in rows if row.split == split
    }
    leaks = [
        row.skipped(f"the same photo is in the {split_by_family[row.photo.family]} split")
        for row in rows
        if row.split != split_by_family[row.photo.family]
    ]
    rows = [row for row in rows if row.split == split_by_family[row.photo.family]]
    return rows, split_by_family, leaks, notes


def set_aside(split_by_family: dict[str, str]) -> list[str]:
    """Move training photos to the splits that have none. Returns notes."""
    notes = []
    # Sorting by hash is as good as shuffling, and gives one result on every computer.
    spare = sorted(digest for digest, split in split_by_family.items() if split == "train")
    missing = [split for split in HELD_OUT if split not in split_by_family.values()]
    available = len(spare)
    for split in missing:
        share, most = HELD_OUT[split]
        count = min(most, max(_MIN_HELD_OUT, round(share * available)))
        split_by_family |= dict.fromkeys(spare[:count], split)
        del spare[:count]
        notes.append(f"{count} photos were set aside as the {split} split.")
    return notes


def splits_of(rows: Sequence[CheckedRow], split_by_family: dict[str, str]) -> Splits:
    def pairs_in(split: str) -> Pairs:
        return pairs_of([row for row in rows if split_by_family[row.photo.family] == split])

    return Splits(pairs_in("train"), pairs_in("val"), pairs_in("test"))


def _standard(row: CheckedRow) -> str:
    split = split_named(row.split) if row.split else "train"
    if split is None:
        raise InputError(
            f"The split {row.split!r} ({row.where or row.photo.name}) is not train, val or test."
        )
    return split
