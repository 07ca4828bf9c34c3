"""A library stored in format 1 must open, whole, in every release. Never remake the fixture."""

from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest

from picsift import Filter, Label, Library
from picsift.catalogue import Catalogue
from picsift.catalogue.indexing import stored_vectors
from picsift.catalogue.search import word_search
from picsift.embedder import Embedder
from picsift.library import Search
from tests.formats import unpack_catalogue

ROOT = Path("/format-1/photos")


@pytest.fixture
def stored(tmp_path):
    unpack_catalogue(1, tmp_path)
    with Library(tmp_path) as library:
        yield library


def name(photo):
    return photo.path.relative_to(ROOT).as_posix()


def test_every_photo_and_folder_is_there(stored):
    assert [(name(p), p.width, p.taken_at, p.missing) for p in stored.photos(missing=True)] == [
        ("IMG_0001.jpg", 64, datetime(2020, 1, 2, 3, 4, 5), False),
        ("café.jpg", 40, None, False),
        ("trip/c.jpg", 64, None, False),
        ("trip/copy.jpg", 64, datetime(2020, 1, 2, 3, 4, 5), False),
        ("trip/gone.jpg", 64, None, True),
    ]
    status = stored.status()
    assert (status.folders, status.exclusions) == ([ROOT], [(ROOT, "private")])
    assert [(m.name, m.current, m.photos) for m in stored.models()] == [
        ("/format-1/model", True, 3)
    ]


def test_every_label_and_saved_search_is_there(stored):
    pets = stored.label_set("pets")
    assert pets.labels == (Label("cat"), Label("dog", ("a dog", "a puppy")))
    assert pets.rule.allow_none
    assert [(name(each), each.label, each.confirmed) for each in stored.labelled("pets")] == [
        ("IMG_0001.jpg", "dog", True),
        ("café.jpg", None, True),
        ("trip/c.jpg", "cat", True),
        ("trip/copy.jpg", "dog", True),
    ]
    gone = stored.photos(missing=True)[-1].id
    assert stored.labels_of([gone]) == {gone: ["dog"]}
    search = Search(
        text="a dog", avoid="snow", like=(1,), where=Filter(since="2020-06"), sort="date"
    )
    assert stored.saved_searches() == {"Summer dogs": search}


def test_vectors_and_words_are_there(stored):
    with (
        closing(Catalogue(stored.folder / "catalogue.sqlite")) as catalogue,
        catalogue.reading() as db,
    ):
        _, [vector] = stored_vectors.of_photos(db, [1], "89b46ab0849687cfbd0a47bb5132a91b", 64)
        assert vector[:3] == pytest.approx([0.0428772, 0.0516052, -0.2878418], abs=1e-6)
        assert word_search.with_all(db, ["harbour"], ["written"]) == {1}
        assert word_search.with_code(db, "AB-1234", word_search.ALL) == {stored.photos()[1].id}


def test_the_default_models_fingerprint_still_names_its_stored_vectors():
    assert Embedder().info.image_fingerprint == "55aa9f6a093960b87da93e7a6d33a5aa"
