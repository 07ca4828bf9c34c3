import numpy as np
import pytest

from picsift.analysis.recognition import Gallery
from picsift.vectors import unit


def test_strangers_pass_at_the_rate_asked_for_however_many_groups_they_can_try():
    rng = np.random.default_rng(0)
    centres = rng.standard_normal((3300, 32))

    def photos(groups):
        return unit(centres[groups] + 0.4 * rng.standard_normal((len(groups), 32)))

    groups = np.arange(1200) % 300
    gallery = Gallery(photos(groups), groups, np.arange(1200))
    threshold = gallery.calibration().threshold(0.1).score
    nearest, scores = gallery.nearest(photos(groups))
    assert np.mean((nearest == groups) & (scores > threshold)) > 0.99
    _, strangers = gallery.nearest(photos(np.arange(300, 3300)))
    assert 0.05 < np.mean(strangers > threshold) < 0.2


def test_a_photo_is_never_compared_with_itself_or_taken_for_a_stranger_to_its_own_groups():
    a, b, c = unit([[1, 0], [0.6, 0.8], [0, 1]])
    found = Gallery(np.array([a, a, b, c]), np.array([0, 1, 1, 3]), np.array([0, 0, 1, 2]))
    calibration = found.calibration()
    assert sorted(calibration.same) == pytest.approx([0.6, 0.6])
    assert sorted(calibration.different) == pytest.approx([0, 0, 0.4, 0.8])
