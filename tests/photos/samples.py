"""Generated files whose right appearance is known."""

import io
import struct

import numpy as np
import pillow_heif
import pillow_jxl  # noqa: F401  (registers the encoder)
import tifffile
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base
from PIL.TiffImagePlugin import IFDRational

FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "HEIC", "AVIF", "JXL"]
TAGGED_FORMATS = [name for name in FORMATS if name not in ("GIF", "BMP")]
RED, GREEN, BLUE, WHITE = (220, 30, 30), (30, 220, 30), (30, 30, 220), (240, 240, 240)
UPRIGHT = ["red", "green", "blue", "white"]
_QUICK = {"AVIF": {"speed": 10}, "JXL": {"effort": 1}, "WEBP": {"method": 0}}
# What a camera does to an upright scene when it writes each EXIF orientation.
_AS_STORED = {
    1: lambda a: a,
    2: lambda a: a[:, ::-1],
    3: lambda a: a[::-1, ::-1],
    4: lambda a: a[::-1],
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: a[::-1, ::-1].swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}


def card(size=(96, 64), orientation=1):
    """Four coloured quarters, which tell all eight orientations apart."""
    quarters = Image.fromarray(np.uint8([[RED, GREEN], [BLUE, WHITE]]))
    upright = np.asarray(quarters.resize(size, Image.Resampling.NEAREST))
    return Image.fromarray(_AS_STORED[orientation](upright))


def quarters(image):
    """The colour names of a decoded card, in reading order."""
    pixels = np.asarray(image.resize((2, 2), Image.Resampling.NEAREST), dtype=int).reshape(4, 3)
    return ["white" if p.min() > 0.8 * p.max() else UPRIGHT[p.argmax()] for p in pixels]


def noise(size=(320, 240)):
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (*size[::-1], 3), np.uint8))


def centre(image):
    return image.getpixel((image.width // 2, image.height // 2))


def saved(image, name, **options):
    out = io.BytesIO()
    if name == "HEIC":
        # Through Pillow's interface, which turns EXIF's orientation into the container's.
        image.encoderinfo = {"enc_params": {"preset": "ultrafast"}, **options}
        pillow_heif.as_plugin._save_heif(image, out, "")
    else:
        image.save(out, name, **_QUICK.get(name, {}), **options)
    return out.getvalue()


def exif(main=None, shot=None, gps=None):
    tags = Image.Exif()
    tags.update(main or {})
    for pointer, directory in ((IFD.Exif, shot), (IFD.GPSInfo, gps)):
        if directory:
            tags[pointer] = directory
    return tags.tobytes()


def gps(lat, lon, refs="NE"):
    """Degrees, minutes and seconds, each a whole number or a (numerator, denominator) pair."""
    lat, lon = (
        tuple(IFDRational(*part) if isinstance(part, tuple) else IFDRational(part) for part in dms)
        for dms in (lat, lon)
    )
    return {
        GPS.GPSLatitudeRef: refs[0],
        GPS.GPSLatitude: lat,
        GPS.GPSLongitudeRef: refs[1],
        GPS.GPSLongitude: lon,
    }


SHOT = {Base.DateTimeOriginal: "2021:04:11 15:47:53"}
SANTIAGO = gps((33, 27, 0), (70, 39, 36), "SW")


def xmp(attributes="", elements=""):
    return (
        '<?xpacket begin="\ufeff"?><x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description '
        'xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:exif="http://ns.adobe.com/exif/1.0/" '
        f'xmlns:dc="http://purl.org/dc/elements/1.1/" {attributes}>{elements}'
        '</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>\0'
    ).encode()


def box(kind, content):
    return struct.pack(">I", 8 + len(content)) + kind + content


def dng(scene, *, orientation=1, preview=None, packet=b"<a/>"):
    """A RAW file as most makers lay it out: a small first page, and the sensor in a sub-page."""
    rgb = (np.asarray(scene) / 255) ** 2.2 * 4095
    sensor = rgb[..., 1].astype(np.uint16)
    sensor[0::2, 0::2], sensor[1::2, 1::2] = rgb[0::2, 0::2, 0], rgb[1::2, 1::2, 2]
    from_xyz = (324, -154, -50, -97, 188, 4, 6, -20, 106)
    first_page = [
        (Base.Make, "s", 0, "Test"),
        (Base.Model, "s", 0, "Camera"),
        (Base.Orientation, "H", 1, orientation),
        (Base.XMLPacket, "B", len(packet), packet),
        (Base.DNGVersion, "B", 4, (1, 4, 0, 0)),
        (Base.ColorMatrix1, "2i", 9, [n for value in from_xyz for n in (value, 100)]),
        (Base.AsShotNeutral, "2I", 3, (1,) * 6),
    ]
    sensor_page = [
        (Base.CFARepeatPatternDim, "H", 2, (2, 2)),
        (33422, "B", 4, (0, 1, 1, 2)),  # TIFF/EP's CFAPattern
        (Base.WhiteLevel, "H", 1, 4095),
    ]
    preview = preview or scene.resize((24, 16))
    out = io.BytesIO()
    with tifffile.TiffWriter(out) as tiff:
        tiff.write(
            iter([saved(preview, "JPEG")]),
            shape=(preview.height, preview.width, 3),
            dtype=np.uint8,
            photometric="rgb",
            compression="zlib",  # lets the strip through as it is; retagged as JPEG below
            rowsperstrip=preview.height,
            subfiletype=1,
            subifds=1,
            extratags=first_page,
            metadata=None,
        )
        tiff.write(sensor, photometric="cfa", extratags=sensor_page, metadata=None)
    out.seek(0)
    with tifffile.TiffFile(out) as tiff:
        tiff.pages[0].tags["Compression"].overwrite(7)
    return out.getvalue()
