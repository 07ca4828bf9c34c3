import pytest
from PIL import Image

from tests.people.seen import faces_in
from tests.trash import own_trash


@pytest.fixture
def copy(family, folder, tmp_path, monkeypatch):
    """Of the photo with people 1 and 2."""
    own_trash(tmp_path, monkeypatch)
    Image.open(folder / "2.png").save(folder / "copy.webp", lossless=True)
    family.index(folder)
    return folder / "copy.webp"


def names(library, path):
    return [face.name for face in sorted(faces_in(library, path), key=lambda face: face.box)]


def trash(library, path):
    assert len(library.trash([each for each in library.spares() if each.path == path])) == 1


@pytest.mark.parametrize("off", [False, True])
def test_a_name_passes_from_a_trashed_copy(family, folder, copy, off):
    right = max(faces_in(family, copy), key=lambda face: face.box)
    family.name_faces([right.id], "Dad")
    if off:
        family.forget_faces()
    trash(family, copy)
    family.find_people()
    assert names(family, folder / "2.png") == [None, "Dad"]
    assert max(faces_in(family, folder / "2.png"), key=lambda face: face.box).confirmed


def test_a_correction_passes_too_and_can_be_undone(family, folder, copy):
    left = min(faces_in(family, copy), key=lambda face: face.box)
    family.name_person(left.person, "Mum")
    family.name_faces([left.id], "Aunt")
    trash(family, copy)
    assert names(family, folder / "2.png") == ["Aunt", None]
    family.undo_people()
    assert names(family, folder / "2.png") == ["Mum", None]
