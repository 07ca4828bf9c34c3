"""What regions add to ranking, and what they cost. Run: python -m benchmarks.regions [PART...]

The parts are things, captions and cost. Each stands beside the whole photo's cosine alone.
"""

import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.metrics import average_precision_score

from benchmarks.datasets import argument_parser, library_of, photo_vectors, photos_alone, table
from benchmarks.questions import WORDS, Questions, captions, coco_things
from benchmarks.synthetic import synthetic_library
from picsift.catalogue import Catalogue

FEWEST = 5  # photos of a thing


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


def cost(options):
    with tempfile.TemporaryDirectory() as folder:
        with synthetic_library(Path(folder), options.photos, files=False) as library:
            tower = library.embedder().image_tower()
            files = sorted(photos_alone("coco", options.data).iterdir())[:30]
            prepared = [tower.prepare(Image.open(file)) for file in files]
            tower.regions.look(prepared[:1])
            plain, looked = (
                _median(run, [[each] for each in prepared])
                for run in (tower.embed, tower.regions.look)
            )
            print(f"The tower: {looked:.1f} ms a photo with regions, {plain:.1f} without")
            library.warm()
            searched, size = _median(library.search, WORDS.split()), _size(library.folder)
        catalogue = Catalogue(library.folder / "catalogue.sqlite")
        with catalogue.writing() as db:
            [(space,)] = db.execute("SELECT DISTINCT space FROM parts")
            [(stored,)] = db.execute("SELECT sum(pgsize) FROM dbstat WHERE name LIKE '%parts%'")
            db.execute("DELETE FROM codecs")
        catalogue.close()
        indexed = _size(library.folder / "qdrant" / space[:16])
        with synthetic_library(Path(folder), options.photos, files=False) as library:
            library.warm()
            alone = _median(library.search, WORDS.split())
    print(
        f"A warm search of {options.photos:,}: {searched:.0f} ms with regions, {alone:.0f} without"
    )
    each = (bytes_ / options.photos / 1000 for bytes_ in (stored, indexed, size))
    print(
        "kB a photo: regions {:.1f} in the catalogue and {:.1f} in Qdrant, of {:.1f}".format(*each)
    )


def _median(run, arguments):
    times = []
    for argument in arguments:
        start = time.perf_counter()
        run(argument)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def _size(folder):
    """Less Qdrant's log, whose size is fixed."""
    return sum(512 * f.stat().st_blocks for f in folder.rglob("*") if "wal" not in f.parts)


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("parts", nargs="*", default=["things", "captions"])
    parser.add_argument("--captions", type=int, help="only so many of each set")
    parser.add_argument("--photos", type=int, default=100_000, help="for the cost")
    options = parser.parse_args()
    for part in options.parts:
        {"things": things, "captions": described, "cost": cost}[part](options)


if __name__ == "__main__":
    main()
