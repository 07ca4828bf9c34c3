"""The server adapter's behaviour with large requests and under faults, against stand-ins."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import httpx
import numpy as np
import pytest
from qdrant_client import QdrantClient
from qdrant_client.http.exceptions import ResponseHandlingException

from picsift import Library
from picsift.catalogue.filters.selection import Conditions
from picsift.errors import InputError, LibraryError
from picsift.indexer.qdrant import server
from picsift.indexer.qdrant.protocol import Point
from picsift.indexer.qdrant.replica import BATCH
from picsift.vectors import unit
from tests.pictures import write_photo, write_photos
from tests.qdrant_stand_in import MAX_REQUEST_BYTES, qdrant_stand_in

KEY = "s3cret-key"


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(server, "RETRY_PAUSES", (0, 0))
    monkeypatch.setenv("QDRANT_API_KEY", KEY)


@pytest.mark.parametrize(
    ("statuses", "message", "pauses"),
    [
        ([503, 408, 200], None, [0, 0]),
        ([429, 200], None, [0]),
        ([(429, "7"), (503, "2"), 200], None, [7, 2]),
        ([(429, "Fri, 31 Dec 2027 23:59:59 GMT"), 200], None, [0]),
        ([(429, "3600")], "overloaded", []),
        ([503, 503, 503], "503", [0, 0]),
        ([400], "400 Bad Request: Wrong input", []),
        ([401], "QDRANT_API_KEY", []),
    ],
)
def test_retries_are_bounded_and_the_key_is_sent_but_never_shown(
    tmp_path, monkeypatch, statuses, message, pauses
):
    keys, slept = [], []
    monkeypatch.setattr(server, "time", SimpleNamespace(sleep=slept.append))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            keys.append(self.headers["api-key"])
            status = statuses[len(keys) - 1]
            self.send_response(status if isinstance(status, int) else status[0])
            if not isinstance(status, int):
                self.send_header("Retry-After", status[1])
            self.end_headers()
            said = "ok" if status == 200 else {"error": f"Wrong input, with {KEY}"}
            self.wfile.write(json.dumps({"result": {"exists": False}, "status": said}).encode())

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
    assert (keys, slept) == ([KEY] * len(statuses), pauses)


@pytest.mark.parametrize(
    ("url", "port"),
    [("https://localhost", 443), ("https://localhost:6333", 6333), ("http://localhost", 6333)],
)
def test_https_without_a_port_means_443(url, port):
    assert server.connect(url)._client.rest_uri.endswith(f"localhost:{port}")


def test_an_old_server_is_named_before_anything_is_made(tmp_path, monkeypatch):
    client = QdrantClient(":memory:")
    monkeypatch.setattr(client, "info", lambda: SimpleNamespace(version="1.9.4"))
    with pytest.raises(LibraryError, match=r"1\.9\.4.*needs 1\.19"):
        server.ServerIndex(client, "c", 4, tmp_path / "lock").reset(1)
    assert not client.get_collections().collections


def test_a_bad_url_is_refused():
    with pytest.raises(InputError, match="must look like"):
        server.connect("localhost:6333")


def index_on(stand_in, tmp_path, width, **options):
    client = server.connect(stand_in.url)
    index = server.ServerIndex(client, "c", width, tmp_path / "lock", **options)
    index.reset(1)
    return index


def test_a_full_batch_of_photos_with_regions_fits_the_servers_request_limit(tmp_path):
    regions = unit(np.random.default_rng(0).standard_normal((BATCH * 20, 192)))
    points = [Point(n, each, {"keys": []}) for n, each in enumerate(np.split(regions, BATCH))]
    with qdrant_stand_in() as stand_in:
        index = index_on(stand_in, tmp_path, 192, parts=True)
        index.write(points, [])
        assert sum(stand_in.sizes) > MAX_REQUEST_BYTES > max(stand_in.sizes)
        assert stand_in.store.count("c").count == BATCH
        assert index.query(regions[-1], 1, Conditions())[0][0] == BATCH - 1


def test_long_lists_of_ids_are_split_and_give_the_same_answer(tmp_path, monkeypatch):
    """At a thousandth of the real limit, which takes four million ids to reach."""
    monkeypatch.setattr(server, "REQUEST_BYTES", server.REQUEST_BYTES // 1000)
    vectors = unit(np.random.default_rng(0).standard_normal((100, 8)))
    stored, wanted = np.arange(100) * 200 + 10**6, range(10**6, 10**6 + 10_000)
    with qdrant_stand_in(MAX_REQUEST_BYTES // 1000) as stand_in:
        index = index_on(stand_in, tmp_path, 8)
        index.write([Point(int(n), each, {}) for n, each in zip(stored, vectors, strict=True)], [])
        found = index.query(vectors[0], 10, Conditions(ids=[*wanted, *wanted]))
        best = stored[np.argsort(-vectors[:50] @ vectors[0])[:10]]
        assert [n for n, _ in found] == best.tolist()
        index.write([], wanted)
        assert stand_in.store.count("c").count == 50
        server.remove_everywhere(server.connect(stand_in.url), "c", range(10**6, 10**6 + 20_000))
        assert stand_in.store.count("c").count == 0


@pytest.mark.parametrize(
    ("point", "status"),
    [
        ({"id": 1, "vector": {"vector": [0.5, 0.5]}}, 200),
        ({"id": 1, "vector": {"vector": [0.5, 0.5]}, "payload": {"a": "a" * 2000}}, 400),
        ({"id": 1, "vector": {"vector": [0.5]}}, 400),
        ({"id": 1, "vector": {"vector": [[0.5, 0.5]]}}, 400),
        ({"id": 1, "vector": {"vector": [0.5, None]}}, 400),
        ({"id": 1.5, "vector": {"vector": [0.5, 0.5]}}, 400),
        ({"id": 1, "vector": {"vector": [0.5, 0.5]}, "unknown": 1}, 400),
    ],
)
def test_the_stand_in_refuses_what_the_api_description_and_limits_do(tmp_path, point, status):
    with qdrant_stand_in(2000) as stand_in:
        index_on(stand_in, tmp_path, 2)
        url = f"{stand_in.url}/collections/c/points"
        assert httpx.put(url, json={"points": [point]}, trust_env=False).status_code == status


@pytest.fixture
def stand_in():
    with qdrant_stand_in() as running:
        yield running


class Flaky:
    """A client that cannot reach its server while `down`."""

    def __init__(self, url):
        self.client, self.down = server.connect(url), False

    def close(self):
        pass

    def __getattr__(self, name):
        if self.down:
            raise ResponseHandlingException(ConnectionRefusedError("refused"))
        return getattr(self.client, name)


def test_moving_to_a_server_embeds_nothing_and_an_outage_is_caught_up(
    library, folder, tiny_model, tmp_path, monkeypatch, stand_in
):
    flaky = Flaky(stand_in.url)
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
        remote.index()  # so small a search had no need of the regions
        remote.forget(folder / "p0.jpg")
        names = [each.name for each in flaky.get_collections().collections]
        assert {stand_in.store.count(name).count for name in names} == {4}
        collections = len(flaky.get_collections().collections)

    with Library(tmp_path / "second", model=tiny_model, qdrant="http://127.0.0.1") as second:
        second.index(folder / "new.jpg")
        assert len(second.search("cat")) == 1
    assert len(flaky.get_collections().collections) == 2 * collections
    stored = (path for path in library.folder.glob("catalogue*") if path.is_file())
    assert not any(KEY.encode() in path.read_bytes() for path in stored)
