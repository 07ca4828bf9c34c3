"""A phone's HEIC is a grid of HEVC tiles, which FFmpeg decodes in half the time of libheif.

The boxes are those of ISO/IEC 23008-12. Anything unusual in them is left to libheif.
"""

import io
import struct
from collections.abc import Iterator

import av
import numpy as np
from PIL import Image

from picsift.photos.formats.boxes import boxes

# The properties that leave a grid's pixels as they are, but for a turn.
_PLAIN = {b"ispe", b"irot", b"pixi", b"colr"}


def tiled_picture(data: bytes) -> Image.Image | None:
    """Decode a grid to the upright RGB picture that libheif would give, or return None."""
    meta = dict(boxes(dict(boxes(data))[b"meta"][4:]))
    if b"iref" not in meta or meta[b"pitm"][0] or meta[b"iref"][0]:  # no grid, or ids of 32 bits
        return None
    primary = int.from_bytes(meta[b"pitm"][4:6])
    links = ((kind, np.frombuffer(body, ">u2").tolist()) for kind, body in boxes(meta[b"iref"][4:]))
    tiles = [i for kind, ids in links if kind == b"dimg" and ids[0] == primary for i in ids[2:]]
    properties = dict(_properties(meta[b"iprp"], primary))
    if len(tiles) < 2 or not properties.keys() <= _PLAIN:
        return None
    width, height = struct.unpack(">II", properties[b"ispe"][4:12])
    picture = _joined(data, tiles, width, height)
    turns = properties[b"irot"][0] & 3 if b"irot" in properties else 0
    return picture.rotate(90 * turns, expand=True) if picture and turns else picture


def _properties(container: memoryview, item: int) -> Iterator[tuple[bytes, memoryview]]:
    found = dict(boxes(container))
    listed, table = list(boxes(found[b"ipco"])), io.BytesIO(found[b"ipma"])
    version, flags, count = struct.unpack(">B2xBI", table.read(8))
    size = 2 if flags & 1 else 1
    for _ in range(count):
        owner = int.from_bytes(table.read(4 if version else 2))
        for _ in range(table.read(1)[0]):
            number = int.from_bytes(table.read(size)) % (1 << 8 * size - 1)  # less its flag
            if owner == item and number:
                yield listed[number - 1]


def _joined(data: bytes, tiles: list[int], width: int, height: int) -> Image.Image | None:
    with av.open(io.BytesIO(data), "r", format="mov") as container:
        streams = {stream.id: stream for stream in container.streams.video}
        chosen = [streams[tile] for tile in tiles]
        decoder = chosen[0].codec_context
        across, down = -(-width // decoder.width), -(-height // decoder.height)
        alike = len({stream.codec_context.extradata for stream in chosen}) == 1
        if not alike or across * down != len(tiles):
            return None
        decoder.thread_count = 1  # the indexer has a decoder on each core
        decoder.options = {"err_detect": "explode"}  # otherwise damage is painted over
        packets = {p.stream.id: p for p in container.demux(tuple(chosen)) if p.size and p.stream}
        picture, reformatter = (
            Image.new("RGB", (width, height)),
            av.video.reformatter.VideoReformatter(),
        )
        for at, tile in enumerate(tiles):
            [frame] = decoder.decode(packets[tile])
            if frame.format.name not in ("yuv420p", "yuvj420p") or packets[tile].is_corrupt:
                return None
            [plane] = reformatter.reformat(frame, format="rgb0").planes
            size = frame.width, frame.height
            part = Image.frombytes("RGB", size, memoryview(plane), "raw", "RGBX", plane.line_size)
            picture.paste(part, (at % across * size[0], at // across * size[1]))
    return picture
