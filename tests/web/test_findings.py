from datetime import date

import pytest

from picsift.errors import InputError
from picsift.library import Filter, Search
from picsift.progress import silent
from picsift.web.addresses import parameters_of, search_in
from picsift.web.feeds import PAGE
from picsift.web.findings import find, find_matches
from tests.pictures import write_photos

EVERY_TERM = Search(
    text="a cat & a dog",
    avoid="people",
    like=(3, 1),
    unlike=(2,),
    where=Filter(folder="/é", since="2020", label="x", orientation="square", missing=True),
    sort="date",
)


def test_scrolling_meets_every_photo_once(library, folder):
    count = len(write_photos(folder, 2 * PAGE + 7))
    library.index(folder)
    counted = find_matches(library, Search(text="p5.jpg"), progress=silent)
    for findings in (find(library, Search()), find(library, Search(text="a cat")), counted):
        pages = [findings.feed.page(offset) for offset in range(0, count, PAGE)]
        tiles = [tile for page in pages for tile in page["tiles"]]
        assert len(tiles) == len({tile["id"] for tile in tiles}) == count
        assert pages[-1]["more"] is None
    assert tiles[0]["name"] == "p5.jpg"
    assert ["section" in tile for tile in tiles] == [n >= counted.total for n in range(count)]


def test_a_search_survives_the_address():
    assert search_in(parameters_of(EVERY_TERM)) == EVERY_TERM


def test_a_saved_search_comes_back_and_is_never_overwritten(library):
    library.save_search(" Pets ", EVERY_TERM)
    library.save_search("new", Search(where=Filter(since=date(2024, 1, 31))))
    with pytest.raises(InputError, match="is taken"):
        library.save_search("Pets", Search())
    assert library.saved_searches() == {
        "new": Search(where=Filter(since="2024-01-31")),
        "Pets": EVERY_TERM,
    }
    library.remove_search("Pets")
    assert list(library.saved_searches()) == ["new"]
