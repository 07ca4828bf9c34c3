"""Large libraries, made in seconds by writing the catalogue directly.

Each vector is a real one, of one of scikit-image's photos, plus seeded noise.
"""

import hashlib
import os
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import skimage

from picsift import Library
from picsift.catalogue import Catalogue
from picsift.catalogue.indexing import stored_vectors
from picsift.catalogue.media import files as catalogue_files
from picsift.catalogue.media import photos
from picsift.catalogue.search import words
from picsift.findings import Regions
from picsift.indexer.thumbnails import Thumbnails
from picsift.photos import decode, thumbnail
from picsift.photos.signatures import signature
from picsift.progress import silent
from picsift.store.codecs import ensure_codec
from picsift.vectors import Vectors, unit

PHOTOS = ["astronaut.png", "chelsea.png", "coffee.png", "rocket.jpg", "motorcycle_left.png"]
PHOTOS += ["hubble_deep_field.jpg", "brick.png", "grass.png", "camera.png", "coins.png"]
ALBUMS = 100
BLOCK = 10_000
# Vectors gather around this many topics a real photo, as a library's do around events.
TOPICS = 200


def synthetic_library(
    folder: Path, count: int, *, files: bool = True, blending: Vectors | None = None
) -> Library:
    """A library of `count` photos in `folder`, which is reused if it has them already.

    With `files`, each has a thumbnail and an empty file in `folder`/photos/album-N/. Given real
    vectors for `blending`, each photo is two parts of one to one of another, and has no regions.
    """
    library = Library(folder / "library")
    start = library.status().photos
    if start >= count:
        return library
    root, embedder = library.folder.parent / "photos", library.embedder()
    root.mkdir(exist_ok=True)
    if not start:
        library.index(root)  # so that the extractors are known, and can be marked as done
    images = [decode(Path(skimage.__file__).parent / "data" / name).image for name in PHOTOS]
    real, dim = embedder.embed_images(images), embedder.info.dim
    topics = unit(np.random.default_rng(0).standard_normal((TOPICS * len(real), dim)))
    signatures = [signature(image) for image in images]
    catalogue, thumbnails = (
        Catalogue(library.folder / "catalogue.sqlite"),
        Thumbnails(library.folder),
    )
    space, tower = embedder.info.image_fingerprint, embedder.image_tower()
    codec = (
        ensure_codec(catalogue, embedder, silent) if tower.regions and blending is None else None
    )
    glances = tower.regions.look([*map(tower.prepare, images)]) if tower.regions else []
    for at, image in enumerate(images):
        thumbnails.put(_digest(at), thumbnail(image))

    for first in range(start, count, BLOCK):
        numbers = np.arange(first, min(first + BLOCK, count))
        noise = unit(np.random.default_rng(first + 1).standard_normal((len(numbers), dim)))
        vectors = unit(
            real[numbers % len(real)] + 0.6 * topics[numbers % len(topics)] + 0.5 * noise
        )
        if blending is not None:
            pairs = np.random.default_rng(first).integers(len(blending), size=(2, len(numbers)))
            vectors = unit(2 * blending[pairs[0]] + blending[pairs[1]])
        if codec:
            regions = [glance.regions @ codec.axes for glance in glances]
            offsets = (vectors - real[numbers % len(real)]) @ codec.axes
        with catalogue.writing() as db:
            for number, vector in zip(numbers.tolist(), vectors, strict=True):
                kind, name = number % len(images), f"IMG_{number:07}"
                path, stamp = root / f"album-{number * ALBUMS // count}" / f"{name}.jpg", (0, 0, 0)
                if files:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.touch()
                    stamp = catalogue_files.stamp_of(path.stat())
                    _link(thumbnails.path(_digest(kind)), thumbnails.path(_digest(number)))
                photo_id, (width, height) = photos.add(db, _digest(number)), images[kind].size
                facts = {"width": width, "height": height, "signature": signatures[kind]}
                photos.describe(db, photo_id, facts | {"taken_at": _taken_at(number)})
                catalogue_files.put(db, str(path), photo_id, stamp)
                words.refresh(db, [photo_id])
                stored_vectors.put(db, photo_id, space, vector)
                if codec:
                    codes = regions[kind] + offsets[number - first]
                    _put_regions(db, photo_id, space, codec, codes, glances[kind].boxes)
            db.execute("DELETE FROM due")
    catalogue.close()
    return library


def _put_regions(db, photo_id, space, codec, codes, boxes) -> None:
    """The real photo's regions, moved as its whole was, and each a little on its own."""
    codes += 0.01 * np.random.default_rng(photo_id).standard_normal(codes.shape, np.float32)
    regions = Regions(codec.space(space), codes, boxes)
    stored_vectors.put_regions(db, photo_id, f"scene/{space}", regions)


def _taken_at(number: int) -> str:
    """One of 420 days in 20 years. Of a day's photos, three in ten are a burst."""
    day = datetime(2005 + number % 20, 1 + number % 12, 1 + number % 28, 8)
    tens, ones = divmod(number // 420, 10)
    seconds = 300 * tens + (ones if ones < 3 else 30 * ones)
    return (day + timedelta(seconds=seconds)).isoformat()


def _digest(number: int) -> str:
    return hashlib.sha256(str(number).encode()).hexdigest()


def _link(source: Path, target: Path) -> None:
    if not target.exists():
        target.parent.mkdir(exist_ok=True)
        os.link(source, target)
