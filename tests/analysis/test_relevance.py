import numpy as np
import pytest

from picsift.analysis.relevance import margins, matches
from picsift.vectors import unit
from tests.analysis.synthetic import SCALE, World, bank_of

SUBJECTS = np.arange(200) % 10


@pytest.mark.parametrize("overlap", [0.0, 0.2])
@pytest.mark.parametrize("first_concept", [0, 10])
def test_exactly_the_photos_of_the_query_match_whatever_the_models_offset(overlap, first_concept):
    world = World(overlap=overlap)
    photos, bank = world.photos(SUBJECTS), world.texts(range(first_concept, 300))
    found = matches(photos, world.texts([3])[0], bank_of(bank), scale=SCALE)
    assert (found == (SUBJECTS == 3)).all()


def test_nothing_matches_what_no_photo_shows():
    world = World()
    bank = world.texts(range(299))
    assert not matches(
        world.photos(SUBJECTS), world.texts([299])[0], bank_of(bank), scale=SCALE
    ).any()


def test_a_near_miss_is_dropped_when_the_bank_has_a_better_word():
    world = World()
    wolves, wolf = world.photos([0] * 20), world.texts([0])[0]
    husky = world.texts([[0, 1]])[0]
    rivals = world.texts(range(2, 300))
    assert margins(wolves, husky[None], bank_of(rivals), scale=SCALE).mean() > 0
    assert not matches(wolves, husky, bank_of(np.vstack([rivals, wolf])), scale=SCALE).any()


def test_a_broad_word_matches_photos_of_its_kinds():
    world = World()
    breeds = unit(world.texts(range(1, 30)) + 0.7 * world.texts([0]))
    bank = np.vstack([breeds, world.texts(range(30, 300))])
    dogs = world.photos([[0, breed] for breed in range(1, 30)])
    dog = unit(world.texts([0])[0] + 0.5 * bank.mean(axis=0))
    assert matches(dogs, dog, bank_of(bank), scale=SCALE).all()
    assert not matches(world.photos(range(30, 60)), dog, bank_of(bank), scale=SCALE).any()


def test_each_photo_is_judged_alone_and_the_shortcut_changes_nothing():
    world = World()
    photos, bank = world.photos(np.arange(5000) % 2, noise=1.1), world.texts(range(300))
    together = matches(photos, bank[0], bank_of(bank), scale=SCALE)
    assert 0.1 < together.mean() < 0.5
    assert (together == (margins(photos, bank[:1], bank_of(bank), scale=SCALE)[:, 0] > 0)).all()
    assert [matches(p[None], bank[0], bank_of(bank), scale=SCALE)[0] for p in photos[:40]] == [
        *together[:40]
    ]
    assert matches(photos[:0], bank[0], bank_of(bank), scale=SCALE).shape == (0,)


def test_a_broad_word_matches_what_is_only_in_the_background():
    world = World()
    concepts, [beach] = world.texts(range(1, 300)), world.texts([0])
    dogs_on_beaches = world.photos([[0] * 2 + [1] * 3] * 20, noise=0.1)
    assert not matches(dogs_on_beaches, beach, bank_of(concepts), scale=SCALE).any()
    bank = bank_of(concepts, broad=beach[None])
    assert matches(dogs_on_beaches, beach, bank, scale=SCALE).all()
    assert not matches(world.photos([1] * 20, noise=0.1), beach, bank, scale=SCALE).any()


def test_a_query_in_another_language_matches_through_its_translation():
    world = World()
    photos, concepts = world.photos(SUBJECTS), world.texts(range(290))
    # Another language: the same meanings, fainter, and all shifted one way.
    accent = world.texts([299])[0] - concepts.mean(axis=0)
    foreign = unit(0.4 * concepts + 0.6 * concepts.mean(axis=0) + 0.5 * accent)
    assert not matches(photos, foreign[3], bank_of(concepts), scale=SCALE).any()
    found = matches(photos, foreign[3], bank_of(concepts, foreign=foreign[100:160]), scale=SCALE)
    assert (found == (SUBJECTS == 3)).all()
