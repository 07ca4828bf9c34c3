"""The maths, on vectors of several scales."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

from benchmarks.face_scores import pairwise, sightings
from picsift.maths.face_threshold import UNPUBLISHED, FaceThreshold
from picsift.people.maths import grouping
from picsift.people.maths.grouping import group
from picsift.people.maths.linkage import link
from picsift.people.maths.lookalikes import likely_merges
from picsift.people.maths.regrouping import after_decision, regroup, update
from picsift.vectors import unit

# Width, how much faces of one person differ, and how much all faces have in common.
SCALES = {
    "strangers near 0, one person near 0.6": (128, 0.8, 0),
    "one person near 0.35": (512, 1.35, 0),
    "strangers spread widely": (64, 0.45, 0),
    "strangers near 0.6": (128, 0.8, 1.6),
    "strangers near 0.9": (128, 0.8, 4),
}
USUAL = FaceThreshold(0.363, 0.09)


def faces_of(people, width=128, noise=0.8, common=0, *, kinship=0, frames=None, seed=0):
    """Neighbours in `people` share a photo, unless they are one person."""
    rng, people = np.random.default_rng(seed), np.asarray(people)
    looks = unit(rng.normal(size=(people.max() + 1, width)))
    looks[:4] = unit(looks[:4] + kinship * unit(rng.normal(size=width)))
    vectors = looks[people] + noise * unit(rng.normal(size=(len(people), width)))
    if frames is None:
        frames = np.arange(len(people))
        frames[1::2] -= people[1::2] != people[:-1:2]
    return sightings(unit(vectors + common * unit(np.ones(width))), np.asarray(frames))


def crowd(regulars=25, each=10, strangers=150):
    people = np.r_[np.arange(regulars).repeat(each), regulars + np.arange(strangers)]
    return np.random.default_rng(1).permutation(people)


@pytest.mark.parametrize("scale", SCALES)
def test_the_threshold_suits_the_model_s_scale(scale):
    people = crowd()
    faces = faces_of(people, *SCALES[scale])
    precision, recall = pairwise(group(faces, faces.fit_threshold(None)), people)
    assert precision > 0.97
    assert recall > 0.9


@pytest.mark.parametrize("scale", [s for s in SCALES if "0.35" not in s])
@pytest.mark.parametrize("size", [2, 4])
def test_a_small_family_is_neither_mixed_nor_scattered(scale, size):
    people = crowd(size, 60, 0)
    faces = faces_of(people, *SCALES[scale])
    precision, recall = pairwise(group(faces, faces.fit_threshold(None)), people)
    assert precision == 1
    assert recall > 0.9


def test_a_published_threshold_stands_until_the_library_says_more():
    alone = faces_of([0] * 40)
    assert alone.fit_threshold(0.363).threshold == pytest.approx(0.363, abs=0.01)
    assert alone.fit_threshold(None).threshold == pytest.approx(UNPUBLISHED, abs=0.02)
    assert faces_of(crowd(), 512).fit_threshold(0.363).threshold == 0.363


def test_relatives_who_look_alike_raise_the_threshold():
    people = crowd(4, 40, 0)
    faces = faces_of(people, noise=0.5, kinship=1.1)
    likeness = faces.fit_threshold(0.363)
    assert likeness.threshold > 0.5
    assert pairwise(group(faces, likeness), people) == (1, 1)


def test_twins_in_one_photo_are_two_people_but_one_mirror_parts_nobody():
    twins = faces_of([0] * 20, frames=np.arange(20) // 2)
    found = group(twins, USUAL)
    assert (found[::2] != found[1::2]).all()
    mirror = replace(faces_of([0] * 40, frames=[0, *range(39)]), people=np.arange(40) % 2)
    assert len({*group(mirror, USUAL)}) == 1


def test_linking_equals_plain_average_linkage():
    vectors = unit(np.random.default_rng(0).normal(size=(200, 12)))
    ones, apart = np.ones(200, np.float32), np.zeros((200, 200), np.float32)
    found = link(vectors, ones, apart, np.zeros(200, bool), FaceThreshold(0.4, 0))
    assert (
        adjusted_rand_score(found, fcluster(linkage(vectors, "average", "cosine"), 0.6, "distance"))
        == 1
    )


def test_grouping_in_blocks_finds_the_same_people(monkeypatch):
    people = crowd(60, 10, 300)
    faces = faces_of(people)
    monkeypatch.setattr(grouping, "_BLOCK", 60)
    monkeypatch.setattr(grouping, "_EXHAUSTIVE", 0)
    assert min(pairwise(group(faces, USUAL), people)) > 0.98


def test_new_faces_leave_the_others_with_their_numbers():
    people = crowd()
    faces, old = faces_of(people), np.arange(len(people)) < 360
    first = group(replace(faces, clear=old, vectors=faces.vectors * old[:, None]), USUAL)
    then = replace(faces, people=first, fresh=~old)
    regulars = old & (people < 25)
    assert (group(then, USUAL)[regulars] == first[regulars]).all()
    assert (regroup(then, USUAL, old)[regulars] == first[regulars]).all()
    assert min(pairwise(group(then, USUAL), people)) > 0.98


def test_two_people_whom_someone_has_decided_on_stay_two():
    faces = faces_of([0] * 10)
    said = np.arange(10) < 2
    found = group(replace(faces, people=np.r_[7, 9, [-1] * 8], pinned=said), USUAL)
    assert found[:2].tolist() == [7, 9]
    assert {*found} == {7, 9}


def test_a_decision_moves_only_its_own_faces_and_those_that_follow_them():
    people = np.arange(3).repeat(10)
    # Person 2 is in two groups, which grouping would join if it looked at them again.
    groups = np.r_[9, [0] * 9, [1] * 10, [2] * 5, [3] * 4, -1]
    faces = replace(
        faces_of(people, frames=np.arange(30)), people=groups, pinned=np.arange(30) == 0
    )
    assert len({*group(faces, USUAL)[20:]}) == 1
    found = after_decision(faces, USUAL, np.array([0, 29]), given_to=9)
    assert (found[:10] == 9).all()
    assert (found[10:29] == groups[10:29]).all()
    assert found[29] in (2, 3)


def test_two_loose_groups_are_a_likelier_merge_than_two_tight_ones_that_are_as_close():
    rng = np.random.default_rng(0)
    looks = np.eye(512)[[0, 0, 1, 1]] * np.c_[[0.7, 0.7, 0.72, 0.72]]
    looks += np.eye(512)[2:6] * np.c_[[0.3, 0.3, 0.6, 0.6]]
    people = np.arange(4).repeat(20)
    noise = unit(rng.normal(size=(80, 512))) * np.sqrt(1 - (looks**2).sum(axis=1))[people, None]
    faces = replace(sightings(unit(looks[people] + noise), np.arange(80)), people=people)
    asked = likely_merges(faces, np.array([2, 3, 0, 1]), 4, FaceThreshold(0.5, 0.1))
    assert list(asked) == [(0, 1), (2, 3)]


def test_whatever_was_decided_holds_in_any_small_library():
    for seed in range(300):
        rng = np.random.default_rng(seed)
        count = rng.integers(1, 14)
        faces = faces_of(rng.integers(4, size=count), frames=rng.integers(9, size=count), seed=seed)
        read, clear, fresh, pinned = rng.random((4, count)) < rng.random((4, 1))
        people = np.where(pinned, rng.integers(1, 4, count), rng.integers(-1, 2, count) * 5).clip(
            -1
        )
        refused = np.flatnonzero(people < 0)[:2]
        faces = replace(
            faces,
            vectors=faces.vectors * read[:, None],
            clear=clear & read,
            people=people,
            pinned=pinned,
            fresh=fresh,
            rejections=np.c_[refused, np.ones_like(refused)],
        )
        found, _ = update(faces, USUAL if seed % 2 else None, 0.363)
        assert (found[pinned] == people[pinned]).all()
        assert (found[faces.clear] >= 0).all()
        assert (found[refused] != 1).all()
