"""Which columns of a table hold the photo, its captions and its split."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from picsift.errors import InputError

# Best first, and spelled as `_plain` leaves them.
PHOTOS = (
    *("filename", "filepath", "imagepath", "imagefile", "imagefilename", "imagename", "photopath"),
    *("photofile", "image", "photo", "picture", "img", "file", "path", "sourcefile"),
    *("jpg", "jpeg", "png", "webp", "imageid", "photoid", "id"),
)
CAPTIONS = (
    *("caption", "captions", "text", "txt", "sentence", "sentences", "imagecaption", "title"),
    *("description", "imagedescription", "alttext", "alt", "productname", "productdisplayname"),
    *("prompt", "comment", "name"),
)
LABELS = ("label", "labels", "class", "classname", "category", "group", "identity")
_SPLIT = ("split",)


@dataclass(frozen=True, kw_only=True)
class Columns:
    """Column names that the user chose. None stands for the usual names: `usual` for captions."""

    photo: str | None = None
    caption: str | None = None
    split: str | None = None
    usual: tuple[str, ...] = (*CAPTIONS, "label")


USUAL = Columns()


class NoColumn(InputError):
    """A table lacks a column that is sought."""


@dataclass(frozen=True)
class Layout:
    """Positions in a header. Several columns may hold captions: caption_1, caption_2."""

    photo: int
    captions: tuple[int, ...]
    split: int | None


def find_layout(header: Sequence[str], columns: Columns) -> Layout | None:
    """None unless the header has both a photo and a caption column."""
    photo = _positions(header, columns.photo, PHOTOS)
    captions = _positions(header, columns.caption, columns.usual, numbered=True)
    split = _positions(header, columns.split, _SPLIT)
    if not photo or not captions or (columns.split and not split):
        return None
    return Layout(photo[0], tuple(captions), split[0] if split else None)


def roles_found(header: Sequence[str], columns: Columns) -> int:
    """How much a row looks like the header, to quote the right one in a message."""
    return bool(_positions(header, columns.photo, PHOTOS)) + bool(
        _positions(header, columns.caption, columns.usual, numbered=True)
    )


def no_layout(source: str, header: Sequence[str], columns: Columns) -> NoColumn:
    """The error for a header in which `find_layout` found nothing."""
    found = ", ".join(repr(name[:30]) for name in header[:12] if name.strip()) or "none"
    for name in (columns.photo, columns.caption, columns.split):
        if name and not _positions(header, name, ()):
            return NoColumn(f"{source} has no column {name!r} (its columns: {found}).")
    has_photo = _positions(header, columns.photo, PHOTOS)
    role, usual = ("caption", "caption") if has_photo else ("photo", "file_name")
    return NoColumn(
        f"{source} has no {role} column (its columns: {found}): head one {usual!r}, "
        f"or name it with --{role}-column when fine-tuning."
    )


def _positions(
    header: Sequence[str], chosen: str | None, usual: Sequence[str], *, numbered: bool = False
) -> list[int]:
    if chosen is not None:
        exact = [i for i, name in enumerate(header) if name.strip() == chosen]
        return exact or [i for i, name in enumerate(header) if _plain(name) == _plain(chosen)]
    names = [_plain(name).rstrip("0123456789") if numbered else _plain(name) for name in header]
    best = next((name for name in usual if name in names), None)
    return [i for i, name in enumerate(names) if name == best]


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
