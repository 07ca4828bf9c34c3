import numpy as np
from scipy.spatial.distance import cdist

from picsift.maths.neighbours import near_pairs, nearest, squared_distances


def test_nearest_agrees_with_sorting_all_distances():
    points, others = np.random.default_rng(0).normal(size=(2, 200, 8)).astype(np.float32)
    assert (nearest(points, others, 3) == cdist(points, others).argsort(axis=1)[:, :3]).all()


def test_close_pairs_survive_the_inverted_file():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(6000, 24)).astype(np.float32)
    points[5500:] = points[:500] + rng.normal(0, 0.03, (500, 24))
    pairs = near_pairs(points, 2)
    close = pairs[squared_distances(points, pairs) < 0.2]
    assert len(close) >= 495
    assert (close[:, 1] - close[:, 0] == 5500).all()


def test_two_points_make_one_pair():
    assert near_pairs(np.eye(2, dtype=np.float32), 5).tolist() == [[0, 1]]


def test_a_crowd_of_identical_points_is_linked_through_a_few_of_them():
    points = np.random.default_rng(0).normal(size=(9000, 128)).astype(np.float32)
    points[1000:] = points[0]
    pairs = near_pairs(points, 2)
    in_crowd = pairs[squared_distances(points, pairs) == 0]
    assert set(in_crowd.ravel()) == {0, *range(1000, 9000)}
    assert len(set(in_crowd[:, 0])) < 30


def test_one_more_point_leaves_nearly_all_pairs_as_they_were():
    points = np.random.default_rng(0).normal(size=(12_001, 24)).astype(np.float32)
    before, after = ({*map(tuple, near_pairs(each, 2).tolist())} for each in (points[:-1], points))
    assert len(after - before) < 100
