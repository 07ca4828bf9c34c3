import pytest

from picsift.places.gazetteer import locality_at, main_names
from picsift.text.folding import key


@pytest.mark.parametrize(
    ("position", "names"),
    [
        ((48.8584, 2.2945), ("Paris", "Île-de-France", "France")),
        ((41.89, 12.49), ("Rome", "Lazio", "Italy")),
        ((-33.857, 151.215), ("Sydney", "New South Wales", "Australia")),
        ((-16.8, 179.99), ("Northern", "Fiji")),
    ],
    ids=["a landmark", "a quarter", "the south", "far from any town"],
)
def test_a_position_is_named_after_the_city_around_it(position, names):
    assert locality_at(*position).names[-3:] == names


def test_islands_and_known_regions_are_named_but_not_across_a_border():
    assert locality_at(39.57, 2.65).names == ("Palma", "Mallorca", "Balearic Islands", "Spain")
    assert "Alsace" in locality_at(48.58, 7.75).names
    assert "Alsace" not in locality_at(48.47, 7.94).names  # Offenburg, which its box reaches


@pytest.mark.parametrize(
    ("position", "names"),
    [
        ((43.079, -79.0785), ("Ontario", "Canada")),
        ((42.3185, -83.04), ("Windsor", "Ontario", "Canada")),
        ((42.328, -83.042), ("Detroit", "Michigan", "United States")),
        ((-17.9245, 25.864), ("Zambia",)),
        ((48.572, 7.795), ("France",)),
        ((41.903, 12.466), ("Rome", "Lazio", "Italy")),
        ((43.7384, 7.4246), ("Monaco",)),
        ((21.03, 105.85), ("Hanoi", "Vietnam")),  # in Thailand's time zone
        ((44.4605, -110.8281), ("Wyoming", "United States")),
        ((38.8977, -77.0365), ("District of Columbia", "United States")),
        ((24, 1), ("Algeria",)),  # over 300 km from any of its towns
    ],
)
def test_a_position_is_named_after_its_own_side_of_a_border(position, names):
    assert locality_at(*position).names[-len(names) :] == names


@pytest.mark.parametrize("position", [(0, -30), (90, 0)])
def test_the_open_sea_has_no_name(position):
    assert locality_at(*position) is None


@pytest.mark.parametrize(
    ("other", "main"),
    [
        ("Wien", "Vienna"),
        ("上海", "Shanghai"),
        ("Bayern", "Bavaria"),
        ("USA", "United States"),
        ("Majorca", "Mallorca"),
    ],
)
def test_places_go_by_other_names(other, main):
    assert key(main) in main_names(key(other))


def test_an_ordinary_word_is_no_other_name():
    assert main_names("vine") == main_names("bin") == []
