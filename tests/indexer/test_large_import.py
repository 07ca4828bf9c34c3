"""A large import moves work into child processes, and must store what a small one stores."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import psutil
import pytest

from picsift import Library
from picsift.child import Child, ChildFailed, Pool
from picsift.embedder import batching, regions
from picsift.embedder.batching import Batcher
from picsift.embedder.open_clip_backend import OpenClipTowers
from picsift.errors import Cancelled
from picsift.indexer import pipeline
from tests.pictures import write_photo, write_photos


@pytest.fixture
def mixed(folder):
    write_photos(folder, 6)
    write_photo(folder / "described.jpg", 10, description="A heron")
    write_photo(folder / "panorama.jpg", 11, size=(400, 48))
    (folder / "damaged.jpg").write_bytes(b"\xff\xd8\xff\xe0 not a photo")
    return folder


def stored(library):
    """All that the first pass stores, by the photo's hash."""
    queries = {
        "photos": "SELECT digest, width, height, signature, taken_at, description FROM photos",
        "findings": "SELECT digest, name, value FROM findings JOIN photos ON id = photo_id",
        "words": "SELECT digest, names, written FROM words JOIN photos ON id = words.rowid",
        "due": "SELECT digest, extractor FROM due JOIN photos ON id = photo_id",
        "vectors": "SELECT digest, vector FROM vectors JOIN photos ON id = photo_id",
        "parts": "SELECT digest, vectors, boxes FROM parts JOIN photos ON id = photo_id",
    }
    with library._services.storage.catalogue.reading() as db:
        found = {name: sorted(db.execute(query)) for name, query in queries.items()}
    thumbnails = (library.folder / ".thumbnails").rglob("*.jpg")
    return found | {"thumbnails": {path.name: path.read_bytes() for path in thumbnails}}


def test_it_stores_the_same_as_a_small_import(library, tiny_model, mixed, tmp_path, monkeypatch):
    small = library.index(mixed, quick=True)
    monkeypatch.setattr(pipeline, "MANY_FILES", 2)
    monkeypatch.setattr(pipeline, "CORES_PER_HELPER", 1)
    monkeypatch.setattr(regions, "grouped", None)  # these now run in other processes
    monkeypatch.setattr("picsift.extractors.quality.sharpness", None)
    with Library(tmp_path / "large", model=tiny_model) as large:
        report = large.index(mixed, quick=True)
        assert (report.added, report.skipped) == (8, small.skipped)
        assert stored(large) == stored(library)
        assert all(stored(large)[table] for table in ("findings", "words", "parts", "thumbnails"))


def test_the_gpus_code_fills_batches_and_gives_the_same_vectors(
    tiny_model, folder, tmp_path, monkeypatch
):
    """It runs on torch's CPU device, with the streams and the batch size of a GPU."""
    write_photos(folder, 64)
    monkeypatch.setattr(batching, "FILL_SECONDS", 60)
    towers = OpenClipTowers(tiny_model, device="cpu", exact=True)
    towers._on_gpu, sizes = True, []
    tower = towers.image()
    towers._placement.model.visual.register_forward_pre_hook(lambda _, x: sizes.append(len(x[0])))
    with (
        Library(tmp_path / "onnx", model=tiny_model, exact=True) as reference,
        Library(tmp_path / "torch", model=tiny_model, exact=True) as library,
    ):
        monkeypatch.setattr(library.embedder(), "image_tower", lambda *_: tower)
        library.index(folder, quick=True)
        monkeypatch.setattr(pipeline, "MANY_FILES", 1000)
        reference.index(folder, quick=True)
        ours, theirs = stored(library), stored(reference)
    assert sizes == [32, 32]
    assert [row[::2] for row in ours["parts"]] == [row[::2] for row in theirs["parts"]]  # boxes
    one, other = ([np.frombuffer(v, "<f2") for _, v in each["vectors"]] for each in (ours, theirs))
    assert np.array(one) == pytest.approx(np.array(other), abs=1e-3)


def test_stopping_it_leaves_no_process_or_thread_and_loses_nothing(library, folder, monkeypatch):
    def stop(progress):
        if progress.stage == "Reading photos" and progress.done == 3:
            raise Cancelled

    write_photos(folder, 12)
    monkeypatch.setattr(pipeline, "MANY_FILES", 12)
    monkeypatch.setattr(pipeline, "CORES_PER_HELPER", 1)
    children, threads = psutil.Process().children(), set(threading.enumerate())
    with pytest.raises(Cancelled):
        library.index(folder, quick=True, progress=stop)
    for thread in set(threading.enumerate()) - threads:
        thread.join(10)
        assert not thread.is_alive()
    assert set(psutil.Process().children()) <= set(children)
    assert (library.status().photos, library.index(quick=True).added) == (3, 9)


def test_work_is_done_here_when_its_helper_has_been_killed():
    with closing(Child()) as child:
        helpers = pipeline._Helpers([child])
        assert helpers.call(os.getpid) != os.getpid()
        helpers.kill()
        assert helpers.call(os.getpid) == os.getpid()


def test_a_thread_that_streams_from_the_only_child_can_still_call():
    with closing(Child()) as child:
        pool = Pool([child])
        here = os.path.dirname(__file__)
        with closing(pool.stream(os.walk, here)) as walk:
            assert (next(walk)[0], pool.call(abs, -1)) == (here, 1)
        pool.kill()
        with pytest.raises(ChildFailed):
            pool.call(abs, -1)


def test_each_caller_gets_its_own_results_from_a_shared_batch_or_its_error():
    batcher = Batcher(streams=2, batch_size=8)

    def doubled(numbers):
        return [2 * number for number in numbers]

    asked = [list(range(start, start + 1 + start % 3)) for start in range(40)]
    with ThreadPoolExecutor(20) as threads:
        assert list(threads.map(lambda a: batcher.run(doubled, a), asked)) == [*map(doubled, asked)]
        failing = [threads.submit(batcher.run, lambda _: 1 / 0, [1]) for _ in range(8)]
        assert all(isinstance(each.exception(), ZeroDivisionError) for each in failing)
