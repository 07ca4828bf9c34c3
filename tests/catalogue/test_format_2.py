"""A library stored in format 2 must open, whole, in every release. Never remake the fixture."""

from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest

from picsift import Filter, Library
from picsift.catalogue import Catalogue, cluster_names
from picsift.catalogue.indexing import stored_vectors
from picsift.catalogue.search import word_search
from picsift.library import Search
from tests.formats import unpack_catalogue

ROOT = Path("/format-2/photos")
MUG, NOTE, FILM = 4, 6, 16


@pytest.fixture
def stored(tmp_path):
    unpack_catalogue(2, tmp_path)
    with Library(tmp_path) as library:
        yield library


def names(photos):
    return [photo.path.relative_to(ROOT).as_posix() for photo in photos]


def test_photos_videos_columns_and_settings_are_there(stored):
    status, film = stored.status(), stored.photo(FILM)
    assert (status.photos, status.forgotten, status.exclusions) == (15, 1, [(ROOT, "private")])
    assert (film.kind, film.duration, film.place) == ("video", 12, "Lisbon, Portugal")
    assert film.taken_at == datetime(2016, 6, 4, 12)
    assert stored.photo(MUG).columns["SKU"] == "AB-1000"
    assert {each.name for each in stored.passes() if each.on} == {"moments", "faces", "closer"}
    [line] = stored.text_of(NOTE)
    assert (line.text, line.box) == ("Serial KX-48213", (0.05, 0.125, 0.44808, 0.20278))


def test_people_and_what_was_decided_on_them_are_there(stored):
    people = [(person.name, person.photos) for person in stored.people()]
    assert people == [("Mum", 5), ("Dad", 3), (None, 2), (None, 1)]
    assert len(stored.people(hidden=True)) == 1
    with_dad = names(stored.photos(where=Filter(person="Dad")))
    assert with_dad == ["family/2.png", "family/3.png", "family/4.png"]
    assert stored.latest_decision().summary == "Took a face from Dad."


def test_labels_groups_and_albums_are_there(stored):
    confirmed = [each for each in stored.labelled("pets") if each.confirmed]
    assert names(confirmed) == ["shop/0.jpg", "shop/1.jpg"]
    assert [each.label for each in confirmed] == ["dog", None]
    assert [(group.name, group.photo_ids) for group in stored.groups()] == [("Mugs", (1, 2))]
    assert stored.undoable()[0].title == "rejecting 1 photo in “Groups”"
    assert stored.saved_searches() == {
        "Handle": Search(like=(MUG,), crop=(0.1, 0.2, 0.5, 0.6)),
        "Mum by the sea": Search(text="sea", right=(15,), wrong=(14,), where=Filter(person="Mum")),
    }
    assert stored.cluster_count() == 2


def test_vectors_parts_and_words_are_there(stored):
    space, regions = "89b46ab0849687cfbd0a47bb5132a91b", "b9713d14769b5f224dca8ac90f5c9fe5"
    with (
        closing(Catalogue(stored.folder / "catalogue.sqlite")) as catalogue,
        catalogue.reading() as db,
    ):
        whole = stored_vectors.of_photo(db, MUG, space)
        parts = stored_vectors.parts_of(db, [MUG], regions, 64, coarse=True)[MUG]
        moments = stored_vectors.parts_of(db, [FILM], "dae9c84a95236c149650fd390083d74a", 64)
        assert whole[:3] == pytest.approx([0.027557, 0.190308, 0.110901], abs=1e-6)
        assert parts.vectors[0, :3] == pytest.approx([0.020937, -0.104686, 0.062812], abs=1e-6)
        assert (len(parts.vectors), parts.box(0)) == (16, (0, 0, 0.25, 0.25))
        assert moments[FILM].moments.tolist() == [0, 4, 8]
        assert stored_vectors.codec(db, space)
        assert word_search.with_code(db, "KX-48213", word_search.ALL) == {NOTE}
        assert cluster_names.every(db, "")[0][2] == "Ours"
