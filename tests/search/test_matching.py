"""Matches, boxes, "without" and marks, on more photos than one block of the ranking holds."""

import numpy as np
import pytest
from PIL import Image

from picsift import Filter
from picsift.catalogue import Catalogue
from picsift.library import Search
from picsift.photos.signatures import signature
from picsift.progress import silent
from picsift.web.state.search_feed import find_matches
from tests.planted import CORNER, STRONG, numbers, planted_library

DOGS, LEASHED, SMALL_DOGS, OLD_DOGS = range(1200), range(100), range(1200, 1230), range(1230, 1240)
FAINT_BIRDS, COUNT = range(1240, 1340), 1900


def shown(number):
    if number in DOGS:
        return {"dog": STRONG, "leash": STRONG / 3 * (number in LEASHED)}, {
            "leash": 1.5 * STRONG * (number in LEASHED)
        }
    if number in SMALL_DOGS:
        return {"beach": STRONG, "dog": 11}, {"dog": 1.5 * STRONG}
    if number in OLD_DOGS:
        return {"dog": STRONG}, None
    if number in FAINT_BIRDS:
        return {"bird": (number - FAINT_BIRDS[0]) / 3}, {}
    return {"beach": STRONG}, {}


@pytest.fixture(scope="module")
def planted(tmp_path_factory, tiny_model):
    folder = tmp_path_factory.mktemp("planted")
    with planted_library(folder, tiny_model, [*map(shown, range(COUNT))]) as library:
        yield library


def test_all_matches_are_found_and_counted_however_they_are_asked_for(planted):
    for text in ("dog", "show me photos with a dog"):
        hits = planted.search(text, matches=True)
        assert sorted(numbers(hits)) == [*DOGS, *SMALL_DOGS, *OLD_DOGS]
        assert hits.total == 1240 and {hit.match for hit in hits} == {"clear"}
    assert sorted(numbers(planted.search(["dog", "beach"], matches=True))) == [*SMALL_DOGS]
    assert len(planted.search("dog", matches=True, where=Filter(since="2024-01-01"))) == 13


@pytest.mark.parametrize(
    ("text", "where", "count"),
    [
        ("dog", Filter(), 1240),
        ("dog without a leash", Filter(), 1140),
        ("dog", Filter(until="2023-12-10"), 723),
        ("a dog and a leash", Filter(), 100),
        ("dog with a beach", Filter(), 30),
        ("a leash or a beach", Filter(), 690),
        ("dogs or beaches without a leash", Filter(), 1700),
    ],
)
def test_a_page_of_matches_counts_them_all(planted, text, where, count):
    page = planted.search(text, matches=True, where=where, limit=5)
    assert (len(page), page.total) == (5, count)


@pytest.mark.parametrize("text", ["bird", "dog and beach", "bird or leash", "dog without a leash"])
@pytest.mark.parametrize("marks", [{}, {"right": [1290], "wrong": [1339, 1201]}])
def test_the_clear_and_the_possible_matches_are_the_start_of_the_ranking(planted, text, marks):
    hits = planted.search(text, possible=True, **marks)
    assert [hit.match for hit in hits] == sorted(hit.match for hit in hits) and hits.total
    ranking = planted.search(text, limit=len(hits) + 5, **marks)
    assert numbers(ranking[: len(hits)]) == numbers(hits)
    assert numbers(planted.search(text, limit=7, offset=3, **marks)) == numbers(ranking[3:10])


def test_alternatives_match_exactly_what_either_matches(planted):
    birds, leashes, either = (
        {*numbers(planted.search(text, matches=True))}
        for text in ("bird", "leash", "bird or leash")
    )
    assert birds and leashes and either == birds | leashes


def test_among_product_shots_a_look_alike_is_only_a_possible_match(tmp_path, tiny_model):
    contents = [({"dog": strength}, {}) for strength in range(60)]
    with planted_library(tmp_path, tiny_model, contents) as library:
        everyday = numbers(library.search("dog", matches=True))
        catalogue = Catalogue(library.folder / "catalogue.sqlite")
        with catalogue.writing() as db:
            on_white = signature(Image.new("RGB", (64, 48), "white"))
            db.execute("UPDATE photos SET signature = ?", [on_white])
        catalogue.close()
        hits = library.search("dog", possible=True)
    assert 0 < hits.total < len(everyday)
    assert numbers(hits)[: len(everyday)] == everyday


def test_a_filter_does_not_move_the_threshold(planted):
    birds = numbers(planted.search("bird", matches=True))
    where = Filter(since="2023-11-07")
    passing = {int(photo.path.stem) for photo in planted.photos(where=where)}
    within = numbers(planted.search("bird", matches=True, where=where))
    assert within == [n for n in birds if n in passing] and 0 < len(within) < len(birds)


def test_a_question_about_when_gives_the_matches_by_date(planted):
    birds = sorted(numbers(planted.search("bird", matches=True)))
    last = planted.search("when did I last see a bird")
    assert (numbers(last), last.total) == (birds[:20], len(birds))
    assert numbers(planted.search("the first photo of a bird", limit=3)) == birds[::-1][:3]


def test_marks_work_on_a_query_that_is_only_filters(planted):
    day = planted.search("2024", matches=True)
    first, last, outside = day[0].photo.id, day[-1].photo.id, planted.search("2023")[0].photo.id
    marked = planted.search("2024", matches=True, right=[last, outside], wrong=[first])
    assert [hit.photo.id for hit in marked] == [last, outside, *(h.photo.id for h in day[1:-1])]
    assert planted.search("2024", wrong=[first], limit=2).total == day.total - 1


def test_a_thing_in_a_corner_is_found_with_its_box(planted):
    hits = planted.search("leash", limit=100)
    assert sorted(numbers(hits)) == [*LEASHED]
    assert np.array([hit.box for hit in hits]) == pytest.approx(np.tile(CORNER, (100, 1)))
    dogs = {int(hit.path.stem): hit for hit in planted.search("dog", matches=True)}
    assert dogs[SMALL_DOGS[0]].box == pytest.approx(CORNER) and dogs[OLD_DOGS[0]].box is None


@pytest.mark.parametrize("text", ["bird", ["bird", "beach"]])
def test_pages_follow_the_order_of_all_scores(planted, text):
    everything = planted.search(text, limit=COUNT)
    assert [hit.score for hit in everything] == sorted((h.score for h in everything), reverse=True)
    pages = [planted.search(text, limit=30, offset=at) for at in (0, 30, 60, 90)]
    assert [n for page in pages for n in numbers(page)] == numbers(everything)[:120]


@pytest.mark.parametrize("weight", [0.1, 20])
def test_a_steered_page_is_the_start_of_the_matches_whatever_scores_best(planted, weight):
    [dog] = planted.search("dog", limit=1)
    steered = {"text": "dog", "unlike": {dog.photo.id: weight}}
    matches = planted.search(**steered, matches=True)
    assert matches.total == 1240
    assert numbers(planted.search(**steered, limit=30)) == numbers(matches)[:30]


def test_without_removes_what_shows_the_avoided_thing(planted):
    free = [*DOGS[100:], *SMALL_DOGS, *OLD_DOGS]
    assert sorted(numbers(planted.search("dog without a leash", matches=True))) == free
    assert {*numbers(planted.search("dog", avoid="leash", limit=COUNT))} == {*range(100, COUNT)}


def test_without_alone_lists_the_rest_newest_first(planted):
    assert numbers(planted.search(avoid="leash", limit=3, offset=1)) == [101, 102, 103]
    assert numbers(planted.search("photos without dogs or a beach", matches=True)) == [*FAINT_BIRDS]
    assert numbers(planted.search("2023", avoid="leash", limit=1)) == [100]


def test_possible_matches_follow_the_clear_and_marks_move_the_line(planted):
    hits = planted.search("bird", possible=True, sort="date")
    clear, possible = hits[: hits.total], hits[hits.total :]
    assert {h.match for h in clear} == {"clear"} and {h.match for h in possible} == {"possible"}
    assert np.median(numbers(clear)) > np.median(numbers(possible)) > FAINT_BIRDS[0]

    right = [hit.photo.id for hit in possible[:3]]
    wider = planted.search("bird", matches=True, right=right)
    assert {hit.photo.id for hit in wider[:3]} == {*right} and wider.total > hits.total + 3
    wrong = [hit.photo.id for hit in clear[-3:]]
    narrower = planted.search("bird", matches=True, wrong=wrong)
    assert {hit.photo.id for hit in narrower} <= {hit.photo.id for hit in clear} - {*wrong}
    assert 0 < narrower.total < hits.total - 3


def test_an_album_remembers_its_marks(planted):
    marked = Search(text="bird", right=(5, 6), wrong=(7,))
    planted.save_search("Birds", marked)
    planted.mark("Birds", right=[5, 7], wrong=[6, 8])
    kept = planted.saved_searches()["Birds"]
    assert (kept.right, kept.wrong) == ((5, 7), (6, 8))
    assert {photo.id for photo in planted.album("Birds")[:2]} == {5, 7}


def test_labels_that_only_a_region_shows_are_given(planted):
    labels = {int(p.path.stem): {*p.labels} for p in planted.classify(["dog", "leash"], multi=True)}
    assert [labels[n] for n in (0, 500, SMALL_DOGS[0], 1800)] == [
        {"dog", "leash"},
        {"dog"},
        {"dog"},
        set(),
    ]


def test_the_search_page_learns_whether_to_claim_matches_or_to_give_a_date(planted):
    def findings(text):
        return find_matches(planted, Search(text=text), progress=silent)

    hits = planted.search("bird", possible=True, sort="date")
    sure, dated = findings("bird"), findings("when did I last see a bird")
    assert (sure.total, sure.unsure, sure.when) == (hits.total, False, None)
    assert dated.when == hits[0].photo.taken_at


def test_the_search_page_claims_nothing_where_there_are_only_possible_matches(planted):
    hits = planted.search("bird", possible=True)
    planted.save_labels("faint", ["faint", "other"])
    planted.confirm("faint", [photo.id for photo in planted.photos()], "other")
    planted.confirm("faint", [hit.photo.id for hit in hits[hits.total :]], "faint")
    unsure, none = (
        find_matches(planted, Search(text=text, where=Filter(label="faint")), progress=silent)
        for text in ("bird", "leash")
    )
    assert (unsure.total, unsure.unsure, none.total, none.unsure) == (0, True, 0, False)
