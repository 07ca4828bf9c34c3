from datetime import datetime

import pytest
from PIL.ExifTags import Base
from PIL.PngImagePlugin import PngInfo

from picsift.photos import decode
from tests.photos.samples import (
    SANTIAGO,
    SHOT,
    TAGGED_FORMATS,
    UPRIGHT,
    card,
    exif,
    gps,
    quarters,
    saved,
    xmp,
)

WHEN = datetime(2021, 4, 11, 15, 47, 53)
IN_XMP = xmp('xmp:CreateDate="2013-09-23T10:09:46+02:00"')


def jpeg(packet=b"", **tags):
    return decode(saved(card(), "JPEG", exif=exif(**tags), xmp=packet))


@pytest.mark.parametrize(
    ("name", "options"),
    [*((name, {}) for name in TAGGED_FORMATS), ("JXL", {"compress_metadata": True})],
)
def test_date_place_and_description_are_read_from_exif(name, options):
    tags = exif({Base.ImageDescription: "A red kite"}, SHOT, SANTIAGO)
    photo = decode(saved(card(), name, exif=tags, **options), side=224)
    assert (photo.taken_at, photo.description) == (WHEN, "A red kite")
    assert (photo.lat, photo.lon) == pytest.approx((-33.45, -70.66))


@pytest.mark.parametrize("name", TAGGED_FORMATS)
def test_without_exif_the_date_is_xmps_in_local_time(name):
    chunks = PngInfo()
    chunks.add_itxt("XML:com.adobe.xmp", IN_XMP.decode())
    options = {"PNG": {"pnginfo": chunks}, "TIFF": {"tiffinfo": {Base.XMLPacket: IN_XMP}}}
    photo = decode(saved(card(), name, **options.get(name, {"xmp": IN_XMP})))
    assert photo.taken_at == datetime(2013, 9, 23, 10, 9, 46)


def test_exif_after_a_pngs_pixels_is_found():
    data = saved(card(), "PNG", exif=exif(shot=SHOT))
    start, pixels, end = (data.index(kind) - 4 for kind in (b"eXIf", b"IDAT", b"IEND"))
    moved = data[:start] + data[pixels:end] + data[start:pixels] + data[end:]
    assert decode(moved).taken_at == WHEN


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2021-04-11T15:47:53+02:00", WHEN),
        ("2021/04/11 15:47:53\0\0", WHEN),
        ("2021:04:11 24:05:00", datetime(2021, 4, 11, 0, 5)),
        ("1931:06:01", datetime(1931, 6, 1)),
        ("0000:00:00 00:00:00", None),
        ("    :  :     :  :  ", None),
        ("0001:01:01 00:00:00", None),
        ("1970:01:01 00:00:00", None),
        ("2021:02:30 10:00:00", None),
    ],
)
def test_dates_as_cameras_write_them(written, expected):
    assert jpeg(shot={Base.DateTimeOriginal: written}).taken_at == expected


def test_exif_outranks_xmp_unless_it_is_blank():
    assert jpeg(IN_XMP, shot=SHOT).taken_at == WHEN
    assert jpeg(IN_XMP, shot={Base.DateTimeOriginal: "0000:00:00 00:00:00"}).taken_at.year == 2013


def test_the_time_of_an_edit_is_not_the_date():
    packet = xmp('xmp:ModifyDate="2020-01-02T03:04:05"')
    assert jpeg(packet, main={Base.DateTime: "2020:01:02 03:04:05"}).taken_at is None


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        (gps((51, (305, 10), (0, 0)), (0, 0, 0)), (51 + 30.5 / 60, 0)),
        (gps((0, 0, 0), (0, 0, 0)), (None, None)),
        (gps([(0, 0)] * 3, [(0, 0)] * 3), (None, None)),
        (gps((95, 0, 0), (10, 0, 0)), (None, None)),
        ({1: "N", 2: (10.0, 0.0, 0.0)}, (None, None)),
    ],
    ids=["decimal-minutes", "no-fix", "0/0", "off-the-globe", "half"],
)
def test_places_as_receivers_write_them(tags, expected):
    photo = jpeg(gps=tags)
    assert (photo.lat, photo.lon) == pytest.approx(expected)


def test_without_exif_the_place_is_xmps():
    photo = jpeg(xmp('exif:GPSLatitude="33,27.0S" exif:GPSLongitude="70,39,36W"'))
    assert (photo.lat, photo.lon) == pytest.approx((-33.45, -70.66))


@pytest.mark.parametrize(
    "text", ["OLYMPUS DIGITAL CAMERA   ", "SONY DSC", "      ", r"DCIM\100GOPRO\G1.JPG", "X100"]
)
def test_a_cameras_boilerplate_is_no_description(text):
    assert jpeg(main={Base.ImageDescription: text, Base.Model: "X100"}).description is None


@pytest.mark.parametrize("text", ["Café in 東京", "Ozzy", "Red digital camera", "<3 you & me"])
def test_a_persons_description_is_kept(text):
    assert jpeg(main={Base.ImageDescription: text.encode()}).description == text
    escaped = text.replace("&", "&amp;").replace("<", "&lt;")
    element = f"<dc:description><rdf:Alt><rdf:li>{escaped}</rdf:li></rdf:Alt></dc:description>"
    assert jpeg(xmp(elements=element)).description == text


@pytest.mark.parametrize("name", [name for name in TAGGED_FORMATS if name != "TIFF"])
@pytest.mark.parametrize(
    "damage", [b"XX\0*\0\0\0\x08", b"MM\0*\x7f\xff\xff\xff"], ids=["mark", "offset"]
)
def test_broken_exif_does_not_cost_the_picture(name, damage):
    data = saved(card(), name, exif=exif(shot=SHOT))
    assert b"MM\0*\0\0\0\x08" in data
    photo = decode(data.replace(b"MM\0*\0\0\0\x08", damage))
    assert quarters(photo.image) == UPRIGHT
    assert photo.taken_at is None


@pytest.mark.parametrize("orientation", [0, 9, 65535])
def test_an_unknown_orientation_turns_nothing(orientation):
    assert quarters(jpeg(main={Base.Orientation: orientation}).image) == UPRIGHT


def test_xmp_entities_are_not_expanded():
    packet = b'<!DOCTYPE x [<!ENTITY a "2013-09-23">]>' + xmp('xmp:CreateDate="&a;"')
    assert jpeg(packet).taken_at is None
