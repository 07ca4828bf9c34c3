"""Find duplicates in two large synthetic libraries: once, and again after 20 more photos.

python -m benchmarks.many_duplicates [--count 200000] [--baseline CHECKOUT]

In "look-alikes", 5,000 undated photos show one scene with a small thing at different places. One in
twenty of them has a copy, and so have 500 other photos. A tenth of the library is in bursts.

In "copies", 19 photos in 20 are copies of 20 pictures, in 50 sizes and qualities of each. Files of
one size and quality differ only as if in their tags.

Each figure is the CPU time of `Library.duplicates()` in a new process, with its decoders. The
baseline is another checkout of picsift. The vectors are random.
"""

import argparse
import hashlib
import io
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import skimage
from PIL import Image, ImageOps

from benchmarks.synthetic import PHOTOS
from picsift import Library
from picsift.catalogue import Catalogue
from picsift.catalogue.indexing import stored_vectors
from picsift.catalogue.media import files, photos
from picsift.indexer.thumbnails import Thumbnails
from picsift.photos import thumbnail
from picsift.photos.signatures import signature
from picsift.vectors import unit

SIZE, DIM, ADDED = (640, 480), 768, 20
ASK = """
import json, sys, time, picsift, psutil
with picsift.Library(sys.argv[1]) as library:
    start = time.process_time()
    groups = library.duplicates()
    seconds = time.process_time() - start
    seconds += sum(sum(decoder.cpu_times()[:2]) for decoder in psutil.Process().children(True))
print(json.dumps([seconds, [[f.id for f in g.photos] for g in groups if g.kind == "copy"]]))
"""


@dataclass(frozen=True)
class Picture:
    """A JPEG and its thumbnail on disk, which many photos may link to."""

    file: Path
    thumbnail: Path
    size: tuple[int, int]
    signature: bytes


@dataclass(frozen=True)
class Photo:
    """A photo to record. Those with the same `original` are planted copies of each other."""

    picture: Picture
    vector: np.ndarray
    signature: bytes
    taken_at: str | None = None
    original: int | None = None


class Maker:
    def __init__(self, folder):
        self.folder, self.numbers = folder, itertools.count()
        self.rng = np.random.default_rng(0)
        data = Path(skimage.__file__).parent / "data"
        self.sources = [Image.open(data / name).convert("RGB") for name in PHOTOS[:5]]
        self.topics = self.noise(2000) + np.tile(self.noise(10), (200, 1))

    def noise(self, *shape):
        return unit(self.rng.standard_normal((*shape, DIM), np.float32))

    def vector(self):
        return unit(self.topics[self.rng.integers(len(self.topics))] + 0.7 * self.noise())

    def scene(self):
        """Return a tinted part of a real photo, unlike any other part."""
        source = self.sources[self.rng.integers(len(self.sources))]
        borders = self.rng.uniform(0, 0.25, 4) * [*source.size, *source.size]
        part = ImageOps.crop(source, tuple(borders.astype(int).tolist()))
        tint = Image.new("RGB", part.size, tuple(self.rng.integers(0, 256, 3).tolist()))
        return Image.blend(part, tint, 0.15).resize(SIZE)

    def picture(self, image, factor=1.0, quality=90):
        name = self.folder / str(next(self.numbers))
        size = round(image.width * factor), round(image.height * factor)
        saved = io.BytesIO()
        image.resize(size).save(saved, "JPEG", quality=quality)
        decoded = Image.open(saved)
        picture = Picture(name, name.with_suffix(".small"), size, signature(decoded))
        picture.file.write_bytes(saved.getvalue())
        picture.thumbnail.write_bytes(thumbnail(decoded))
        return picture

    def versions(self, image, vector, recipes):
        """Return a photo for each size and quality of `image`."""
        original = next(self.numbers)
        pictures = [self.picture(image, *recipe) for recipe in recipes]
        return [
            Photo(each, unit(vector + 0.03 * self.noise()), each.signature, original=original)
            for each in pictures
        ]

    def pairs(self, count):
        for _ in range(count):
            yield from self.versions(self.scene(), self.vector(), [(1, 90), (0.5, 70)])

    def others(self, count):
        """Yield photos an hour apart, with blended signatures. A tenth are in bursts of three."""
        pictures = [self.picture(self.scene()) for _ in range(100)]
        levels = np.array([list(each.signature) for each in pictures], np.float32)
        for number in range(count):
            frame = number % 30 if number % 30 < 3 else 0
            if not frame:
                vector, rows = self.vector(), self.rng.integers(len(pictures), size=3)
                blend = self.rng.dirichlet([1, 1, 1]) @ levels[rows]
            noisy = (blend + self.rng.normal(0, 4, blend.shape)).clip(0, 255).astype(np.uint8)
            taken_at = datetime(2000, 1, 1) + timedelta(hours=number - frame, seconds=frame)
            moved = unit(vector + 0.1 * self.noise())
            yield Photo(pictures[rows[0]], moved, noisy.tobytes(), taken_at.isoformat())

    def look_alikes(self, count):
        scene, vector, made = self.scene().resize((341, 256)), self.vector(), []
        for number in range(min(5000, count // 2)):
            image, (left, top) = scene.copy(), self.rng.integers(0, 230, 2).tolist()
            colour = tuple(self.rng.integers(0, 256, 3).tolist())
            image.paste(colour, (left, top, left + 24, top + 24))
            recipes = [(1, 90)] if number % 20 else [(1, 90), (0.75, 70)]
            made += self.versions(image, unit(vector + 0.1 * self.noise()), recipes)
        made += self.pairs(min(500, count // 20))
        return itertools.chain(made, self.others(count - len(made)))

    def copies(self, count):
        recipes = list(itertools.product([1, 0.8, 0.6, 0.5, 0.4], range(95, 45, -5)))
        made = [p for _ in range(20) for p in self.versions(self.scene(), self.vector(), recipes)]
        copies = itertools.islice(itertools.cycle(made), count - count // 20)
        return itertools.chain(copies, self.others(count // 20))


def record(folder, space, made):
    """Add the photos to the library in `folder`, and return the original of each id."""
    catalogue, thumbnails = Catalogue(folder / "catalogue.sqlite"), Thumbnails(folder)
    originals = {}
    with catalogue.writing() as db:
        for number, photo in enumerate(made, start=files.counts(db)[0]):
            digest = hashlib.sha256(str(number).encode()).hexdigest()
            path = folder.parent / "photos" / f"album-{number // 1000}" / f"IMG_{number:07}.jpg"
            link(photo.picture.file, path)
            link(photo.picture.thumbnail, thumbnails.path(digest))
            photo_id, (width, height) = photos.add(db, digest), photo.picture.size
            facts = {"signature": photo.signature, "taken_at": photo.taken_at}
            photos.describe(db, photo_id, facts | {"width": width, "height": height})
            files.put(db, str(path), photo_id, files.stamp_of(path.stat()))
            stored_vectors.put(db, photo_id, space, photo.vector)
            originals[photo_id] = photo.original
        db.execute("DELETE FROM due")
    catalogue.close()
    return originals


def link(source, target):
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        os.link(source, target)


def ask(checkout, folder, originals):
    """Return the time that `checkout` takes, and how its groups compare with the planted ones."""
    command = [sys.executable, "-c", ASK, folder]
    seconds, groups = json.loads(subprocess.check_output(command, cwd=checkout))
    planted = [original for original in originals.values() if original is not None]
    group_of = {photo_id: at for at, group in enumerate(groups) for photo_id in group}
    pieces = {
        (original, group_of.get(photo_id, -photo_id))
        for photo_id, original in originals.items()
        if original is not None
    }
    found, copies = len(planted) - len(pieces), len(planted) - len(set(planted))
    mixed = sum(
        len({-i if originals[i] is None else originals[i] for i in group}) > 1 for group in groups
    )
    return f"{seconds:.1f} CPU s, {found:,} of {copies:,} copies, {mixed} groups with other photos"


def measure(case, count, checkouts, root):
    folder, maker = root / "library", Maker(root)
    with Library(folder) as library:
        space = library.embedder().info.image_fingerprint
    originals = record(folder, space, getattr(maker, case)(count))
    added = list(maker.pairs(ADDED // 2))
    shutil.copy(folder / "catalogue.sqlite", root / "unasked.sqlite")
    for checkout in checkouts:
        shutil.copy(root / "unasked.sqlite", folder / "catalogue.sqlite")
        print(f"{case}, {checkout}\n  first: {ask(checkout, folder, originals)}", flush=True)
        more = originals | record(folder, space, added)
        print(f"  again: {ask(checkout, folder, more)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200_000)
    parser.add_argument("--cases", nargs="+", default=["look_alikes", "copies"])
    parser.add_argument("--baseline", type=Path)
    options = parser.parse_args()
    checkouts = [Path(__file__).parents[1], *filter(None, [options.baseline])]
    for case in options.cases:
        with tempfile.TemporaryDirectory() as root:
            measure(case, options.count, checkouts, Path(root))


if __name__ == "__main__":
    main()
