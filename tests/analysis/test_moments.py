import numpy as np

from picsift.analysis.moments import best_moment
from picsift.vectors import unit

QUERY = np.array([2, 0], np.float32)


def video(*fits):
    moments = np.array([[fit, (1 - fit**2) ** 0.5] for fit in fits], np.float32)
    return best_moment(unit(moments.mean(axis=0)), moments, 2.0 * np.arange(len(fits)), QUERY)


def test_each_other_stretch_that_fits_is_marked_once():
    found = video(0.11, 0.115, 0.0, 0.119, 0.12, 0.119, 0.02, 0.06)
    assert (found.at, found.others) == (8, (2,))
    assert found.vector[0] == np.float32(0.12)


def test_a_long_film_of_chance_moments_does_not_beat_a_clip_that_fits():
    chance = np.random.default_rng(0).normal(0.05, 0.012, 700)
    assert chance.max() > 0.08
    assert video(*chance).vector[0] < video(0.08, 0.05).vector[0]
    assert video(*chance, 0.12).vector[0] > video(0.08, 0.05).vector[0]
