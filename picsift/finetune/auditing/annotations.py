"""Read what the data says about its photos: their labels, captions and splits."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from picsift.errors import InputError
from picsift.finetune.data.checking import usable_rows, with_copies_marked
from picsift.finetune.data.kinds import read_all_kinds
from picsift.finetune.data.pairs import CheckedPhoto, caption_key
from picsift.finetune.data.sources import Data
from picsift.finetune.data.splits import CheckedRow, split_key
from picsift.finetune.results import SkippedRow
from picsift.progress import OnProgress, parts

MAX_PHOTOS = 200_000  # each is compared with every other, which then takes a quarter of an hour


@dataclass(frozen=True)
class PhotoTexts:
    """The distinct `texts`. `by_photo` maps a photo's name to the positions of its own."""

    texts: list[str]
    by_photo: dict[str, list[int]]

    @classmethod
    def in_rows(cls, rows: Iterable[CheckedRow]) -> "PhotoTexts":
        texts: list[str] = []
        positions: dict[str, int] = {}
        by_photo = defaultdict[str, list[int]](list)
        for row in rows:
            for text in row.captions:
                position = positions.setdefault(caption_key(text), len(texts))
                if position == len(texts):
                    texts.append(text)
                if position not in by_photo[row.photo.name]:
                    by_photo[row.photo.name].append(position)
        return cls(texts, dict(by_photo))


@dataclass(frozen=True, kw_only=True)
class Annotations:
    source: str
    photos: dict[str, CheckedPhoto]
    splits: dict[str, list[str]]
    labels: PhotoTexts
    captions: PhotoTexts
    skipped: list[SkippedRow]
    notes: list[str]

    @cached_property
    def families(self) -> list[list[CheckedPhoto]]:
        """The photos, grouped so that copies of one picture are together."""
        found = defaultdict(list)
        for photo in self.photos.values():
            found[photo.family].append(photo)
        return list(found.values())


def read_annotations(data: Data, scratch: Path, progress: OnProgress) -> Annotations:
    sources = read_all_kinds(data, scratch)
    if len({entry.name for entry in sources[0].entries}) > MAX_PHOTOS:
        raise InputError(f"An audit takes at most {MAX_PHOTOS:,} photos: set a limit on the rows.")
    checking, comparing = parts(progress, 4, 1)
    opened: dict[Path, CheckedPhoto | str] = {}
    read = {
        source.kind: usable_rows(source, source.entries, checking, opened) for source in sources
    }
    rows = with_copies_marked([row for found, _ in read.values() for row in found], comparing)
    splits = defaultdict[str, dict[str, None]](dict)
    any_split = any(row.split for row in rows)
    for row in rows:
        splits[row.photo.name][split_key(row.split) or ("train" if any_split else "all")] = None
    return Annotations(
        source=sources[0].source,
        photos={row.photo.name: row.photo for row in rows},
        splits={name: list(own) for name, own in splits.items()},
        labels=PhotoTexts.in_rows(read["groups"][0] if "groups" in read else ()),
        captions=PhotoTexts.in_rows(read["captions"][0] if "captions" in read else ()),
        skipped=list(dict.fromkeys(row for _, skipped in read.values() for row in skipped)),
        notes=[
            *(f"Read as {source.read_as}." for source in sources),
            *dict.fromkeys(note for source in sources for note in source.notes),
        ],
    )
