"""Convert a video that a browser cannot play, a few seconds at a time, from any point.

Each piece is a fragmented MP4 of H.264 and AAC that starts at zero. The page strings them together
through Media OpenVideo Extensions, so the wait is that of one piece, however long the film.
"""

import io
import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import OutputContainer

from picsift.errors import InputError
from picsift.photos.video.frame_converter import FrameConverter
from picsift.photos.video.frames import converter_of, playing_from
from picsift.photos.video.opening import OpenVideo, opened
from picsift.photos.video.sound import samples_from

# A whole number of frames of both picture and sound, so that pieces meet without a gap.
PIECE_SECONDS = 3.2
_FRAME_RATE, _SAMPLE_RATE, _AAC_FRAME = 30, 48_000, 1024
_OVERLAP = 2 * _AAC_FRAME  # the encoder hears this much on either side, or each joint would click
_EDGE = 720  # the most pixels on the shorter side

_BROWSERS_CONTAINERS = {"mov", "matroska"}
_BROWSERS_PICTURES = {"h264", "hevc", "vp8", "vp9", "av1"}
_BROWSERS_SOUNDS = {"aac", "mp3", "opus", "vorbis", "flac"}


@dataclass(frozen=True, kw_only=True)
class Playback:
    """What a page must know to play a video."""

    duration: float
    as_it_is: bool  # some browsers play the file itself, with its sound
    piece_type: str
    piece_seconds: float = PIECE_SECONDS


def playback(path: Path, span: tuple[int, int] | None = None) -> Playback:
    with opened(path, span) as source:
        track = source.sound
        as_it_is = (
            span is None
            and source.container.format.name.partition(",")[0] in _BROWSERS_CONTAINERS
            and source.stream.codec_context.codec.canonical_name in _BROWSERS_PICTURES
            and (track is None or track.codec_context.codec.canonical_name in _BROWSERS_SOUNDS)
            and abs(source.start) < 0.5  # otherwise the browser's clock would not be ours
        )
        return Playback(
            duration=source.duration,
            as_it_is=as_it_is,
            piece_type=f'video/mp4; codecs="avc1.42c028{", mp4a.40.2" if track else ""}"',
        )


def piece(path: Path, number: int, span: tuple[int, int] | None = None) -> bytes:
    """Encode the piece that starts at `number` * `PIECE_SECONDS`: upright, sRGB, up to 720p."""
    start, out = number * PIECE_SECONDS, io.BytesIO()
    with opened(path, span) as source:
        if not 0 <= start < max(source.duration, PIECE_SECONDS):
            raise InputError("The video ends before that.")
        length = min(PIECE_SECONDS, source.duration - start)
        source.stream.codec_context.thread_count = 0  # someone is waiting
        source.stream.codec_context.thread_type = "AUTO"
        converter = converter_of(source)
        options = {"movflags": "empty_moov+default_base_moof+frag_keyframe"}
        with av.open(out, "w", "mp4", options) as target:
            packets = [*_pictures(source, converter, target, start, length)]
            if source.sound:
                packets += _sounds(source, target, start, length)
            target.mux(packets)
    return out.getvalue()


def _pictures(
    source: OpenVideo,
    converter: FrameConverter,
    target: OutputContainer,
    start: float,
    length: float,
) -> "Iterator[av.Packet[Any]]":
    options = {"preset": "ultrafast", "crf": "24", "maxrate": "4M", "bufsize": "4M"}
    stream = target.add_stream("libx264", _FRAME_RATE, options)
    scale = min(1, _EDGE / min(converter.size))
    codec = stream.codec_context
    codec.width, codec.height = (max(2, round(side * scale / 2) * 2) for side in converter.size)
    codec.colorspace = codec.color_primaries = codec.color_trc = 1  # BT.709
    frames = playing_from(source, start)
    following = next(frames, None)
    shown = None
    for tick in range(max(1, math.ceil(round(length * _FRAME_RATE, 3)))):
        now, due = start + (tick + 0.5) / _FRAME_RATE, None
        while following and ((source.time_of(following) or 0) <= now or not (shown or due)):
            due, following = following, next(frames, None)
        if due:
            shown = av.VideoFrame.from_ndarray(np.asarray(converter.to_image(due, _EDGE))).reformat(
                codec.width, codec.height, "yuv420p", dst_colorspace="ITU709", dst_color_range=1
            )
        shown = shown or _black(codec.width, codec.height)
        shown.pts, shown.time_base = tick, Fraction(1, _FRAME_RATE)
        yield from stream.encode(shown)
    yield from stream.encode(None)


def _black(width: int, height: int) -> av.VideoFrame:
    black = av.VideoFrame.from_ndarray(np.zeros((height, width, 3), np.uint8))
    return black.reformat(format="yuv420p")


def _sounds(
    source: OpenVideo, target: OutputContainer, start: float, length: float
) -> "Iterator[av.Packet[Any]]":
    stream = target.add_stream("aac", _SAMPLE_RATE, layout="stereo")
    count = max(1, round(length * _SAMPLE_RATE))
    samples, filled = np.zeros((2, count + 2 * _OVERLAP), np.float32), 0
    source.seek(start - 1)  # a track's packets may lie a little apart from their pictures
    for more in samples_from(source, start - _OVERLAP / _SAMPLE_RATE, _SAMPLE_RATE, "stereo"):
        more = more[:, : samples.shape[1] - filled]
        samples[:, filled : filled + more.shape[1]] = more
        filled += more.shape[1]
        if filled == samples.shape[1]:
            break
    frame = av.AudioFrame.from_ndarray(samples, "fltp", "stereo")
    frame.rate, frame.pts, frame.time_base = _SAMPLE_RATE, 0, Fraction(1, _SAMPLE_RATE)
    for packet in [*stream.encode(frame), *stream.encode(None)]:
        packet.pts = packet.dts = at = (packet.pts or 0) - _OVERLAP
        if 0 <= at < count:
            yield packet
