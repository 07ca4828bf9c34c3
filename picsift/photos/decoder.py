"""Decode bytes or a path into a `Photo`. All still formats go through here."""

import stat
import traceback
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from PIL import Image

from picsift.errors import UnreadablePhoto
from picsift.photos.formats.colour import eight_bit, to_srgb
from picsift.photos.formats.detection import format_of, reader_of
from picsift.photos.formats.quiet import quietly
from picsift.photos.formats.stored import CUT_SHORT, Stored
from picsift.photos.limits import MemoryReservation, check_file_size
from picsift.photos.metadata.record import Metadata
from picsift.photos.metadata.sidecars import sidecar_orientation
from picsift.photos.metadata.tags import read_tags
from picsift.photos.sizing import shrink

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# The readers of these formats find exactly what `read_tags` would, which need not parse it again.
_READ_WITH_ALL_TAGS = ("JPEG", "HEIC")


@dataclass(frozen=True)
class Photo:
    image: Image.Image  # upright, sRGB, mode RGB, possibly reduced
    width: int  # of the original, upright
    height: int
    taken_at: datetime | None  # naive: the time on the camera's clock
    lat: float | None
    lon: float | None
    description: str | None
    tags: Metadata | None = field(default=None, repr=False)  # if decoding has read them all


def decode(source: Path | bytes, *, side: int | None = None) -> Photo:
    """Decode a photo of any format, judged by its content. Thread-safe.

    With `side`, a model's input size, the picture may be reduced or an embedded preview: whatever
    is cheapest and still good enough for that model and for the thumbnail.
    Given a path, the orientation in an XMP sidecar takes the place of the file's own.
    Raises `UnreadablePhoto`, and nothing else, for a file that cannot be used.
    """
    data = source if isinstance(source, bytes) else _read(Path(source))
    check_file_size(len(data))
    with quietly(), MemoryReservation() as reservation:
        name = format_of(data)
        try:
            stored = reader_of(name)(data, side, reservation)
            photo = _photo(stored, side, stored.metadata if name in _READ_WITH_ALL_TAGS else None)
            return photo if isinstance(source, bytes) else _turned_by_sidecar(photo, Path(source))
        except UnreadablePhoto:
            raise
        except MemoryError as error:
            raise UnreadablePhoto("There is not enough memory to decode the picture.") from error
        except Exception as error:  # the codecs raise every built-in type on damaged files
            if _is_bug(error):
                raise
            if "truncated" in str(error).lower() or "end of file" in str(error).lower():
                raise UnreadablePhoto(CUT_SHORT) from error
            raise UnreadablePhoto(
                f"The {name} file is damaged, or of a kind that picsift cannot read."
            ) from error


def _is_bug(error: Exception) -> bool:
    """Tell a programming error in picsift from a codec's complaint about a damaged file."""
    if isinstance(error, ImportError | NameError):
        return True
    *_, (frame, _line) = traceback.walk_tb(error.__traceback__)
    raised_here = frame.f_globals.get("__name__", "").startswith("picsift.")
    return raised_here and isinstance(error, TypeError | AttributeError)


def _read(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # reading a pipe would never end
            raise UnreadablePhoto("It is not a file.")
        check_file_size(status.st_size)
        return path.read_bytes()
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise UnreadablePhoto(f"The file cannot be read: {reason}.") from error


def _photo(stored: Stored, side: int | None, tags: Metadata | None) -> Photo:
    # Reduce first: each later step costs by the pixel.
    image = shrink(eight_bit(stored.image), side)
    image = to_srgb(image, stored.image.info.get("icc_profile"), stored.space)
    if stored.orientation in _TURNS:
        image = image.transpose(_TURNS[stored.orientation])
    if image is stored.image:
        image = image.copy()  # a plain image, which does not keep the file's bytes alive
    image.info = {}  # otherwise a later save would write the old profile and orientation
    width, height = stored.size[::-1] if stored.orientation >= 5 else stored.size
    metadata = stored.metadata
    lat, lon = metadata.place or (None, None)
    return Photo(image, width, height, metadata.taken_at, lat, lon, metadata.description, tags)


def _turned_by_sidecar(photo: Photo, path: Path) -> Photo:
    """Replace the orientation from the photo's own tags with the one in its sidecar, if any."""
    wanted = sidecar_orientation(path)
    if wanted is None or wanted == (own := read_tags(path).orientation):
        return photo
    image = photo.image
    for orientation in ({6: 8, 8: 6}.get(own, own), wanted):
        image = image.transpose(_TURNS[orientation]) if orientation in _TURNS else image
    if (own >= 5) == (wanted >= 5):
        return replace(photo, image=image)
    return replace(photo, image=image, width=photo.height, height=photo.width)
