"""Speed and memory on the CPU, each beside its baseline. Run it while nothing else runs.

python -m benchmarks.speed [indexing] [memory] [search] [large]
"""

import itertools
import os
import shutil
import tempfile
from pathlib import Path

from PIL import Image

from benchmarks import baseline
from benchmarks.datasets import argument_parser, library_of
from benchmarks.measuring import peak_gigabytes, python, seconds
from benchmarks.synthetic import synthetic_library
from picsift import Library
from picsift.embedder import Embedder
from picsift.embedder.storage import cache_folder

QUERY = "a dog running on a beach"
PICSIFT = ("-m", "picsift")


def distinct_files(sources: list[Path], folder: Path, count: int) -> list[Path]:
    """Copies of JPEGs, each with a comment of its own, so that no two are one photo."""
    folder.mkdir()
    for number, source in zip(range(count), itertools.cycle(sources)):
        jpeg, comment = source.read_bytes(), b"\xff\xfe\x00\x0a%08d" % number
        (folder / f"{number:05}.jpg").write_bytes(jpeg[:-2] + comment + jpeg[-2:])
    return sorted(folder.iterdir())


def indexing(data: Path, scratch: Path) -> None:
    """picsift's time includes loading the model, thumbnails and storage; a baseline's not."""
    plain, fp32 = baseline.PlainOpenClip(Embedder().info.folder), Embedder(exact=True)
    for name, count in (("camera", 80), ("flickr", 240)):
        paths = distinct_files(sorted((data / name).glob("*.jpg")), scratch / name, count)
        plain.photos(paths[:2])
        fp32.embed_images([Image.open(paths[0]).convert("RGB")])
        base = seconds(lambda paths=paths: plain.photos(paths))
        whole = (Image.open(path).convert("RGB") for path in paths)
        onnx = seconds(lambda whole=whole: fp32.embed_images(whole))
        with Library(scratch / f"{name}-library") as library:
            ours = seconds(lambda name=name: library.index(scratch / name))
            assert library.status().photos == count
        print(
            f"index {count} {name} photos, per second: OpenCLIP {count / base:.1f}, "
            f"ONNX Runtime fp32 {count / onnx:.1f}, picsift {count / ours:.1f} ({base / ours:.1f}x)"
        )


def memory(data: Path, scratch: Path) -> None:
    for name, count in (("camera", 100), ("camera", 1000)):
        folder = scratch / f"memory-{count}"
        distinct_files(sorted((data / name).glob("*.jpg")), folder, count)
        peak = peak_gigabytes(*PICSIFT, "index", folder, "--library", f"{folder}-library")
        print(f"peak memory indexing {count} {name} photos: {peak:.2f} GB")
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
    runs = {run.__name__: run for run in (indexing, memory, search, large)}
    parser = argument_parser(__doc__)
    parser.add_argument("runs", nargs="*", default=list(runs))
    options = parser.parse_args()
    Embedder().warm()  # the one-time export is no part of any figure
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.runs:
            runs[name](options.data, Path(scratch))


if __name__ == "__main__":
    main()
