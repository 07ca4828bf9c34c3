import numpy as np

from picsift.search.hits import best_moments
from picsift.search.query_vector import frame_penalty


def test_each_other_stretch_that_fits_is_marked_once():
    fits = 0.11, 0.115, 0.0, 0.119, 0.12, 0.119, 0.02, 0.06
    frames = np.array([[fit, (1 - fit**2) ** 0.5] for fit in fits], np.float32)
    query = np.array([2, 0], np.float32)
    assert best_moments(frames, 2.0 * np.arange(len(fits)), query) == (8, (2,))


def test_a_long_film_of_chance_moments_does_not_beat_a_clip_that_fits():
    chance = np.random.default_rng(0).normal(0.05, 0.012, 700)
    assert chance.max() > 0.08 and frame_penalty(1) == 0
    assert chance.max() - frame_penalty(700) < 0.08 - frame_penalty(2) < 0.12 - frame_penalty(701)
