import numpy as np
import pytest

from picsift import Filter
from picsift.errors import InputError
from picsift.timeline.place_map import PlaceMap
from tests.timeline.travels import NOWHERE, a_year, plant, stay


def counts(place_map, *arguments):
    return [cluster.count for cluster in place_map.clusters(*arguments)]


def test_clusters_come_apart_as_the_map_zooms_in(library):
    plant(library, a_year() + stay(NOWHERE, "2019-06-07"))
    place_map = library.place_map()
    assert place_map.count == 88
    assert counts(place_map, 0) == [73, 15]
    assert counts(place_map, 5) == [52, 15, 12, 9]
    assert counts(place_map, 5, "30,-125,40,-110") == [12, 9]
    assert counts(library.place_map(where=Filter(until="2019-03-09")), 5) == [10, 6]
    assert counts(library.place_map(among=[1, 2, 53]), 5) == [2, 1]


@pytest.mark.parametrize("few", [0, 1000])
def test_near_takes_the_place_itself_and_what_lies_within_40_km(library, monkeypatch, few):
    monkeypatch.setattr("picsift.catalogue.filters.selection.FEW", few)
    # These are 35 km from the first, to the north, south, east and west.
    within = [(-33.0, -70.0, "Alpha, Land"), (None, None, "Alpha, Land")]
    within += [(lat, -70.0, None) for lat in (-32.685, -33.315)]
    within += [(-33.0, lon, None) for lon in (-69.625, -70.375)]
    beyond = [(-32.5, -70.0, None), (-33.0, -69.4, None), (33.0, 70.0, None), (0.0, 0.0, None)]
    rows = [*within, *beyond, (None, None, "Beta, Land")]
    ids = plant(library, [("2020-01-01T12:00:00", *row) for row in rows])

    def near(place):
        found = library.browse(where=Filter(near=place))
        assert found.total == len(found)
        return sorted(photo.id for photo in found)

    assert near("Alpha") == ids[: len(within)]
    assert near("Beta") == ids[-1:]
    assert near("Alpha or Beta") == ids[: len(within)] + ids[-1:]


def test_a_clusters_area_selects_exactly_its_photos(library):
    chance = np.random.default_rng(0)
    positions = chance.normal((0, 0), chance.choice([0.01, 1, 20], (300, 1)))
    plant(library, [(None, lat, lon, None) for lat, lon in positions.tolist()])
    place_map = library.place_map()
    for zoom in (1, 3, 7, 12):
        clusters = place_map.clusters(zoom)
        assert sum(cluster.count for cluster in clusters) == 300
        for cluster in clusters[:25]:
            found = library.browse(where=Filter(area=cluster.area), limit=-1)
            assert len(found) == cluster.count
            assert cluster.cover in [photo.id for photo in found]


def test_a_town_on_the_edge_of_a_cell_is_one_cluster():
    assert counts(PlaceMap([(1, 51.5, -0.01), (2, 51.5, 0.01), (3, 51.5, 0.02)]), 4) == [3]


def test_an_area_can_lie_across_the_date_line(library):
    ids = plant(library, [(None, -17, lon, None) for lon in (178.5, -179.5, 20)])
    across = "-20,170,-10,-170"
    assert {photo.id for photo in library.browse(where=Filter(area=across))} == {*ids[:2]}
    assert sum(counts(library.place_map(), 6, across)) == 2
    assert library.place_map(among=ids[:2]).bounds == (-17, 178.5, -17, -179.5)


def test_an_empty_map_has_no_bounds_and_no_clusters(library):
    place_map = library.place_map()
    assert (place_map.count, place_map.bounds, place_map.clusters()) == (0, None, [])


@pytest.mark.parametrize(
    "area", ["Paris", "1,2,3", "5,0,4,1", "0,0,91,1", "0,0,1,181", "nan,0,1,1"]
)
def test_what_is_no_area_is_refused(library, area):
    with pytest.raises(InputError, match="is not an area"):
        library.browse(where=Filter(area=area))
