"""Which columns of a table hold the photo, its captions and its split."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from picsift.errors import InputError

# Best first, and spelled as `plain` leaves them.
_FILES = (
    *("filename", "filepath", "imagepath", "imagefile", "imagefilename", "imagename", "photopath"),
    *("photofile", "image", "photo", "picture", "img", "file", "path", "sourcefile"),
    *("jpg", "jpeg", "png", "webp", "images", "photos", "pictures", "imagesrc", "imageurl"),
    *("imagelink", "productimageurl", "mainimageurl", "photourl"),
)
_CODES = ("imageid", "photoid", "id", "sku")  # a photo may be named after one
PHOTOS = (*_FILES, *_CODES)
_MORE_PHOTOS = ("variantimage", "variantimageurl", "additionalimagelink")
CAPTIONS = (
    *("caption", "captions", "text", "txt", "sentence", "sentences", "imagecaption", "title"),
    *("description", "imagedescription", "alttext", "alt", "productname", "productdisplayname"),
    *("prompt", "comment", "name"),
)
LABELS = ("label", "labels", "class", "classname", "category", "group", "identity")
_SPLIT = ("split",)
_PICTURE = re.compile(
    r"[^\s.]\.(jpe?g|png|webp|gif|bmp|tiff?|hei[cf]|avif|jxl|dng|cr[23]|nef|arw|mp4|mov)(\?\S*)?$",
    re.IGNORECASE,
)
_GLANCE = 200  # rows

Positions = tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class Columns:
    """Column names that the user chose. None stands for the usual names: `usual` for captions."""

    photo: str | None = None
    caption: str | None = None
    split: str | None = None
    usual: tuple[str, ...] = (*CAPTIONS, "label")
    needs_caption: bool = True


USUAL = Columns()


class NoColumn(InputError):
    """A table lacks a column that is sought."""


@dataclass(frozen=True)
class Layout:
    """Positions in a header. Several columns may share a role: caption_1, caption_2.

    `photos` lists the choices, likeliest first. `spare_captions` serve a row that has no caption.
    """

    photos: tuple[Positions, ...]
    captions: Positions
    spare_captions: tuple[Positions, ...]
    split: int | None

    @property
    def photo(self) -> int:
        return self.photos[0][0]


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def names_picture(cell: object) -> bool:
    return isinstance(cell, str) and _PICTURE.search(cell[-300:]) is not None


def roles_found(header: Sequence[str], columns: Columns) -> tuple[bool, bool]:
    """Whether a row names a photo column, and a caption column."""
    return bool(_named(header, columns.photo, PHOTOS)), bool(
        _named(header, columns.caption, columns.usual)
    )


def find_layout(
    source: str, header: Sequence[str], rows: Sequence[Sequence[Any]], columns: Columns
) -> Layout:
    """Columns that are empty throughout are passed over."""

    def filled(choices: list[Positions]) -> list[Positions]:
        return [c for c in choices if not rows or any(row[i] for i in c for row in rows)]

    shown = ", ".join(repr(name[:30]) for name in header[:12] if name.strip()) or "none"
    for name in (columns.photo, columns.caption, columns.split):
        if name and not _named(header, name, ()):
            raise NoColumn(f"{source} has no column {name!r} (its columns: {shown}).")
    photos = _named(header, columns.photo, ()) or filled(_photo_choices(header, rows))
    named = _named(header, columns.caption, columns.usual)
    captions = named if columns.caption else filled(named)
    if named and not captions and photos and columns.needs_caption:
        raise NoColumn(f"The column {header[named[0][0]]!r} of {source} is empty.")
    if not photos or (columns.needs_caption and not captions):
        role, usual = ("caption", "caption") if photos else ("photo", "file_name")
        raise NoColumn(
            f"{source} has no {role} column (its columns: {shown}): head one {usual!r}, "
            f"or name it as the {role} column."
        )
    # A label is never filled in from another list of labels, nor a caption from a label.
    spare = [c for c in captions[1:] if _unnumbered(header[c[0]]) in CAPTIONS]
    split = _named(header, columns.split, _SPLIT)
    return Layout(
        tuple(photos), captions[0] if captions else (), tuple(spare), split[0][0] if split else None
    )


def _photo_choices(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[Positions]:
    """By name, then under any name where the cells read like pictures' names, then by code."""
    more = tuple(i for choice in _named(header, None, _MORE_PHOTOS) for i in choice)
    named = [choice + more for choice in _named(header, None, _FILES)]
    telling = [
        _unnumbered(name)
        for i, name in enumerate(header)
        if any(names_picture(row[i]) for row in rows[:_GLANCE])
    ]
    return list(dict.fromkeys([*named, *_named(header, None, [*telling, *_CODES])]))


def _named(header: Sequence[str], chosen: str | None, usual: Sequence[str]) -> list[Positions]:
    """The columns of the chosen name, or else those of each usual name."""
    if chosen is not None:
        exact = [i for i, name in enumerate(header) if name.strip() == chosen]
        found = exact or [i for i, name in enumerate(header) if plain(name) == plain(chosen)]
        return [tuple(found)] if found else []
    names = [_unnumbered(name) for name in header]
    return [
        tuple(i for i, name in enumerate(names) if name == one) for one in usual if one in names
    ]


def _unnumbered(name: str) -> str:
    return plain(name).rstrip("0123456789")
