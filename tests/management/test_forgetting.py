import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pytest

from picsift import Library
from picsift.errors import InputError
from picsift.indexer.qdrant.embedded import EmbeddedIndex
from picsift.indexer.qdrant.slots import Slot
from picsift.store.storage import Storage
from tests.pictures import write_photo, write_photos
from tests.running_app import until


def names(library):
    return sorted(photo.path.name for photo in library.photos(missing=True))


def test_dropping_one_photo_brings_no_forgotten_drop_back(library, folder):
    jpegs = [path.read_bytes() for path in write_photos(folder, 3)]
    library.receive("a.jpg", jpegs[:1])
    library.receive("trip/b.jpg", jpegs[1:2])
    library.index()
    library.forget(library.dropped_folder)
    library.receive("c.jpg", jpegs[2:])
    library.index()
    assert names(library) == ["c.jpg"]
    library.receive("a.jpg", jpegs[:1])
    library.index()
    assert names(library) == ["a.jpg", "c.jpg"]


def test_a_forgotten_top_folder_stays_out_when_its_parent_is_indexed(library, folder):
    write_photos(folder / "top", 2)
    write_photo(folder / "kept.jpg", 7)
    library.index(folder / "top")
    library.forget(folder / "top")
    library.index(folder)
    assert names(library) == ["kept.jpg"]
    assert library.index(folder / "top").added == 2


@pytest.mark.parametrize("forgotten", ["inner/gone.jpg", "inner"])
@pytest.mark.parametrize("renamed", ["top", "top/inner"])
def test_what_is_forgotten_stays_so_through_a_rename(library, folder, embedded, forgotten, renamed):
    write_photo(folder / "top" / "inner" / "gone.jpg", 1)
    write_photo(folder / "top" / "kept.jpg", 2)
    library.index(folder / "top")
    library.forget(folder / "top" / forgotten)
    (folder / renamed).rename((folder / renamed).with_name("new"))
    [top] = folder.iterdir()
    for _ in range(2):
        assert library.index(top).excluded == 1
        assert (names(library), len(embedded)) == (["kept.jpg"], 2)
    [gone] = top.glob("*/gone.jpg")
    assert library.index(gone if "." in forgotten else gone.parent).added == 1
    library.index()
    assert names(library) == ["gone.jpg", "kept.jpg"]


def test_forgetting_one_copy_never_costs_the_other(library, folder):
    write_photo(folder / "a" / "one.jpg", 1)
    shutil.copy(folder / "a" / "one.jpg", folder / "a" / "two.jpg")
    library.index(folder)
    library.forget(folder / "a" / "one.jpg")
    (folder / "a" / "one.jpg").unlink()
    (folder / "a").rename(folder / "b")
    library.index()
    assert [photo.path for photo in library.photos()] == [folder / "b" / "two.jpg"]


def test_a_copy_of_a_forgotten_card_is_taken_in(library, folder):
    write_photos(folder / "card", 2)
    (folder / "home").mkdir()
    library.index([folder / "card", folder / "home"])
    library.forget(folder / "card")
    shutil.move(folder / "card", folder / "home")
    assert library.index().added == 2


@pytest.mark.parametrize("at", [0, 8])
def test_a_folder_forgotten_while_it_is_indexed_stops_arriving(library, folder, monkeypatch, at):
    monkeypatch.setattr("picsift.indexer.passes.COMMIT_FILES", 4)
    write_photos(folder, 20)
    waiting = [folder]

    def forget(progress):
        reached = progress.stage == "Reading photos" and progress.done >= at
        if waiting and (reached or not at):
            library.forget(waiting.pop())

    library.index(folder, progress=forget)
    library.rescan(folder)
    assert (waiting, names(library), library.folders()) == ([], [], [])
    assert list(library.folder.glob(".thumbnails/*/*.jpg")) == []


@pytest.mark.parametrize("how", ["file", "folder", "excluded"])
def test_no_trace_stays_on_disk(library, folder, tiny_model, monkeypatch, how):
    write_photos(folder, 30)
    tags = {"description": "Marrowgate clinic", "taken": "2011:03:13 07:06:40"}
    path = write_photo(folder / "sub" / "quillfeather.jpg", 99, **tags)
    library.index(folder)
    photo = library.photos()[-1]
    vector = library.vectors([photo.id])[0]
    traces = [b"quillfeather", b"arrowgate", photo.digest.encode()]
    traces += [(1_300_000_000).to_bytes(8, "little")]  # when it was taken, in the search index
    traces += [vector.astype(kind).tobytes()[:24] for kind in (np.float16, np.float32)]

    def found():
        stored = b"".join(p.read_bytes() for p in library.folder.rglob("*") if p.is_file())
        return [trace for trace in traces if trace in stored]

    library.close()
    assert found()[:5] == traces[:5]
    monkeypatch.delattr(EmbeddedIndex, "reset")  # so nothing below may rebuild an index
    with Library(library.folder, model=tiny_model) as opened:
        if how != "folder":  # so that an index which is not open is erased too
            opened.search("cat")
        if how == "excluded":
            opened.index(folder, exclude="sub")
        else:
            opened.forget(path if how == "file" else path.parent)
            assert found() == []
    assert found() == []
    with Library(library.folder, model=tiny_model) as opened:
        opened.index()
        assert len(opened.search("cat", limit=99)) == 30


@pytest.fixture
def to_forget(library, folder, monkeypatch):
    """Gives a photo's path, and a function that lists its traces in the library's files."""
    monkeypatch.setattr("picsift.store.storage.FIRST_RETRY_SECONDS", 0.05)
    monkeypatch.setattr("picsift.catalogue.scrubbing._PATIENCE_SECONDS", 0.05)
    write_photos(folder, 3)
    path = write_photo(folder / "quillfeather.jpg", 99)
    library.index(folder, quick=True)
    [photo] = [each for each in library.photos() if each.path == path]
    vector = library.vectors([photo.id])[0].astype(np.float16).tobytes()[:24]
    assert library.thumbnail(photo.id)
    library.close()

    def traces():
        found = list(library.folder.glob(f".thumbnails/*/*{photo.digest[8:]}*"))
        for file in [*library.folder.glob("*.sqlite*"), *library.folder.rglob("chunk_*")]:
            with file.open("rb") as opened:
                stored = opened.read(4 << 20)
            found += [file] if b"quillfeather" in stored or vector in stored else []
        return found

    assert len(traces()) == 3
    return path, traces


@pytest.mark.parametrize("obstacle", ["a reader", "a locked index"])
def test_traces_are_erased_once_other_work_is_out_of_the_way(library, to_forget, obstacle):
    path, traces = to_forget
    with Library(library.folder) as opened:
        with ExitStack() as others:
            if obstacle == "a reader":
                db = others.enter_context(opened._services.storage.catalogue.reading())
                db.column("SELECT id FROM photos")
            else:
                for index in library.folder.glob("qdrant/*"):
                    others.callback(Slot(index).claim().release)
            opened.forget(path)
            assert traces()
        until(lambda: not traces(), 20)


def test_an_interrupted_forgetting_is_finished_on_the_next_start(library, to_forget, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    path, traces = to_forget
    with monkeypatch.context() as patch:
        patch.setattr("picsift.indexer.space.Spaces.remove_from_server", interrupt)
        patch.setattr(Storage, "close", lambda storage: storage.catalogue.close())
        with pytest.raises(KeyboardInterrupt), Library(library.folder) as killed:
            killed.forget(path)
    assert traces()
    with Library(library.folder):
        until(lambda: not traces(), 20)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_lets_a_process_close_what_it_has_open(name):
    script = f"""
import signal, time
from picsift.signals import exit_on_signals
signal.signal(signal.SIGHUP, signal.SIG_DFL)
exit_on_signals()
try:
    signal.raise_signal(signal.{name})
    time.sleep(30)
finally:
    print("closed")
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout) == (128 + signal.SIGTERM, "closed\n")


@pytest.mark.parametrize("watched", [False, True])
def test_a_forgotten_folder_that_is_renamed_takes_in_no_new_photos(library, folder, watched):
    write_photo(folder / "kept.jpg", 1)
    write_photos(folder / "private", 2, first=2)
    library.index(folder, quick=True)
    library.forget(folder / "private")
    write_photo(folder / "private/before.jpg", 5)
    new = (folder / "private").rename(folder / "secret")
    library.rescan([new, *new.iterdir()] if watched else folder)
    later = write_photo(new / "later.jpg", 6)
    library.rescan(later if watched else folder)
    assert (names(library), library.status().exclusions) == (["kept.jpg"], [(new, "")])


def test_one_thing_that_was_left_out_can_be_brought_back(library, folder):
    paths = ["a.jpg", "b.jpg", "one/c.jpg", "two/d.jpg", "e.scan.jpg", "f.draft.jpg"]
    a, b, c, d, *_ = (write_photo(folder / name, seed) for seed, name in enumerate(paths))
    library.index(folder, exclude=["*.scan.jpg", "*.draft.jpg"], quick=True)
    library.forget([a, b, c.parent, d.parent])
    assert library.forgotten_files() == [a, b]
    for item in ([a], [c.parent], [folder, "*.scan.jpg"]):
        library.bring_back(*item)
    library.rescan(folder)
    assert (names(library), library.folders()) == (["a.jpg", "c.jpg", "e.scan.jpg"], [folder])
    with pytest.raises(InputError, match="not left out"):
        library.bring_back(a)


@pytest.mark.parametrize("scanned_again", [False, True])
def test_a_forgotten_photos_cells_leave_the_filters(library, folder, scanned_again):
    *kept, secret = write_photos(folder, 13)
    rows = [*(f"{path.name},a photo,Ann" for path in kept), f"{secret.name},a photo,Zebedee"]
    (folder / "metadata.csv").write_text("\n".join(["file_name,caption,owner", *rows]))
    library.index(folder, quick=True)
    assert len(library.choices("column")) > 1
    library.forget(secret)
    if scanned_again:
        library.index(quick=True)
    offered = {each.value: each.count for each in library.choices("column")}
    assert {v: n for v, n in offered.items() if v.startswith("owner")} == {"owner=Ann": 12}
    library.close()
    assert b"Zebedee" not in (library.folder / "catalogue.sqlite").read_bytes()


@pytest.mark.parametrize(
    ("forgotten", "deleted", "left"),
    [("jpeg/a.jpg", False, []), ("jpeg/a.jpg", True, ["a.dng"]), ("jpeg", False, ["a.dng"])],
)
def test_a_shot_is_forgotten_with_its_raw_file(library, folder, forgotten, deleted, left):
    jpeg = write_photo(folder / "jpeg" / "a.jpg", 1)
    write_photo(folder / "raw" / "a.dng", 2)
    library.index(folder, quick=True)
    assert [each.path for each in library.browse()] == [jpeg]
    if deleted:
        jpeg.unlink()
        library.index(quick=True)
    library.forget(folder / forgotten)
    library.index(quick=True)
    assert names(library) == left


@pytest.mark.parametrize("renamed", ["top", "top/trip"])
def test_what_is_left_out_follows_a_renamed_folder(library, folder, renamed):
    top = folder / "top"
    for seed, name in enumerate(["kept", "private/a", "one/b", "gone/c", "retagged"]):
        write_photo(top / "trip" / f"{name}.jpg", seed)
    library.index(top, exclude=["private", str(top / "trip" / "one")], quick=True)
    library.forget([top / "trip" / "gone", top / "trip" / "retagged.jpg"])
    write_photo(top / "trip" / "retagged.jpg", 4, description="Other bytes")
    write_photo(top / "trip" / "gone" / "later.jpg", 5)
    new = (folder / renamed).rename((folder / renamed).with_name("new"))
    for named in (new if renamed == "top" else None, None):
        report = library.index(named, quick=True)
        assert (names(library), report.added, report.new) == (["kept.jpg"], 0, 0)


def test_a_moved_folders_exclusion_costs_no_photo_at_its_new_place(library, folder):
    write_photo(folder / "card" / "trip" / "a.jpg", 1)
    write_photo(folder / "home" / "private" / "b.jpg", 2)
    library.index(folder / "card", exclude="private", quick=True)
    library.index(folder / "home", quick=True)
    (folder / "card" / "trip").rename(folder / "home" / "trip")
    (folder / "card").rmdir()
    for _ in range(2):
        library.index(quick=True)
    assert names(library) == ["a.jpg", "b.jpg"]
