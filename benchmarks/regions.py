"""What regions add to ranking, and what they cost. Run: python -m benchmarks.regions [PART...]

The parts are things, captions, tower and large. Each stands beside the whole photo's cosine alone.
"""

import sqlite3
import time
from collections import defaultdict
from contextlib import closing
from unittest.mock import patch

import numpy as np
from PIL import Image
from sklearn.metrics import average_precision_score

from benchmarks.app import report, timings
from benchmarks.datasets import argument_parser, library_of, photo_vectors, photos_alone, table
from benchmarks.questions import WORDS, Questions, captions, coco_things
from benchmarks.synthetic import synthetic_library
from picsift import Library
from picsift.embedder import Embedder
from picsift.embedder.storage import cache_folder
from tests.running_app import chromium, serving

FEWEST = 5  # photos of a thing
_CODEC = "picsift.store.models.stored_codec"  # without one, a library is searched by its wholes


def things(options):
    names, texts, areas = coco_things(options.data)
    asked, boxes = Questions("coco", names, texts, areas > 0), defaultdict(list)
    for row in table(options.data / "coco" / "boxes.csv"):
        boxes[row["file_name"], row["label"]].append(
            [float(row[k]) for k in ("x0", "y0", "x1", "y1")]
        )
    ranks, pointed = np.zeros(areas.shape), []
    with library_of("coco", options.data) as library:
        ids = [photo.id for photo in sorted(library.photos(), key=lambda photo: photo.path.name)]
        cosines = library.vectors(ids) @ library.embedder().embed_texts(texts, cache=True).T
        for column, text in enumerate(texts):
            for place, hit in enumerate(library.search(text, limit=len(ids))):
                ranks[names.index(hit.path.name), column] = -place
                if place < 20 and hit.box and (true := boxes.get((hit.path.name, text))):
                    middle = np.reshape(hit.box, (2, 2)).mean(0) * (
                        hit.photo.width,
                        hit.photo.height,
                    )
                    pointed.append(
                        any((b[:2] <= middle).all() and (middle <= b[2:]).all() for b in true)
                    )
    counted = asked.truth.sum(axis=0) >= FEWEST
    for title, scores in (("regions", ranks), ("wholes alone", cosines)):
        each = average_precision_score(asked.truth, scores, average=None)
        every, one, other = (
            each[counted & half].mean() for half in (True, asked.fitted, ~asked.fitted)
        )
        print(
            f"COCO things, {title:13} mean average precision {every:.3f} ({one:.3f}, {other:.3f})"
        )
    print(f"The middle of a true hit's box lies on the thing: {np.mean(pointed):.0%}", flush=True)


def described(options):
    for name in ("coco", "flickr"):
        asked = captions(options.data, name, options.captions)
        names, vectors = photo_vectors(name, options.data)
        own = np.array(asked.names[: len(asked.texts)])
        with library_of(name, options.data) as library:
            plain = vectors @ library.embedder().embed_texts(asked.texts, cache=True).T
            first = [library.search(text, limit=1)[0].path.name for text in asked.texts]
        alone = np.mean(np.array(names)[plain.argmax(axis=0)] == own)
        print(
            f"{name} captions, R@1 {np.mean(own == first):.1%}; wholes alone {alone:.1%}",
            flush=True,
        )


def tower(options):
    tower = Embedder().image_tower()
    files = sorted(photos_alone("coco", options.data).iterdir())[:40]
    prepared = [[tower.prepare(Image.open(file))] for file in files]
    plain, looked = _medians([tower.embed, tower.regions.look], prepared)
    print(f"The tower: {looked:.1f} ms a photo with regions, {plain:.1f} without")


def large(options):
    """The library is kept, and is the one that benchmarks.app uses."""
    folder = cache_folder() / "benchmarks" / f"synthetic-{options.photos}"
    with synthetic_library(folder, options.photos) as library:
        library.warm(concepts=True)
        times = _medians([library.search], WORDS.split())
        regions = library.folder / "qdrant" / _codes(library)[:16]
    with Library(library.folder) as library, patch(_CODEC, return_value=None):
        library.warm()
        times += _medians([library.search], WORDS.split())
    print("A warm search: {:.0f} ms with regions, {:.0f} without".format(*times), flush=True)
    with closing(sqlite3.connect(library.folder / "catalogue.sqlite")) as db:
        [(stored,)] = db.execute("SELECT sum(pgsize) FROM dbstat WHERE name LIKE '%parts%'")
    each = (size / options.photos / 1000 for size in (stored, _size(regions)))
    print("Regions, in kB a photo: {:.1f} in the catalogue and {:.1f} in Qdrant".format(*each))
    with chromium() as browser, serving(library.folder) as app:
        app.settle()
        report("The app", timings(browser, app.url), "counted")


def _codes(library):
    with closing(sqlite3.connect(library.folder / "catalogue.sqlite")) as db:
        return db.execute("SELECT space FROM parts LIMIT 1").fetchone()[0]


def _medians(runs, arguments):
    """The milliseconds that each run takes. They take turns, so that they share any disturbance."""
    times = np.zeros((len(arguments), len(runs)))
    for row, column in np.ndindex(times.shape):
        start = time.perf_counter()
        runs[column](arguments[row])
        times[row, column] = 1000 * (time.perf_counter() - start)
    return np.median(times, axis=0).tolist()


def _size(folder):
    return sum(512 * f.stat().st_blocks for f in folder.rglob("*"))


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("parts", nargs="*", default=["things", "captions"])
    parser.add_argument("--captions", type=int, help="only so many of each set")
    parser.add_argument("--photos", type=int, default=100_000, help="in the large library")
    options = parser.parse_args()
    for part in options.parts:
        {"things": things, "captions": described, "tower": tower, "large": large}[part](options)


if __name__ == "__main__":
    main()
