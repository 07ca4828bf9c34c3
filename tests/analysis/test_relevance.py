import numpy as np
import pytest

from picsift.analysis.relevance import margins, matches
from picsift.vectors import unit
from tests.analysis.synthetic import SCALE, World

SUBJECTS = np.arange(200) % 10


@pytest.mark.parametrize("overlap", [0.0, 0.2])
@pytest.mark.parametrize("first_concept", [0, 10])
def test_exactly_the_photos_of_the_query_match_whatever_the_models_offset(overlap, first_concept):
    world = World(overlap=overlap)
    photos, bank = world.photos(SUBJECTS), world.texts(range(first_concept, 300))
    found = matches(photos, world.texts([3])[0], bank, scale=SCALE)
    assert (found == (SUBJECTS == 3)).all()


def test_nothing_matches_what_no_photo_shows():
    world = World()
    bank = world.texts(range(299))
    assert not matches(world.photos(SUBJECTS), world.texts([299])[0], bank, scale=SCALE).any()


def test_a_near_miss_is_dropped_when_the_bank_has_a_better_word():
    world = World()
    wolves, wolf = world.photos([0] * 20), world.texts([0])[0]
    husky = world.texts([[0, 1]])[0]
    rivals = world.texts(range(2, 300))
    assert margins(wolves, husky[None], rivals, scale=SCALE).mean() > 0
    assert not matches(wolves, husky, np.vstack([rivals, wolf]), scale=SCALE).any()


def test_a_broad_word_matches_photos_of_its_kinds():
    world = World()
    breeds = unit(world.texts(range(1, 30)) + 0.7 * world.texts([0]))
    bank = np.vstack([breeds, world.texts(range(30, 300))])
    dogs = world.photos([[0, breed] for breed in range(1, 30)])
    dog = unit(world.texts([0])[0] + 0.5 * bank.mean(axis=0))
    assert matches(dogs, dog, bank, scale=SCALE).all()
    assert not matches(world.photos(range(30, 60)), dog, bank, scale=SCALE).any()


def test_each_photo_is_judged_alone_and_the_shortcut_changes_nothing():
    world = World()
    photos, bank = world.photos(np.arange(5000) % 2, noise=1.1), world.texts(range(300))
    together = matches(photos, bank[0], bank, scale=SCALE)
    assert 0.1 < together.mean() < 0.5
    assert (together == (margins(photos, bank[:1], bank, scale=SCALE)[:, 0] > 0)).all()
    assert [matches(p[None], bank[0], bank, scale=SCALE)[0] for p in photos[:40]] == [
        *together[:40]
    ]
    assert matches(photos[:0], bank[0], bank, scale=SCALE).shape == (0,)
