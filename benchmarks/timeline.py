"""What opening Home and a jump of the scrubber cost the server, beside an earlier first page.

python -m benchmarks.timeline --baseline CHECKOUT --baseline-library LIBRARY

CPU seconds of the server's process, until the page is whole. Every visit has an empty browser
cache. The baseline is another checkout of picsift, with a library of 20,000 photos of its own.
"""

import statistics
import time
from pathlib import Path

from benchmarks.datasets import argument_parser, photo_vectors
from benchmarks.pages import GRID, cost, upload
from benchmarks.synthetic import synthetic_library
from picsift import Library
from picsift.embedder.storage import cache_folder
from tests.running_app import PATIENCE, chromium, serving, until

ROUNDS, JUMPS = 3, 7
TARGET = 1.5
DRAWN = f"[...document.querySelectorAll('{GRID}')].slice(0, 24).every((i) => i.complete)"


def opening(app, browser, *parts):
    """The cost until the page has these parts, and has nothing more to fetch."""
    with browser.new_page() as page:

        def visit():
            page.goto(f"{app.url}/?token={app.token}")
            for part in (GRID, *parts, '[data-test-script-state="notRunning"]'):
                page.locator(part).first.wait_for(timeout=120_000)
            until(lambda: page.evaluate(DRAWN), PATIENCE)

        return cost(app, visit)


def jumps(app, browser):
    """To months all along the rail."""
    with browser.new_page() as page:
        page.goto(f"{app.url}/?token={app.token}")
        rail = page.get_by_role("slider", name="Month")
        rail.wait_for(timeout=120_000)
        page.locator("button.ps-highlight").first.wait_for(timeout=120_000)
        height, first = rail.bounding_box()["height"], page.locator("[data-month]").first

        def jump(share):
            before = first.get_attribute("data-month")
            rail.click(position={"x": 20, "y": share * height})
            until(lambda: first.get_attribute("data-month") != before)
            until(lambda: page.evaluate(DRAWN), PATIENCE)

        return [cost(app, lambda n=n: jump((n + 0.9) / JUMPS)) for n in range(JUMPS)]


def ready(app):
    app.settle()
    until(lambda: time.sleep(1) or not app.get("/api/status")["catching_up"], PATIENCE)


def measure(browser, folder):
    whole = ".ps-scrubber", "button.ps-highlight"
    with serving(folder) as app:
        ready(app)
        first = opening(app, browser, *whole)
        home = [opening(app, browser, *whole) for _ in range(ROUNDS)]
        jumped = jumps(app, browser)
        upload(app)
        after = opening(app, browser, *whole)
    figures = {"Home": statistics.median(home), "a jump": statistics.median(jumped)}
    return figures | {"Home after an upload": after, "the first Home after a start": first}


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--baseline", type=Path, required=True)
    parser.add_argument("--baseline-library", type=Path, required=True)
    parser.add_argument("--sizes", type=int, nargs="+", default=[20_000, 200_000])
    parser.add_argument("--keep", type=Path, default=cache_folder() / "benchmarks")
    options = parser.parse_args()
    with chromium() as browser:
        with serving(options.baseline_library, PYTHONPATH=options.baseline) as app:
            ready(app)
            first, *later = [opening(app, browser) for _ in range(1 + ROUNDS)]
        usual = statistics.median(later)
        print(f"The baseline's first page: {usual:.2f} s, and {first:.2f} s after a start")
        for size in options.sizes:
            folder = options.keep / f"blended-{size}"
            if not folder.exists():
                real = photo_vectors("coco", options.data)[1]
                synthetic_library(folder, size, blending=real).close()
            with Library(folder / "library") as library:
                library.warm(concepts=True)
            for name, seconds in measure(browser, folder / "library").items():
                print(f"{size:>8,} {name:30}{seconds:6.2f} s {seconds / usual:5.1f}×", flush=True)
    print(f"Target: Home and a jump at most {TARGET}× the baseline")


if __name__ == "__main__":
    main()
