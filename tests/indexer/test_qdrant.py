"""One contract for every index. Set PICSIFT_TEST_QDRANT to a server's URL to include it."""

import os
import secrets

import numpy as np
import pytest
from qdrant_client import QdrantClient

from picsift.indexer.qdrant.embedded import EmbeddedIndex
from picsift.indexer.qdrant.protocol import HEAD, Conditions, Point
from picsift.indexer.qdrant.server import ServerIndex, connect
from picsift.vectors import unit

VECTORS = unit(np.random.default_rng(0).standard_normal((40, 16)))


def payload(number):
    fields = {
        "folders": ["root", f"f{number % 2}"],
        "labels": [number % 5],
        "missing": int(number < 3),
    }
    return fields | {"orientation": "square"} | ({"taken": number - 20} if number % 4 else {})


@pytest.fixture(params=["embedded", "local mode", "server"])
def reopen(request, tmp_path):
    """Opens the same index anew on each call."""
    url, name, opened = os.environ.get("PICSIFT_TEST_QDRANT"), f"test-{secrets.token_hex(4)}", []
    if request.param == "server" and not url:
        pytest.skip("PICSIFT_TEST_QDRANT names no server")

    def open_index(**options):
        while opened:
            opened.pop().close()
        if request.param == "embedded":
            opened.append(EmbeddedIndex(tmp_path, 16, **options))
        else:
            client = connect(url) if request.param == "server" else QdrantClient(path=tmp_path)
            opened.append(ServerIndex(client, name, 16, tmp_path / "replay.lock", **options))
        return opened[0]

    yield open_index
    opened.pop().close()
    if request.param == "server":
        connect(url).delete_collection(name)


@pytest.fixture
def index(reopen):
    index = reopen()
    assert index.cursor() is None
    index.reset()
    index.write([Point(n, vector, payload(n)) for n, vector in enumerate(VECTORS)], [])
    index.commit("1:a")
    return index


def ids(index, where=Conditions()):  # noqa: B008
    return sorted(point for point, _ in index.query(VECTORS[0], 100, where))


def test_points_and_cursor_outlast_the_process_and_rank_by_cosine(index, reopen):
    index = reopen()
    assert index.cursor() == "1:a"
    found, cosines = index.query(VECTORS[7], 5, Conditions()), VECTORS @ VECTORS[7]
    assert [point for point, _ in found] == np.argsort(-cosines)[:5].tolist()
    assert [score for _, score in found] == pytest.approx(np.sort(cosines)[:-6:-1], abs=2e-3)


def test_a_heads_vectors_rank_and_filter_apart_from_the_image_vectors(reopen):
    index, derived = reopen(head=True), VECTORS[::-1]
    index.reset()
    index.write([Point(n, VECTORS[n], payload(n), derived[n]) for n in range(40)], [])
    index.commit("1:a")
    index = reopen(head=True)
    assert index.query(VECTORS[7], 1, Conditions()) == [(7, pytest.approx(1, abs=2e-3))]
    assert index.query(VECTORS[7], 1, Conditions(), HEAD) == [(32, pytest.approx(1, abs=2e-3))]
    found = index.query(VECTORS[7], 40, Conditions((("folders", ["f1"]),)), HEAD)
    assert [n for n, _ in found] == [n for n in np.argsort(-derived @ VECTORS[7]) if n % 2]


def test_each_condition_and_their_conjunction_filter(index):
    assert ids(index, Conditions((("folders", ["f1"]),))) == list(range(1, 40, 2))
    assert ids(index, Conditions((("labels", [0, 99]),))) == list(range(0, 40, 5))
    assert ids(index, Conditions(taken=(-2, 3))) == [18, 19, 21, 22]
    assert ids(index, Conditions(taken=(18, None))) == [38, 39]
    assert ids(index, Conditions(hide_missing=True)) == list(range(3, 40))
    assert ids(index, Conditions((("folders", ["f1"]),), ids=[1, 4, 5], hide_missing=True)) == [5]


def test_writes_replace_and_remove_and_a_reset_empties(index):
    index.write([Point(1, VECTORS[1], payload(1) | {"labels": [77]})], [2, 999])
    assert ids(index, Conditions((("labels", [77]),))) == [1]
    assert ids(index) == [n for n in range(40) if n != 2]
    index.reset()
    assert (index.cursor(), ids(index)) == (None, [])
