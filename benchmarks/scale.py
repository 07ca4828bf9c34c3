"""The embedded index at 10,000, 100,000 and 1,000,000 synthetic vectors, beside a NumPy scan.

python -m benchmarks.scale [COUNT...]

Searches are by a stored photo, so that no model's time is in them. The largest needs 8 GB of
memory and 5 GB of disk.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.measuring import peak_gigabytes, seconds
from benchmarks.synthetic import synthetic_library
from picsift import Filter, Library

QUERIES = 20
ONE_SEARCH = "import sys, picsift; picsift.Library(sys.argv[1]).search(like=1)"


def measure(home: Path, count: int) -> str:
    with synthetic_library(home, count, files=False) as library:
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

        def scan(row: int) -> set[int]:
            return set(np.argpartition(vectors @ vectors[row], -10)[-10:] + 1)

        def search(row: int, **options: Filter) -> set[int]:
            return {hit.photo.id for hit in library.search(like=row + 1, limit=10, **options)}

        recall = np.mean([len(scan(row) & search(row)) / 10 for row in ids])
        rows = iter(ids * 3)
        base = seconds(lambda: scan(next(rows)), QUERIES)
        plain = seconds(lambda: search(next(rows)), QUERIES)
        filtered = seconds(lambda: search(next(rows), where=album), QUERIES)
        return (
            f"| {count:,} | {build:.1f} s | {opening:.2f} s | {plain * 1e3:.1f} ms "
            f"| {base * 1e3:.1f} ms | {filtered * 1e3:.1f} ms | {recall:.3f} | {memory:.2f} GB "
            f"| {library.disk_use() / 1e9:.2f} GB |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[10_000, 100_000, 1_000_000])
    print("| vectors | build | open | search | NumPy | 1% filter | recall@10 | memory | disk |")
    for count in parser.parse_args().counts:
        with tempfile.TemporaryDirectory() as scratch:
            print(measure(Path(scratch).resolve(), count), flush=True)


if __name__ == "__main__":
    main()
