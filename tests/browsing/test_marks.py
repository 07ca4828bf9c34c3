"""Favourites and hidden photos."""

import shutil

import pytest
import skimage
from PIL import Image

from picsift import Filter
from picsift.errors import InputError
from picsift.library import Spare
from tests.commands import runner
from tests.pictures import write_photo, write_photos
from tests.toy_faces import make_face_model, write_faces
from tests.trash import own_trash


def names(found):
    return sorted(each.path.stem for each in found)


def test_a_hidden_photo_is_in_no_result_until_it_is_asked_for(library, folder, tmp_path):
    secret = write_photo(folder / "secret.jpg", 9, description="zebra")
    shutil.copy(secret, folder / "secret copy.jpg")
    write_photos(folder, 4)
    library.index(folder)
    library.save_labels("pets", ["cat", "dog"])
    library.confirm("pets", [secret], ["dog"])
    library.create_album("All", library.browse())
    assert len(library.search("cat")) == 5 and library.duplicates()

    step = library.hide(secret)
    others = ["p0", "p1", "p2", "p3"]
    for found in (
        library.photos(),
        library.browse(),
        library.search("zebra"),
        library.search(like=[secret, folder / "p0.jpg"]) + library.search(like=folder / "p1.jpg"),
        library.album("All"),
        library.labelled("pets"),
        library.classify(["cat", "dog"]),
        [photo for cluster in library.cluster(2) for photo in cluster.photos],
    ):
        assert sorted({*names(found)}) == others
    assert library.labelled("pets").total == library.label_counts("pets").photos == 4
    assert (library.status().photos, library.status().hidden) == (4, 1)
    assert not library.duplicates() and not library.groups("pets")
    assert b"secret" not in library.export("pets", "csv", tmp_path / "out.csv")[0].read_bytes()

    assert [hit.photo.hidden for hit in library.search("cat", where=Filter(hidden="only"))] == [
        True
    ]
    assert len(library.search("cat", where=Filter(hidden="include"))) == 5
    with pytest.raises(InputError, match="only or include"):
        library.browse(where=Filter(hidden="yes"))
    library.undo(step)
    assert len(library.search("cat")) == 5
    [kept] = library.labelled_among("pets", [secret])
    assert (kept.label, kept.confirmed) == ("dog", True)


def test_filters_offer_nothing_that_only_a_hidden_photo_has(library, folder):
    write_photo(folder / "garden" / "rose.jpg", 1, taken="2020:06:01 12:00:00")
    secret = write_photo(folder / "clinic" / "scan.jpg", 2, taken="2020:03:01 12:00:00")
    library.index(folder)
    library.hide(secret)
    assert library.subfolders(folder) == [folder / "garden"]
    assert library.subfolders(folder, hidden=True) == [folder / "clinic", folder / "garden"]
    assert [choice.value for choice in library.choices("month")] == ["June"]
    library.hide(library.browse())
    assert library.choices("folder") == library.choices("weekday") == []
    assert len(library.browse(where=Filter(folder=folder / "clinic", hidden="only"))) == 1


def test_people_are_counted_and_offered_without_hidden_photos(
    library, folder, tmp_path, monkeypatch
):
    monkeypatch.setenv("PICSIFT_FACE_MODEL", str(make_face_model(tmp_path / "faces")))
    for number in range(3):
        write_faces(folder / f"f{number}.png", [1])
    library.index(folder)
    library.find_people()
    [person] = library.people()
    library.name_person(person.id, "Anna")
    library.hide(folder / "f0.png")
    assert library.person("Anna").photos == len(library.faces_of([person.id])) == 2
    assert library.people() == [library.person("Anna")]
    library.hide(library.browse())
    assert library.people() == library.choices("person") == []


def test_five_stars_make_a_favourite_until_the_user_says_otherwise(library, folder):
    starred, plain = write_photos(folder, 2)
    sidecar = (
        '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<r:Description xmlns:x="http://ns.adobe.com/xap/1.0/" x:Rating="5"/></r:RDF>'
    )
    starred.with_suffix(".xmp").write_text(sidecar)
    library.index(folder)
    favourites = Filter(only="favourites")
    assert names(library.browse(where=favourites)) == ["p0"]
    library.favourite(plain)
    library.favourite(starred, False)
    starred.with_suffix(".xmp").write_text(sidecar + "\n")
    library.index(folder)
    assert names(library.search("cat", where=favourites)) == ["p1"]
    library.undo()
    assert names(library.browse(where=favourites)) == ["p0", "p1"]


def test_trashing_a_copy_passes_its_marks_to_the_kept_photo(library, folder, tmp_path, monkeypatch):
    own_trash(tmp_path, monkeypatch)
    cat = Image.fromarray(skimage.data.chelsea())
    cat.save(folder / "large.jpg", quality=95)
    cat.reduce(2).save(folder / "small.jpg", quality=80)
    library.index(folder)
    small = folder / "small.jpg"
    library.favourite(small)
    library.correct(small, date="1999-12-31")
    library.create_album("Party", small)
    original, copy = library.photos()
    gone = library.trash([Spare("copy", copy, original)])
    assert names(gone) == ["small"], gone.notes
    [kept] = library.album("Party")
    assert (kept.path.name, kept.favourite, kept.taken_at.year) == ("large.jpg", True, 1999)


def test_the_command_line_hides_and_favourites(library, folder, capsys):
    first, *_ = write_photos(folder, 3)
    library.index(folder)
    run = runner(library.folder, capsys)
    assert "Favourited 1 photo." in run("favourite", first)
    assert "Hid 1 photo." in run("hide", "--only", "favourites")
    assert len(run("list", "--json")) == 2
    [hidden] = run("list", "--hidden", "only", "--json")
    assert hidden["hidden"] and hidden["favourite"]
    assert "Name the photos" in run("hide", code=2)
    assert "--folder" in run("hide", folder, code=1)
    assert "Unhid 1 photo." in run("hide", "--off", "--folder", folder)
