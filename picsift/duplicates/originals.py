"""Choose the original among several files of one picture."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any

from PIL import ExifTags, Image
from PIL.JpegImagePlugin import JpegImageFile

from picsift.catalogue.media.comparisons import Comparisons
from picsift.catalogue.media.files import File
from picsift.duplicates.disk_files import DiskFile
from picsift.duplicates.names import is_edit, is_edit_of
from picsift.errors import UnreadablePhoto
from picsift.maths.copies import is_turned
from picsift.maths.derived_copies import is_enlarged, is_saved_again
from picsift.photos.formats.quiet import quietly
from picsift.photos.kinds import HEIC_SUFFIXES, RAW_SUFFIXES

# Cameras and phones write HEIC, while only programs write the web formats.
_PHONE_SUFFIXES, _WEB_SUFFIXES = HEIC_SUFFIXES, (".webp", ".avif", ".gif")
_JPEG = (".jpg", ".jpeg")
_ENLARGEMENTS = 1.15, 4.2  # a smaller factor cannot be detected, and a larger one is not used


class CameraTags(IntEnum):
    """How strongly a file's tags say that a camera wrote it."""

    NONE = 0
    CONTRADICTED = 1  # they give another size, or the date of a later change
    WITHOUT_SIZE = 2
    AS_SHOT = 3


@dataclass(frozen=True)
class OriginalFinder:
    """A chooser of originals. `picture` decodes a file at full size.

    `signatures` are by photo id. `twins` maps an id to that of a photo with the same pixels.
    """

    picture: Callable[[File], Image.Image]
    signatures: Mapping[int, bytes]
    twins: Mapping[int, int]
    comparisons: Comparisons

    def originality(self, each: DiskFile) -> tuple[Any, ...]:
        """Return a sort key that puts an original before its copies, by format, name and tags."""
        file, suffix = each.file, each.file.path.suffix.lower()
        return (
            *_precedence(each),
            -self._camera_tags(file),
            -file.width * file.height,
            is_edit(file.path),
            not file.taken_at,
            suffix not in _PHONE_SUFFIXES,
            suffix in _WEB_SUFFIXES,
            bool(file.taken_at) and suffix not in _JPEG,
            -round(math.log(file.size + 1, 1.1)),  # turning a picture changes its size a little
            each.folder.backup_marks,
            each.modified_at,
            each.path_preference,
        )

    def choose(self, copies: Sequence[DiskFile]) -> tuple[DiskFile, bool]:
        """Return the likeliest original of `copies`, and whether that choice is uncertain.

        `copies` must be sorted by `originality`.
        """
        best, unclear = copies[0], False
        for other in copies[1:]:
            try:
                best, in_doubt = self._likelier_original(best, other)
            except UnreadablePhoto:
                in_doubt = True
            unclear |= in_doubt
        in_trash = any(each.folder.trash_marks < best.folder.trash_marks for each in copies)
        return best, unclear or in_trash

    def _likelier_original(self, best: DiskFile, other: DiskFile) -> tuple[DiskFile, bool]:
        """Return the likelier original of two files, and whether that is uncertain.

        Pixels are read only if formats, names and tags do not decide.
        """
        first, second = best.file, other.file
        if _precedence(best) != _precedence(other) or is_edit_of(second.path, first.path):
            return best, False
        tags = self._camera_tags(first)
        better_tags = tags > self._camera_tags(second)
        factor = math.sqrt(first.width * first.height / (second.width * second.height))
        if factor > _ENLARGEMENTS[1] or (better_tags and factor >= 1):
            return best, False
        if (
            factor < 1
        ):  # the smaller one leads by its tags, so doubt it if the other has more detail
            return best, factor < 1 / _ENLARGEMENTS[1] or self._is_enlarged(second, first) == 0
        if factor >= _ENLARGEMENTS[0]:
            enlarged = self._is_enlarged(first, second)
            if enlarged is None:
                return best, tags >= CameraTags.WITHOUT_SIZE
            return (other, True) if enlarged else (best, False)
        if is_turned(self.signatures[first.id], self.signatures[second.id]):
            return min(best, other, key=lambda each: each.modified_at), True
        return other if self._is_saved_again(first, second) else best, False

    def _is_enlarged(self, large: File, small: File) -> int | None:
        def compare() -> bool | None:
            return is_enlarged(self.picture(large), self.picture(small))

        return self._compared(large, small, "enlarged", compare)

    def _is_saved_again(self, fine: File, coarse: File) -> bool:
        def compare() -> bool:
            table = _quantisation(coarse.path)
            return bool(table) and is_saved_again(self.picture(fine), self.picture(coarse), table)

        same_size = (fine.width, fine.height) == (coarse.width, coarse.height)
        if not same_size or fine.size <= coarse.size or fine.path.suffix.lower() in _PHONE_SUFFIXES:
            return False
        return bool(self._compared(fine, coarse, "saved again", compare))

    def _compared(
        self, one: File, other: File, question: str, compare: Callable[[], bool | None]
    ) -> int | None:
        ids = self.twins.get(one.id, one.id), self.twins.get(other.id, other.id)
        return self.comparisons.answer(*ids, question, compare)

    def _camera_tags(self, file: File) -> CameraTags:
        try:
            tags = self.comparisons.answer(file.id, file.id, "tags", lambda: _read_tags(file))
        except OSError:  # which is not cached, since the file may be readable next time
            return CameraTags.NONE
        return CameraTags(tags or 0)


def _precedence(each: DiskFile) -> tuple[bool, bool, bool]:
    """Return the sort key that overrides pixels: not deleted, then RAW, then Live Photo."""
    return each.deleted, each.file.path.suffix.lower() not in RAW_SUFFIXES, not each.file.live


def _read_tags(file: File) -> CameraTags:
    # The codecs raise every built-in type on damaged files.
    with file.path.open("rb") as content, quietly(), suppress(Exception):
        exif, tags = Image.Exif(), ExifTags.Base
        if file.path.suffix.lower() in _PHONE_SUFFIXES:
            from pillow_heif import open_heif

            exif.load(open_heif(content).info["exif"])
            sizes = [(file.width, file.height), (file.height, file.width)]
        else:
            image = JpegImageFile(content)
            exif.load(image.info["exif"])
            sizes = [image.size]  # as stored: a camera turns a photo by a tag alone
        if tags.Make not in exif:
            return CameraTags.NONE
        shot = exif.get_ifd(ExifTags.IFD.Exif)
        stated = shot.get(tags.ExifImageWidth), shot.get(tags.ExifImageHeight)
        if exif.get(tags.DateTime) not in (None, shot.get(tags.DateTimeOriginal)):
            return CameraTags.CONTRADICTED
        if stated == (None, None):
            return CameraTags.WITHOUT_SIZE
        return CameraTags.AS_SHOT if stated in sizes else CameraTags.CONTRADICTED
    return CameraTags.NONE


def _quantisation(path: Path) -> Sequence[int]:
    """Return a JPEG's luminance quantisation table, or an empty list for other files."""
    with quietly(), suppress(Exception), JpegImageFile(path) as image:
        return list(image.quantization[0])
    return []
