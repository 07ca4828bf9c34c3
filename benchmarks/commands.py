"""CPU seconds and peak memory of whole commands in a large library.

python -m benchmarks.commands [--photos 200000] [--library DIR] [--baseline CHECKOUT]

`--library` is a synthetic library to use instead of a new one. It loses photos and faces.
`--baseline` runs the same commands with another checkout's code, on a copy of the library. A figure
is the median of `--runs`, and counts the command's child processes. It needs Linux.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import psutil

from benchmarks.synthetic import synthetic_library
from picsift import Library
from picsift.catalogue import Catalogue

SEARCH = ("search", "a dog")
FACES = 100_000
# Stands in for the app, whose rescan of the synthetic files would be measured too.
HOLDER = """
import sys
from picsift import Library

with Library(sys.argv[1]) as library:
    library.search("a cat")
    print("ready", flush=True)
    sys.stdin.read()
"""


class Commands:
    """Runs the code of one checkout on one library."""

    def __init__(self, checkout: Path, library: Path, runs: int) -> None:
        self.checkout, self.library, self.runs = checkout, library, runs

    def start(self, *arguments, **options):
        environment = os.environ | {"PYTHONPATH": str(self.checkout)}
        command = [sys.executable, "-P", *map(str, arguments)]
        return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, **options)

    def run(self, *arguments):
        """Return the CPU seconds, the peak gigabytes and the output of one command."""
        with self.start("-m", "picsift", *arguments, "--library", self.library) as process:
            output = process.stdout.read()
            _, status, used = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"picsift {arguments[0]} failed")
        return used.ru_utime + used.ru_stime, used.ru_maxrss / 1e6, output

    def report(self, title, *commands, prepare=lambda: None):
        """Print the cost of commands that run in turn. Each is a function that gives arguments."""
        runs = []
        for _ in range(self.runs):
            prepare()
            runs.append([self.run(*command())[:2] for command in commands])
        seconds, memory = np.moveaxis(runs, 2, 0)
        each = " + ".join(f"{median:.2f}" for median in np.median(seconds, axis=0))
        total = np.median(seconds.sum(axis=1))
        print(f"  {title:34}{memory.max():5.2f} GB{total:7.2f} s  ({each})", flush=True)

    @contextmanager
    def index_held(self):
        with self.start("-c", HOLDER, self.library, stdin=subprocess.PIPE) as holder:
            holder.stdout.readline()
            yield psutil.Process(holder.pid)


def build(home: Path, photos: int) -> Path:
    with synthetic_library(home, photos) as library:
        return library.folder


def add_faces(folder: Path) -> None:
    vectors = np.random.default_rng(0).standard_normal((FACES, 128)).astype("<f2")
    with closing(Catalogue(folder / "catalogue.sqlite")) as catalogue, catalogue.writing() as db:
        ids = db.column(
            "INSERT INTO faces (photo_id, x0, y0, x1, y1, clear, quality, fresh)"
            " SELECT id, 0, 0, 1, 1, 1, 1, 0 FROM photos LIMIT ? RETURNING id",
            [FACES],
        )
        rows = zip(ids, map(bytes, vectors), strict=False)
        db.executemany("INSERT INTO face_vectors VALUES (?, '', ?)", rows)


def measure(commands: Commands) -> None:
    with Library(commands.library) as library:
        paths = [photo.path for photo in library.browse(limit=commands.runs)]
    alone = commands.run(*SEARCH)[2]  # builds the index, if need be
    commands.report("status", lambda: ["status"])
    commands.report("search", lambda: SEARCH)
    with commands.index_held() as holder:
        before = sum(holder.cpu_times()[:2])
        commands.report("search, while the index is held", lambda: SEARCH)
        spent = (sum(holder.cpu_times()[:2]) - before) / commands.runs
        same = commands.run(*SEARCH)[2] == alone
    copies = len(list(commands.library.glob("qdrant/*/1")))
    print(f"    the holder spends {spent:.2f} s; same results: {same}; second indexes: {copies}")
    commands.report("forget a photo, then search", lambda: ["forget", paths.pop()], lambda: SEARCH)
    commands.report(
        "people forget, then search",
        lambda: ["people", "forget"],
        lambda: SEARCH,
        prepare=lambda: add_faces(commands.library),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=200_000)
    parser.add_argument("--library", type=Path)
    parser.add_argument("--baseline", type=Path, metavar="CHECKOUT")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        if not (folder := options.library):
            # A command's peak memory would include this process's, so another one does the work.
            with ProcessPoolExecutor(1) as builder:
                folder = builder.submit(build, Path(home), options.photos).result()
        if options.baseline:
            print("baseline")
            copy = shutil.copytree(folder, Path(home, "baseline"))
            measure(Commands(options.baseline.resolve(), copy, options.runs))
        print("picsift")
        measure(Commands(Path(__file__).parent.parent, folder, options.runs))


if __name__ == "__main__":
    main()
