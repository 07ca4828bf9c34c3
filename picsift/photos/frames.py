"""Video frames, and the choice of those that differ enough to be worth embedding."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageStat

from picsift.photos.signatures import signature, unpack

# A frame is kept if the few cells of its signature that changed most differ by this much on
# average, out of 255. Set with benchmarks/videos.py.
_CHANGE, _CELLS = 10, 4
_BLANK = 8  # a frame with a smaller standard deviation is blank, as in a fade


@dataclass(frozen=True)
class Frame:
    at: float  # seconds from the start
    image: Image.Image  # upright, sRGB, mode RGB, possibly reduced


def distinct_frames(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Leave out each frame that looks like the last one kept, so that a still shot is one frame.

    It goes by the cells that changed most, or a bird that lands in a still garden would be missed.
    """
    kept = None
    for frame in frames:
        levels = unpack([signature(frame.image)])[0]
        if kept is None or np.sort(np.abs(levels - kept))[-_CELLS:].mean() > _CHANGE:
            kept = levels
            yield frame


def poster(frames: Sequence[Frame]) -> Frame:
    """Return the middle frame, unless it is blank and another is not."""
    middle = frames[len(frames) // 2]
    return max([middle, *frames], key=lambda f: max(ImageStat.Stat(f.image).stddev) > _BLANK)
