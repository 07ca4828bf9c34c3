import struct

import pytest

from picsift.errors import UnreadablePhoto
from picsift.photos import decode
from tests.photos.samples import SHOT, UPRIGHT, card, exif, noise, quarters, saved

KINDS = pytest.mark.parametrize(
    "options", [{}, {"progressive": True}, {"restart_marker_rows": 1}], ids=str
)


@KINDS
@pytest.mark.parametrize("side", [None, 224])
@pytest.mark.parametrize(
    "ending", [b"", b"\xff", bytes(500), b"\xff\xd9 and a video clip"], ids=len
)
def test_a_whole_picture_needs_no_end_marker(options, side, ending):
    data = saved(noise(), "JPEG", **options)
    assert decode(data[:-2] + ending, side=side).image == decode(data, side=side).image


@KINDS
@pytest.mark.parametrize("share", [0.01, 0.3, 0.6, 0.9])
@pytest.mark.parametrize("zeros", [0, 100_000])
def test_a_picture_that_is_cut_short_is_refused(options, share, zeros):
    data = saved(noise(), "JPEG", **options)
    with pytest.raises(UnreadablePhoto, match=r"cut short|damaged"):
        decode(data[: int(len(data) * share)] + bytes(zeros), side=224)


def test_a_cut_exactly_at_a_restart_marker_is_noticed():
    data = saved(noise(), "JPEG", restart_marker_rows=1)
    with pytest.raises(UnreadablePhoto, match="cut short"):
        decode(data[: data.index(b"\xff\xd4")])


@pytest.mark.parametrize(
    ("marker", "content"),
    [
        (0xE0, b"JFIF"),
        (0xE1, b"Exif\0\0"),
        (0xE1, b"Exif\0\0not a TIFF header"),
        (0xE1, b"Exif\0\0II*\0\xff\xff\xff\x7f"),
        (0xE1, b"http://ns.adobe.com/xap/1.0/\0<x:xmpmeta><CreateDate"),
        (0xE2, b"ICC_PROFILE\0"),
        (0xE2, b"ICC_PROFILE\0\1\1 not a profile"),
        (0xE2, b"MPF\0II*\0"),
        (0xED, b"Photoshop 3.0\08BIM\x04\x04"),
    ],
)
def test_a_broken_segment_costs_neither_the_picture_nor_good_exif(marker, content):
    data = saved(card(), "JPEG", exif=exif(shot=SHOT))
    at = data.index(b"\xff\xdb")
    photo = decode(
        data[:at] + struct.pack(">BBH", 255, marker, len(content) + 2) + content + data[at:]
    )
    assert quarters(photo.image) == UPRIGHT
    assert photo.taken_at.year == 2021
