"""Open a video with PyAV, or say why that cannot be done."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from picsift.errors import UnreadablePhoto
from picsift.photos.formats.stored import CUT_SHORT
from picsift.photos.limits import check_file_size
from picsift.photos.video.completeness import is_cut_short
from picsift.photos.video.limits import MAX_STREAMS, check_duration, check_frame_size

DAMAGED = "The video is damaged, or of a kind that picsift cannot read."
_TOO_MANY_STREAMS = f"The video has more than the limit of {MAX_STREAMS} streams, or is damaged."

# FFmpeg judges a file by its content, and would follow a playlist named .mp4 to other files or to
# the network.
_ONLY_THIS_FILE = {
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,mpegvideo,asf,flv,ogg,dv,mxf",
    "protocol_whitelist": "file,subfile",
    "max_streams": str(MAX_STREAMS + 1),
}
# PyAV 18, the last for Python 3.11, refuses a file whose tags are not UTF-8 unless told otherwise.
_LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}


@dataclass(frozen=True)
class OpenVideo:
    """An open video. Times in picsift count from its start, as a player's do."""

    container: InputContainer
    stream: av.VideoStream
    start: float  # seconds on the file's own clock, which tapes and broadcasts do not begin at zero
    duration: float

    @property
    def sound(self) -> av.AudioStream | None:
        """The first track that can be decoded: beside it, iPhones write one that cannot."""
        return next((track for track in self.container.streams.audio if track.codec_context), None)

    def time_of(self, item: "av.Packet[Any] | av.VideoFrame | av.AudioFrame") -> float | None:
        ticks = item.pts if item.pts is not None else item.dts
        if ticks is None or item.time_base is None:
            return None
        return float(ticks * item.time_base) - self.start

    def seek(self, seconds: float) -> None:
        """Seek to the last key frame before this time, or roughly there in a file with no index."""
        place = round((self.start + seconds) * av.time_base)
        try:
            self.container.seek(place)
        except av.PermissionError:  # how AVI says that no key frame is so early
            self.container.seek(place, backward=False)


@contextmanager
def opened(path: Path, span: tuple[int, int] | None = None) -> Iterator[OpenVideo]:
    """Open a video. `span` is the range of bytes where a motion photo keeps its video."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # reading a pipe would never end
            raise UnreadablePhoto("It is not a file.")
        check_file_size(status.st_size, "video")
        if span is None and is_cut_short(path):
            raise UnreadablePhoto(CUT_SHORT)
        address = f"file:{os.path.abspath(path)}"
        if span:
            address = f"subfile,,start,{span[0]},end,{span[1]},,:{address}"
        with _container(address) as container:
            yield _source(container, address)
    except av.MemoryError as error:  # how most of FFmpeg's readers refuse one stream too many
        raise UnreadablePhoto(_TOO_MANY_STREAMS) from error
    except av.FFmpegError as error:
        raise UnreadablePhoto(DAMAGED) from error
    except OSError as error:
        raise UnreadablePhoto(f"The file cannot be read: {error.strerror or error}.") from error


def decoded(stream: av.VideoStream | av.AudioStream, packet: "av.Packet[Any] | None") -> list[Any]:
    """Decode a packet, or flush the decoder for None. A damaged packet gives no frames."""
    try:
        return list(stream.decode(packet))
    except (av.InvalidDataError, av.EOFError, av.PermissionError):
        return []


def _container(address: str) -> InputContainer:
    container: InputContainer = av.open(
        address, "r", container_options=dict(_ONLY_THIS_FILE), **_LENIENT_TAGS
    )
    return container


def _source(container: InputContainer, address: str) -> OpenVideo:
    if len(container.streams) > MAX_STREAMS:
        raise UnreadablePhoto(_TOO_MANY_STREAMS)
    cover = av.stream.Disposition.attached_pic
    videos = [stream for stream in container.streams.video if not stream.disposition & cover]
    if not videos:
        raise UnreadablePhoto("The file has no picture, only sound or data.")
    stream = videos[0]
    if stream.codec_context is None:
        raise UnreadablePhoto("The video is in a codec that picsift cannot read.")
    start = (container.start_time or 0) / av.time_base
    stated = (container.duration or 0) / av.time_base
    check_duration(stated)
    check_frame_size(stream.codec_context.width, stream.codec_context.height)
    stream.codec_context.thread_count = 1  # each core has a file of its own
    duration = stated if stated > 0 else _measured_duration(address, stream.index, start)
    return OpenVideo(container, stream, start, duration)


def _measured_duration(address: str, track: int, start: float) -> float:
    """Measure a video's length from its packets. Browsers and live recorders state none."""
    length = 0.0
    with _container(address) as container:
        for packet in container.demux(container.streams[track]):
            if packet.pts is not None and packet.time_base:
                end = float((packet.pts + (packet.duration or 0)) * packet.time_base) - start
                length = max(length, end)
                check_duration(length)
    return length
