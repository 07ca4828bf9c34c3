"""Trips and the map of places: what they find in real travels, and what they cost at scale.

The large libraries are catalogue rows of a made-up life: 20 years, two homes and 160 trips.
The map's figures are CPU seconds of the server's process, beside its first page in the same run.
"""

import io
import os
import statistics
import tempfile
import time
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.datasets import argument_parser, table
from benchmarks.pages import GRID, cost, visit
from picsift import Library
from picsift.indexer.thumbnails import Thumbnails
from picsift.places.gazetteer import locality_at
from tests.pictures import picture
from tests.running_app import chromium, serving, until
from tests.timeline.travels import digest_of, plant

DAYS, TRIP_EVERY = 20 * 365, 45
MOVES = ("+", "ArrowRight", "+", "ArrowUp", "+", "-", "ArrowLeft", "-", "-")


def real_travels(data, folder):
    def row(photo):
        position = [float(photo[name]) for name in ("lat", "lon") if photo[name]]
        place = position and ", ".join(locality_at(*position).names)
        return photo["taken_at"][:19].replace(" ", "T"), *(position or [None] * 2), place or None

    with Library(folder / "real") as library:
        plant(library, map(row, table(data / "trips" / "photos.csv")))
        for trip in reversed(library.trips()):
            print(f"found  {trip.since} to {trip.until}  {trip.name} ({trip.count} photos)")
    for stay in table(data / "trips" / "trips.csv"):
        print(f"stated {stay['since'][:10]} to {stay['until'][:10]}  {stay['country']}")


def life(count):
    """Half of the photos are from trips, and one in ten has no position."""
    chance = np.random.default_rng(0)
    centres = np.where(np.arange(DAYS)[:, None] < DAYS // 2, (51.5, -0.1), (40.4, -3.7))
    names, weights = np.zeros(DAYS, int), np.ones(DAYS)
    for number, first in enumerate(range(TRIP_EVERY, DAYS - 2 * TRIP_EVERY, TRIP_EVERY), 1):
        days = slice(first, first + chance.integers(2, 14))
        start = chance.uniform((-40, 10), (60, 170))
        centres[days] = start + chance.normal(0, 0.5, (days.stop - first, 2)).cumsum(0)
        names[days], weights[days] = number, 5
    days = np.sort(chance.choice(DAYS, count, p=weights / weights.sum()))
    positions = centres[days] + chance.normal(0, 0.03, (count, 2))
    for day, (lat, lon) in zip(days.tolist(), positions.tolist(), strict=True):
        taken = datetime(2005, 1, 1, 9) + timedelta(day, int(chance.integers(10 * 3600)))
        where = (lat, lon, f"Town {names[day]}, Land") if chance.random() > 0.1 else [None] * 3
        yield taken.isoformat(), *where


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def give_thumbnails(library, count):
    thumbnails = Thumbnails(library.folder)
    for number in range(1, count + 1):
        path = thumbnails.path(digest_of(number))
        if number <= 10:
            picture(number, (512, 384)).save(jpeg := io.BytesIO(), "JPEG")
            thumbnails.put(digest_of(number), jpeg.getvalue())
        else:
            path.parent.mkdir(exist_ok=True)
            os.link(thumbnails.path(digest_of(1 + number % 10)), path)


def move(page, key):
    with page.expect_response("**/api/map?*"):
        page.locator(".ps-surface").press(key)
    page.wait_for_timeout(300)
    page.locator(".ps-pin img").evaluate_all("(all) => Promise.all(all.map((i) => i.decode()))")


def measure(browser, folder, count):
    with Library(folder / str(count)) as library:
        (folder / "empty").mkdir(exist_ok=True)
        library.index(folder / "empty")  # or the server would find every pass due on every photo
        plant(library, life(count))
        give_thumbnails(library, count)
        found = {"finding all trips": seconds(library.trips)}
        last = library.trips()[0]
        plant(library, [(f"{last.since}T12:00:00", None, None, None)])
        found["trips, after one more photo"] = seconds(library.trips)
        found["trips, with no change"] = seconds(library.trips)
        print(f"{count:,} photos: {len(library.trips())} trips")
    with serving(library.folder) as app, browser.new_page() as page:
        app.settle()
        until(lambda: not app.get("/api/status")["catching_up"])
        plain = f"{app.url}/?sort=fit&missing=false"  # the grid alone, without Home's cards
        visit(page, f"{plain}&token={app.token}", GRID)  # Streamlit's own start
        first_page = partial(visit, page, plain, GRID)
        found["first page"] = statistics.median(cost(app, first_page) for _ in range(3))
        found["opening the map"] = cost(app, partial(visit, page, f"{app.url}/places", ".ps-pin"))
        page.goto(f"{app.url}/places")
        page.locator(".ps-pin").first.wait_for()
        moves = [cost(app, partial(move, page, key)) for key in MOVES]
    return found | {"a move, median": statistics.median(moves), "a move, worst": max(moves)}


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[20_000, 200_000])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        real_travels(options.data, Path(scratch))
        columns = [measure(browser, Path(scratch), count) for count in options.sizes]
    print(f"{'CPU seconds':30}" + "".join(f"{count:>10,}" for count in options.sizes))
    for name in columns[0]:
        print(f"{name:30}" + "".join(f"{column[name]:10.3f}" for column in columns))


if __name__ == "__main__":
    main()
