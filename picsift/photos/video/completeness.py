"""Detect a video that ends before its own headers say it does, as after a broken copy.

FFmpeg plays such a file as far as it goes, and does not tell. Neither its index nor reading every
packet shows a cut reliably, least of all in AVI, Matroska and WebM.
"""

import io
from pathlib import Path
from typing import BinaryIO

from picsift.photos.video.containers import FIRST_BOXES, MAX_CHUNKS, boxes_between

_MATROSKA = b"\x1a\x45\xdf\xa3"


def is_cut_short(path: Path) -> bool:
    """Return whether a video is truncated. A transport stream has no size, so it never is."""
    with path.open("rb") as file:
        head = file.read(12)
        size = file.seek(0, io.SEEK_END)
        if head[4:8] in FIRST_BOXES:
            return _boxes_overrun(file, size)
        if head.startswith(b"RIFF"):
            return _riff_overruns(file, size)
        return head.startswith(_MATROSKA) and _segment_overruns(file, size)


def _boxes_overrun(file: BinaryIO, size: int) -> bool:
    boxes = list(boxes_between(file, 0, size))
    if len(boxes) < MAX_CHUNKS and not any(box.kind == b"moov" for box in boxes):
        return True  # cameras write the index last
    # Some cameras append data of their own, which is no box.
    return boxes[-1].end > size and boxes[-1].kind in (b"moov", b"moof", b"mdat")


def _riff_overruns(file: BinaryIO, size: int) -> bool:
    at = 0
    for _ in range(MAX_CHUNKS):
        file.seek(at)
        header = file.read(8)
        length = int.from_bytes(header[4:], "little")
        if header[:4] != b"RIFF" or length == 0xFFFFFFFF:  # written to a pipe
            break
        at += 8 + length
    return at > size + 8  # some cameras count the header in


def _segment_overruns(file: BinaryIO, size: int) -> bool:
    at = 0
    for _ in ("header", "segment"):  # each has a name of four bytes, then its length
        file.seek(at + 4)
        field = file.read(8).ljust(8, b"\0")
        width = 9 - field[0].bit_length()
        unknown = (1 << 7 * width) - 1
        length = int.from_bytes(field[:width]) & unknown
        if width > 8 or length == unknown:
            return False
        at += 4 + width + length
    return at > size
