import random
import sqlite3
from contextlib import closing
from datetime import date, timedelta

import pytest

from picsift import Filter, Library
from picsift.catalogue.timeline import trips as stored_trips
from picsift.errors import InputError
from picsift.library import Search
from tests.commands import runner
from tests.timeline.travels import (
    AUSTIN,
    NOWHERE,
    OAKLAND,
    SEOUL,
    TOKYO,
    a_year,
    plant,
    stay,
    write_travels,
)

NAMES = ["Oakland, October 2019", "Tokyo, June 2019", "San Diego, March 2019"]


@pytest.fixture
def travelled(library):
    plant(library, a_year())
    return library


def names(library, text="any"):
    return [trip.name for trip in library.trips(text)]


def ids_in(library, **where):
    return {photo.id for photo in library.browse(where=Filter(**where), limit=-1)}


def test_trips_are_found_in_indexed_files_and_filter_a_search(library, folder):
    home = stay(AUSTIN, "2019-05-01", 70, hours=[12], every=7)
    write_travels(folder, home + stay(TOKYO, "2019-06-06", 2) + stay(NOWHERE, "2019-06-07"))
    library.index(folder, quick=True)
    [trip] = library.trips()
    assert (trip.name, trip.since, trip.until) == (NAMES[1], date(2019, 6, 6), date(2019, 6, 7))
    assert len(library.search("a dog", where=Filter(trip="last"), limit=50)) == trip.count == 9
    assert len(library.search("a dog", where=Filter(area="35,139,36,140"), limit=50)) == 6
    assert len(library.search("our trip to Japan", limit=50)) == 9

    library.forget([folder / f"{number}.jpg" for number in range(10, 16)])
    with closing(sqlite3.connect(library.folder / "catalogue.sqlite")) as db:
        left = str([db.execute(f"SELECT * FROM {t}").fetchall() for t in ("visits", "trips")])
    assert "Austin" in left
    assert "Tokyo" not in left
    assert library.trips() == []


def test_photos_without_a_position_join_by_time_and_those_from_home_stay_out(travelled):
    before = ids_in(travelled, trip="Tokyo")
    joining = plant(
        travelled, stay(NOWHERE, "2019-06-08") + stay(NOWHERE, "2019-06-10", hours=[21])
    )
    plant(travelled, stay(NOWHERE, "2019-06-12") + stay(AUSTIN, "2019-06-07", hours=[0]))
    assert ids_in(travelled, trip="Tokyo") == before | {*joining}
    assert [trip.count for trip in travelled.trips("Tokyo")] == [19]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("last", [0]),
        ("first", [2]),
        ("California", [0, 2]),
        ("USA", [0, 2]),
        ("Asia", [1]),
        ("2019-06-08", [1]),
        ("california, march 2019", [2]),
        ("Texas", []),
        ("2018", []),
        ("", [0, 1, 2]),
    ],
)
def test_a_trip_is_chosen_by_its_place_date_or_position(travelled, text, meant):
    assert names(travelled, text) == [NAMES[at] for at in meant]


@pytest.mark.parametrize(
    ("query", "meant", "words"),
    [
        ("our trip to California", [0, 2], ""),
        ("photos from our trip to california", [0, 2], ""),
        ("California trip", [0, 2], ""),
        ("our first trip to California", [2], ""),
        ("last trip to Japan", [1], ""),
        ("last trip", [0], ""),
        ("my last vacation", [0], ""),
        ("photos of our last trip", [0], ""),
        ("sunset on our last trip", [0], "sunset"),
        ("food from the Japan trip", [1], "food"),
        ("beach on our holiday in California", [0, 2], "beach"),
        ("our trip to Texas", [], ""),
        ("road trip", [], "road trip"),
        ('"last trip"', [], "last trip"),
    ],
)
def test_the_search_box_reads_trips(travelled, query, meant, words):
    read = travelled.interpret(query)
    chosen = [name for chip in read.filters for facet, name in chip.conditions if facet == "trip"]
    assert (chosen, read.text) == ([NAMES[at] for at in meant], words)


@pytest.mark.parametrize(
    ("query", "count"),
    [("our 2019 trip", 36), ("our trip in June 2019", 15), ("vacation March 2019", 9)],
)
def test_a_trip_with_a_date_is_the_days_away_at_that_time(travelled, query, count):
    assert travelled.interpret(query).text == ""
    assert travelled.search(query, limit=50).total == count


@pytest.mark.parametrize("query", ["dogs on our trip in 2019", "dogs from our 2019 trip"])
def test_a_trip_with_a_date_can_follow_a_thing(travelled, query):
    read = travelled.interpret(query)
    assert (read.text, {chip.facet for chip in read.filters}) == ("dog", {"trip", "since"})


def test_a_place_that_only_hidden_photos_have_stays_a_word(travelled):
    assert travelled.interpret("food in Tokyo").filters
    travelled.hide(ids_in(travelled, place="Tokyo"))
    assert not travelled.interpret("food in Tokyo").filters
    assert len(ids_in(travelled, place="Tokyo", hidden="only")) == 15


def test_an_album_follows_a_trip_whose_automatic_name_changes(travelled):
    ids = ids_in(travelled, trip=NAMES[1])
    travelled.save_search("Kept", Search(where=Filter(trip=NAMES[1])))
    travelled.save_search("Latest", Search(where=Filter(trip="last")))
    travelled.correct(ids, shift=timedelta(days=35))
    assert {photo.id for photo in travelled.album("Kept")} == ids
    travelled.correct(ids, place=SEOUL[:2])
    assert {photo.id for photo in travelled.album("Kept")} == ids
    saved = travelled.saved_searches()
    assert saved["Kept"].where.values("trip") == (names(travelled)[1],) != (NAMES[1],)
    assert saved["Latest"].where.values("trip") == ("last",)


def test_a_search_for_trips_names_each_and_lists_their_photos(travelled):
    found = travelled.search("our trip to California", limit=50)
    assert found.total == 21
    assert NAMES[0] in found.notes[0]
    assert NAMES[2] in found.notes[0]
    assert travelled.search("our trips", limit=50).total == 36


def test_without_trips_the_words_stay_words(library):
    assert library.trips() == []
    assert library.interpret("last trip").text == "last trip"
    with pytest.raises(InputError, match="no trip “last”"):
        library.browse(where=Filter(trip="last"))


def test_a_name_survives_new_photos_and_can_be_undone_with_its_albums(travelled):
    step = travelled.rename_trip("Tokyo", "Honeymoon")
    travelled.save_search("Kept", Search(where=Filter(trip="Honeymoon")))
    plant(travelled, stay(SEOUL, "2019-06-11", 6, hours=[9, 20]))
    [trip] = travelled.trips("Honeymoon")
    assert (trip.count, trip.automatic_name) == (27, "Japan and South Korea, June 2019")
    assert names(travelled, NAMES[1]) == ["Honeymoon"]  # the automatic name of before
    assert travelled.search("photos of our honeymoon", limit=50).total == 27

    travelled.rename_trip("Honeymoon", "Asia with Sam")
    assert len(travelled.album("Kept")) == 27
    travelled.undo()
    assert names(travelled)[1] == "Honeymoon"
    travelled.undo(step)
    assert names(travelled)[1] == trip.automatic_name
    assert len(travelled.album("Kept")) == 27


def test_an_album_that_filters_by_numbers_does_not_prevent_renaming(travelled):
    travelled.create_album("2019", travelled.browse(where=Filter(trip=NAMES[1])))
    travelled.save_search("Kept", Search(where=Filter(trip=2019, album=2019)))
    travelled.rename_trip("Tokyo", "Honeymoon")
    travelled.rename_album("2019", "Japan")
    assert travelled.saved_searches()["Kept"].where == Filter(trip=2019, album="Japan")
    assert len(travelled.album("Kept")) == 15


def test_a_name_that_is_a_thing_does_not_take_over_the_search_for_it(travelled):
    travelled.rename_trip("first", "Beach")
    assert not travelled.interpret("beach").filters
    assert travelled.interpret("the beach trip").filters[0].conditions == (("trip", "Beach"),)
    travelled.rename_trip("Beach", "")
    assert names(travelled) == NAMES


@pytest.mark.parametrize(
    ("trip", "name", "reason"),
    [
        ("California", "West", "several trips"),
        ("Peru", "West", "no trip"),
        ("last", NAMES[1].lower(), "Another trip"),
        ("last", "First", "another name"),
        ("last", "x" * 101, "at most 100"),
    ],
)
def test_a_renaming_that_makes_no_sense_is_refused(travelled, trip, name, reason):
    with pytest.raises(InputError, match=reason):
        travelled.rename_trip(trip, name)
    assert (names(travelled), travelled.undoable()) == (NAMES, [])


def test_two_trips_to_one_place_in_a_month_are_named_by_their_days(travelled):
    plant(travelled, stay(OAKLAND, "2019-10-25", 2))
    assert names(travelled)[:2] == ["Oakland, 25 October 2019", "Oakland, 4 October 2019"]


def test_trips_follow_hiding_and_corrected_dates(travelled):
    travelled.rename_trip("Tokyo", "Honeymoon")
    ids = sorted(ids_in(travelled, trip="Honeymoon"))
    travelled.hide(ids[:3])
    [trip] = travelled.trips("Honeymoon")
    assert (trip.since, trip.count) == (date(2019, 6, 7), 12)
    travelled.correct(ids, shift=timedelta(days=7))
    assert travelled.trips("Honeymoon")[0].since == date(2019, 6, 14)


def test_a_new_photo_rebuilds_only_its_own_trip(travelled, monkeypatch):
    travelled.trips()
    described, describe = [], stored_trips._described
    monkeypatch.setattr(
        stored_trips, "_described", lambda *given: described.append(1) or describe(*given)
    )
    plant(travelled, stay(TOKYO, "2019-06-08", hours=[11]) + stay(AUSTIN, "2019-08-01"))
    assert [trip.count for trip in travelled.trips()] == [12, 16, 9]
    assert len(described) == 1


def test_photos_added_bit_by_bit_give_the_same_trips_as_all_at_once(travelled, tmp_path):
    rows = stay(SEOUL, "2019-06-12", 3) + stay(NOWHERE, "2019-03-01", 20, hours=[7, 23])
    rows += stay(OAKLAND, "2020-01-01", 70, hours=[12], every=7) + stay(AUSTIN, "2019-03-09")
    random.Random(0).shuffle(rows)
    for start in range(0, len(rows), 7):
        plant(travelled, rows[start : start + 7])
        unstored = [choice.value for choice in travelled.choices("trip")]
        assert names(travelled) == unstored
    with Library(tmp_path / "other") as other:
        plant(other, a_year() + rows)
        assert other.trips() == travelled.trips()


def test_the_command_lists_renames_and_filters(travelled, capsys):
    run = runner(travelled.folder, capsys)
    tokyo = {"name": NAMES[1], "since": "2019-06-06", "until": "2019-06-10", "count": 15}
    assert run("trips", "--json")[1] == tokyo
    assert run("trips", "Japan", "--rename", "Ours", "--json") == [tokyo | {"name": "Ours"}]
    assert "2019-06-06 to 2019-06-10      15 photos  Ours" in run("trips")
    assert len(run("list", "--trip", "Ours", "--json")) == 15
    assert "which trip" in run("trips", "--rename", "All", code=2)
    [cluster] = run("map", "--trip", "Ours", "--json")
    assert len(run("list", "--area", cluster["area"], "--json")) == cluster["count"] == 15
