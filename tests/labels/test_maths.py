import numpy as np
import pytest
from scipy.special import softmax

from picsift.labels.maths import few_shot
from picsift.labels.maths.classifier import PromptClassifier
from picsift.labels.maths.feedback import EVERY_LABEL, LabelFeedback
from picsift.labels.maths.rejections import RejectionFilter
from picsift.search.match_rule import photo_logits
from picsift.search.query_vector import QueryVector
from picsift.vectors import unit
from tests.maths.synthetic import SCALE, World, bank_of

SUBJECTS = np.arange(120) % 4


def label_photos(photos, labels, *, examples=None, example_labels=(), bank=None, multi=False):
    rows = np.array(example_labels, np.intp)
    lessons = LabelFeedback(
        photos[:0] if examples is None else examples, rows, photos[:0], rows[:0]
    )
    texts = bank and [QueryVector.of_text("thing", each - bank.centre, None) for each in labels]
    evidence = bank and photo_logits(texts, photos, [None] * len(photos), bank)
    return PromptClassifier(labels, lessons, photos, scale=SCALE, multi=multi).label(
        photos, evidence
    )


def guesses(photos, labels, **options):
    return label_photos(photos, labels, **options).chosen.argmax(axis=1)


def test_zero_shot_is_the_models_own_softmax():
    world = World()
    photos, labels = world.photos(SUBJECTS), world.texts(range(4))
    result = label_photos(photos, labels)
    assert np.allclose(result.probabilities, softmax(SCALE * photos @ labels.T, axis=1), atol=1e-5)
    assert (result.chosen == np.eye(4, dtype=bool)[SUBJECTS]).all()


def test_a_photo_between_two_labels_is_the_least_certain():
    world = World()
    photos = np.vstack([world.photos([0, 1, 2]), world.photos([[0, 1]], noise=0)])
    assert label_photos(photos, world.texts(range(3))).certainty.argmin() == 3


def test_examples_teach_labels_whose_names_mean_nothing():
    world = World()
    photos, labels, taught = world.photos(SUBJECTS), world.texts(range(50, 54)), SUBJECTS[:16]
    assert (guesses(photos, labels) == SUBJECTS).mean() < 0.6
    after = guesses(photos, labels, examples=world.photos(taught), example_labels=taught)
    assert (after == SUBJECTS).mean() > 0.95


@pytest.mark.parametrize("count", [1, 4, 120])
def test_teaching_one_label_leaves_the_others_their_photos(count):
    world = World()
    subjects, labels = SUBJECTS[::-1][:count], world.texts([50, 1, 2, 3])
    taught = {"examples": world.photos([0] * 10), "example_labels": np.zeros(10, int)}
    assert (guesses(world.photos(subjects), labels, **taught) == subjects).all()


def test_one_photo_given_as_an_example_of_two_labels_is_a_toss_up():
    world = World()
    photo = world.photos([9])
    taught = {"examples": photo.repeat(2, axis=0), "example_labels": np.array([0, 1])}
    photos = np.vstack([photo, world.photos(SUBJECTS % 2)])
    assert label_photos(photos, world.texts([0, 1]), **taught).certainty[0] < 0.2


def test_priors_follow_the_photos_but_not_a_handful():
    logits = np.float32([[3, 0]] * 95 + [[0, 3]] * 5)
    assert -np.diff(few_shot.log_priors(logits))[0] > 2
    assert -np.diff(few_shot.log_priors(logits[:1]))[0] < 0.5


def test_multi_gives_every_label_that_applies():
    world = World()
    photos, labels = world.photos([[0, 1], [2, 2], [8, 9]]), world.texts(range(3))
    evidence = np.float32([[2, 1, -4], [-4, -3, 3], [-3, -4, -3]])
    no_feedback = LabelFeedback(photos[:0], SUBJECTS[:0], photos[:0], SUBJECTS[:0])
    judge = PromptClassifier(labels, no_feedback, photos, scale=SCALE, multi=True)
    result = judge.label(photos, evidence)
    assert result.chosen.tolist() == [[1, 1, 0], [0, 0, 1], [0, 0, 0]]
    assert (result.chosen == (result.probabilities > 0.5)).all()


@pytest.mark.parametrize("count", [1, 2])
def test_allow_none_leaves_strangers_unlabelled(count):
    world = World()
    options = {"bank": bank_of(world.texts(range(300)))}
    result = label_photos(world.photos(SUBJECTS), world.texts(range(count)), **options)
    assert (result.chosen == (SUBJECTS[:, None] == np.arange(count))).all()


@pytest.mark.parametrize("multi", [True, False])
def test_examples_alone_can_make_a_label_apply(multi):
    world = World()
    taught = {"examples": world.photos([0] * 3), "example_labels": np.zeros(3, int), "multi": multi}
    rex, bank = world.texts([299]), world.texts(range(299))
    result = label_photos(world.photos(SUBJECTS), rex, bank=bank_of(bank), **taught)
    assert (result.chosen[:, 0] == (SUBJECTS == 0)).all()


def test_no_photos_give_no_rows():
    labels = unit(np.eye(3))
    taught = {"examples": labels, "example_labels": np.arange(3)}
    assert label_photos(labels[:0], labels, bank=bank_of(labels), **taught).chosen.shape == (
        0,
        3,
    )


def test_one_odd_correction_does_not_overturn_a_label():
    world = World()
    photos, labels = world.photos(SUBJECTS), world.texts(range(4))
    after = guesses(photos, labels, examples=world.photos([0]), example_labels=[1])
    assert (after == SUBJECTS).mean() > 0.97


def test_no_label_is_learnt_for_photos_like_it_and_no_others():
    world = World()
    photos, labels, none = world.photos(SUBJECTS), world.texts(range(3)), world.photos([3])
    lessons = LabelFeedback(photos[:0], SUBJECTS[:0], none, np.array([EVERY_LABEL]))
    chosen = PromptClassifier(labels, lessons, photos, scale=SCALE).label(photos).chosen
    assert (chosen == (SUBJECTS[:, None] == np.arange(3))).all()


def test_a_further_denial_gives_no_photo_its_label_back():
    axes = np.eye(8, dtype=np.float32)
    denied = unit(axes[1] + 0.1 * axes[2:4])
    like_them = unit(0.45 * axes[1:2] + 0.9 * axes[4])
    sample = np.vstack([axes[:1], -axes[:1]] * 100)
    for count in (1, 2):
        lessons = LabelFeedback(axes[:0], SUBJECTS[:0], denied[:count], np.full(count, EVERY_LABEL))
        assert RejectionFilter(axes[:1], lessons, sample).allowed(like_them) < 0


def test_a_label_that_is_taken_away_leaves_photos_like_it_their_other_labels():
    world = World()
    photos = world.photos([[0, 1], [0, 0], [1, 1], [2, 2]] * 10, noise=0.1)
    lessons = LabelFeedback(photos[:0], SUBJECTS[:0], photos[:1], np.array([1]))
    judge = PromptClassifier(world.texts(range(2)), lessons, photos, scale=SCALE, multi=True)
    evidence = np.float32([[3, 3], [3, -3], [-3, 3], [-3, -3]] * 10)
    assert judge.label(photos, evidence).chosen.tolist() == [[1, 0], [1, 0], [0, 1], [0, 0]] * 10
