"""Copy a video's pictures and sound without the tags and data tracks that hold its location."""

from datetime import datetime
from pathlib import Path

import av
from av.container import OutputContainer

from picsift.errors import UnreadablePhoto
from picsift.photos.video.camcorder import strip_all_but_clock
from picsift.photos.video.motion_jpeg import without_tags
from picsift.photos.video.opening import OpenVideo, opened
from picsift.photos.video.tags import LOCAL_TIME

_ADTS = "\x10\x16\0\0"  # AVI's tag for AAC that has a header in each packet
# The suffixes from which FFmpeg cannot tell what to write.
_CONTAINERS = {
    **dict.fromkeys((".360", ".insv", ".mp"), "mp4"),
    **dict.fromkeys((".mod", ".mpe", ".vro"), "vob"),
    ".3gpp": "3gp",
    ".divx": "avi",
    ".ogm": "ogg",
    ".qt": "mov",
    ".tod": "mpegts",
}
_OPTIONS = {
    "movflags": "use_metadata_tags",
    "fflags": "+bitexact",  # otherwise Matroska gets a random id, and no two copies are the same
    "strict": "unofficial",  # otherwise MP4 drops the record of Dolby Vision
}


def write_placeless_video(source: Path, target: Path, taken_at: datetime | None) -> None:
    """Copy a video without re-encoding it, and with the date as its only tag."""
    with opened(source) as video:
        early = _latest_decoding(video)
    with opened(source) as video:
        try:
            container = _CONTAINERS.get(target.suffix.lower())
            with av.open(f"file:{target}", "w", container, options=_OPTIONS) as new:
                if taken_at:
                    # The source's own may be the day of an export, or in UTC, which only its place
                    # tells the clock from. AVI keeps "date", and MP4 the other two.
                    for name in ("creation_time", "date", LOCAL_TIME):
                        new.metadata[name] = taken_at.isoformat(timespec="seconds")
                _copy(video, new, early)
        except (av.FFmpegError, ValueError) as error:
            raise UnreadablePhoto("The video cannot be copied without its place.") from error


def _latest_decoding(video: OpenVideo) -> int:
    """Return the most ticks by which a frame's decoding time follows its presentation time.

    iPhones write such times, and FFmpeg reads but will not write them.
    """
    packets = video.container.demux(video.stream)
    return max([0, *{p.dts - p.pts for p in packets if p.dts is not None and p.pts is not None}])


def _copy(video: OpenVideo, new: OutputContainer, early: int) -> None:
    picture = new.add_stream_from_template(video.stream, True)
    if aspect := video.stream.sample_aspect_ratio:  # the container's overrules the codec's
        picture.codec_context.sample_aspect_ratio = aspect
    if video.stream.codec_context.codec_tag == "hvc1":  # Apple's players refuse FFmpeg's "hev1"
        picture.codec_context.codec_tag = "hvc1"
    tracks: dict[int, av.stream.Stream] = {video.stream.index: picture}
    if sound := video.sound:
        tracks[sound.index] = track = new.add_stream_from_template(sound, True)
        if new.format.name == "avi" and sound.name == "aac" and not sound.codec_context.extradata:
            track.codec_context.codec_tag = _ADTS
    for packet in video.container.demux([video.stream, *filter(None, [sound])]):
        if packet.size and packet.stream:
            if packet.stream.index == video.stream.index and packet.dts is not None:
                packet.dts -= early
            if packet.stream.name == "h264":
                packet.update(strip_all_but_clock(bytes(packet)))
            elif packet.stream.name == "mjpeg":
                packet.update(without_tags(bytes(packet)))
            packet.stream = tracks[packet.stream.index]
            new.mux(packet)
    new.start_encoding()  # otherwise a video without a frame leaves no file
