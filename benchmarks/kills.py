"""Kill a working library at seeded random moments, and check that nothing is lost.

python -m benchmarks.kills [--kills 50]

A child process indexes, receives drops, labels and switches model, on tiny models, and prints what
the library has acknowledged. After each kill, the library must open and hold all of that, and doing
the work again must leave it equal to one that was never disturbed.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

from picsift import Library
from picsift.indexer import passes
from tests.pictures import write_photos
from tests.tiny_model import make_tiny_model

PHASES = ("indexing", "uploading", "labelling", "switching")
PHOTOS, DROPS, CONFIRMED = 40, 10, 6


def work(folder: Path, home: Path, models: list[str], say: Callable[[str], object]) -> None:
    with Library(folder, model=models[0]) as library:
        library.warm(concepts=True)
        say("phase indexing")
        library.index(home / "photos")
        say("done indexed")
        say("phase uploading")
        for path in sorted((home / "drops").iterdir()):
            library.receive(path.name, [path.read_bytes()])
            say(f"done dropped {path.name}")
        library.index()
        say("phase labelling")
        library.save_labels("pets", ["cat", "dog", "bird"])
        say("done saved")
        for number in range(CONFIRMED):
            library.confirm("pets", [home / "photos" / f"p{number}.jpg"], "dog")
            say(f"done confirmed p{number}.jpg")
        say("phase switching")
        library.use_model(models[1])
        say("done switched")
        say("phase end")


def state(folder: Path) -> object:
    with Library(folder) as library:
        photos = library.photos(missing=True)
        return (
            library.models(),
            [(p.path.name, p.digest, p.missing, library.thumbnail(p.id)) for p in photos],
            library.vectors([photo.id for photo in photos]).tobytes(),
            [(each.path.name, each.label, each.confirmed) for each in library.labelled("pets")],
            sorted((hit.path.name, hit.score) for hit in library.search("cat", limit=999)),
        )


def check_acknowledged(folder: Path, home: Path, models: list[str], done: list[list[str]]) -> None:
    with Library(folder) as library:
        status = library.status()
        if status.photos:
            assert len(library.search("cat", limit=999)) == status.photos
        for what, *name in done:
            if what == "indexed":
                assert status.photos >= PHOTOS
            elif what == "dropped":
                kept, sent = library.dropped_folder / name[0], home / "drops" / name[0]
                assert kept.read_bytes() == sent.read_bytes()
            elif what == "saved":
                assert len(library.labelled("pets")) == PHOTOS + DROPS
            elif what == "confirmed":
                said = {e.path.name: e.label for e in library.labelled("pets") if e.confirmed}
                assert said[name[0]] == "dog"
            else:
                assert status.model == models[1]


def run(home: Path, models: list[str], kills: int) -> list[str]:
    """Returns the phase that each kill struck in. A loss raises AssertionError."""
    write_photos(home / "photos", PHOTOS)
    write_photos(home / "drops", DROPS, first=PHOTOS)
    for model in models:
        with Library(home / "calm", model=model) as library:
            library.warm()
    began: dict[str, float] = {}
    work(home / "calm", home, models, lambda line: began.setdefault(line, time.monotonic()))
    starts = [began[f"phase {phase}"] for phase in (*PHASES, "end")]
    expected, chance, struck = state(home / "calm"), random.Random(0), []
    for number in range(kills):
        at, folder = number % len(PHASES), home / f"killed-{number}"
        delay = chance.random() * (starts[at + 1] - starts[at])
        lines = _killed(folder, home, models, PHASES[at], delay)
        struck.append([line[1] for line in lines if line[0] == "phase"][-1])
        check_acknowledged(folder, home, models, [each[1:] for each in lines if each[0] == "done"])
        work(folder, home, models, str)
        assert state(folder) == expected, f"kill {number}, {delay:.3f} s into {PHASES[at]}"
    return struck


def _killed(
    folder: Path, home: Path, models: list[str], phase: str, delay: float
) -> list[list[str]]:
    command = [sys.executable, "-m", __spec__.name, "--child", folder, home, *models]
    lines = []
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        cwd=Path(__file__).parents[1],
    ) as child:
        for line in child.stdout:
            lines.append(line.split())
            if lines[-1] == ["phase", phase]:
                threading.Timer(delay, child.kill).start()
    assert child.returncode == (1 if sys.platform == "win32" else -9) and ["phase", phase] in lines
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--child", nargs=4, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        folder, home, *models = options.child
        passes.COMMIT_FILES = 4  # so that kills fall among commits, too
        work(Path(folder), Path(home), models, lambda line: print(line, flush=True))
        sys.stdin.read()  # until the kill
        return
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        models = [str(make_tiny_model(home / f"model-{seed}", seed=seed)) for seed in range(2)]
        struck = run(home, models, options.kills)
    print(f"{len(struck)} kills, nothing lost:", {p: struck.count(p) for p in (*PHASES, "end")})


if __name__ == "__main__":
    main()
