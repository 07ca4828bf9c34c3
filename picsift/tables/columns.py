"""Find the columns of a table that hold the photo, its captions and its split."""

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
_CODES = ("imageid", "photoid", "id", "sku")  # a photo's file may be named after such a code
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
_SAMPLED_ROWS = 200  # how many rows are checked for picture names

Positions = tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class Columns:
    """The column names that the user chose. None selects the usual names, `usual` for captions."""

    photo: str | None = None
    caption: str | None = None
    split: str | None = None
    usual: tuple[str, ...] = (*CAPTIONS, "label")
    needs_caption: bool = True


USUAL = Columns()


class NoColumn(InputError):
    """A table lacks a required column."""


@dataclass(frozen=True)
class Layout:
    """The positions of each role's columns. A role may have several: caption_1, caption_2.

    `photos` lists the candidates, likeliest first. `spare_captions` are the fallbacks for a row
    that has no caption.
    """

    photos: tuple[Positions, ...]
    captions: Positions
    spare_captions: tuple[Positions, ...]
    split: int | None

    @property
    def photo(self) -> int:
        return self.photos[0][0]


def plain(name: str) -> str:
    """Return a column name in lower case, with only its letters and digits."""
    return re.sub(r"[\W_]", "", name.casefold())


def names_picture(cell: object) -> bool:
    """Return whether a cell ends like the file name or URL of a photo or video."""
    return isinstance(cell, str) and _PICTURE.search(cell[-300:]) is not None


def roles_found(header: Sequence[str], columns: Columns) -> tuple[bool, bool]:
    """Return whether a header has a photo column, and whether it has a caption column."""
    photos = _columns_named(header, columns.photo, PHOTOS)
    return bool(photos), bool(_columns_named(header, columns.caption, columns.usual))


def find_layout(
    source: str, header: Sequence[str], rows: Sequence[Sequence[Any]], columns: Columns
) -> Layout:
    """Find each role's columns, skipping empty ones. Raises `NoColumn` if one is missing."""

    def filled(choices: list[Positions]) -> list[Positions]:
        return [c for c in choices if not rows or any(row[i] for i in c for row in rows)]

    shown = ", ".join(repr(name[:30]) for name in header[:12] if name.strip()) or "none"
    for name in (columns.photo, columns.caption, columns.split):
        if name and not _columns_named(header, name, ()):
            raise NoColumn(f"{source} has no column {name!r} (its columns: {shown}).")
    photos = _columns_named(header, columns.photo, ()) or filled(_photo_choices(header, rows))
    named = _columns_named(header, columns.caption, columns.usual)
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
    split = _columns_named(header, columns.split, _SPLIT)
    return Layout(
        tuple(photos), captions[0] if captions else (), tuple(spare), split[0][0] if split else None
    )


def _photo_choices(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[Positions]:
    """Return candidate photo columns: by header, then by file names in cells, then id columns."""
    more = tuple(i for choice in _columns_named(header, None, _MORE_PHOTOS) for i in choice)
    named = [choice + more for choice in _columns_named(header, None, _FILES)]
    with_file_names = [
        _unnumbered(name)
        for i, name in enumerate(header)
        if any(names_picture(row[i]) for row in rows[:_SAMPLED_ROWS])
    ]
    return list(dict.fromkeys([*named, *_columns_named(header, None, [*with_file_names, *_CODES])]))


def _columns_named(
    header: Sequence[str], chosen: str | None, usual: Sequence[str]
) -> list[Positions]:
    """Return the columns of the `chosen` name, or else those of each `usual` name."""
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
