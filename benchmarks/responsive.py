"""How the running app answers over HTTP while it is busy. Run it while nothing else runs.

python -m benchmarks.responsive [crowds] [indexing] [--baseline CHECKOUT]

`crowds` sends fifty slow requests at once. `indexing` times counted searches of a large synthetic
library: idle, while new photos are read, and while text is read in the background.
"""

import socket
import statistics
import tempfile
import time
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import psutil

from benchmarks.app import QUERIES
from benchmarks.datasets import argument_parser
from benchmarks.films import long_film
from benchmarks.measuring import distinct_files, seconds
from benchmarks.synthetic import synthetic_library
from picsift import Library
from picsift.embedder.storage import cache_folder
from tests.running_app import PATIENCE, ROOT, serving, until

CROWD = 50
PHOTOS, NEW_PHOTOS, NEW_PAGES = 100_000, 1_000, 60
TYPING_SECONDS = 0.7  # between searches


def send(app, address):
    url = urlsplit(app.url)
    client = socket.create_connection((url.hostname, url.port), PATIENCE)
    headers = f"host: {url.netloc}\r\nauthorization: Bearer {app.token}"
    client.sendall(f"GET {address} HTTP/1.1\r\n{headers}\r\n\r\n".encode())
    return client


def cpu_seconds(app):
    """The CPU time of the server and of its children, ended or not."""
    server, total = psutil.Process(app.process.pid), 0
    for process in [server, *server.children()]:
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def wait_until_idle(app):
    used = -1
    while (now := cpu_seconds(app)) - used > 0.1:
        used = now
        time.sleep(0.5)


def crowd(app, name, addresses, one_more=None):
    """Send the requests, ask for the status and for `one_more`, and then abandon them all."""
    wait_until_idle(app)
    before = cpu_seconds(app)
    with ExitStack() as clients:
        for address in addresses:
            clients.enter_context(send(app, address))
        time.sleep(1)
        latest = one_more and clients.enter_context(send(app, one_more))
        start = time.perf_counter()
        app.get("/api/status")
        figures = [f"status in {time.perf_counter() - start:.2f} s"]
        if latest:
            assert latest.recv(12).endswith(b"200")
            figures.append(f"the newest in {time.perf_counter() - start:.1f} s")
        figures.append(f"{len(psutil.Process(app.process.pid).children())} child processes")
    wait_until_idle(app)
    figures.append(f"{cpu_seconds(app) - before:.1f} CPU s in all")
    print(f"  {name}: {', '.join(figures)}", flush=True)


def crowds(options, scratch, checkout):
    folder, cameras = scratch / "photos", sorted((options.data / "camera").glob("*.jpg"))
    distinct_files(cameras, folder, 2)
    film = cache_folder() / "benchmarks" / "three-minutes.mp4"
    if not film.exists():
        long_film(cameras[:1], film, minutes=3, keys=30)
    with Library(scratch / "library") as library:
        for each in library.passes():
            library.turn(each.name, False)
        library.index([folder, film])
        ids = {photo.kind: photo.id for photo in library.photos()}
    with serving(library.folder, PYTHONPATH=checkout) as app:
        app.settle()
        *pieces, last = (f"/photos/{ids['video']}/video/{n}" for n in range(CROWD + 1))
        crowd(app, "video pieces", pieces, last)
        download = f"/api/download?photo={ids['photo']}&places=false"
        crowd(app, "converting downloads", [download] * CROWD)


def search_times(app):
    times = []
    for query in QUERIES:
        time.sleep(TYPING_SECONDS)
        address = f"/api/search?{urlencode({'q': query, 'possible': True, 'limit': 60})}"
        times.append(seconds(partial(app.get, address)))
    return times


def report(name, times, idle):
    ratios = [busy / alone for busy, alone in zip(times, idle, strict=True)]
    print(
        f"  {name}: median {statistics.median(times) * 1e3:.0f} ms, worst {max(times) * 1e3:.0f};"
        f" against each query's idle time, median {statistics.median(ratios):.1f}x,"
        f" worst {max(ratios):.1f}x",
        flush=True,
    )


def indexing(options, scratch, checkout):
    def is_at(stage):
        jobs = app.get("/api/status")["jobs"]
        return any(job["stage"].startswith(stage) and job["fraction"] for job in jobs)

    with synthetic_library(options.library, PHOTOS) as library:
        library.warm(concepts=True)
    pages, photos = scratch / "pages", scratch / "photos"
    distinct_files(sorted((options.data / "text").rglob("*.jpg")), pages, NEW_PAGES)
    distinct_files(sorted((options.data / "coco").rglob("*.jpg")), photos, NEW_PHOTOS)
    try:
        with serving(library.folder, PYTHONPATH=checkout) as app:
            app.settle()
            wait_until_idle(app)
            app.get("/api/search?q=warming+up&possible=true")
            idle = search_times(app)
            report("idle", idle, idle)
            for folder, stage in (pages, "Looking for"), (photos, "Reading photos"):
                app.post(f"/api/scan?{urlencode({'folder': folder})}")
                until(partial(is_at, stage), PATIENCE)
                times = search_times(app)
                assert is_at(stage), "the work ended before the searches did"
                report(f"{stage}…", times, idle)
    finally:
        with Library(library.folder) as library:
            for folder in {pages, photos} & {*library.folders()}:
                library.forget(folder)


def main():
    runs = {run.__name__: run for run in (crowds, indexing)}
    parser = argument_parser(__doc__)
    parser.add_argument("runs", nargs="*", default=list(runs))
    parser.add_argument("--baseline", type=Path, help="a checkout with the same stored format")
    large = cache_folder() / "benchmarks" / f"synthetic-{PHOTOS}"
    parser.add_argument("--library", type=Path, default=large, help="where it is made and kept")
    options = parser.parse_args()
    for name in options.runs:
        for checkout in filter(None, [options.baseline, ROOT]):
            print(f"{name}, with {checkout}", flush=True)
            with tempfile.TemporaryDirectory() as scratch:
                runs[name](options, Path(scratch), checkout)


if __name__ == "__main__":
    main()
