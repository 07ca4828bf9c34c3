"""Whether a video ends before its own headers say it does, as after a broken copy.

FFmpeg plays such a file as far as it goes, and does not tell.
"""

import io
from pathlib import Path
from typing import BinaryIO

_FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip", b"pnot")
_MATROSKA = b"\x1a\x45\xdf\xa3"
_MAX_CHUNKS = 100_000  # a day of fragments, and little time for a file that is nothing else


def is_cut_short(path: Path) -> bool:
    """Transport streams state no size, so a cut one is simply shorter."""
    with path.open("rb") as file:
        head = file.read(12)
        size = file.seek(0, io.SEEK_END)
        if head[4:8] in _FIRST_BOXES:
            return _boxes_overrun(file, size)
        if head.startswith(b"RIFF"):
            return _riff_overruns(file, size)
        return head.startswith(_MATROSKA) and _segment_overruns(file, size)


def _boxes_overrun(file: BinaryIO, size: int) -> bool:
    at, indexed = 0, False
    for _ in range(_MAX_CHUNKS):
        file.seek(at)
        header = file.read(16)
        length, kind = int.from_bytes(header[:4]), header[4:8]
        if length == 1:
            length = int.from_bytes(header[8:])
        indexed |= kind == b"moov"
        if length < 8:  # the end, or a box that runs to it. Cameras write the index last.
            return not indexed
        at += length
        if at > size:  # some cameras append data of their own, which is no box
            return kind in (b"moov", b"moof", b"mdat") or not indexed
    return False


def _riff_overruns(file: BinaryIO, size: int) -> bool:
    at = 0
    for _ in range(_MAX_CHUNKS):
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
