"""Videos made for the benchmarks: clips joined, sound laid under a clip, and a long 1080p film."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageOps

FULL_HD, FRAME_RATE = (1920, 1080), 30
SHOT_SECONDS = 5


def encode(pictures: Iterable[Image.Image], path: Path, rate: int, **settings: str) -> None:
    with av.open(path, "w") as file:
        stream = file.add_stream("libx264", rate, {"preset": "veryfast", **settings})
        for number, picture in enumerate(pictures):
            if not number:
                stream.width, stream.height = picture.size
            frame = av.VideoFrame.from_image(picture)
            frame.pts, frame.time_base = number, Fraction(1, rate)
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))


def pictures_of(clip: Path) -> list[Image.Image]:
    with av.open(clip) as file:
        return [frame.to_image() for frame in file.decode(video=0)]


def join(clips: Sequence[Path], path: Path, rate: int = 3) -> list[tuple[float, float]]:
    """Returns where each clip starts and ends. The clips have `rate` frames a second."""
    parts = [[picture.resize((320, 240)) for picture in pictures_of(clip)] for clip in clips]
    encode((picture for part in parts for picture in part), path, rate)
    ends = np.cumsum([0, *map(len, parts)]) / rate
    return list(pairwise(ends))


def dub(clip: Path, sound: Path, start: float, path: Path) -> None:
    """The clip, with the sound from `start` seconds on."""
    with av.open(clip) as seen, av.open(sound) as heard, av.open(path, "w") as file:
        pictures = file.add_stream_from_template(seen.streams.video[0])
        track = file.add_stream("aac", 48_000, layout="mono")
        mono = av.AudioResampler("fltp", "mono", 48_000)
        parts = [out.to_ndarray() for frame in heard.decode() for out in mono.resample(frame)]
        samples = np.pad(np.hstack(parts), [(0, 0), (round(start * 48_000), 48_000)])
        frame = av.AudioFrame.from_ndarray(samples, "fltp", "mono")
        frame.rate, frame.pts, frame.time_base = 48_000, 0, Fraction(1, 48_000)
        packets = [packet for packet in seen.demux(video=0) if packet.size]
        for packet in packets:
            packet.stream = pictures
        file.mux([*packets, *track.encode(frame), *track.encode(None)])


def long_film(photos: Sequence[Path], path: Path, *, minutes: float, keys: int) -> None:
    """Pans over the photos at 8 Mbit/s, over and over, with a key frame every `keys` frames."""

    def pans() -> Iterable[Image.Image]:
        frames, (width, height) = SHOT_SECONDS * FRAME_RATE, FULL_HD
        for photo in photos:
            wide = ImageOps.fit(Image.open(photo), (width + 5 * frames, height + frames))
            yield from (wide.crop((5 * n, n, 5 * n + width, n + height)) for n in range(frames))

    once = path.with_suffix(".once.mp4")
    encode(pans(), once, FRAME_RATE, g=str(keys), sc_threshold="0", b="8M")
    seconds = SHOT_SECONDS * len(photos)
    with av.open(once) as first, av.open(path, "w") as file:
        stream = file.add_stream_from_template(first.streams.video[0])
        for turn in range(max(1, round(minutes * 60 / seconds))):
            first.seek(0)
            for packet in filter(lambda packet: packet.size, first.demux()):
                shift = int(turn * seconds / packet.time_base)
                packet.pts, packet.dts, packet.stream = (
                    packet.pts + shift,
                    packet.dts + shift,
                    stream,
                )
                file.mux(packet)
    once.unlink()
