import shutil

import numpy as np
import pytest
import torch
import transformers
from sentence_transformers import SentenceTransformer

from picsift.embedder import Embedder, child
from picsift.errors import ModelError
from tests.embedder.conftest import edit_weights

SIZE = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}
TEXT = SIZE | {
    "vocab_size": 512,
    "max_position_embeddings": 16,
    "eos_token_id": 1,
    "bos_token_id": 2,
}
VISION = SIZE | {"image_size": 32, "patch_size": 16}


@pytest.fixture(autouse=True)
def no_second_torch(monkeypatch):
    monkeypatch.setattr(child, "run", child.run_here)


@pytest.fixture(scope="module", params=["CLIP", "Siglip"])
def model(request, tiny_model, tmp_path_factory):
    def part(name):
        return getattr(transformers, request.param + name)

    plain, folder = tmp_path_factory.mktemp("plain"), tmp_path_factory.mktemp("sentence")
    torch.manual_seed(0)
    config = part("Config")(text_config=TEXT | {"pad_token_id": 0}, vision_config=VISION)
    part("Model")(config).save_pretrained(plain)
    square = {"height": 32, "width": 32}
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_model)
    part("Processor")(
        part("ImageProcessor")(size=square, crop_size=square), tokenizer
    ).save_pretrained(plain)
    SentenceTransformer(str(plain), device="cpu").save(str(folder), create_model_card=False)
    return folder


def test_vectors_are_the_models_own_whatever_shares_their_batch(model, pictures):
    texts = ["a cat", "a red dog on the beach"]
    inner = transformers.AutoModel.from_pretrained(model)
    inputs = transformers.AutoProcessor.from_pretrained(model)(
        text=texts, images=pictures, padding="max_length", max_length=16, return_tensors="pt"
    )
    with torch.no_grad():
        expected = inner(**inputs)

    embedder = Embedder(model)
    np.testing.assert_allclose(embedder.embed_images(pictures), expected.image_embeds, atol=1e-5)
    np.testing.assert_allclose(embedder.embed_texts(texts), expected.text_embeds, atol=1e-5)
    assert (embedder.info.backend, embedder.info.image_size) == ("sentence_transformers", 32)
    assert [embedder.reading(t) for t in (" ", "7" * 15, "7" * 16)] == ["empty", "whole", "cut"]


def test_a_text_that_names_a_picture_stays_text(model, sample_photos, tmp_path):
    embedder, path = Embedder(model), tmp_path / "a.png"
    before = embedder.embed_texts([str(path)])
    shutil.copy(sample_photos / "a.png", path)
    np.testing.assert_array_equal(embedder.embed_texts([str(path)]), before)


def test_tuning_the_text_side_keeps_the_image_fingerprint(model, tmp_path):
    tuned = shutil.copytree(model, tmp_path / "tuned")
    edit_weights(tuned, lambda weights: weights["text_model.final_layer_norm.bias"].add_(1))
    before, after = Embedder(model).info, Embedder(tuned).info
    assert before.image_fingerprint == after.image_fingerprint
    assert before.text_fingerprint != after.text_fingerprint


def test_a_missing_weight_is_an_error(model, tmp_path):
    broken = shutil.copytree(model, tmp_path / "broken")
    edit_weights(broken, lambda weights: weights.pop("vision_model.post_layernorm.weight"))
    with pytest.raises(ModelError, match="lacks some of its weights"):
        Embedder(broken)
