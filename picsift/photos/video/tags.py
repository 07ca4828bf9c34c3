"""A video's size, length, date, place and description."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from PIL.ExifTags import GPS, Base

from picsift.photos.metadata import Metadata, from_tags
from picsift.photos.video.frames import painter_of
from picsift.photos.video.opening import Source, opened

_APPLE = "com.apple.quicktime."
_ISO_6709 = re.compile(r"([-+]\d{1,2}(?:\.\d+)?)([-+]\d{1,3}(?:\.\d+)?)(?![\d.])")
# AVCHD camcorders write their clock into the picture stream, in decimal digits.
_CAMCORDER_CLOCK = re.compile(rb"MDPM.(?:.{5})*?\x18.(.{3})\x19(.{4})", re.DOTALL)


@dataclass(frozen=True, kw_only=True)
class VideoTags:
    width: int  # upright, in square pixels
    height: int
    duration: float
    metadata: Metadata
    live_id: str | None  # which the still of a Live Photo has too


def video_tags(path: Path) -> VideoTags:
    with opened(path) as source:
        width, height = painter_of(source).size
        both = source.stream.metadata | source.container.metadata
        tags = {name.lower().removeprefix(_APPLE): value for name, value in both.items()}
        found = _ISO_6709.match(tags.get("location.iso6709") or tags.get("location", ""))
        gps = {GPS.GPSLatitude: found[1], GPS.GPSLongitude: found[2]} if found else {}
        place = from_tags({}, {}, gps, None).place
        # As EXIF, so that unset clocks and cameras' boilerplate are judged as a photo's are.
        main = {
            Base.DateTimeOriginal: _camcorder_clock(source) or _local_time(tags, place),
            Base.ImageDescription: tags.get("description") or tags.get("title"),
        }
        return VideoTags(
            width=width,
            height=height,
            duration=round(source.duration, 3),
            metadata=from_tags(main, {}, gps, None),
            live_id=tags.get("content.identifier"),
        )


def _local_time(tags: Mapping[str, str], place: tuple[float, float] | None) -> str | None:
    """Apple states the local time. Android states UTC, and Samsung its offset as well.

    A file that tells neither offset nor place keeps its time as written: cameras have no zone.
    """
    if local := tags.get("creationdate"):
        return local
    written = tags.get("creation_time", "").partition(";")[0]
    with suppress(ValueError, LookupError, OverflowError):
        moment = datetime.fromisoformat(written)
        if moment.tzinfo == UTC and moment.year > 1970:
            if offset := tags.get("com.samsung.android.utc_offset"):
                return moment.astimezone(datetime.strptime(offset, "%z").tzinfo).isoformat()
            if place:
                from tzfpy import get_tz

                return moment.astimezone(ZoneInfo(get_tz(place[1], place[0]))).isoformat()
    return written or tags.get("date")


def _camcorder_clock(source: Source) -> str | None:
    if source.container.format.name != "mpegts":
        return None
    source.seek(-1)
    first = bytes(next(source.container.demux(source.stream)))[:4096]
    found = _CAMCORDER_CLOCK.search(first.replace(b"\0\0\3", b"\0\0"))  # H.264's escape
    if not found:
        return None
    digits = (found[1] + found[2]).hex()
    return f"{digits[:4]}-{digits[4:6]}-{digits[6:8]} {digits[8:10]}:{digits[10:12]}:{digits[12:]}"
