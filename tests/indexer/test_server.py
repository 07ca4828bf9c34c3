"""The server adapter's behaviour under faults, against a stand-in on loopback and local mode."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from qdrant_client import QdrantClient
from qdrant_client.http.exceptions import ResponseHandlingException

from picsift import Library
from picsift.errors import InputError, LibraryError
from picsift.indexer.qdrant import server
from tests.pictures import write_photo, write_photos

KEY = "s3cret-key"


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(server, "RETRY_PAUSES", (0, 0))
    monkeypatch.setenv("QDRANT_API_KEY", KEY)


@pytest.mark.parametrize(
    ("statuses", "message"),
    [([503, 503, 200], None), ([503, 503, 503], "503"), ([401], "QDRANT_API_KEY")],
)
def test_retries_are_bounded_and_the_key_is_sent_but_never_shown(tmp_path, statuses, message):
    keys = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            keys.append(self.headers["api-key"])
            self.send_response(statuses[len(keys) - 1])
            self.end_headers()
            self.wfile.write(b'{"result": {"exists": false}, "status": "ok", "time": 0}')

    with HTTPServer(("127.0.0.1", 0), Handler) as stand_in:
        threading.Thread(target=stand_in.serve_forever, args=(0.01,), daemon=True).start()
        client = server.connect(f"http://127.0.0.1:{stand_in.server_port}")
        index = server.ServerIndex(client, "c", 4, tmp_path / "lock")
        if message is None:
            assert index.cursor() is None
        else:
            with pytest.raises(LibraryError, match=message) as raised:
                index.cursor()
            assert KEY not in str(raised.value)
        stand_in.shutdown()
    assert keys == [KEY] * len(statuses)


def test_a_bad_url_is_refused():
    with pytest.raises(InputError, match="must look like"):
        server.connect("localhost:6333")


class Flaky:
    """Local mode, out of reach while `down`."""

    def __init__(self):
        self.client, self.down = QdrantClient(":memory:"), False

    def close(self):
        pass

    def __getattr__(self, name):
        if self.down:
            raise ResponseHandlingException(ConnectionRefusedError("refused"))
        return getattr(self.client, name)


def test_moving_to_a_server_embeds_nothing_and_an_outage_is_caught_up(
    library, folder, tiny_model, tmp_path, monkeypatch
):
    flaky = Flaky()
    monkeypatch.setattr(server, "connect", lambda url: flaky)
    write_photos(folder, 4)
    library.index(folder)
    with Library(library.folder, qdrant="http://127.0.0.1") as remote:
        assert remote.index().added == 0
        assert [h.path for h in remote.search("cat")] == [h.path for h in library.search("cat")]

        flaky.down = True
        write_photo(folder / "new.jpg", 9)
        report = remote.index()
        assert (report.added, "cannot be reached" in report.notes[-1]) == (1, True)
        with pytest.raises(LibraryError, match="cannot be reached"):
            remote.search("cat")
        flaky.down = False
        assert len(remote.search("cat")) == 5

    with Library(tmp_path / "second", model=tiny_model, qdrant="http://127.0.0.1") as second:
        second.index(folder / "new.jpg")
        assert len(second.search("cat")) == 1
    assert len(flaky.get_collections().collections) == 2
    stored = (path for path in library.folder.glob("catalogue*") if path.is_file())
    assert not any(KEY.encode() in path.read_bytes() for path in stored)
