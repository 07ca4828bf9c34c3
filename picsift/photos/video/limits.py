"""How large and how long a video may be."""

from picsift.errors import UnreadablePhoto

MAX_VIDEO_BYTES = 250_000_000_000
MAX_VIDEO_HOURS = 24
MAX_FRAME_PIXELS = 70_000_000  # twice 8K


def check_video_size(size: int) -> None:
    """Refuse a video by its length in bytes, before it is read."""
    if size == 0:
        raise UnreadablePhoto("The file is empty.")
    if size > MAX_VIDEO_BYTES:
        raise UnreadablePhoto(
            f"The video is larger than the limit of {MAX_VIDEO_BYTES / 1e9:g} GB."
        )


def check_duration(seconds: float) -> None:
    if seconds > MAX_VIDEO_HOURS * 3600:
        raise UnreadablePhoto(f"The video is longer than the limit of {MAX_VIDEO_HOURS} hours.")


def check_frame_size(width: int, height: int) -> None:
    if width * height > MAX_FRAME_PIXELS:
        raise UnreadablePhoto(
            f"The video has frames of {width:,} × {height:,} pixels, above the limit of "
            f"{MAX_FRAME_PIXELS // 10**6} megapixels."
        )
