"""Small real videos, written as devices write them."""

from fractions import Fraction

import av
import numpy as np
from PIL import Image

COLOURS = {"red": (220, 20, 20), "green": (20, 180, 20), "blue": (20, 20, 220)}
SAMPLE_RATE = 48_000


def plain(colour, size=(96, 64)):
    return Image.new("RGB", size, COLOURS.get(colour, colour))


def tone(seconds, pitch=440):
    return 0.3 * np.sin(2 * np.pi * pitch * np.arange(int(seconds * SAMPLE_RATE)) / SAMPLE_RATE)


def write_video(
    path,
    shots=(("red", 1),),
    *,
    codec="libx264",
    rate=10,
    keys=10,
    sound=None,
    sound_codec="aac",
    sound_from=0,
    tags=None,
    options=None,
    container=None,
    prepare=lambda stream: None,
):
    """`shots` are (picture or colour, seconds). Only every `keys`th frame is a key frame."""
    pictures = [(p if isinstance(p, Image.Image) else plain(p), seconds) for p, seconds in shots]
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(f"file:{path}", "w", container, options or {}) as file:
        file.metadata.update(tags or {})
        settings = {"g": str(keys), "sc_threshold": "0", "x265-params": "log-level=0"}
        stream = file.add_stream(codec, rate, settings)
        stream.width, stream.height = pictures[0][0].size
        stream.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        stream.codec_context.thread_count = 1
        prepare(stream)
        packets = [] if sound is None else _sound(file, sound, sound_codec, sound_from)
        count = 0
        for picture, seconds in pictures:
            frame = av.VideoFrame.from_image(picture).reformat(format=stream.pix_fmt)
            for _ in range(round(seconds * rate)):
                frame.pts, frame.time_base, count = count, Fraction(1, rate), count + 1
                packets += stream.encode(frame)
        packets += stream.encode(None)
        file.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def _sound(file, samples, codec, start):
    track = file.add_stream(codec, SAMPLE_RATE, layout="mono")
    frame = av.AudioFrame.from_ndarray(np.array([samples], np.float32), "fltp", "mono")
    frame.rate, frame.time_base = SAMPLE_RATE, Fraction(1, SAMPLE_RATE)
    frame.pts = round(start * SAMPLE_RATE)
    return [*track.encode(frame), *track.encode(None)]


def colour_of(image):
    """The name of the colour that a picture is, on the whole."""
    mean = np.asarray(image.convert("RGB")).mean(axis=(0, 1))
    return min(COLOURS, key=lambda name: np.abs(mean - COLOURS[name]).sum())


def live_still(path, picture, identifier=None, taken_at=None):
    """A JPEG with an iPhone's maker note."""
    exif = Image.Exif()
    shot = exif.get_ifd(0x8769)
    if identifier:
        text = identifier.encode() + b"\0"
        entry = b"\0\x11\0\2" + len(text).to_bytes(4) + (32).to_bytes(4)
        shot[0x927C] = b"Apple iOS\0\0\1MM\0\1" + entry + bytes(4) + text
    if taken_at:
        shot[0x9003] = taken_at
    picture.save(path, "JPEG", exif=exif)
    return path


def motion_photo(path, picture, video, trailer=b""):
    """A JPEG followed by a video's bytes, as Android phones write it."""
    picture.save(path, "JPEG", xmp=b"" if trailer else b'<x GCamera:MotionPhoto="1"/>')
    path.write_bytes(path.read_bytes() + video + trailer)
    return path
