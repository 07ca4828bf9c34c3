"""Open every photo and make the splits, so that problems are listed before training starts."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from picsift.embedder.hardware import cores
from picsift.errors import InputError, UnreadablePhoto
from picsift.finetune.data.embedding import load
from picsift.finetune.data.group_splits import split_groups, split_photos
from picsift.finetune.data.kinds import read_as_kind
from picsift.finetune.data.pairs import CheckedPhoto, Pairs, Splits, caption_key
from picsift.finetune.data.sources import DataLike, DataRows, as_data
from picsift.finetune.data.splits import (
    CheckedRow,
    pairs_of,
    split_captions,
    split_key,
    split_named,
)
from picsift.finetune.results import DataCheck, SkippedRow, SplitSize
from picsift.finetune.settings import Kind, Settings
from picsift.maths.copies import find_copies
from picsift.maths.pixel_comparison import DETAIL_SIDE
from picsift.partial_files import scratch_folder
from picsift.photos import decode
from picsift.photos.signatures import signature
from picsift.progress import OnProgress, Progress, parts, silent
from picsift.tables import TableRow

_SIDE = 224  # the same for every model, so that all models get the same split
_SPLITTERS = {"captions": split_captions, "groups": split_groups, "photos": split_photos}


def check_data(data: DataLike, *, progress: OnProgress = silent, **options: Any) -> DataCheck:
    """Report what fine-tuning with these `options` would use and leave out. Loads no model."""
    with open_splits(data, progress, Settings(**options).kind) as (_, check):
        return check


@contextmanager
def open_splits(
    data: DataLike, progress: OnProgress, kind: Kind | None = "captions"
) -> Iterator[tuple[Splits, DataCheck]]:
    """Read, check and split the data. With no `kind`, use the best kind that it allows."""
    with _open_rows(data, progress, kind) as source:
        rows, skipped = _checked_rows(source, progress)
        splits, left_out, notes = _SPLITTERS[source.kind](rows)
        check = _check(source, splits.by_name, skipped + left_out, notes)
        labels = len(splits.labels) if source.kind == "captions" else 0
        yield splits, replace(check, labels=labels, cross_validated=splits.cross_validated)


@contextmanager
def open_split(
    data: DataLike, name: str | None, progress: OnProgress
) -> Iterator[tuple[Pairs, DataCheck]]:
    """One split to score. Without a name: the data's own test split, or else all of it."""
    with _open_rows(data, progress) as source:
        given = {split_key(entry.split) for entry in source.entries} - {""}
        wanted = split_key(name) if name else "test" if "test" in given else "all"
        if wanted in given or wanted == "all":
            chosen = [e for e in source.entries if wanted in ("all", split_key(e.split))]
            rows, skipped = usable_rows(source, chosen, progress)
            pairs, notes = pairs_of(rows), list[str]()
        elif split_named(wanted):  # the part that training would make of it
            rows, skipped = _checked_rows(source, progress)
            splits, _, notes = split_captions(rows)
            pairs = getattr(splits, wanted)
        else:
            names = ", ".join([*sorted(given)[:10], "all"])
            raise InputError(f"{source.source} has no split {name!r}: choose from {names}.")
        yield pairs, _check(source, {wanted: pairs}, skipped, notes)


@contextmanager
def _open_rows(
    data: DataLike, progress: OnProgress, kind: Kind | None = "captions"
) -> Iterator[DataRows]:
    progress(Progress("Reading the data", unit="rows"))
    with scratch_folder() as scratch:
        yield read_as_kind(as_data(data), kind, scratch)


def usable_rows(
    source: DataRows,
    entries: Sequence[TableRow],
    progress: OnProgress,
    opened: dict[Path, CheckedPhoto | str] | None = None,
) -> tuple[list[CheckedRow], list[SkippedRow]]:
    """Divide `entries` into usable rows and skipped ones.

    `opened` caches each file's photo, or the reason that it cannot be read, for a later call.
    """
    opened = {} if opened is None else opened
    wanted = dict.fromkeys(entry.path for entry in entries if entry.path and entry.captions)
    paths = [path for path in wanted if path not in opened]
    with ThreadPoolExecutor(cores()) as pool:
        for start in range(0, len(paths), 64):
            some = paths[start : start + 64]
            opened.update(zip(some, pool.map(_open, some), strict=True))
            progress(Progress("Checking photos", start + len(some), len(paths)))

    rows, skipped, labels = [], [], _labels_by_path(entries)
    needed = "group" if source.kind == "groups" else "caption"
    for entry in entries:
        name = entry.name if entry.path is None or entry.packed else str(entry.path)
        if entry.path is None or not entry.captions:
            skipped.append(SkippedRow(entry.where, name, entry.problem or f"no {needed}"))
        elif isinstance(photo := opened[entry.path], str):
            skipped.append(SkippedRow(entry.where, name, photo))
        else:
            named = replace(photo, name=name, labels=labels[entry.path])
            rows.append(CheckedRow(entry.where, named, entry.captions, entry.split))
    if not entries:
        raise InputError(f"{source.source} has no rows.")
    if not rows:
        reason = Counter(row.reason for row in skipped).most_common(1)[0][0]
        example = next(row for row in skipped if row.reason == reason)
        usable = "a readable photo"
        usable = usable if source.kind == "photos" else f"both {usable} and a {needed}"
        raise InputError(
            f"No row of {source.source} has {usable} ({example.path!r}: {reason.rstrip('.')})."
        )
    return rows, skipped


def _labels_by_path(entries: Sequence[TableRow]) -> dict[Path | None, tuple[str, ...]]:
    """Return each file's labels. Of "Shirts" and "shirts", the commoner spelling is used."""
    spellings: dict[str, str] = {}
    for label, _ in Counter(label for entry in entries for label in entry.labels).most_common():
        spellings.setdefault(caption_key(label), label)
    labels = defaultdict[Path | None, set[str]](set)
    for entry in entries:
        labels[entry.path].update(spellings[caption_key(label)] for label in entry.labels)
    return {path: tuple(sorted(own)) for path, own in labels.items()}


def _open(path: Path) -> CheckedPhoto | str:
    try:
        photo = decode(path, side=_SIDE)
    except UnreadablePhoto as error:
        return str(error)
    image = photo.image
    digest = hashlib.sha256(repr(image.size).encode() + image.tobytes()).hexdigest()[:32]
    return CheckedPhoto(path, str(path), digest, photo.width * photo.height, signature(image))


def _checked_rows(
    source: DataRows, progress: OnProgress
) -> tuple[list[CheckedRow], list[SkippedRow]]:
    checking, comparing = parts(progress, 4, 1)
    rows, skipped = usable_rows(source, source.entries, checking)
    return with_copies_marked(rows, comparing), skipped


def _check(
    source: DataRows, splits: Mapping[str, Pairs], skipped: list[SkippedRow], notes: list[str]
) -> DataCheck:
    sizes = {
        name: SplitSize(photos=len(pairs.photos), captions=len(pairs.captions), pairs=len(pairs))
        for name, pairs in splits.items()
    }
    return DataCheck(
        source=source.source,
        kind=source.kind,
        read_as=source.read_as,
        splits=sizes,
        skipped=tuple(skipped),
        notes=(*source.notes, *notes),
    )


def with_copies_marked(rows: Sequence[CheckedRow], progress: OnProgress) -> list[CheckedRow]:
    """Set `copy_of` on resized, mirrored and rotated copies, which must share one split."""
    distinct = {row.photo.digest: row.photo for row in rows}
    photos = sorted(distinct.values(), key=lambda photo: (-photo.pixels, photo.digest))
    groups = find_copies(
        [photo.signature for photo in photos],
        lambda i: load(photos[i], _SIDE),
        large=lambda i: load(photos[i], DETAIL_SIDE),
        progress=progress,
    )
    originals = {photos[i].digest: photos[group[0]].digest for group in groups for i in group}
    return [
        replace(row, photo=replace(row.photo, copy_of=originals[row.photo.digest]))
        if row.photo.digest in originals
        else row
        for row in rows
    ]
