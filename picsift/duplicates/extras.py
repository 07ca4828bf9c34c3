"""Check whether trashing a copy would lose something: edits, layers, tags or sidecars."""

import filecmp
import re
from contextlib import suppress

from PIL import Image

from picsift.catalogue.media.files import File
from picsift.duplicates.names import is_edit, is_edit_of, is_in_takeout_album
from picsift.duplicates.sidecar_files import sidecar_files
from picsift.photos.cloud_trash import is_deleted
from picsift.photos.formats.quiet import quietly
from picsift.photos.kinds import RAW_SUFFIXES
from picsift.photos.metadata.dates import FILE_DATE_SOURCES, ZONES_APART
from picsift.photos.metadata.record import Metadata
from picsift.photos.metadata.sidecars import sidecars_of, with_sidecars
from picsift.photos.metadata.tags import read_tags
from picsift.photos.metadata.takeout import is_photo_json

# Formats that may hold layers, pages, frames or sensor data.
_RICH_SUFFIXES = RAW_SUFFIXES | {".psd", ".tif", ".tiff", ".gif", ".apng", ".mpo"}
_MAYBE_RICH_FORMATS = {".png": "PNG", ".webp": "WEBP", ".avif": "AVIF"}
_DEVELOP_SETTINGS = re.compile(rb"ns\.adobe\.com/camera-raw-settings|darktable:history")


def reason_to_stay(file: File, kept: File) -> str | None:
    """Return why `file` must not be trashed in favour of `kept`, or None. This reads the disk."""
    if is_deleted(kept.path) and not is_deleted(file.path):
        return "the file to keep was deleted in Google Photos or iCloud"
    if file.id == kept.id:
        if is_edit_of(file.path, kept.path):
            return "it is an edit"
    elif is_edit(file.path) or is_edit_of(file.path, kept.path):
        return "it is an edit"
    elif is_edit_of(kept.path, file.path):
        return "the file to keep may be an edit of it"
    elif _is_more_than_a_picture(file):
        return "it holds more than the picture"
    if is_in_takeout_album(file.path) and file.path.parent.name != kept.path.parent.name:
        return "it is in an album"
    if _has_own_sidecar(file, kept) or _has_extra_metadata(file, kept):
        return "its tags or sidecars hold something that the file to keep lacks"
    return None


def _is_more_than_a_picture(file: File) -> bool:
    """Return whether a file may hold more than a flat picture, such as frames or transparency."""
    suffix = file.path.suffix.lower()
    if suffix in _MAYBE_RICH_FORMATS:
        # The codecs raise every built-in type on damaged files.
        formats = list(_MAYBE_RICH_FORMATS.values())
        with quietly(), suppress(Exception), Image.open(file.path, formats=formats) as image:
            return image.has_transparency_data or getattr(image, "is_animated", False)
    return file.live or suffix in _RICH_SUFFIXES


def _has_own_sidecar(file: File, kept: File) -> bool:
    """Return whether `file` has a sidecar whose bytes no sidecar of `kept` has.

    Sidecars can hold edits that picsift cannot read. Takeout's JSON files are skipped, because
    those of one photo differ in their bookkeeping.
    """
    own = [each for each in sidecar_files(file.path) if not is_photo_json(each)]
    others = sidecar_files(kept.path) if own else []
    filecmp.clear_cache()
    try:
        return not all(any(filecmp.cmp(a, b, shallow=False) for b in others) for a in own)
    except OSError:
        return True


def _has_extra_metadata(file: File, kept: File) -> bool:
    """Return whether `file` has a date, place, text, rating or edits that `kept` lacks."""
    if file.id == kept.id and not sidecars_of(file.path):
        return False
    own = _tags(file)
    if not (items := _metadata_items(own)):
        return False
    other = _tags(kept)
    if items - _metadata_items(other):
        return True
    dates = (own.taken_at, other.taken_at) if ("date",) in items else (None, None)
    return bool(dates[0] and dates[1] and abs(dates[0] - dates[1]) > ZONES_APART)


def _tags(file: File) -> Metadata:
    return with_sidecars(file.path, read_tags(file.path) if file.kind == "photo" else Metadata())


def _metadata_items(tags: Metadata) -> set[object]:
    """Return the metadata to compare. Programs round dates and places, so only presence counts."""
    dated = tags.taken_at and tags.dated_by not in FILE_DATE_SOURCES
    facts = ("date",) if dated else None, ("place",) if tags.place else None, tags.rating
    words = tags.description, tags.title, *tags.keywords, *tags.people, *tags.place_names
    edits = (packet for packet in tags.xmp if _DEVELOP_SETTINGS.search(packet))
    return set(filter(None, (*facts, *words, *edits)))
