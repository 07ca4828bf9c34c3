"""The boxes that HEIC, JPEG XL and CR3 files are made of (ISO/IEC 14496-12)."""

from collections.abc import Iterator

XMP_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")


def boxes(data: bytes | memoryview) -> Iterator[tuple[bytes, memoryview]]:
    """Yield the type and content of each box at one level."""
    return ((kind, content) for kind, content, _ in _measured(data))


def uuid_box(data: bytes | memoryview, uuid: bytes) -> bytes:
    """Return the content of the extension box with this `uuid`, or nothing."""
    found = (box[16:] for kind, box in boxes(data) if kind == b"uuid" and box[:16] == uuid)
    return bytes(next(found, b""))


def is_cut_short(data: bytes) -> bool:
    """Whether the file ends inside its picture data."""
    return any(kind == b"mdat" and len(content) < size for kind, content, size in _measured(data))


def _measured(data: bytes | memoryview) -> Iterator[tuple[bytes, memoryview, int]]:
    rest = memoryview(data)
    while len(rest) >= 8:
        length, start = int.from_bytes(rest[:4]) or len(rest), 8
        if length == 1:
            length, start = int.from_bytes(rest[8:16]), 16
        if length < start:
            return
        yield bytes(rest[4:8]), rest[start:length], length - start
        rest = rest[length:]
