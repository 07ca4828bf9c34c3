"""One contract for every index. Set PICSIFT_TEST_QDRANT to a server's URL to include it."""

import os
import secrets
from contextlib import ExitStack

import numpy as np
import pytest

from picsift.catalogue.filters.selection import Conditions
from picsift.indexer.qdrant.embedded import EmbeddedIndex
from picsift.indexer.qdrant.protocol import Point
from picsift.indexer.qdrant.server import ServerIndex, connect
from picsift.indexer.qdrant.slots import Slot
from picsift.vectors import unit
from tests.qdrant_stand_in import qdrant_stand_in

VECTORS = unit(np.random.default_rng(0).standard_normal((40, 16)))


def payload(number):
    fields = {"keys": ["root", f"f{number % 2}", f"l{number % 5}", *["missing"] * (number < 3)]}
    return fields | ({"taken": number - 20} if number % 4 else {})


@pytest.fixture(params=["embedded", "stand-in", "server"])
def reopen(request, tmp_path):
    """Opens the same index anew on each call."""
    url, name, opened = os.environ.get("PICSIFT_TEST_QDRANT"), f"test-{secrets.token_hex(4)}", []
    if request.param == "server" and not url:
        pytest.skip("PICSIFT_TEST_QDRANT names no server")
    running = ExitStack()
    if request.param == "stand-in":
        url = running.enter_context(qdrant_stand_in()).url

    def open_index(**options):
        while opened:
            opened.pop().close()
        if request.param == "embedded":
            opened.append(EmbeddedIndex(Slot(tmp_path), 16, **options))
        else:
            opened.append(ServerIndex(connect(url), name, 16, tmp_path / "replay.lock", **options))
        return opened[0]

    yield open_index
    opened.pop().close()
    if request.param == "server":
        connect(url).delete_collection(name)
    running.close()


@pytest.fixture
def index(reopen):
    index = reopen()
    assert index.cursor() is None
    index.reset(1)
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


def test_a_point_with_parts_scores_as_its_best_part(reopen):
    index = reopen(parts=True)
    index.reset(1)
    index.write([Point(n, VECTORS[4 * n : 4 * n + 1 + n % 4], payload(n)) for n in range(10)], [])
    index.commit("1:a")
    index = reopen(parts=True)
    assert index.query(VECTORS[30], 1, Conditions()) == [(7, pytest.approx(1, abs=5e-3))]
    best = [(VECTORS[4 * n : 4 * n + 1 + n % 4] @ VECTORS[30]).max() for n in range(10)]
    found = index.query(VECTORS[30], 40, Conditions((["f1"],)))
    assert [n for n, _ in found] == [n for n in np.argsort(best)[::-1] if n % 2]


def test_each_condition_and_their_conjunction_filter(index):
    assert ids(index, Conditions((["f1"],))) == list(range(1, 40, 2))
    assert ids(index, Conditions((["l0", "l99"],))) == list(range(0, 40, 5))
    assert ids(index, Conditions((["l0"], ["f1"]))) == [5, 15, 25, 35]
    assert ids(index, Conditions(taken=(-2, 3))) == [18, 19, 21, 22]
    assert ids(index, Conditions(taken=(18, None))) == [38, 39]
    assert ids(index, Conditions(none_of=("missing",))) == list(range(3, 40))
    assert ids(index, Conditions((["f1"],), ids=[1, 4, 5], none_of=("missing",))) == [5]


def test_writes_replace_and_remove_and_a_reset_empties(index):
    index.write([Point(1, VECTORS[1], payload(1) | {"keys": ["l77"]})], [2, 999])
    assert ids(index, Conditions((["l77"],))) == [1]
    assert ids(index) == [n for n in range(40) if n != 2]
    index.reset(1)
    assert (index.cursor(), ids(index)) == (None, [])


def test_a_large_index_finds_by_short_codes_and_answers_with_true_scores(tmp_path, monkeypatch):
    monkeypatch.setattr("picsift.indexer.qdrant.embedded.QUANTISED_FROM", 0)
    vectors = unit(np.random.default_rng(1).standard_normal((4000, 64)))
    index = EmbeddedIndex(Slot(tmp_path), 64)
    index.reset(1)
    index.write([Point(n, vector, payload(n)) for n, vector in enumerate(vectors)], [])
    index.commit("1:a")
    index.close()

    index = EmbeddedIndex(Slot(tmp_path), 64)
    vectors[7] = vectors[0]
    index.write([Point(7, vectors[7], payload(7))], [])
    found, scores = dict(index.query(vectors[0], 10, Conditions())), vectors @ vectors[0]
    index.close()
    assert found == pytest.approx({n: scores[n] for n in np.argsort(-scores)[:10]}, abs=2e-3)


@pytest.mark.parametrize("coarse", [False, True])
def test_a_removed_point_leaves_the_same_bytes_whatever_it_held(tmp_path, coarse):
    def bytes_after_removing(number):
        folder = tmp_path / str(number)
        index = EmbeddedIndex(Slot(folder), 16, parts=True, coarse=coarse)
        index.reset(1)
        index.write([Point(1, VECTORS[:2], payload(1))], [])
        for count in (3, 5, 2):  # more parts than before are stored at another place
            secret = {"keys": [f"secret {number}"], "taken": 10**9 + number}
            index.write([Point(2, VECTORS[8 * number :][:count], secret)], [])
            index.commit(str(count))
        index.write([], [2])
        index.commit("removed")
        index.erase_traces(2)
        index.close()
        index = EmbeddedIndex(Slot(folder), 16, parts=True, coarse=coarse)
        assert [i for i, _ in index.query(VECTORS[0], 5, Conditions(any_of=[["l1"]]))] == [1]
        index.close()
        stored = [*folder.rglob("chunk_*"), *folder.rglob("page_*")]
        return sorted(path.read_bytes()[:4096] for path in stored)

    assert bytes_after_removing(1) == bytes_after_removing(2) != []
