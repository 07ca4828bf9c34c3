import json
import shutil

import numpy as np
import pytest

from picsift.embedder import Embedder
from picsift.embedder.calibration import Calibration, parse_rate
from picsift.embedder.head import CONFIG, WEIGHTS
from picsift.errors import InputError, ModelError
from tests.heads import make_head


def test_a_head_is_refused_once_its_base_has_changed_or_gone(tmp_path, tiny_model, other_model):
    base = shutil.copytree(tiny_model, tmp_path / "base")
    head = make_head(tmp_path / "head", base)
    assert Embedder(head).info.image_fingerprint == Embedder(base).info.image_fingerprint
    shutil.copytree(other_model, base, dirs_exist_ok=True)
    with pytest.raises(ModelError, match="another image tower"):
        Embedder(head)
    shutil.rmtree(base)
    with pytest.raises(ModelError, match="needs its base model"):
        Embedder(head)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (WEIGHTS, "cut off", "damaged"),
        (CONFIG, "[]", "damaged"),
        (CONFIG, json.dumps({"format": 99}), "upgrade"),
    ],
)
def test_an_unusable_head_says_why(tmp_path, tiny_model, name, content, message):
    (make_head(tmp_path / "head", tiny_model) / name).write_text(content)
    with pytest.raises(ModelError, match=message):
        Embedder(tmp_path / "head")


@pytest.mark.parametrize("rate", [0.001, 0.01, 0.2])
def test_a_threshold_lets_in_the_share_of_new_strangers_that_was_asked_for(rate):
    rng = np.random.default_rng(0)
    threshold = Calibration(rng.normal(3, 1, 99), rng.normal(size=50_000)).threshold(rate)
    assert np.mean(rng.normal(size=200_000) > threshold.score) == pytest.approx(rate, rel=0.3)


def test_few_scores_give_a_cautious_threshold_and_the_rate_that_they_can_vouch_for():
    threshold = Calibration(np.array([0.9, 1]), np.array([0.1, 0.2, 0.5])).threshold(0.01)
    assert vars(threshold) == {"score": 0.7, "false_accepts": 0.25, "true_accepts": 1}


def test_a_rate_is_a_share_or_a_percentage():
    assert parse_rate(" 5 % ") == parse_rate("0.05") == 0.05
    for text in ("5", "0", "nan", "few", ""):
        with pytest.raises(InputError, match="false-accept rate"):
            parse_rate(text)
