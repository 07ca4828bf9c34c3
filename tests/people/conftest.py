import pytest

from tests.toy_faces import make_face_model, write_family


@pytest.fixture(scope="package")
def face_model(tmp_path_factory):
    return make_face_model(tmp_path_factory.mktemp("face-model"))


@pytest.fixture(autouse=True)
def chosen_face_model(face_model, monkeypatch):
    monkeypatch.setenv("PICSIFT_FACE_MODEL", str(face_model))


@pytest.fixture
def library(library):
    library.turn("text", False)  # it would take most of the time
    return library


@pytest.fixture
def family(library, folder):
    """A library of `write_family`, with its people found."""
    write_family(folder)
    library.index(folder)
    library.find_people()
    return library
