"""Remove the tags from a Motion-JPEG frame, which is a JPEG and can hold its own GPS."""

import re

# Markers that a length follows. Compressed data never holds one, since it escapes each 0xFF.
_SEGMENT = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])(..)", re.S)
_TAGS = {*range(0xE0, 0xF0), 0xFE}  # the application segments, and comments
_NEEDED_TO_DECODE = re.compile(rb"JFIF\0|AVI1|Adobe|ICC_PROFILE\0|\0{4}mjpg|AVID|CS=ITU601")


def without_tags(frame: bytes) -> bytes:
    """Overwrite a frame's tags with zeros, so that every length and offset still holds."""
    blanked, at = bytearray(frame), 0
    while segment := _SEGMENT.search(frame, at):
        start = segment.end()
        at = min(len(frame), start + max(0, int.from_bytes(segment[2]) - 2))
        if segment[1][0] in _TAGS and not _NEEDED_TO_DECODE.match(frame, start):
            blanked[start:at] = bytes(at - start)
    return bytes(blanked)
