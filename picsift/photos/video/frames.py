"""Extract one frame, a few, or samples throughout a video, decoding as little as possible."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av

from picsift.errors import UnreadablePhoto
from picsift.photos.frames import Frame
from picsift.photos.sizing import reduced_edge
from picsift.photos.video.frame_converter import FrameConverter
from picsift.photos.video.limits import check_duration
from picsift.photos.video.opening import DAMAGED, OpenVideo, decoded, opened

# Both set by benchmarks/videos.py.
GLIMPSES = (1 / 6, 1 / 2, 5 / 6)  # of the length
SHORT_STEP_SECONDS = 2.0

_ONE_GLIMPSE_SECONDS = 3.5  # a Live Photo's, of which a phone has thousands
_GLIMPSE_PIXELS = 60 * 1920 * 1080  # the most that the first pass decodes beyond a key frame
_MAX_HELD_BYTES = 64_000_000


def sample_interval(duration: float) -> float:
    """Return the seconds between samples: 2 up to five minutes, 4 at ten, and 9 at two hours."""
    long = 2 * (duration / 600) ** (1 / 3)
    return float(SHORT_STEP_SECONDS * max(1, min(duration / 300, long)))


def glimpses(path: Path, side: int | None) -> list[Frame]:
    """Return up to three evenly spread frames, at a cost that does not grow with the length."""
    with opened(path) as source:
        converter = converter_of(source)
        pixels = max(1, source.stream.codec_context.width * source.stream.codec_context.height)
        found: dict[float, Frame] = {}
        for share in GLIMPSES if source.duration > _ONE_GLIMPSE_SECONDS else [0.5]:
            # A key frame a little before the place will do.
            enough = source.duration * (share - 1 / 12)
            frame = _frame_near(source, source.duration * share, enough, _GLIMPSE_PIXELS // pixels)
            converted = _converted(source, converter, frame, side)
            found[converted.at] = converted
        return list(found.values())


def frame_at(path: Path, at: float, side: int | None) -> Frame:
    with opened(path) as source:
        converter = converter_of(source)
        return _converted(source, converter, _frame_near(source, at, at - 0.002, None), side)


def samples(path: Path, side: int | None) -> Iterator[Frame]:
    """Yield a frame about every `sample_interval`, in order, preferring key frames."""
    with opened(path) as source:
        source.stream.codec_context.skip_frame = "NONREF"
        converter, last = None, -1.0
        for frame in _sampled(source):
            converter = converter or FrameConverter.of(source.stream, frame)
            converted = _converted(source, converter, frame, side)
            if converted.at > last:
                last = converted.at
                yield converted


def playing_from(source: OpenVideo, at: float) -> Iterator[av.VideoFrame]:
    """Yield every frame, starting from a key frame at or before `at`."""
    # Without an index, a seek lands between key frames, and the first picture comes too late.
    for back in (0, 2, 12, 60):
        source.seek(at - back if at > back else -1)
        frames = _decoding(source)
        first = next(frames, None)
        if at - back <= 0 or back == 60 or (first and (source.time_of(first) or 0) <= at + 0.1):
            break
    if first:
        yield first
        yield from frames


def converter_of(source: OpenVideo) -> FrameConverter:
    """Return the video's frame converter. Call this first. It refuses a video with no frame."""
    first = next(_decoding(source), None)
    if first:
        return FrameConverter.of(source.stream, first)
    index = source.stream.index_entries
    if len(index) > 1 and index[0].pos == index[len(index) - 1].pos:
        raise UnreadablePhoto("The video only refers to pictures in other files.")
    raise UnreadablePhoto(DAMAGED)


def _decoding(source: OpenVideo) -> Iterator[av.VideoFrame]:
    has_key_frame = False
    for packet in source.container.demux(source.stream):
        has_key_frame |= packet.is_keyframe
        if has_key_frame:
            yield from decoded(source.stream, packet)


def _frame_near(source: OpenVideo, at: float, enough: float, most: int | None) -> av.VideoFrame:
    """Seek to `at`, and return the first frame from `enough` on, decoding at `most` so many."""
    frame = None
    for count, frame in enumerate(playing_from(source, at)):
        if (source.time_of(frame) or 0) >= enough or count == most:
            break
    if frame is None:
        raise UnreadablePhoto(DAMAGED)
    return frame


def _sampled(source: OpenVideo) -> Iterator[av.VideoFrame]:
    """Yield the samples. Packets are buffered, and skipped if a key frame arrives in time."""
    stream, interval = source.stream, sample_interval(source.duration)
    for other in source.container.streams:
        if other.index != stream.index:
            other.discard = av.stream.Discard.all
    held: list[av.Packet[Any]] = []  # not yet decoded, and since the last key frame
    held_bytes, taken, now, wanted, has_key_frame = 0, -interval, 0.0, False, False
    for packet in source.container.demux(stream):
        ended = not packet.size and packet.pts is None and packet.dts is None
        now = max(now, source.time_of(packet) or 0)
        check_duration(now)
        if wanted:  # with the packet after it, which in interlaced video is its second field
            pair = [held[0], None] if ended or packet.is_keyframe else [held[0], packet, None]
            yield from [frame for each in pair for frame in decoded(stream, each)][:1]
            stream.codec_context.flush_buffers()
        wanted = packet.is_keyframe and now - taken >= interval * 0.75
        if packet.is_keyframe:
            stream.codec_context.flush_buffers()
            held, held_bytes, has_key_frame = [], 0, True
        if not has_key_frame or not (packet.size or ended):
            continue
        held.append(packet)
        held_bytes += packet.size
        if wanted:
            taken = now
        elif now - taken >= interval * (0.75 if ended else 1.25) or held_bytes > _MAX_HELD_BYTES:
            for frame in (frame for each in held for frame in decoded(stream, each)):
                at = source.time_of(frame) or 0
                if at - taken >= interval * (0.7 if ended else 1):
                    taken = at
                    yield frame
            held, held_bytes = [], 0


def _converted(
    source: OpenVideo, converter: FrameConverter, frame: av.VideoFrame, side: int | None
) -> Frame:
    at = round(max(0.0, source.time_of(frame) or 0.0), 3)
    return Frame(at, converter.to_image(frame, side and reduced_edge(side)))
