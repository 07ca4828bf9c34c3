"""Each feature through Python, HTTP, the app and the command line, in a small and a large library.

python -m benchmarks.features [--sizes SMALL LARGE] [--only NAME...] [--through INTERFACE...]

The figures are CPU seconds. Python and HTTP are warm. For HTTP and the app they are those of the
server's process, and a page is opened in a new tab. A command is a whole process.
"""

import argparse
import itertools
import json
import os
import shlex
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlencode

import anyio
from mcp import Client, StdioServerParameters

from benchmarks.measuring import python
from benchmarks.pages import cost, upload, visit
from benchmarks.personal_library import ALBUM, personal_library
from benchmarks.timeline import ready
from picsift import Filter, Library
from picsift.api.assistant import AssistantTools
from picsift.embedder.storage import cache_folder
from tests.running_app import App, chromium, serving, until

THINGS = "kettle ladder violin tractor candle harbour parrot tent bridge pumpkin anchor saddle"
RUNS, LONG_SECONDS, IDLE_SECONDS = 3, 2.0, 0.015
HOME = "/", "button.ps-highlight"
COUNTED = r"text=/\d match|Nothing matches|Closest photos/"
LISTED = r"text=/^[\d,]+ photos?$/"
PHOTO = 6  # the id of the photo that is changed


@dataclass(frozen=True)
class Feature:
    """One job through each interface that has it. In a text, {} stands for a thing's name.

    `page` is an address, and what is there once it is whole. A feature with a `body` is a change.
    Its time includes undoing it, and in the app it includes opening the `page` in between.
    """

    call: Callable[[Library, str], object] | None
    command: str | None = None
    address: str | None = None
    page: tuple[str, str] | None = None
    body: dict[str, object] | None = None


def searching(text: str, **where: str) -> Feature:
    """The app always counts the matches, and the other interfaces give the first 20."""
    options = [f"--{name}={value}" for name, value in where.items()]
    query = urlencode({"q": text, **where}, safe="{}")
    return Feature(
        lambda at, thing: at.search(text.format(thing), where=Filter(**where)),
        shlex.join(["search", text, *options]),
        f"search?{query}",
        (f"/?{query}", COUNTED),
    )


def counting(text: str) -> Feature:
    return Feature(
        lambda at, thing: at.search(text.format(thing), matches=True, limit=20),
        f"search {text} --matches --limit 20",
        f"search?q={text}&matches=1&limit=20",
        (f"/?q={text}", COUNTED),
    )


def filtering(name: str, value: str) -> Feature:
    query = urlencode({name: value})
    return Feature(
        lambda at, _: at.search(where=Filter(**{name: value})),
        shlex.join(["search", f"--{name}={value}", "--limit=20"]),
        f"search?{query}",
        (f"/?{query}", LISTED),
    )


def changing(call: Callable[[Library], object], command: str, address: str, **body: str) -> Feature:
    return Feature(
        lambda at, _: at.undo(call(at)), command, address, HOME, {"photos": [PHOTO], **body}
    )


def export(library: Library, where: Filter) -> None:
    with tempfile.TemporaryDirectory() as folder:
        library.export_vectors(Path(folder, "vectors.parquet"), where=where)


FEATURES = {
    "search": searching("{}"),
    "with a year": searching("{} 2012"),
    "without": searching("coffee without {}"),
    "X and Y": searching("{} and coffee"),
    "X or Y": searching("{} or penguin"),
    "few matches": counting("{}"),
    "many matches": counting("person"),
    "on this day": searching("{}", day="today"),
    "near": searching("{}", near="London"),
    "camera": searching("{}", camera="Pixel"),
    "sort of photo": searching("{}", only="blurry"),
    "in an album": searching("{}", album=ALBUM),
    "on a trip": searching("{}", trip="last"),
    "on this day alone": filtering("day", "today"),
    "near alone": filtering("near", "London"),
    "camera alone": filtering("camera", "Pixel"),
    "by a vector": Feature(lambda at, _: at.search(like=at.vectors([PHOTO])[0])),
    "embed": Feature(lambda at, thing: at.embed(thing), address="embed?text={}"),
    "MCP search": Feature(lambda at, thing: AssistantTools(at).search(thing), "mcp"),
    "timeline": Feature(
        lambda at, _: at.timeline(), "timeline", "timeline", ("/?missing=false", ".ps-scrubber")
    ),
    "stacks of an album": Feature(
        lambda at, _: at.timeline(where=Filter(album=ALBUM), limit=None),
        f"stacks --album {ALBUM}",
        f"timeline?album={ALBUM}",
        (f"/?album={ALBUM}", LISTED),
    ),
    "home": Feature(lambda at, _: at.highlights(), "home", "home", HOME),
    "trips": Feature(
        lambda at, _: at.trips(), "trips", "trips", ("/places?view=trips", ".ps-card")
    ),
    "map": Feature(lambda at, _: at.place_map().clusters(), "map", "map", ("/places", ".ps-pin")),
    "albums": Feature(lambda at, _: at.albums(), "albums", "albums", ("/albums", ".ps-card")),
    "people": Feature(lambda at, _: at.people(), "people list", "people"),
    "paths of an album": Feature(
        lambda at, _: at.photos(where=Filter(album=ALBUM)),
        f"list --paths --album {ALBUM}",
        f"photos?album={ALBUM}",
    ),
    "vectors of an album": Feature(
        lambda at, _: export(at, Filter(album=ALBUM)), f"vectors VECTORS --album {ALBUM}"
    ),
    "all vectors": Feature(lambda at, _: export(at, Filter())),
    "classify all": Feature(lambda at, thing: at.classify(["cat", thing])),
    "cluster": Feature(lambda at, _: at.cluster(k=10)),
    "rescan": Feature(lambda at, _: at.index(), "index"),
    "add to an album": changing(
        lambda at: at.add_to_album(ALBUM, [PHOTO]),
        f"albums add {ALBUM} PHOTO",
        "albums/add",
        name=ALBUM,
    ),
    "favourite": changing(lambda at: at.favourite([PHOTO]), "favourite PHOTO", "photos/favourite"),
    "hide": changing(lambda at: at.hide([PHOTO]), "hide PHOTO", "photos/hide"),
    "correct": changing(
        lambda at: at.correct([PHOTO], shift="+1h"),
        "correct PHOTO --shift +1h",
        "photos/correct",
        shift="+1h",
    ),
    "home after an upload": Feature(None, page=HOME),
}

# Gives the CPU seconds of one run, or None if the interface lacks the feature.
Timer = Callable[[Feature, str], float | None]


@contextmanager
def through_python(folder: Path) -> Iterator[Timer]:
    def run(feature: Feature, thing: str) -> float | None:
        if not feature.call:
            return None
        start = time.process_time()
        feature.call(library, thing)
        return time.process_time() - start

    with Library(folder) as library:
        library.warm(concepts=True)
        yield run


@contextmanager
def changed(app: App, feature: Feature) -> Iterator[None]:
    """Make the feature's change, if it is one, and undo it afterwards."""

    def post(address: str, body: object) -> dict[str, object]:
        headers = {"authorization": f"Bearer {app.token}", "content-type": "application/json"}
        request = urllib.request.Request(
            f"{app.url}/api/{address}", json.dumps(body).encode(), headers
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.load(reply)

    step = feature.body and post(feature.address, feature.body)["step"]
    yield
    if feature.body:
        post("undo", {"step": step})


@contextmanager
def through_http(folder: Path) -> Iterator[Timer]:
    def ask(feature: Feature, thing: str) -> None:
        with changed(app, feature):
            if not feature.body:
                app.get(f"/api/{feature.address.format(quote(thing))}")

    with serving(folder) as app:
        ready(app)
        yield lambda feature, thing: feature.address and cost(app, lambda: ask(feature, thing))


@contextmanager
def through_app(folder: Path) -> Iterator[Timer]:
    def show(feature: Feature, thing: str) -> None:
        address, whole = feature.page
        with changed(app, feature):
            visit(page, app.url + address.format(quote(thing)), whole)
        # The page may have asked for more tiles, which must not count toward the next feature.
        until(lambda: cost(app, lambda: time.sleep(0.3)) < IDLE_SECONDS)

    def run(feature: Feature, thing: str) -> float | None:
        if feature is FEATURES["home after an upload"]:
            upload(app)
            ready(app)
        return feature.page and cost(app, lambda: show(feature, thing))

    with serving(folder) as app, chromium() as browser, browser.new_page() as page:
        page.set_default_timeout(120_000)
        ready(app)
        visit(page, f"{app.url}/?token={app.token}", HOME[1])  # Streamlit's own start
        show(searching("{} near London"), "kite")  # and the gazetteer's
        yield run


async def search_by_mcp(folder: Path, thing: str) -> None:
    arguments = ["-m", "picsift", "mcp", "--library", str(folder)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with Client(server) as client:
        assert not (await client.call_tool("search", {"query": thing})).is_error


@contextmanager
def through_commands(folder: Path) -> Iterator[Timer]:
    """A change and its undoing are two commands."""

    def run(feature: Feature, thing: str) -> float | None:
        if not feature.command:
            return None
        start = os.times()
        if feature.command == "mcp":
            anyio.run(search_by_mcp, folder, thing)
        else:
            for command in [feature.command, "undo"] if feature.body else [feature.command]:
                words = (paths.get(word, word.format(thing)) for word in shlex.split(command))
                python("-m", "picsift", *words, "--library", folder)
        return sum(os.times()[2:4]) - sum(start[2:4])

    with tempfile.TemporaryDirectory() as scratch:
        with Library(folder) as library:
            paths = {"PHOTO": library.photo(PHOTO).path, "VECTORS": Path(scratch, "v.parquet")}
        yield run


# Each interface, and how many runs follow its first one.
INTERFACES = {
    "Python": (through_python, RUNS),
    "HTTP": (through_http, RUNS),
    "app": (through_app, 0),
    "command": (through_commands, 0),
}


def measure(interface: str, folder: Path, names: list[str]) -> dict[str, float | None]:
    """The mean of the later runs, unless there are none or the first is long."""
    (through, runs), things, times = INTERFACES[interface], itertools.cycle(THINGS.split()), {}
    with through(folder) as run:
        for name in names:
            times[name] = first = run(FEATURES[name], next(things))
            if runs and first is not None and first < LONG_SECONDS:
                times[name] = sum(run(FEATURES[name], next(things)) for _ in range(runs)) / runs
            print(folder.parent.name, interface, name, times[name], sep=": ", file=sys.stderr)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 200_000])
    parser.add_argument("--only", nargs="+", choices=FEATURES, default=list(FEATURES))
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument("--keep", type=Path, default=cache_folder() / "benchmarks")
    options = parser.parse_args()
    folders = []
    for size in options.sizes:
        with personal_library(options.keep / f"personal-{size}", size) as library:
            library.update_search_index()
            folders.append(library.folder)
    columns = [[measure(each, at, options.only) for at in folders] for each in options.through]
    sizes = " and ".join(f"{size:,}" for size in options.sizes)
    print(f"| CPU seconds at {sizes} | {' | '.join(options.through)} |")
    for name in options.only:
        cells = ([each[name] for each in column if each[name] is not None] for column in columns)
        print(f"| {name} | {' | '.join(', '.join(f'{s:.3f}' for s in cell) for cell in cells)} |")


if __name__ == "__main__":
    main()
