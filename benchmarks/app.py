"""How long a search takes in Chromium, from Enter until every thumbnail in view is there.

With 1,000 and 100,000 photos, and while indexing runs. The baseline is a plain Streamlit page that
searches nothing and draws 240 thumbnails with st.columns and st.image. The browser caches nothing.
"""

import statistics
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.datasets import argument_parser
from benchmarks.synthetic import synthetic_library
from picsift.embedder.storage import cache_folder
from tests.running_app import chromium, running, serving, until

SIZES = (1_000, 100_000)
# Half name one of the library's ten subjects, and so match up to a tenth of its photos.
QUERIES = ["a cat", "a submarine", "a cup of coffee", "a dog on a beach", "a rocket", "a wedding"]
QUERIES += ["a motorcycle", "snowy mountains", "a brick wall", "children playing"]
PHOTOS_TO_INDEX = 2_000  # more than can be indexed while the searches run

BASELINE = """
import sys
from pathlib import Path
import streamlit as st

st.set_page_config(layout="wide")
if query := st.text_input("Search", type="search"):
    thumbnails = [path.read_bytes() for path in sorted(Path(sys.argv[1]).iterdir())]
    columns = st.columns(6)
    for n in range(240):
        # Bytes after a JPEG's end make it a file of its own, as each search's results would be.
        columns[n % 6].image(thumbnails[n % len(thumbnails)] + f"{query} {n}".encode())
"""

# Resolves to the milliseconds from Enter until the new pictures in view, and then `all`, are there.
STOPWATCH = """(all) => {
  const kinds = '.ps-photo img, [data-testid="stImage"] img';
  const pictures = () => [...document.querySelectorAll(kinds)];
  const before = new Map(pictures().map((image) => [image, image.src]));
  const loaded = (image) => image.complete && image.naturalWidth;
  window.timing = new Promise((resolve) => {
    addEventListener("keydown", ({ timeStamp }) => {
      let first;
      const look = () => {
        const fresh = pictures().filter((image) => before.get(image) !== image.src);
        const inView = fresh.filter((image) => image.getBoundingClientRect().top < innerHeight);
        if (!first && inView.length && inView.every(loaded)) first = performance.now() - timeStamp;
        const whole = !all || fresh.filter(loaded).length >= all;
        if (first && whole) resolve([first, performance.now() - timeStamp]);
        else requestAnimationFrame(look);
      };
      look();
    }, { once: true, capture: true });
  });
}"""
IS_COUNTED = """() => [...document.querySelectorAll(".ps-heading h1")]
  .some((heading) => /(match(es)?|Closest photos)( so far)?$/.test(heading.textContent))"""


def timings(browser, url, *, baseline=False):
    """For each query: ms to the thumbnails in view, and to the count or the baseline's 240."""
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.set_default_timeout(120_000)
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.setCacheDisabled", {"cacheDisabled": True})
    page.goto(url)
    box, found = page.get_by_role("searchbox"), []
    for query in ["warming up", *QUERIES]:
        box.fill(query)
        page.wait_for_timeout(500)
        page.evaluate(STOPWATCH, 240 if baseline else 0)
        box.press("Enter")
        times = page.evaluate("timing")
        if not baseline:
            enter = page.evaluate("performance.now()") - times.pop()
            page.wait_for_function(IS_COUNTED, polling="raf")
            times.append(page.evaluate("performance.now()") - enter)
        found.append(times)
    page.close()
    return found[1:]


def report(name, found, *later):
    """Prints and returns the median of each of the times."""
    columns = dict(zip(("in view", *later), zip(*found, strict=True), strict=True))
    medians = {title: statistics.median(times) for title, times in columns.items()}
    each = (f"{t} {medians[t]:5.0f} ms (worst {max(times):5.0f})" for t, times in columns.items())
    print(f"{name:32}", *each, sep="   ", flush=True)
    return [*medians.values()]


def photos_to_index(folder):
    folder.mkdir()
    random = np.random.default_rng()  # unseeded, so that a kept library has met none of them
    for number in range(PHOTOS_TO_INDEX):
        pixels = random.integers(0, 256, (48, 64, 3), np.uint8)
        Image.fromarray(pixels).resize((320, 240)).save(folder / f"{number}.jpg")
    return folder


def main():
    argument_parser(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        scratch, libraries, medians = Path(scratch), {}, {}
        (scratch / "thumbnails").mkdir()
        for size in SIZES:
            with synthetic_library(
                cache_folder() / "benchmarks" / f"synthetic-{size}", size
            ) as library:
                library.warm(concepts=True)
                libraries[size] = library.folder
                for photo_id in range(1, 11):
                    (scratch / "thumbnails" / str(photo_id)).write_bytes(
                        library.thumbnail(photo_id)
                    )

        (scratch / "plain.py").write_text(BASELINE, encoding="utf-8")
        options = ["--server.address=127.0.0.1", "--server.port=0", "--server.headless=true"]
        options += ["--browser.gatherUsageStats=false", "--server.fileWatcherType=none"]
        script = scratch / "plain.py", scratch / "thumbnails"
        with running("streamlit", "run", *options, *script) as app:
            found = timings(browser, app.url, baseline=True)
            _, baseline = report("st.columns and st.image", found, "all 240")

        for size, folder in libraries.items():
            with serving(folder) as app:
                app.settle()
                medians[size] = report(f"{size:,} photos", timings(browser, app.url), "counted")[0]

        extra, size = photos_to_index(scratch / "extra"), SIZES[-1]
        try:
            with serving(libraries[size], extra) as app:
                until(lambda: app.get("/api/status")["photos"] > size, 600)
                until(lambda: app.get("/api/status")["ready"], 600)
                found = timings(browser, app.url)
                assert app.get("/api/status")["indexing"], "indexing ended before the searches"
                report(f"{size:,} photos, while indexing", found, "counted")
        finally:
            with synthetic_library(libraries[size].parent, size) as library:
                library.forget(extra)

    small, large = medians[SIZES[0]], medians[SIZES[-1]]
    print(
        f"{size:,} photos against the baseline's 240: {large / baseline:.2f}× (target: 1 at most)"
    )
    print(f"{size:,} photos against {SIZES[0]:,}: {large / small:.2f}× (target: 1.5 at most)")


if __name__ == "__main__":
    main()
