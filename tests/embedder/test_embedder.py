import json
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from picsift.embedder import Embedder, child
from picsift.embedder.loader import BULK_TEXTS
from picsift.errors import Cancelled, ModelError
from tests.embedder.conftest import TEXTS, edit_weights, worst_cosine
from tests.tiny_model import CONTEXT


@pytest.fixture(scope="module")
def embedder(tiny_model):
    return Embedder(tiny_model)


def test_a_vector_does_not_depend_on_its_neighbours_or_the_thread(embedder, pictures):
    texts = [f"cat {n}" for n in range(BULK_TEXTS)] + ["cat 0"]
    with ThreadPoolExecutor(4) as pool:
        alone = np.concatenate(list(pool.map(lambda t: embedder.embed_texts([t]), texts)))
    np.testing.assert_allclose(embedder.embed_texts(texts), alone, atol=1e-5)
    backwards = embedder.embed_images(reversed(pictures))
    np.testing.assert_array_equal(embedder.embed_images(pictures), backwards[::-1])


def test_nothing_to_embed_gives_no_rows(embedder):
    assert embedder.embed_texts([]).shape == embedder.embed_images(iter([])).shape == (0, 64)


def test_pictures_are_drawn_only_just_ahead_of_need(embedder, pictures):
    drawn, ahead = [], []
    supply = (drawn.append(n) or pictures[0].resize((8, 8)) for n in range(100))
    tower = embedder.image_tower()
    embedder.embed_images(supply, lambda step: ahead.append(len(drawn) - step.done))
    assert len(ahead) == 100 and max(ahead) <= 2 * tower.streams


@pytest.mark.parametrize(
    ("text", "reading"),
    [("???", "empty"), ("7" * (CONTEXT - 1), "whole"), ("7" * CONTEXT, "cut"), ("\udce9", "whole")],
    ids=["punctuation", "just fits", "one over", "not UTF-8"],
)
def test_reading_says_what_the_model_sees(embedder, text, reading):
    assert embedder.reading(text) == reading


def embedded_anew(embedder, texts):
    """How many of the texts were not in the cache."""
    steps = []
    embedder.embed_texts([*texts, f"{uuid4()}", f"{uuid4()}"], steps.append, cache=True)
    return steps[-1].total - 2


def test_only_texts_that_ask_for_it_are_cached(embedder, tiny_model):
    label, query = f"label {uuid4()}", f"a private query {uuid4()}"
    vectors = embedder.embed_texts([label, "007", label], cache=True)
    embedder.embed_texts([query])
    later = Embedder(tiny_model)
    assert embedded_anew(later, [label, "007"]) == 0
    np.testing.assert_array_equal(later.embed_texts([label, "007", label], cache=True), vectors)
    assert embedded_anew(later, [label, query]) == 1
    assert embedded_anew(Embedder(tiny_model, exact=True), [label]) == 1


def test_texts_cached_before_an_interruption_are_kept(embedder):
    texts = [f"interrupted {uuid4()}" for _ in range(100)]

    def stop(step):
        if step.unit == "texts" and step.done == 70:
            raise Cancelled

    with pytest.raises(Cancelled):
        embedder.embed_texts(texts, stop, cache=True)
    assert embedded_anew(embedder, texts[:64]) == 0


def test_only_the_owner_can_read_cached_labels(tiny_model, own_cache):
    Embedder(tiny_model, exact=True).embed_texts(["Grandma"], cache=True)
    [file] = own_cache.glob("texts/*")
    assert [path.stat().st_mode & 0o77 for path in (own_cache, file.parent, file)] == [0, 0, 0]
    for path in (file.parent, file):  # as an earlier release left them
        path.chmod(0o755)
    Embedder(tiny_model, exact=True).embed_texts(["Grandma"], cache=True)
    assert file.parent.stat().st_mode & 0o77 == file.stat().st_mode & 0o77 == 0


def test_a_damaged_text_cache_is_started_again(tiny_model, own_cache):
    embedder = Embedder(tiny_model, exact=True)
    vectors = embedder.embed_texts(TEXTS, cache=True)
    next(own_cache.glob("texts/*")).write_bytes(b"not a database" * 99)
    embedder.embed_texts(TEXTS, cache=True)
    assert embedded_anew(embedder, TEXTS) == 0
    np.testing.assert_array_equal(embedder.embed_texts(TEXTS, cache=True), vectors)


@pytest.mark.parametrize(
    ("weight", "image_changes", "text_changes"),
    [
        ("text.text_projection.bias", False, True),
        ("visual.trunk.norm.bias", True, False),
        ("logit_scale", False, False),
    ],
)
def test_each_fingerprint_follows_its_own_tower(model_copy, weight, image_changes, text_changes):
    before = Embedder(model_copy).info
    edit_weights(model_copy, lambda weights: weights[weight].add_(1e-3))
    after = Embedder(model_copy).info
    assert (before.image_fingerprint != after.image_fingerprint) == image_changes
    assert (before.text_fingerprint != after.text_fingerprint) == text_changes


def test_preprocessing_is_part_of_the_image_fingerprint(embedder, model_copy):
    path = model_copy / "open_clip_config.json"
    config = json.loads(path.read_text())
    config["preprocess_cfg"] |= {"size": [32, 32], "mode": "RGB", "fill_color": 0}
    path.write_text(json.dumps(config))
    assert Embedder(model_copy).info.image_fingerprint == embedder.info.image_fingerprint
    config["preprocess_cfg"]["resize_mode"] = "shortest"
    path.write_text(json.dumps(config))
    assert Embedder(model_copy).info.image_fingerprint != embedder.info.image_fingerprint


@pytest.mark.parametrize("kind", [torch.float16, torch.bfloat16])
def test_half_precision_checkpoints_are_read_by_value(model_copy, pictures, kind):
    edit_weights(model_copy, lambda all_: all_.update({n: w.to(kind) for n, w in all_.items()}))
    half = Embedder(model_copy, exact=True)
    assert worst_cosine(half, pictures) > 0.99999
    edit_weights(model_copy, lambda all_: all_.update({n: w.float() for n, w in all_.items()}))
    assert Embedder(model_copy).info == half.info


def test_pickled_weights_are_the_same_model(embedder, model_copy, monkeypatch):
    monkeypatch.setattr(child, "run", child.run_here)
    path = model_copy / "open_clip_model.safetensors"
    torch.save(load_file(path), model_copy / "open_clip_pytorch_model.bin")
    path.unlink()
    pickled = Embedder(model_copy)
    assert pickled.info.image_fingerprint == embedder.info.image_fingerprint
    np.testing.assert_array_equal(pickled.embed_texts(TEXTS), embedder.embed_texts(TEXTS))


@pytest.mark.parametrize("exact", [False, True])
def test_a_missing_weight_is_an_error_and_never_a_random_vector(model_copy, exact):
    edit_weights(model_copy, lambda weights: weights.pop("text.ln_final.weight"))
    with pytest.raises(ModelError, match="lacks some of its weights"):
        Embedder(model_copy, exact=exact).embed_texts(["cat"])


def test_weights_that_are_not_numbers_are_an_error(model_copy):
    edit_weights(model_copy, lambda weights: weights["text.ln_final.bias"].fill_(torch.nan))
    with pytest.raises(ModelError, match="not numbers"):
        Embedder(model_copy).embed_texts(["cat"])


@pytest.mark.parametrize(
    ("file", "kept", "message"),
    [
        ("open_clip_model.safetensors", None, "has no weights"),
        ("open_clip_model.safetensors", 0, "partly downloaded"),
        ("open_clip_model.safetensors", 100_000, "partly downloaded"),
        ("open_clip_config.json", None, "is not an OpenCLIP"),
        ("open_clip_config.json", 40, "does not describe a model"),
        ("tokenizer.json", None, "tokenizer .* missing or damaged"),
        ("tokenizer.json", 500, "tokenizer .* missing or damaged"),
    ],
)
def test_a_broken_folder_names_its_fault(model_copy, file, kept, message):
    content = (model_copy / file).read_bytes()
    (model_copy / file).unlink()
    if kept is not None:
        (model_copy / file).write_bytes(content[:kept])
    with pytest.raises(ModelError, match=message):
        Embedder(model_copy).embed_texts(["cat"])


def test_a_cache_that_cannot_be_written_says_what_to_do(tiny_model, own_cache):
    own_cache.write_text("a file in the way")
    with pytest.raises(ModelError, match="PICSIFT_CACHE"):
        Embedder(tiny_model)
