"""A video's size, length, date, place and description."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import time, timedelta
from pathlib import Path

from picsift.photos.metadata.dates import (
    ZONES_APART,
    Clock,
    DateSource,
    name_clock,
    name_date,
    utc_offset,
    written_date,
)
from picsift.photos.metadata.record import Metadata, merged
from picsift.photos.metadata.time_zones import at_its_place
from picsift.photos.metadata.values import camera_name, first_meaningful, listed, position
from picsift.photos.video import camcorder
from picsift.photos.video.frames import converter_of
from picsift.photos.video.maker_tags import maker_tags, recording_date
from picsift.photos.video.opening import OpenVideo, opened

_APPLE = "com.apple.quicktime."
LOCAL_TIME = _APPLE + "creationdate"
_ISO_6709 = re.compile(r"([-+]\d{1,2}(?:\.\d+)?)([-+]\d{1,3}(?:\.\d+)?)(?![\d.])")
_GOPRO_WITH_ZONES = re.compile(r"H(2[3-9]|[3-9]\d)\.")  # firmware of the HERO12 and later
_ZONE_STEP = timedelta(minutes=15)

_Tags = Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class VideoTags:
    width: int  # upright, in square pixels
    height: int
    duration: float
    metadata: Metadata
    live_id: str | None  # which the still of a Live Photo has too


def video_tags(path: Path) -> VideoTags:
    """Read a video's tags. The date is in local time if the file itself tells the zone."""
    with opened(path) as source:
        width, height = converter_of(source).size
        both = source.stream.metadata | source.container.metadata
        tags = {name.lower().removeprefix(_APPLE): value for name, value in both.items()}
        camcorder_date = written_date(_camcorder_clock(source) or "")
        known = merged(
            Metadata(camcorder_date, dated_by=DateSource.CAMERA),
            *_recording_dates(tags),
            *maker_tags(path),
            _described(tags),
            _header_date(tags),
        )
        return VideoTags(
            width=width,
            height=height,
            duration=round(source.duration, 3),
            metadata=_by_name(at_its_place(known), path.stem),
            live_id=tags.get("content.identifier"),
        )


def _described(tags: _Tags) -> Metadata:
    found = _ISO_6709.match(tags.get("location.iso6709") or tags.get("location", ""))
    return Metadata(
        place=position(float(found[1]), float(found[2])) if found else None,
        description=first_meaningful(tags.get("description")),
        title=first_meaningful(tags.get("title")),
        keywords=listed(re.split("[,;]", tags.get("keywords") or tags.get("wm/category", ""))),
        camera=camera_name(
            tags.get("make") or tags.get("com.android.manufacturer"),
            tags.get("model") or tags.get("com.android.model"),
        ),
    )


def _recording_dates(tags: _Tags) -> Iterator[Metadata]:
    """Yield the dates of recording, which may be long before the file was made."""
    for name in ("creationdate", "date_recorded", "date"):
        text = tags.get(name, "")
        header = written_date(tags.get("creation_time", ""))
        # A year or day alone adds nothing to a header that has it, with the time.
        if not (header and len(text) <= len("2000-01-01") and header.isoformat().startswith(text)):
            yield recording_date(text)


def _header_date(tags: _Tags) -> Metadata:
    text = tags.get("creation_time", "")
    created = Metadata(written_date(text), dated_by=DateSource.CREATED)
    maker = f"{tags.get('handler_name')} {tags.get('encoder')}"
    if "GoPro" in maker and not _GOPRO_WITH_ZONES.match(tags.get("firmware", "")):
        return replace(created, dated_by=DateSource.CAMERA)
    if not (created.taken_at and text.endswith("Z")):
        return created
    is_utc = "GoPro" in maker or any(name.startswith("com.android.") for name in tags)
    created = replace(created, clock=Clock.UTC if is_utc else Clock.UTC_OR_LOCAL)
    offset = utc_offset(tags.get("com.samsung.android.utc_offset", ""))
    return created if offset is None else created.at_offset(offset)


def _by_name(known: Metadata, stem: str) -> Metadata:
    """Take the local time from the file name, since most phones name a video after its start."""
    named = name_date(stem)
    if known.clock is Clock.LOCAL or not (named and known.utc) or named.time() == time.min:
        return known
    if name_clock(stem) is Clock.UTC:
        return replace(known, clock=Clock.UTC) if known.clock is Clock.UTC_OR_LOCAL else known
    if abs(named - known.utc) >= ZONES_APART:
        return known
    offset = round((named - known.utc) / _ZONE_STEP) * _ZONE_STEP
    return replace(known, taken_at=named, clock=Clock.LOCAL, utc_offset=offset)


def _camcorder_clock(source: OpenVideo) -> str | None:
    if source.container.format.name != "mpegts":
        return None
    source.seek(-1)
    return camcorder.clock(bytes(next(source.container.demux(source.stream))))
