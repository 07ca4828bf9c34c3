"""What format 1 got wrong or did not keep is put right when it is opened."""

import sqlite3
from contextlib import closing

import pytest

from picsift import Library
from tests.formats import unpack_catalogue
from tests.pictures import write_photo


@pytest.fixture
def catalogue(tmp_path):
    return unpack_catalogue(1, tmp_path / "old")


def as_released(catalogue, script):
    with closing(sqlite3.connect(catalogue)) as db:
        db.executescript(f"PRAGMA foreign_keys = ON; PRAGMA secure_delete = OFF; {script}")


def test_what_it_forgot_is_erased_and_stays_out(catalogue, folder, tiny_model):
    secret, kept = write_photo(folder / "secret.jpg", 1), write_photo(folder / "kept.jpg", 2)
    as_released(catalogue, "DELETE FROM photos WHERE id = 1")
    as_released(catalogue, f"INSERT INTO exclusions VALUES (x'{bytes(secret).hex()}', x'')")
    assert b"IMG_0001" in catalogue.read_bytes()
    with Library(catalogue.parent, model=tiny_model) as library:
        library.index(folder, quick=True)
        assert [each.path for each in library.photos() if each.path.parent == folder] == [kept]
    assert [word for word in (b"secret", b"IMG_0001") if word in catalogue.read_bytes()] == []


def test_an_album_goes_to_the_photo_that_a_retag_made(catalogue):
    as_released(
        catalogue,
        "INSERT INTO photos (id, digest, width, height, signature)"
        " SELECT 77, 'retagged', width, height, signature FROM photos WHERE id = 1;"
        " UPDATE files SET photo_id = 77 WHERE photo_id = 1",
    )
    with Library(catalogue.parent) as library:
        assert library.saved_searches()["Summer dogs"].like == (77,)


def test_switching_back_goes_to_the_model_that_it_used_last(catalogue):
    for name in ("/a", "/z", "/m", "/format-1/model"):
        as_released(catalogue, f"REPLACE INTO models VALUES (CAST('{name}' AS BLOB), 'space')")
    with Library(catalogue.parent) as library:
        assert library.previous_model() == "/m"
