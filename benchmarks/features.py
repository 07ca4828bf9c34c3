"""Each feature through Python, HTTP and the command line, in a library and one ten times as large.

python -m benchmarks.features [--sizes SMALL LARGE] [--only NAME...]

Python and HTTP are timed warm, with new words each time; a command is a whole process.
benchmarks.pages and benchmarks.app time the browser, and benchmarks.duplicates needs photos that
are not all copies of ten.
"""

import argparse
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from benchmarks.measuring import python, seconds
from benchmarks.synthetic import synthetic_library
from picsift import Filter, Library
from picsift.embedder.storage import cache_folder
from tests.running_app import PATIENCE, serving, until

THINGS = "kettle ladder violin tractor candle harbour parrot tent bridge pumpkin anchor saddle"


@dataclass(frozen=True)
class Feature:
    """In `command` and `address`, {} stands for a thing's name."""

    call: Callable[[Library, str], object]
    command: tuple[str, ...]
    address: str | None = None


FEATURES = {
    "search": Feature(lambda at, thing: at.search(thing), ("search", "{}"), "search?q={}"),
    "with a year": Feature(
        lambda at, thing: at.search(f"{thing} 2012"), ("search", "{} 2012"), "search?q={}+2012"
    ),
    "without": Feature(
        lambda at, thing: at.search("coffee", avoid=thing),
        ("search", "coffee", "--not", "{}"),
        "search?q=coffee&not={}",
    ),
    "matches": Feature(
        lambda at, thing: at.search(thing, matches=True, limit=20),
        ("search", "{}", "--matches", "--limit", "20"),
        "search?q={}&matches=1&limit=20",
    ),
    "list a month": Feature(
        lambda at, _: at.photos(where=Filter(since="2012-04", until="2012-04")),
        ("list", "--since", "2012-04", "--until", "2012-04"),
    ),
    "classify all": Feature(
        lambda at, thing: at.classify(["cat", thing]),
        ("classify", "--label", "cat", "--label", "{}"),
    ),
    "cluster": Feature(lambda at, _: at.cluster(k=10), ("cluster", "--k", "10")),
    "rescan": Feature(lambda at, _: at.index(), ("index",)),
    "status": Feature(lambda at, _: at.status(), ("status",), "status"),
}


def timed(call: Callable[[str], object], things: "itertools.cycle[str]") -> float:
    """The median of three more, unless the first run is long."""
    first = seconds(lambda: call(next(things)))
    return first if first > 2 else seconds(lambda: call(next(things)), 3)


def measure(home: Path, size: int, features: dict[str, Feature]) -> dict[str, list[float | None]]:
    things, times = itertools.cycle(THINGS.split()), {}
    with synthetic_library(home, size) as library:
        library.warm(concepts=True)
        for name, feature in features.items():
            times[name] = [timed(lambda thing, f=feature: f.call(library, thing), things)]
    with serving(library.folder) as app:
        app.settle()
        until(lambda: not app.get("/api/status")["catching_up"], PATIENCE)
        for name, feature in features.items():

            def get(thing: str, address: str | None = feature.address) -> None:
                app.get(f"/api/{address.format(quote(thing))}")

            times[name].append(timed(get, things) if feature.address else None)
    for name, feature in features.items():

        def run(thing: str, command: tuple[str, ...] = feature.command) -> None:
            python(
                "-m", "picsift", *(e.format(thing) for e in command), "--library", library.folder
            )

        times[name].append(timed(run, things))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[10_000, 100_000])
    parser.add_argument("--only", nargs="+", choices=FEATURES, default=list(FEATURES))
    options = parser.parse_args()
    features, kept = {name: FEATURES[name] for name in options.only}, cache_folder() / "benchmarks"
    small, large = (measure(kept / f"synthetic-{n}", n, features) for n in options.sizes)
    print("| seconds at {:,} and {:,} | Python | HTTP | command line |".format(*options.sizes))
    for name in features:
        pairs = zip(small[name], large[name], strict=True)
        print(f"| {name} | {' | '.join(f'{a:.3f}, {b:.3f}' if a else '' for a, b in pairs)} |")


if __name__ == "__main__":
    main()
