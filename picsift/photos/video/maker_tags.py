"""The tags in a video that FFmpeg does not report: XMP, Windows' tags, and cameras' own clocks."""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from email.utils import parsedate
from pathlib import Path
from typing import BinaryIO

from picsift.photos.metadata.dates import Clock, DateSource, utc_offset, written_date
from picsift.photos.metadata.record import Metadata
from picsift.photos.metadata.values import camera_name, listed, plain
from picsift.photos.metadata.xmp import from_xmp
from picsift.photos.video.containers import FIRST_BOXES, FileBox, boxes_between

_XMP_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_MAX_BOX_BYTES, _HEAD_BYTES = 16_000_000, 65_536
# Canon, Nikon, Panasonic, Olympus and Fujifilm each keep their clock in a private block, in one
# of two spellings: EXIF's, or "SAT MAY 17 11:42:43 2008".
_EXIF_DATE = re.compile(rb"\d{4}([:/])\d\d\1\d\d/? +\d\d:\d\d:\d\d")
_SPELLED_DATE = re.compile(rb"[A-Za-z]{3} [A-Za-z]{3} +\d\d? \d\d:\d\d:\d\d \d{4}")
_SONY_DATE = re.compile(rb'<CreationDate value="([^"]+)"')
_SONY_DEVICE = re.compile(rb'<Device manufacturer="([^"]*)" modelName="([^"]*)"')


def maker_tags(path: Path) -> list[Metadata]:
    """Return a record for each block of tags, in the file or in the camera's file beside it."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        if head[4:8] in FIRST_BOXES:
            inside = list(_tags_in_boxes(file))
        else:
            inside = [_clock(head.partition(b"movi")[0])] if head.startswith(b"RIFF") else []
    beside = ((_sony, "M01.XML"), (_clock, ".THM"), (_moi, ".MOI"))
    return [*inside, *(read(_head_beside(path, ending)) for read, ending in beside)]


def _tags_in_boxes(file: BinaryIO) -> Iterator[Metadata]:
    def content(box: FileBox) -> bytes:
        file.seek(box.start)
        return file.read(max(0, min(box.end - box.start, _MAX_BOX_BYTES)))

    def children(parents: list[FileBox], kind: bytes) -> list[FileBox]:
        return [
            child
            for parent in parents
            if parent.kind == kind
            for child in boxes_between(file, parent.start, min(parent.end, size))
        ]

    size = file.seek(0, io.SEEK_END)
    top = list(boxes_between(file, 0, size))
    for box in top:
        if box.kind == b"uuid" and (data := content(box)).startswith(_XMP_UUID):
            yield from_xmp(data[len(_XMP_UUID) :])
        elif box.kind == b"meta":
            yield _sony(content(box))
    for box in children(children(top, b"moov"), b"udta"):
        if box.kind == b"XMP_":
            yield from_xmp(content(box))
        elif box.kind == b"date":
            yield recording_date(content(box))
        elif box.kind == b"Xtra":
            yield Metadata(keywords=listed(_windows_values(content(box), b"WM/Category")))
        elif box.kind != b"meta" and not box.kind.startswith(b"\xa9"):  # those hold typed text
            yield _clock(content(box))


def _clock(block: bytes) -> Metadata:
    taken_at = None
    if found := _EXIF_DATE.search(block):
        taken_at = written_date(found[0].decode().replace("/ ", " "))
    elif found := _SPELLED_DATE.search(block):
        with suppress(TypeError, ValueError):
            taken_at = datetime(*(parsedate(found[0].decode()) or ())[:6])
    return Metadata(taken_at, dated_by=DateSource.CAMERA)


def recording_date(value: str | bytes) -> Metadata:
    """Parse a date in ISO 8601, which may end with its zone."""
    text = plain(value)
    clock = Clock.ELSEWHERE if text.endswith("Z") else Clock.LOCAL
    return Metadata(
        written_date(text), dated_by=DateSource.CAMERA, clock=clock, utc_offset=utc_offset(text)
    )


def _sony(xml: bytes) -> Metadata:
    date, device = _SONY_DATE.search(xml), _SONY_DEVICE.search(xml)
    camera = camera_name(device[1], device[2]) if device else None
    return replace(recording_date(date[1] if date else ""), camera=camera)


def _moi(data: bytes) -> Metadata:
    """Read the date from the index that a MOD or TOD camcorder writes for each clip."""
    with suppress(struct.error, ValueError):
        year, month, day, hour, minute, milliseconds = struct.unpack_from(">H4BH", data, 6)
        taken_at = datetime(year, month, day, hour, minute, milliseconds // 1000)
        return Metadata(written_date(taken_at.isoformat()), dated_by=DateSource.CAMERA)
    return Metadata()


def _head_beside(path: Path, ending: str) -> bytes:
    for name in (path.stem + ending, path.stem + ending.lower()):
        with suppress(OSError):
            if (other := path.with_name(name)).is_file():
                with other.open("rb") as file:
                    return file.read(_HEAD_BYTES)
    return b""


def _windows_values(box: bytes, name: bytes) -> Iterator[str]:
    """Yield an Xtra entry's values. A count precedes them, and each is a length, type and text."""
    entry = box.partition(len(name).to_bytes(4) + name)[2]
    at = 4
    for _ in range(int.from_bytes(entry[:4])):
        length = int.from_bytes(entry[at : at + 4])
        if length < 6:
            return
        yield entry[at + 6 : at + length].decode("utf-16-le", "ignore")
        at += length
