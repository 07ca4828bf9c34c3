"""The limits on a video's length, frame size and number of streams."""

from picsift.errors import UnreadablePhoto

MAX_VIDEO_HOURS = 24
MAX_FRAME_PIXELS = 70_000_000  # twice 8K
MAX_STREAMS = 128  # FFmpeg opens a decoder for each before anything can be checked


def check_duration(seconds: float) -> None:
    if seconds > MAX_VIDEO_HOURS * 3600:
        raise UnreadablePhoto(f"The video is longer than the limit of {MAX_VIDEO_HOURS} hours.")


def check_frame_size(width: int, height: int) -> None:
    if width * height > MAX_FRAME_PIXELS:
        raise UnreadablePhoto(
            f"The video has frames of {width:,} × {height:,} pixels, above the limit of "
            f"{MAX_FRAME_PIXELS // 10**6} megapixels."
        )
