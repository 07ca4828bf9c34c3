"""Embed a picture with the image tower: one vector for the whole, and one for each region."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cache, partial
from typing import Any

import numpy as np
from PIL import Image

from picsift.child import THIS_PROCESS, Caller
from picsift.embedder import Embedder
from picsift.embedder.batching import Batcher
from picsift.embedder.regions import merged
from picsift.embedder.towers import Array, ImageEmbedding, ImageTower, RegionReader
from picsift.embedder.tuned.fewer_pixels import SHARE
from picsift.errors import UnreadablePhoto
from picsift.extractors.protocol import Needs
from picsift.findings import Box, Finding, Regions, Vector
from picsift.maths.region_codec import RegionCodec
from picsift.photos.media import Media
from picsift.photos.sizing import WHOLE, cropped, tiles
from picsift.progress import OnProgress, silent
from picsift.vectors import unit

# A closer look reads a crop at each corner, of this share of the width and the height.
CROP_SIDE = 0.6
CROPS: list[Box] = [
    (left, top, left + CROP_SIDE, top + CROP_SIDE)
    for top in (0, 1 - CROP_SIDE)
    for left in (0, 1 - CROP_SIDE)
]
MOST_REGIONS = 40  # after a closer look; the time of a search grows with their number


class Look(Enum):
    """How closely the model reads a photo. Each level's regions replace those of the one before.

    `side` is the size to decode at, in model inputs. Regions are multiplied by `gain`, so that a
    photo which does not show a thing scores the same for it at every level. The gains were set on
    half of COCO's things, and benchmarks/first_look.py and closer_look.py measure them.
    """

    FIRST = SHARE, 1.07  # fewer pixels; for the default model, an iPhone's preview has enough
    NORMAL = 1, 1
    CLOSER = 1 / CROP_SIDE, 0.93  # crops in place of the whole picture, whose vector stays

    def __init__(self, side: float, gain: float) -> None:
        self.side, self.gain = side, gain


@dataclass(frozen=True)
class ModelInputs:
    """The resized pictures of a file: a video's frames, or else the `crops` of a photo.

    `sizes` are the crops' widths and heights before they were resized.
    """

    pixels: Sequence[Array]
    crops: Sequence[Box] = ()
    sizes: Sequence[tuple[int, int]] = ()


def _model_inputs(
    prepare: Callable[[Image.Image], Array], closer: bool, media: Media
) -> ModelInputs:
    if media.kind == "video":
        return ModelInputs([prepare(frame.image) for frame in media.decoded().glimpses])
    image = media.photo().image
    crops = CROPS if closer else tiles(*image.size)
    parts = [cropped(image, crop) for crop in crops]
    return ModelInputs([*map(prepare, parts)], crops, [part.size for part in parts])


class Scene:
    """Embeds a photo or video. If the model has regions, `codec` gives what compresses them.

    A first look needs a tower that has one, and a closer look needs regions.
    """

    def __init__(
        self,
        embedder: Embedder,
        codec: Callable[[OnProgress], RegionCodec | None] = lambda _: None,
        look: Look = Look.NORMAL,
    ) -> None:
        self._embedder, self._look = embedder, look
        self._space = embedder.info.image_fingerprint
        # A name for each model, so that its vectors are still there after switching back. A first
        # look shares the normal name, and leaves it due. A closer look is due on its own.
        self.name = f"scene/{self._space}" + ("/closer" if look is Look.CLOSER else "")
        self.version = "2" if embedder.info.backend == "open_clip" else "1"  # 2 added regions
        self.needs = Needs(
            side=round(embedder.info.image_size * look.side),
            kinds=("photo",) if look is Look.CLOSER else ("photo", "video"),
        )
        self._batcher: Batcher | None = None
        self._lock = threading.Lock()
        self._find_codec = codec
        self._codec: RegionCodec | None = None

    def prepare(self, progress: OnProgress) -> RegionCodec | None:
        if self._embedder.image_tower(progress).regions and not self._codec:
            self._codec = self._find_codec(progress)
        return self._codec

    def extract(self, media: Media) -> Iterator[Finding]:
        return self.finish(self.preprocessor()(media), THIS_PROCESS)

    def preprocessor(self) -> Callable[[Media], ModelInputs]:
        return partial(_model_inputs, self._tower().prepare, self._look is Look.CLOSER)

    def batch_capacity(self) -> int:
        tower = self._tower()
        return 0 if tower.batch_size == 1 else (tower.streams + 1) * tower.batch_size

    def finish(self, inputs: ModelInputs, helper: Caller) -> Iterator[Finding]:
        codec = self.prepare(silent) if inputs.crops else None
        embedded = self._embed(inputs, codec, helper)
        whole = unit(sum(each.whole for each in embedded))
        regions = np.concatenate([each.regions for each in embedded])
        if not (np.isfinite(whole).all() and np.isfinite(regions).all()):  # Qdrant would store NaN
            raise UnreadablePhoto("the model gave no usable vector for it")
        if self._look is not Look.CLOSER:
            yield Vector(self._space, whole, first_look=self._look is Look.FIRST)
        if codec and len(regions):
            codes, boxes = codec.encode(regions), np.concatenate([each.boxes for each in embedded])
            if self._look is Look.CLOSER:
                codes, boxes = merged(codes, boxes, MOST_REGIONS)
            yield Regions(codec.space(self._space), codes * self._look.gain, boxes)

    def _tower(self) -> ImageTower:
        tower = self._embedder.image_tower()
        return (tower.first_look or tower) if self._look is Look.FIRST else tower

    def _embed(
        self, inputs: ModelInputs, codec: RegionCodec | None, helper: Caller
    ) -> list[ImageEmbedding]:
        tower = self._tower()
        if not inputs.crops:  # frames get no regions, so they cannot share a batch with photos
            return _without_regions(tower, inputs.pixels)
        with self._lock:
            if self._batcher is None:
                self._batcher = Batcher(streams=tower.streams, batch_size=tower.batch_size)
        if not (codec and (reader := tower.regions)):
            return list(self._batcher.run(partial(_without_regions, tower), inputs.pixels))
        found = self._batcher.run(partial(reader.look, grouper=helper), inputs.pixels)
        return list(map(partial(_in_whole_photo, reader), found, inputs.crops, inputs.sizes))

    def __reduce__(self) -> tuple[Any, ...]:
        codec = self.prepare(silent)
        return _rebuild_on_worker, (self._embedder, codec.to_bytes() if codec else None, self._look)


def _without_regions(tower: ImageTower, pixels: Sequence[Array]) -> list[ImageEmbedding]:
    return [ImageEmbedding.whole_only(vector) for vector in tower.embed(pixels)]


def _in_whole_photo(
    reader: RegionReader, found: ImageEmbedding, crop: Box, size: tuple[int, int]
) -> ImageEmbedding:
    """Convert a crop's boxes to fractions of the photo, and add the crop itself as a region."""
    boxes = reader.placed(found.boxes, size)
    if crop == WHOLE:
        return ImageEmbedding(found.whole, found.regions, boxes)
    left, top, right, bottom = crop
    boxes = boxes * ([right - left, bottom - top] * 2) + [left, top] * 2
    regions = np.vstack([found.regions, found.whole])
    return ImageEmbedding(found.whole, regions, np.vstack([boxes, crop]))


@cache
def _rebuild_on_worker(embedder: Embedder, coded: bytes | None, look: Look) -> Scene:
    return Scene(embedder, lambda _: RegionCodec.from_bytes(coded) if coded else None, look)
