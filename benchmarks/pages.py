"""What one page of the app, and one upload, cost the server in a library and in a larger one.

CPU seconds of the server's process, from opening a new tab in Chromium until the page is whole.
"""

import io
import statistics
import time
import urllib.request
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import psutil
from PIL import Image

from benchmarks.datasets import argument_parser
from benchmarks.synthetic import synthetic_library
from picsift.embedder.storage import cache_folder
from picsift.library import Filter, Search
from tests.running_app import PATIENCE, chromium, serving, until

ROUNDS = 3
GRID = ".ps-photo img"


def pages(photos):
    """Each page's address, and what is there once it is whole."""
    return {
        "all photos": ("/", GRID),
        "by date": ("/?sort=date", GRID),
        "one year": ("/?since=2010&until=2010", GRID),
        "one folder": ("/?" + urlencode({"folder": photos / "album-7"}), GRID),
        "albums": ("/albums", ".ps-card"),
        "library": ("/library", 'text="Disk use"'),
    }


def cost(app, action):
    server = psutil.Process(app.process.pid)
    before = sum(server.cpu_times()[:2])
    action()
    return sum(server.cpu_times()[:2]) - before


def visit(page, address, whole):
    page.goto(address)
    page.locator(whole).first.wait_for()
    page.locator('[data-test-script-state="notRunning"]').wait_for()
    page.goto("about:blank")


def upload(app):
    jpeg, pixels = io.BytesIO(), np.random.default_rng().integers(0, 256, (48, 64, 3), np.uint8)
    Image.fromarray(pixels).resize((320, 240)).save(jpeg, "JPEG")
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    direct.addheaders = [("authorization", f"Bearer {app.token}")]
    direct.open(f"{app.url}/api/upload?name=one.jpg", jpeg.getvalue()).close()
    while app.get("/api/status")["catching_up"]:
        time.sleep(0.25)


def measure(browser, folder, size):
    """For each action, the cost of its first time, and the median of the later ones."""
    with synthetic_library(folder, size) as library:
        library.warm(concepts=True)
        if "2010" not in library.saved_searches():
            library.save_search("2010", Search(where=Filter(since="2010", until="2010")))
    with serving(library.folder) as app, browser.new_page() as page:
        page.set_default_timeout(120_000)
        app.settle()
        until(lambda: not app.get("/api/status")["catching_up"], PATIENCE)
        visit(page, f"{app.url}/?token={app.token}", GRID)  # Streamlit's own start
        upload(app)  # and the image tower's
        actions = {
            name: partial(visit, page, app.url + address, whole)
            for name, (address, whole) in pages(folder / "photos").items()
        }
        actions["one upload"] = partial(upload, app)
        costs = {name: [cost(app, act) for _ in range(1 + ROUNDS)] for name, act in actions.items()}
    return {name: (each[0], statistics.median(each[1:])) for name, each in costs.items()}


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[20_000, 200_000])
    parser.add_argument("--keep", type=Path, default=cache_folder() / "benchmarks")
    options = parser.parse_args()
    with chromium() as browser:
        small, large = (measure(browser, options.keep / f"synthetic-{n}", n) for n in options.sizes)
    print(f"{'first time, then later':24}" + "".join(f"{n:>14,}" for n in options.sizes))
    for name in small:
        figures = "".join(
            f"{first:8.2f}{later:6.2f}" for first, later in (small[name], large[name])
        )
        ratios = ", ".join(f"{b / a:.1f}×" for a, b in zip(small[name], large[name], strict=True))
        print(f"{name:24}{figures}   {ratios} (target: 1.5 at most)")


if __name__ == "__main__":
    main()
