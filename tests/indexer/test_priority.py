"""Indexing pauses while a person waits for a search."""

import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from picsift.indexer import priority
from picsift.search import service
from tests.pictures import write_photos
from tests.running_app import until


@pytest.fixture
def held_search(library, folder, monkeypatch):
    """A search that is under way until the test sets the event. Three photos wait to be added."""
    library.index(write_photos(folder, 4)[0], quick=True)
    begun, finish, parse = threading.Event(), threading.Event(), service.parse

    def held(*arguments, **options):
        begun.set()
        finish.wait()
        return parse(*arguments, **options)

    monkeypatch.setattr(service, "parse", held)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(library.search, "red")
        begun.wait()
        yield finish
        finish.set()


def test_indexing_waits_for_a_search(library, folder, held_search, monkeypatch):
    monkeypatch.setattr(priority, "LONGEST_PAUSE_SECONDS", 60)
    reports = []
    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(library.index, folder, quick=True, progress=reports.append)
        until(lambda: sum(each.total == 3 for each in reports) >= 3)  # the pipeline's heartbeats
        assert {each.done for each in reports if each.total == 3} == {0}
        held_search.set()
        assert run.result().added == 3


def test_searches_that_never_end_only_slow_indexing(library, folder, held_search, monkeypatch):
    monkeypatch.setattr(priority, "LONGEST_PAUSE_SECONDS", 0.05)
    assert library.index(folder, quick=True).added == 3


def test_a_pause_that_ran_out_is_followed_by_a_turn_as_long(monkeypatch):
    foreground, now, pauses = priority.Foreground(), 0, []
    monkeypatch.setattr(priority, "time", SimpleNamespace(monotonic=lambda: now))
    monkeypatch.setattr(foreground._idle, "wait", lambda seconds: pauses.append(now))
    with foreground.work():
        for now in range(5):  # noqa: B007
            foreground.give_way()
    assert pauses == [0, 2, 4]
