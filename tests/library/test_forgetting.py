import shutil

import numpy as np
import pytest

from picsift import Library
from tests.pictures import write_photo, write_photos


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
def test_no_trace_stays_on_disk(library, folder, tiny_model, how):
    write_photos(folder, 30)
    path = write_photo(folder / "sub" / "quillfeather.jpg", 99, description="Marrowgate clinic")
    library.index(folder)
    photo = library.photos()[-1]
    vector = library.vectors([photo.id])[0]
    traces = [b"quillfeather", b"arrowgate", photo.digest.encode()]
    traces += [vector.astype(kind).tobytes()[:24] for kind in (np.float16, np.float32)]

    def found():
        stored = b"".join(p.read_bytes() for p in library.folder.rglob("*") if p.is_file())
        return [trace for trace in traces if trace in stored]

    library.close()
    assert found()[:4] == traces[:4]
    with Library(library.folder, model=tiny_model) as opened:
        opened.search("cat")
        if how == "excluded":
            opened.index(folder, exclude="sub")
        else:
            opened.forget(path if how == "file" else path.parent)
    assert found() == []
    with Library(library.folder, model=tiny_model) as opened:
        opened.index()
        assert len(opened.search("cat", limit=99)) == 30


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
