"""An edited photo is the same photo, and what depends on a photo or folder follows it."""

import os
import shutil

import pytest
from PIL import Image, ImageEnhance, ImageOps

from picsift import Filter, Library
from picsift.errors import InputError
from picsift.library import Search
from tests.heads import make_head
from tests.pictures import picture, write_photo, write_photos

EDITS = {
    "retagged": lambda path: write_photo(path, 0, description="Tagged elsewhere"),
    "turned": lambda path: Image.open(path).rotate(90, expand=True).save(path),
    "mirrored": lambda path: ImageOps.mirror(Image.open(path)).save(path),
    "brightened": lambda path: ImageEnhance.Brightness(Image.open(path)).enhance(1.05).save(path),
}


@pytest.fixture
def taught(library, folder):
    """A photo with a label, a group and an album."""
    path = write_photos(folder, 3)[0]
    library.index(folder)
    photo_id = library.photos()[0].id
    library.save_labels("pets", ["cat", "dog"])
    library.confirm("pets", [path], "dog")
    library.enrol("Rex", [path])
    library.save_search("Like Rex", Search(like=(photo_id,)))
    return path, photo_id


def confirmed(library):
    return {(each.id, each.label) for each in library.labelled("pets") if each.confirmed}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_keeps_the_id_and_all_that_hangs_on_it(library, taught, edit):
    path, photo_id = taught
    EDITS[edit](path)
    assert library.index().added == 1
    photo = library.photos()[0]
    assert (photo.id, (photo.width, photo.height)) == (photo_id, Image.open(path).size)
    assert confirmed(library) == {(photo_id, "dog")}
    assert [group.photo_ids for group in library.groups()] == [(photo_id,)]
    [best] = library.search(like=library.saved_searches()["Like Rex"].like, limit=1)
    assert (best.path, len(list(library.folder.glob(".thumbnails/*/*.jpg")))) == (path, 3)
    shape = "portrait" if edit == "turned" else "landscape"
    assert path in [hit.path for hit in library.search("cat", where=Filter(orientation=shape))]


@pytest.mark.parametrize("thumbnails", ["kept", "lost"])
def test_a_crop_of_a_real_photo_is_that_photo_and_its_neighbour_is_not(
    library, folder, sample_photos, thumbnails
):
    first = Image.open(sample_photos / "e.png").convert("RGB")
    first.save(folder / "a.jpg")
    library.index(folder)
    ids = [library.photos()[0].id]
    edited = first.rotate(4).crop((60, 40, 650, 460))
    if thumbnails == "lost":  # as after restoring a backup: the signature knows a retag or a turn
        shutil.rmtree(library.folder / ".thumbnails")
        edited = first.rotate(90, expand=True)
    for image in (edited, Image.open(sample_photos / "f.png").convert("RGB")):
        image.save(folder / "a.jpg")
        library.index(folder)
        ids.append(library.photos()[0].id)
    assert ids[0] == ids[1] != ids[2]


def test_another_picture_is_another_photo_and_the_first_can_return(library, taught):
    path, photo_id = taught
    original = path.read_bytes()
    ImageOps.invert(picture(0)).save(path)
    library.index()
    assert library.photos()[0].id != photo_id
    assert (confirmed(library), library.groups()) == (set(), [])
    path.write_bytes(original)
    library.index()
    assert confirmed(library) == {(photo_id, "dog")}


def test_an_edited_copy_inherits_and_the_other_stays_the_photo(library, folder, taught):
    path, photo_id = taught
    shutil.copy(path, folder / "z.jpg")
    library.index()
    EDITS["retagged"](folder / "z.jpg")
    library.index()
    first, *_, copy = library.photos()
    assert confirmed(library) == {(photo_id, "dog"), (copy.id, "dog")}
    assert first.id == photo_id != copy.id


def test_two_copies_edited_alike_stay_one_photo(library, folder, taught):
    path, photo_id = taught
    shutil.copy(path, folder / "z.jpg")
    library.index()
    for each in (path, folder / "z.jpg"):
        EDITS["retagged"](each)
    library.index()
    assert [photo.id for photo in library.photos()].count(photo_id) == 2


def test_an_edit_that_keeps_size_and_time_is_seen(library, folder, monkeypatch):
    path = write_photo(folder / "a.jpg", 1, description="harbour")
    library.index(folder)

    def retag(word):
        before = path.stat()
        write_photo(path, 1, description=word)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert path.stat().st_size == before.st_size

    retag("orchard")
    assert library.index().added == 1
    for module in ("scan", "visits"):  # a file system with no time of last change
        stamp = lambda status: (status.st_size, status.st_mtime_ns, 0)  # noqa: E731
        monkeypatch.setattr(f"picsift.indexer.{module}.stamp_of", stamp)
    library.index()
    retag("meadows")
    assert (library.index().added, library.index(reread=True).added) == (0, 1)


def test_an_album_follows_its_folder_and_outlives_what_it_names(library, folder):
    first, second = write_photos(folder / "trip" / "day 1", 2)
    library.index(folder)
    ids = tuple(photo.id for photo in library.photos())
    library.save_search("Trip", Search(where=Filter(folder=folder / "trip")))
    library.save_search("Both", Search(like=ids))
    (folder / "trip").rename(folder / "Italy")
    library.index()
    assert len(library.browse(where=library.saved_searches()["Trip"].where)) == 2

    library.forget(folder / "Italy" / "day 1" / first.name)
    assert library.saved_searches()["Both"].like == ids[1:]
    library.forget(folder / "Italy")
    with pytest.raises(InputError, match="no photos in"):
        library.browse(where=library.saved_searches()["Trip"].where)
    for name in list(library.saved_searches()):
        library.remove_search(name)
    assert (library.saved_searches(), second.exists()) == ({}, False)


def test_a_moved_library_keeps_the_model_in_its_own_folder(tmp_path, folder, tiny_model):
    write_photos(folder, 2)
    with Library(tmp_path / "old") as library:
        library.use_model(shutil.copytree(tiny_model, library.folder / "models" / "mine"))
        library.index(folder)
    with Library((tmp_path / "old").rename(tmp_path / "new")) as library:
        assert [model.name for model in library.models()] == [
            str(library.folder / "models" / "mine")
        ]
        assert len(library.search("cat")) == 2


@pytest.mark.parametrize(("inside", "carry"), [(True, shutil.copytree), (False, shutil.move)])
def test_a_head_follows_its_base_when_the_library_moves(tmp_path, tiny_model, inside, carry):
    with Library(tmp_path / "old") as library:
        base = shutil.copytree(tiny_model, library.folder / "models" / "mine")
        library.use_model(make_head((base.parent if inside else tmp_path) / "head", base))
    with Library(carry(tmp_path / "old", tmp_path / "new")) as library:
        assert library.embedder().head.base == str(library.folder / "models" / "mine")


def test_a_copy_of_a_library_leaves_the_originals_head_alone(tmp_path, tiny_model):
    with Library(tmp_path / "old") as library:
        base = shutil.copytree(tiny_model, library.folder / "models" / "mine")
        library.use_model(make_head(tmp_path / "head", base))
    with Library(shutil.copytree(tmp_path / "old", tmp_path / "new")) as library:
        assert library.embedder().head.base == str(base)


def test_a_card_that_was_copied_and_unplugged_is_still_followed(library, folder):
    write_photos(folder / "card", 2)
    library.index(folder / "card")
    shutil.copytree(folder / "card", folder / "copy")
    (folder / "card").rename(folder / "away")
    library.index(folder / "copy")
    library.index()
    write_photo(folder / "away" / "new.jpg", 9)
    (folder / "away").rename(folder / "card")
    library.index()
    assert folder / "card" / "new.jpg" in [photo.path for photo in library.photos()]


@pytest.mark.parametrize("interrupted", ["switching", "indexing"])
def test_a_photo_indexed_during_a_switch_is_found(library, folder, other_model, interrupted):
    write_photos(folder / "a", 2)
    library.index(folder / "a")
    late = write_photo(folder / "b" / "late.jpg", 9)
    with Library(library.folder) as one, Library(library.folder) as other:
        jobs = {
            "switching": lambda **told: one.use_model(other_model, **told),
            "indexing": lambda **told: other.index(late, **told),
        }

        def meanwhile(progress):
            if progress.stage == "Reading photos" and jobs:
                jobs.popitem()[1]()

        jobs.pop(interrupted)(progress=meanwhile)
        assert (not jobs, one.status().model) == (True, str(other_model))
        assert late in [hit.path for hit in one.search("cat")]
