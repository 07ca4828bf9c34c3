import io
import struct

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms
from PIL.ExifTags import IFD, Base
from PIL.PngImagePlugin import PngInfo

from picsift.photos import decode
from tests.photos.samples import TAGGED_FORMATS, centre, exif, saved

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
# A valid profile whose effect is plain to see: its red primary is sRGB's blue, and the reverse.
SWAPPED = SRGB.replace(b"rXYZ", b"_XYZ").replace(b"bXYZ", b"rXYZ").replace(b"_XYZ", b"bXYZ")


def flat(mode, colour):
    return Image.new(mode, (64, 64), colour)


def shown(data):
    return pytest.approx(centre(decode(data).image), abs=4)


def tiff(values, **options):
    out = io.BytesIO()
    tifffile.imwrite(out, values, **options)
    return out.getvalue()


@pytest.mark.parametrize("name", [name for name in TAGGED_FORMATS if name != "JXL"])
def test_an_embedded_profile_is_applied(name):
    assert shown(saved(flat("RGB", (200, 100, 50)), name, icc_profile=SWAPPED)) == (50, 100, 200)


@pytest.mark.parametrize(
    ("mode", "colour", "profile", "expected"),
    [
        ("RGB", (200, 100, 50), b"not a profile", (200, 100, 50)),
        ("RGB", (200, 100, 50), SWAPPED[:200], (200, 100, 50)),
        ("L", 90, SWAPPED, (90, 90, 90)),
        ("CMYK", (0, 255, 255, 0), SWAPPED, (255, 0, 0)),
    ],
    ids=["junk", "cut", "rgb-on-grey", "rgb-on-cmyk"],
)
def test_a_profile_that_is_broken_or_does_not_fit_is_ignored(mode, colour, profile, expected):
    assert shown(saved(flat(mode, colour), "JPEG", icc_profile=profile)) == expected


def test_a_png_with_a_damaged_profile_chunk_is_shown_without_it():
    data = bytearray(saved(flat("RGB", (200, 100, 50)), "PNG", icc_profile=SWAPPED))
    data[data.index(b"iCCP") + 40] ^= 0xFF
    assert shown(bytes(data)) == (200, 100, 50)


@pytest.mark.parametrize("name", ["PNG", "WEBP", "TIFF", "HEIC", "AVIF", "JXL"])
def test_transparency_is_shown_on_white(name):
    assert shown(saved(flat("RGBA", (0, 0, 0, 0)), name)) == (255, 255, 255)
    assert shown(saved(flat("RGBA", (0, 0, 200, 128)), name)) == (127, 127, 227)


@pytest.mark.parametrize(
    ("name", "mode", "key"),
    [("GIF", "P", 0), ("PNG", "P", 0), ("PNG", "L", 0), ("PNG", "RGB", (0, 0, 0))],
)
def test_a_transparent_key_colour_is_shown_as_white(name, mode, key):
    assert shown(saved(flat(mode, key), name, transparency=key)) == (255, 255, 255)


def test_hidden_colour_does_not_bleed_when_reduced():
    pixels = np.zeros((1024, 1024, 4), np.uint8)
    pixels[::2], pixels[1::2] = (255, 0, 0, 0), (0, 0, 255, 255)
    image = decode(saved(Image.fromarray(pixels), "TIFF"), side=64).image
    assert image.width < 1024
    assert centre(image) == pytest.approx((127, 127, 255), abs=2)


@pytest.mark.parametrize("name", ["PNG", "TIFF", "HEIC"])
def test_16_bit_grey_is_scaled_not_clipped(name):
    assert shown(saved(flat("I;16", 100 * 257), name)) == (100, 100, 100)


@pytest.mark.parametrize(
    ("value", "options"),
    [
        (np.uint16(100 * 257), {"byteorder": ">"}),
        (np.uint16(155 * 257), {"photometric": "miniswhite"}),
        (np.float32(100 / 255), {}),
        (np.float32(100), {}),
        (np.int32(100 * 257), {}),
    ],
    ids=["big-endian", "negative", "float-to-1", "float-to-255", "int32"],
)
def test_deep_grey_tiffs_keep_their_brightness(value, options):
    assert shown(tiff(np.full((8, 8), value), **options)) == (100, 100, 100)


def test_measurements_without_a_usual_range_are_stretched():
    image = decode(tiff(np.float32([[-40, 0, 60, np.nan]]))).image
    assert np.asarray(image)[0, :, 0].tolist() == [0, 102, 255, 102]


@pytest.mark.parametrize(
    ("mode", "colour", "name", "expected"),
    [
        ("CMYK", (255, 0, 0, 0), "JPEG", (0, 255, 255)),
        ("CMYK", (255, 0, 0, 0), "TIFF", (0, 255, 255)),
        ("LAB", (128, 128, 128), "TIFF", (119, 119, 119)),
        ("1", 1, "TIFF", (255, 255, 255)),
        ("LA", (0, 128), "PNG", (127, 127, 127)),
    ],
)
def test_other_modes_look_as_in_a_viewer(mode, colour, name, expected):
    assert shown(saved(flat(mode, colour), name)) == expected


def test_a_cameras_adobe_rgb_is_known_from_exif():
    tags = exif(shot={Base.ColorSpace: 0xFFFF, IFD.Interop: {1: "R03"}})
    # sRGB's pure green has these coordinates in Adobe RGB.
    data = saved(flat("RGB", (144, 255, 60)), "JPEG", exif=tags, quality=100)
    assert centre(decode(data).image) == pytest.approx((0, 255, 0), abs=12)


@pytest.mark.parametrize(
    ("primaries", "transfer", "stored", "expected"),
    [
        (12, 13, (187, 105, 62), (200, 100, 50)),  # Display P3
        (9, 16, (97, 97, 97), (101, 101, 101)),  # BT.2408's grey card is 38% in PQ
        (9, 18, (97, 97, 97), (101, 101, 101)),  # and in HLG: 26 of 203 nits
        (9, 16, (148, 148, 148), (240, 240, 240)),  # paper white, with room left for highlights
        (9, 16, (255, 255, 255), (255, 255, 255)),
    ],
)
@pytest.mark.parametrize("name", ["HEIC", "AVIF", "PNG"])
def test_a_named_colour_space_is_converted(name, primaries, transfer, stored, expected):
    image = flat("RGB", stored)
    if name == "HEIC":
        codes = {"color_primaries": primaries, "transfer_characteristics": transfer}
        data = saved(image, name, matrix_coefficients=6, full_range_flag=1, **codes)
    elif name == "AVIF":
        data = saved(image, name)
        at = data.index(b"nclx") + 4
        data = data[:at] + struct.pack(">HH", primaries, transfer) + data[at + 4 :]
    else:
        chunks = PngInfo()
        chunks.add(b"cICP", bytes([primaries, transfer, 0, 1]))
        data = saved(image, name, pnginfo=chunks)
    assert shown(data) == expected


@pytest.mark.parametrize(("mode", "light"), [("I;16", 0.2 * 65535), ("F", 0.2)])
def test_deep_jpeg_xl_goes_through_its_linear_profile(mode, light):
    image = flat(mode, round(light) if mode == "I;16" else light)
    assert shown(saved(image, "JXL")) == (124, 124, 124)  # sRGB's code for a fifth of white
