"""The background passes, with a step that the test holds up."""

import os
import sys
import threading
from contextlib import closing
from dataclasses import dataclass, field

import pytest

from picsift.adding.passes import BackgroundPass, Cost
from picsift.extractors.protocol import Needs
from picsift.findings import Words
from picsift.indexer.passes import Step
from picsift.web.background.background_indexer import BackgroundIndexer
from picsift.web.background.pass_scheduler import PassScheduler
from tests.pictures import write_photo, write_photos
from tests.running_app import until

COUNT = 40


@dataclass(eq=False)
class Slow:
    name: str = "slow"
    version: str = "1"
    needs: Needs = field(default_factory=Needs)
    seen: list = field(default_factory=list)
    hurry: threading.Event = field(default_factory=threading.Event)

    def extract(self, media):
        self.hurry.wait(1.5)
        self.seen.append(str(media.path).rpartition("/")[2])
        yield Words("slow", "looked at")


@pytest.fixture
def slow(library):
    for each in library.passes():
        library.turn(each.name, False)
    step = Slow()
    later = BackgroundPass(
        name="slow", about="Looks.", on_by_default=True, step=lambda _: Step(step)
    )
    library._services.passes.offer(later)
    yield step
    step.hurry.set()


@pytest.fixture
def behind(app_state, library, folder, slow):
    """Catching up is under way, on a folder that is searchable already."""
    write_photos(folder, COUNT)
    scheduler = PassScheduler(library, app_state.jobs, app_state.indexer, lambda: True)
    scheduler.start()
    app_state.indexer.add(folder)
    until(lambda: not app_state.indexer.busy)
    assert library.status().photos == COUNT
    until(lambda: scheduler.working)
    yield scheduler
    scheduler.close()


@pytest.mark.parametrize("unnoticed", [False, True])
def test_a_dropped_photo_goes_before_the_backlog(
    behind, client, slow, tmp_path, monkeypatch, unnoticed
):
    if unnoticed:  # as when it is read between two reports of progress
        monkeypatch.setattr(BackgroundIndexer, "reading", False)
    photo = write_photo(tmp_path / "new.jpg", 900, taken="1990:01:01 00:00:00")
    client.post("/api/upload?name=new.jpg", content=photo.read_bytes())
    until(lambda: "new.jpg" in slow.seen)
    assert len({*slow.seen}) < COUNT
    slow.hurry.set()
    until(lambda: not behind.busy)
    assert len({*slow.seen}) == COUNT + 1


def test_a_dropped_photo_goes_before_an_earlier_drop(app_state, library, folder, slow, tmp_path):
    def drop(paths):
        app_state.indexer.rescan(
            [library.receive(path.name, [path.read_bytes()]) for path in paths]
        )

    with closing(
        PassScheduler(library, app_state.jobs, app_state.indexer, lambda: True)
    ) as scheduler:
        scheduler.start()
        drop(write_photos(folder, COUNT))
        until(lambda: scheduler.working)
        drop([write_photo(tmp_path / "new.jpg", 900)])
        until(lambda: "new.jpg" in slow.seen)
        assert len({*slow.seen}) < COUNT


def test_it_stays_stopped_until_someone_asks(behind, app_state, slow):
    [job] = [each for each in app_state.jobs.shown() if each.running]
    app_state.jobs.dismiss(job.id)
    until(lambda: behind.paused)
    assert job.message == "Stopped. You can carry on from the Library page."
    slow.hurry.set()
    app_state.indexer.rescan(quiet=True)
    until(lambda: not app_state.indexer.busy)
    assert not behind.busy
    assert len({*slow.seen}) < COUNT
    behind.ask()
    until(lambda: not behind.busy)
    assert len({*slow.seen}) == COUNT


def test_turning_a_pass_off_ends_it(behind, library, slow):
    library.turn("slow", False)
    behind.ask()
    until(lambda: not behind.busy)
    assert len({*slow.seen}) < COUNT


@pytest.fixture
def by_cost(app_state, library, folder, slow, monkeypatch):
    """Catching up on a laptop, and an extractor of each cost. The costliest is slow."""
    library.turn("slow", False)
    extractors = {cost: Slow(cost.name) for cost in Cost}
    for cost, extractor in extractors.items():
        if cost < Cost.HIGHEST:
            extractor.hurry.set()
        library._services.passes.offer(
            BackgroundPass(
                name=cost.name,
                about="Looks.",
                on_by_default=True,
                step=lambda _, extractor=extractor: Step(extractor),
                cost=cost,
                title=cost.name,
            )
        )
    write_photos(folder, COUNT)
    library.index(folder, quick=True, first_look=False)
    plug_in(monkeypatch, True)
    with closing(
        PassScheduler(library, app_state.jobs, app_state.indexer, lambda: True)
    ) as scheduler:
        yield scheduler, *extractors.values()
        extractors[Cost.HIGHEST].hurry.set()


def plug_in(monkeypatch, plugged):
    monkeypatch.setattr("picsift.web.background.pass_scheduler.on_battery", lambda: not plugged)


def set_idle(monkeypatch, idle):
    monkeypatch.setattr("picsift.web.background.pass_scheduler.IDLE_SECONDS", 0 if idle else 3600)


def test_the_costliest_pass_runs_last_and_only_while_the_app_is_idle(by_cost, monkeypatch):
    scheduler, cheap, costly, costliest = by_cost
    set_idle(monkeypatch, False)
    scheduler.start()
    until(lambda: not scheduler.busy)
    assert (len(cheap.seen), len(costly.seen), costliest.seen) == (COUNT, COUNT, [])

    set_idle(monkeypatch, True)
    until(lambda: costliest.seen)
    assert not scheduler.busy
    set_idle(monkeypatch, False)
    until(lambda: not scheduler.working)
    assert len({*costliest.seen}) < COUNT and not scheduler.paused

    costliest.hurry.set()
    set_idle(monkeypatch, True)
    until(lambda: len({*costliest.seen}) == COUNT)


@pytest.mark.parametrize("plugged_in", [True, False])
def test_costly_passes_wait_on_battery(
    by_cost, app_state, library, tmp_path, monkeypatch, plugged_in
):
    scheduler, cheap, costly, costliest = by_cost
    plug_in(monkeypatch, False)
    set_idle(monkeypatch, not plugged_in)
    scheduler.start()
    until(lambda: not scheduler.busy)
    assert (len(cheap.seen), costly.seen, scheduler.saving_battery) == (COUNT, [], True)

    photo = write_photo(tmp_path / "new.jpg", 900)
    app_state.indexer.rescan([library.receive("new.jpg", [photo.read_bytes()])])
    until(lambda: costly.seen and not scheduler.busy)
    assert costly.seen == ["new.jpg"]  # a small drop does not wait

    plug_in(monkeypatch, True) if plugged_in else scheduler.ignore_battery()
    until(lambda: not scheduler.busy)
    assert (len(costly.seen), costliest.seen) == (COUNT + 1, [])


@pytest.mark.skipif(sys.platform != "linux", reason="reads a thread's niceness")
def test_only_the_workers_of_a_background_run_have_a_low_priority(library, folder, slow):
    usual, found = os.nice(0), set()
    slow.extract = lambda media: found.add(os.nice(0)) or []
    write_photos(folder, 2)
    library.index(folder, quick=True)
    library.catch_up(low_priority=True)
    assert (found, os.nice(0)) == ({min(usual + 10, 19)}, usual)


@pytest.mark.parametrize(
    ("address", "is_use"),
    [
        ("/api/search?q=cat", True),
        ("/page/activity?used=true", True),
        ("/page/activity?used=false", False),
        ("/api/status", False),
    ],
)
def test_a_search_or_a_touch_is_use_and_polling_is_not(
    app_state, client, monkeypatch, address, is_use
):
    uses = []
    monkeypatch.setattr(app_state.scheduler, "note_use", lambda: uses.append(address))
    client.get(address)
    assert bool(uses) == is_use
