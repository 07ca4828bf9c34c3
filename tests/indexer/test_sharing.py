"""Several processes search one embedded index."""

import json
import shutil
import signal
import stat
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client
from pathlib import Path

import pytest

from picsift import Filter, Library
from picsift.errors import LibraryError
from picsift.indexer.qdrant import sharing
from picsift.indexer.qdrant.embedded import EmbeddedIndex
from picsift.indexer.qdrant.slots import Slot
from tests.pictures import write_photo, write_photos
from tests.running_app import serving

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals or modes")

HOLDER = """
import sys
from picsift import Library

with Library(sys.argv[1], model=sys.argv[2]) as library:
    library.search(like=1)
    print("ready", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def indexed(library, folder, tiny_model):
    """Opens anew a library of six photos, whose index no process holds."""
    write_photos(folder / "a", 3)
    write_photos(folder / "b", 3, first=3)
    library.index(folder, quick=True)
    library.close()
    return lambda: Library(library.folder, model=tiny_model)


@pytest.fixture
def held(library, tiny_model):
    @contextmanager
    def running():
        command = [sys.executable, "-c", HOLDER, library.folder, tiny_model]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            try:
                assert process.stdout.readline().strip() == b"ready"
                yield process
            finally:
                process.kill()

    return running


def found(library, **options):
    return [(hit.path, hit.score) for hit in library.search(like=1, limit=99, **options)]


def slot_numbers(library):
    return {each.name for each in library.folder.glob("qdrant/*/*") if each.is_dir()}


def address_file(library):
    [path] = library.folder.glob("qdrant/*/0.address")
    return path


def test_the_holder_gives_the_same_results_and_follows_changes(indexed, held, folder, monkeypatch):
    searches = [{}, {"where": Filter(folder=folder / "b")}, {"where": Filter(since="1990")}]
    with indexed() as alone:
        expected = [found(alone, **options) for options in searches]
    monkeypatch.delattr(EmbeddedIndex, "query")
    with held(), indexed() as library:
        assert [found(library, **options) for options in searches] == expected
        write_photo(folder / "new.jpg", 9)
        library.index(folder, quick=True)
        assert folder / "new.jpg" in dict(found(library))
        assert slot_numbers(library) == {"0"}


@pytest.mark.parametrize("end", ["closed", "killed"])
def test_the_index_is_taken_over_when_its_holder_ends(indexed, held, monkeypatch, end):
    monkeypatch.delattr(EmbeddedIndex, "reset")
    with held() as holder, indexed() as library:
        before = found(library)
        holder.kill() if end == "killed" else holder.stdin.close()
        assert found(library) == before
        holder.wait()
        with indexed() as third:
            assert found(third) == found(library) == before
        assert slot_numbers(library) == {"0"}


@pytest.mark.skipif(sys.platform != "linux", reason="needs abstract sockets")
def test_a_holder_needs_no_temporary_folder(indexed, held, tmp_path, monkeypatch):
    """A service's temporary folder is private, and a long path does not fit a socket's address."""
    temporary = tmp_path / ("long" * 30)
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    with held(), indexed() as library:
        assert len(found(library)) == 6
        assert slot_numbers(library) == {"0"}
    assert list(temporary.glob("pymp-*")) == []


def test_a_holder_that_is_still_starting_is_waited_for(indexed, library):
    locks = [Slot(folder).claim() for folder in library.folder.glob("qdrant/*")]
    stages = []

    def release_in_the_end(progress):
        stages.append(progress.stage)
        for lock in locks if len(stages) == 12 else ():
            lock.release()

    with indexed() as opened:
        assert len(found(opened, progress=release_in_the_end)) == 6
    assert (stages[0], slot_numbers(library)) == ("Waiting for another picsift process", {"0"})


@posix_only
def test_a_suspended_holder_costs_a_copy_that_is_deleted_later(indexed, held, monkeypatch):
    monkeypatch.setattr(sharing, "PATIENCE_SECONDS", 0.2)
    with held() as holder, indexed() as library:
        holder.send_signal(signal.SIGSTOP)
        assert len(found(library)) == 6
        assert slot_numbers(library) == {"0", "1"}
    with indexed() as library:
        assert len(found(library)) == 6
        assert slot_numbers(library) == {"0"}


def test_a_copy_of_an_open_library_never_asks_the_original(indexed, tiny_model, tmp_path, folder):
    with indexed() as original:
        found(original)
        shutil.copytree(original.folder, tmp_path / "copy", ignore=shutil.ignore_patterns("*.lock"))
        original.forget(folder / "b")
        with Library(tmp_path / "copy", model=tiny_model) as copy:
            slot = Slot(address_file(copy).parent)
            lock = slot.claim()
            shutil.copy(address_file(original), slot.address_file)
            assert len(found(copy)) == 6
            lock.release()


def test_only_a_process_that_can_read_the_secret_is_answered(indexed):
    with indexed() as library:
        found(library)
        published = address_file(library)
        address = published.read_text().split(" ", 1)[1]
        with pytest.raises(AuthenticationError):
            Client(address, authkey=b"another key")
        if sys.platform != "win32":
            folders = [] if sys.platform == "linux" else [Path(address).parent]
            for path in (published, *folders):
                assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0
        with indexed() as other:
            assert found(other) == found(library)
    assert not published.exists()


def test_a_slow_replay_shows_its_progress_and_its_failure(indexed, folder, monkeypatch):
    monkeypatch.setattr("picsift.indexer.qdrant.replica.BATCH", 1)
    monkeypatch.setattr(sharing, "_PROGRESS_SECONDS", 0.02)
    seen, write = threading.Event(), EmbeddedIndex.write
    calls = []

    def failing_later(index, *arguments):
        calls.append(write(index, *arguments))
        if len(calls) == 2:
            assert seen.wait(30)
            raise LibraryError("The disk is full.")

    def watch(progress):
        if progress.stage == "Updating the search index":
            seen.set()

    with indexed() as holder, indexed() as other:
        found(holder)
        other.hide(list(folder.glob("b/*")))
        with monkeypatch.context() as patch, pytest.raises(LibraryError, match="disk is full"):
            patch.setattr(EmbeddedIndex, "write", failing_later)
            found(other, progress=watch)
        assert len(found(other)) == 3


def test_libraries_that_open_and_close_at_once_all_get_their_results(indexed, library):
    def search_twice(delay):
        time.sleep(delay)
        for _ in range(2):
            with indexed() as opened:
                counts.append(len(found(opened)))

    counts = []
    threads = [threading.Thread(target=search_twice, args=[n / 50]) for n in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (counts, slot_numbers(library)) == ([6] * 8, {"0"})


@pytest.mark.slow
def test_the_app_starts_beside_a_holder_and_then_answers_commands(indexed, library, tiny_model):
    def command():
        search = [sys.executable, "-m", "picsift", "search", "cat", "--json"]
        options = ["--library", library.folder, "--model", tiny_model]
        return json.loads(subprocess.check_output([*search, *options]))

    alone, first = command(), indexed()
    first.search("cat")
    with first, serving(library.folder, "--model", tiny_model) as app:
        app.settle(6)
        answer = app.get("/api/search?q=cat")
        first.close()
        assert app.get("/api/search?q=cat") == answer
        assert list(library.folder.glob("qdrant/*/0.address"))  # the app holds the index now
        assert command() == alone != []
        assert slot_numbers(library) == {"0"}
