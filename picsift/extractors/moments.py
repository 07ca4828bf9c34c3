"""Sample a video's frames, and store an embedding and a thumbnail for each distinct one."""

import hashlib
from collections.abc import Iterator

from PIL import Image

from picsift.embedder import Embedder
from picsift.extractors.protocol import Needs
from picsift.findings import Finding, Thumbnail, Vector
from picsift.photos.frames import distinct_frames
from picsift.photos.media import Media
from picsift.photos.sizing import thumbnail

_MOST_NUMBERS = 1_000_000  # in one multivector of Qdrant; a film of many hours has more


def moments_fingerprint(embedder: Embedder) -> str:
    return hashlib.sha256(f"moments {embedder.info.image_fingerprint}".encode()).hexdigest()[:32]


class Moments:
    version = "1"
    needs = Needs(kinds=("video",))

    def __init__(self, embedder: Embedder) -> None:
        self._embedder, self._space = embedder, moments_fingerprint(embedder)
        self.name = f"moments/{embedder.info.image_fingerprint}"

    def extract(self, media: Media) -> Iterator[Finding]:
        from picsift.photos.video.frames import samples

        stills: list[Thumbnail] = []

        def pictures() -> Iterator[Image.Image]:
            for frame in distinct_frames(media.stream(samples, self._embedder.info.image_size)):
                stills.append(Thumbnail(thumbnail(frame.image), at=frame.at))
                yield frame.image

        vectors = self._embedder.embed_images(pictures())
        every = vectors.size // _MOST_NUMBERS + 1
        for still, vector in zip(stills[::every], vectors[::every], strict=True):
            yield Vector(self._space, vector, at=still.at)
            yield still
