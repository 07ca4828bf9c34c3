"""Slow requests wait in queues of their own, and end when their clients leave."""

import io
import socket
import tempfile
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import psutil
import pytest

from picsift.exports import copies
from picsift.web.routes import queues
from tests.pictures import write_photos
from tests.running_app import until
from tests.videos import write_video

CROWD = 50  # more than the server has threads


@pytest.fixture
def http(listening):
    with httpx.Client(base_url=f"http://127.0.0.1:{listening}", trust_env=False, timeout=60) as c:
        yield c


@pytest.fixture
def ask(listening):
    """Call it to send a request. Closing the socket that it returns abandons the request."""
    with ExitStack() as clients:

        def send(address):
            client = clients.enter_context(socket.create_connection(("127.0.0.1", listening), 60))
            client.sendall(f"GET {address} HTTP/1.1\r\nhost: 127.0.0.1\r\n\r\n".encode())
            return client

        yield send


@pytest.fixture
def video(library, folder):
    write_video(folder / "a.mp4")
    library.index(folder, quick=True)
    return library.photos()[0].id


@pytest.fixture
def hold(monkeypatch):
    """Call it to make a method wait for `hold.release()`. It returns a list of the calls."""
    turns = threading.Semaphore(0)

    def patch(owner, name):
        calls, real = [], getattr(owner, name)

        def held(*arguments, **options):
            calls.append(arguments)
            turns.acquire()
            return real(*arguments, **options)

        monkeypatch.setattr(owner, name, held)
        return calls

    patch.release = turns.release
    yield patch
    turns.release(10 * CROWD)


def waiting(queue):
    return sum(not future.cancelled() for future, _ in queue.waiting.copy())


@pytest.mark.parametrize(
    ("address", "method", "queue", "threads"),
    [
        ("/photos/{id}/video/{n}", "video_piece", queues.VIDEO_PIECES, 2),
        ("/photos/{id}/large", "picture", queues.PREVIEWS, 3),
        ("/photos/{id}/playback", "playback", queues.PREVIEWS, 3),
        ("/photos/{id}/thumbnail", "thumbnail", queues.THUMBNAILS, 4),
        ("/api/search?q=red", "search", queues.QUERIES, 4),
        ("/api/download?photo={id}&places=false", "one", queues.CONVERTING_DOWNLOADS, 2),
        ("/api/download?photo={id}", "one", queues.DOWNLOADS, 4),
    ],
)
def test_a_crowd_holds_up_nothing_else_and_is_dropped_when_it_leaves(
    http, ask, hold, library, video, address, method, queue, threads
):
    started = hold(copies.Copier if method == "one" else library, method)
    clients = [ask(address.format(id=video, n=n)) for n in range(CROWD)]
    until(lambda: (len(started), waiting(queue)) == (threads, CROWD - threads))
    assert http.get("/api/status").json()["photos"] == 1
    assert http.get(f"/photos/{video}/video").is_success
    for client in clients:
        client.close()
    until(lambda: not waiting(queue))
    hold.release(CROWD)
    until(lambda: not queue.waiting)
    assert len(started) == threads


def test_the_newest_piece_is_converted_next(ask, hold, library, video):
    started = hold(library, "video_piece")
    for number in range(6):
        ask(f"/photos/{video}/video/{number}")
        running = min(number + 1, 2)
        expected = running, number + 1 - running
        until(lambda now=expected: (len(started), waiting(queues.VIDEO_PIECES)) == now)
    for count in range(3, 7):
        hold.release()
        until(lambda count=count: len(started) == count)
    assert [number for _, number in started] == [0, 1, 5, 4, 3, 2]


def convert_for_ever(source, target, *facts):
    """Runs in the decoder process, and leaves its id beside the photo."""
    source.with_name(f"{psutil.Process().pid}.pid").touch()
    time.sleep(600)


def test_a_running_conversion_is_stopped_and_leaves_nothing(
    http, ask, library, folder, tmp_path, monkeypatch
):
    write_photos(folder, 3)
    library.index(folder, quick=True)
    (scratch := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setattr(copies, "write_jpeg", convert_for_ever)
    client = ask("/api/download?places=false")
    [note] = until(lambda: list(folder.glob("*.pid")))
    assert list(scratch.iterdir())
    client.close()
    until(lambda: not psutil.pid_exists(int(note.stem)))
    until(lambda: not list(scratch.iterdir()))
    assert list(folder.glob("*.pid")) == [note]  # it did not go on to the next photo
    assert http.get(f"/photos/{library.photos()[0].id}/large").is_success


def test_many_converting_downloads_are_all_complete(http, library, folder):
    names = sorted(path.name for path in write_photos(folder, 3))
    library.index(folder, quick=True)
    with ThreadPoolExecutor(8) as pool:
        for reply in pool.map(http.get, ["/api/download?places=false"] * 8):
            archive = zipfile.ZipFile(io.BytesIO(reply.content))
            assert (sorted(archive.namelist()), archive.testzip()) == (names, None)
