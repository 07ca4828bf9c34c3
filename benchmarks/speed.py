"""Speed and memory on the CPU, each beside its baseline. Run it while nothing else runs.

python -m benchmarks.speed [indexing] [start] [memory] [search] [large] [--files KIND]
"""

import itertools
import os
import shutil
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks import baseline
from benchmarks.datasets import argument_parser, library_of, photos_alone
from benchmarks.measuring import distinct_files, peak_gigabytes, python, seconds
from benchmarks.peer import Peer
from benchmarks.synthetic import synthetic_library
from picsift import Library
from picsift.embedder import Embedder
from picsift.embedder.storage import cache_folder

QUERY = "a dog running on a beach"
PICSIFT = ("-m", "picsift")


def indexing(data: Path, scratch: Path, *, only: str = "") -> None:
    """picsift's time includes loading the model, thumbnails and storage; a baseline's not.

    The baselines read the first of the files only.
    """
    plain, peer = baseline.PlainOpenClip(Embedder().info.folder), Peer()
    heics = data / "formats" / "heic"
    print("| photos a second | OpenCLIP | ViT-B/32 | searchable | finished, directly |")
    for name, sources, count, sample in (
        ("iPhone HEIC", [heics / "iphone_15_pro.heic", heics / "arrow.heic"], 200, 32),
        ("8 to 16 MP JPEG", sorted((data / "camera").glob("*.jpg")), 500, 96),
        ("640 px JPEG", sorted(photos_alone("coco", data).iterdir()), 600, 128),
    ):
        if only not in name:
            continue
        paths = distinct_files(sources, scratch / name, count)
        plain.photos(paths[:2])
        peer.photos(paths[:8])
        base = 16 / seconds(partial(plain.photos, paths[:16]))
        theirs = sample / seconds(partial(peer.photos, paths[:sample]))
        rates = []
        for first_look, files in ((True, paths), (False, paths[:sample])):
            folder = scratch / f"{name}-{first_look}"
            folder.mkdir()
            for path in files:
                os.link(path, folder / path.name)
            os.utime(folder, (0, 0))  # a folder that has just changed is listed for each photo
            with Library(f"{folder}-library") as library:
                took = seconds(partial(library.index, folder, quick=True, first_look=first_look))
                assert library.status().photos == len(files)
            rates.append(len(files) / took)
        ours = " | ".join(f"{rate:.1f} ({rate / theirs:.2f}x)" for rate in rates)
        print(f"| {name} | {base:.1f} | {theirs:.1f} | {ours} |", flush=True)


def start(data: Path, scratch: Path) -> None:
    """Time the first search result on an empty cache. The model is downloaded already."""
    photos, library = sorted((data / "fashion").glob("*.jpg"))[:8], scratch / "first-library"
    with patch.dict(os.environ, PICSIFT_CACHE=f"{scratch}/cache", PICSIFT_LIBRARY=str(library)):
        took = seconds(lambda: python(*PICSIFT, "index", *photos, "--quick"))
        took += seconds(lambda: python(*PICSIFT, "search", "a shirt", "--matches"))
    print(f"first counted matches on an empty cache: {took:.1f} s")


def memory(data: Path, scratch: Path) -> None:
    for count, pages in (24, 10), (100, 0), (500, 0):
        folder = scratch / f"memory-{count}"
        distinct_files(sorted((data / "camera").glob("*.jpg")), folder, count)
        for page in sorted((data / "text").rglob("*.jpg"))[::9][:pages]:
            shutil.copyfile(page, folder / page.name)
        peak = peak_gigabytes(*PICSIFT, "index", folder, "--library", f"{folder}-library")
        print(f"peak memory indexing {count} camera photos and {pages} of text: {peak:.2f} GB")
        shutil.rmtree(folder)


def search(data: Path, scratch: Path) -> None:
    with library_of("flickr", data) as library:
        plain = (baseline.__file__, library.embedder().info.folder, QUERY)
    ours = (*PICSIFT, "search", QUERY, "--library", library.folder)
    peaks = peak_gigabytes(*plain), peak_gigabytes(*ours)
    base, time = seconds(lambda: python(*plain), 3), seconds(lambda: python(*ours), 5)
    print(
        f"search, whole process: baseline {base:.1f} s and {peaks[0]:.2f} GB, "
        f"picsift {time:.2f} s and {peaks[1]:.2f} GB ({base / time:.1f}x)"
    )


def large(data: Path, scratch: Path) -> None:
    home = cache_folder() / "benchmarks" / "synthetic-100000"
    with synthetic_library(home, 100_000) as library:
        plain = baseline.PlainOpenClip(library.embedder().info.folder)
        library.search(QUERY)
        queries = (f"{QUERY} at {hour} o'clock" for hour in itertools.count())
        base = seconds(lambda: plain.texts([next(queries)]), 15)
        ours = seconds(lambda: library.search(next(queries)), 15)
        print(f"warm search of 100,000: {ours * 1e3:.0f} ms; OpenCLIP's query {base * 1e3:.0f} ms")
        assert library.index().unchanged == 100_000

    def walk() -> None:
        for folder, _, names in os.walk(home / "photos"):
            for name in names:
                os.stat(os.path.join(folder, name))

    base = seconds(walk, 5)
    ours = seconds(lambda: python(*PICSIFT, "index", "--library", library.folder), 5)
    print(f"rescan of 100,000, whole process: {ours:.2f} s; walk {base:.2f} s ({ours / base:.1f}x)")


def main() -> None:
    runs = {run.__name__: run for run in (indexing, start, memory, search, large)}
    parser = argument_parser(__doc__)
    parser.add_argument("runs", nargs="*", default=list(runs))
    parser.add_argument("--files", default="", help="index one kind only: HEIC, MP or px")
    options = parser.parse_args()
    runs["indexing"] = partial(indexing, only=options.files)
    Embedder().warm()  # the one-time export is no part of any figure
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.runs:
            runs[name](options.data, Path(scratch))


if __name__ == "__main__":
    main()
