"""Convert a decoded frame to what a player shows: upright, in square pixels and in sRGB."""

from dataclasses import dataclass
from functools import lru_cache

import av
import av.filter
import numpy as np
from PIL import Image, ImageFilter

from picsift.photos.formats.colour_spaces import coded_space, from_space

# By the signs of the display matrix's a, b, c and d. Front cameras mirror as well as turn.
_TURNS = {
    (-1, 0, 0, 1): Image.Transpose.FLIP_LEFT_RIGHT,
    (1, 0, 0, -1): Image.Transpose.FLIP_TOP_BOTTOM,
    (-1, 0, 0, -1): Image.Transpose.ROTATE_180,
    (0, 1, -1, 0): Image.Transpose.ROTATE_270,
    (0, -1, 1, 0): Image.Transpose.ROTATE_90,
    (0, 1, 1, 0): Image.Transpose.TRANSPOSE,
    (0, -1, -1, 0): Image.Transpose.TRANSVERSE,
}
_LEVELS = 52  # of a colour table: every fifth of 256
_WIDEST_PIXEL = 4  # anamorphic formats reach 2, so more is a flaw in the header


@dataclass(frozen=True)
class FrameConverter:
    """Converts the frames of one video to images."""

    stretched: tuple[int, int]  # in square pixels, not yet turned
    signs: tuple[int, ...]  # of the display matrix, which says how to turn a frame

    @classmethod
    def of(cls, stream: av.VideoStream, frame: av.VideoFrame) -> "FrameConverter":
        aspect = float(stream.sample_aspect_ratio or 1)
        if not 1 / _WIDEST_PIXEL <= aspect <= _WIDEST_PIXEL:
            aspect = 1
        signs: tuple[int, ...] = (1, 0, 0, 1)
        if matrix := frame.side_data.get("DISPLAYMATRIX"):
            corner = np.frombuffer(bytes(matrix), np.int32)[[0, 1, 3, 4]].astype(float)
            signs = tuple(map(int, np.round(corner / (np.abs(corner).max() or 1))))
        return cls((max(1, round(frame.width * aspect)), frame.height), signs)

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of the upright picture."""
        width, height = self.stretched
        return (height, width) if self.signs in _TURNS and self.signs[1] else (width, height)

    def to_image(self, frame: av.VideoFrame, edge: int | None) -> Image.Image:
        """Return the frame as an image, reduced so that its shorter side is at most `edge`."""
        scale = min(1, edge / min(self.stretched)) if edge else 1
        width, height = (max(1, round(side * scale)) for side in self.stretched)
        picture = _one_field(frame) if frame.interlaced_frame else frame
        rgb = picture.reformat(width, height, "rgb24", interpolation="AREA", threads=1)
        image = Image.fromarray(rgb.to_ndarray())
        if table := _to_srgb(frame.color_primaries, frame.color_trc):
            image = image.filter(table)
        return image.transpose(_TURNS[self.signs]) if self.signs in _TURNS else image


def _one_field(frame: av.VideoFrame) -> av.VideoFrame:
    """Deinterlace a frame by keeping every other line."""
    graph = av.filter.Graph()
    source = graph.add_buffer(
        width=frame.width, height=frame.height, format=frame.format, time_base=frame.time_base
    )
    graph.link_nodes(source, graph.add("field"), graph.add("buffersink")).configure()
    graph.vpush(frame)
    field: av.VideoFrame = graph.vpull()
    return field


@lru_cache(maxsize=8)
def _to_srgb(primaries: int, transfer: int) -> ImageFilter.Color3DLUT | None:
    """Return the conversion to sRGB as a look-up table, which is fast enough for every frame."""
    space = coded_space(primaries, transfer)
    if space is None:
        return None
    levels = np.linspace(0, 255, _LEVELS).round().astype(np.uint8)
    blue, green, red = np.meshgrid(levels, levels, levels, indexing="ij")
    colours = Image.fromarray(np.stack([red, green, blue], axis=-1).reshape(_LEVELS, -1, 3))
    table = np.asarray(from_space(colours, space), np.float32).ravel() / 255
    return ImageFilter.Color3DLUT(_LEVELS, table)
