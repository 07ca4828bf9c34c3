"""The embedded index at up to 1,000,000 vectors without regions, beside a NumPy scan.

python -m benchmarks.scale [COUNT...]

The vectors are blends of real ones. Timed searches are by a stored photo, so that no model's time
is in them. The largest needs 8 GB of memory and 5 GB of disk.
"""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.datasets import argument_parser, photo_vectors, table
from benchmarks.measuring import peak_gigabytes, seconds
from benchmarks.synthetic import synthetic_library
from picsift import Filter, Library
from picsift.vectors import Vectors

QUERIES = 30
ONE_SEARCH = "import sys, picsift; picsift.Library(sys.argv[1]).search(like=1)"


def measure(home: Path, count: int, real: Vectors, texts: list[str]) -> str:
    with synthetic_library(home, count, files=False, blending=real) as library:
        build = seconds(lambda: library.search(like=1))
    memory = peak_gigabytes("-c", ONE_SEARCH, library.folder)

    def open_and_search() -> None:
        with Library(library.folder) as reopened:
            reopened.search(like=1)

    opening = seconds(open_and_search, 3)
    with Library(library.folder) as library:
        vectors = library.vectors(range(1, count + 1))
        ids = np.random.default_rng(0).choice(count, QUERIES).tolist()
        album = Filter(folder=home / "photos" / "album-7")

        def scan(vector: Vectors) -> set[int]:
            return set(np.argpartition(vectors @ vector, -10)[-10:] + 1)

        def search(*text: str, **options: object) -> set[int]:
            return {hit.photo.id for hit in library.search(*text, limit=10, **options)}

        by_photo = np.mean([len(scan(vectors[i]) & search(like=i + 1)) / 10 for i in ids])
        asked = zip(texts, library.embedder().embed_texts(texts), strict=True)
        by_text = np.mean([len(scan(v) & search(text)) / 10 for text, v in asked])
        rows = iter(ids * 3)
        base = seconds(lambda: scan(vectors[next(rows)]), QUERIES)
        plain = seconds(lambda: search(like=next(rows) + 1), QUERIES)
        filtered = seconds(lambda: search(like=next(rows) + 1, where=album), QUERIES)
        return (
            f"| {count:,} | {build:.1f} s | {opening:.2f} s | {plain * 1e3:.1f} ms "
            f"| {base * 1e3:.1f} ms | {filtered * 1e3:.1f} ms | {by_photo:.3f}, {by_text:.3f} "
            f"| {memory:.2f} GB | {library.disk_use() / 1e9:.2f} GB |"
        )


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[100_000, 1_000_000])
    parser.add_argument("--keep", type=Path, help="a folder that keeps the libraries for a rerun")
    options = parser.parse_args()
    real = np.vstack([photo_vectors(n, options.data)[1] for n in ("coco", "flickr", "imagenet")])
    texts = [row["caption"] for row in table(options.data / "coco" / "captions.csv")[:QUERIES]]
    print("| vectors | build | open | search | NumPy | 1% filter | recall@10 | memory | disk |")
    for count in options.counts:
        with tempfile.TemporaryDirectory() as scratch:
            home = Path(options.keep or scratch, f"scale-{count}").resolve()
            print(measure(home, count, real, texts), flush=True)


if __name__ == "__main__":
    main()
