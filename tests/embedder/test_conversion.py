"""A converted model gives OpenCLIP's vectors in the libraries that it was converted for."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from sentence_transformers import SentenceTransformer

from picsift.cli import main
from picsift.embedder import child
from picsift.embedder.conversion import convert
from picsift.embedder.open_clip_backend import load_model
from picsift.errors import InputError, ModelError
from tests.embedder.conftest import TEXTS, config_with, plain_vectors
from tests.heads import make_head
from tests.tiny_model import make_tiny_model

MESSY = [*TEXTS, "A Red_Cat, “black” &amp; WHITE…", " the dog’s\tcup?! ", "ＤＯＧ，ﬁsh", "ΟΔΟΣ"]


@pytest.fixture(scope="module", autouse=True)
def no_second_torch():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(child, "run", child.run_here)
        yield


@pytest.fixture(scope="module")
def siglip(tmp_path_factory):
    """The pipeline pads text to 64 tokens, as many as the released SigLIP models read."""
    config = config_with(text_cfg={"context_length": 64})
    return make_tiny_model(tmp_path_factory.mktemp("siglip"), config=config)


@pytest.fixture(scope="module", params=["siglip", "openai_style_model"])
def converted(request, tmp_path_factory):
    return convert(request.getfixturevalue(request.param), tmp_path_factory.mktemp("converted"))


@pytest.fixture(scope="module")
def photos(pictures):
    return [picture.resize((128, 64)) for picture in pictures[:3]]


def assert_same_vectors(images, texts, source, photos):
    for found, expected in zip((images, texts), plain_vectors(source, photos, MESSY), strict=True):
        assert np.sum(np.asarray(found) * expected, axis=1).min() > 0.9999


def test_sentence_transformers_gives_open_clips_vectors(converted, photos):
    model = SentenceTransformer(converted.out)
    alone = [model.encode(text) for text in MESSY]
    assert_same_vectors(model.encode(photos), alone, converted.source, photos)


def test_auto_model_gives_open_clips_vectors_and_logits(converted, photos):
    model, loading = transformers.AutoModel.from_pretrained(converted.out, output_loading_info=True)
    assert not any(loading.values())
    processor = transformers.AutoProcessor.from_pretrained(converted.out)
    with torch.no_grad():
        found = model(**processor(text=MESSY, images=photos, truncation=True, return_tensors="pt"))
    assert_same_vectors(found.image_embeds, found.text_embeds, converted.source, photos)
    source = load_model(Path(converted.source))
    cosines = found.image_embeds @ found.text_embeds.T
    expected = source.logit_scale.exp() * cosines + (source.logit_bias or 0)
    torch.testing.assert_close(found.logits_per_image, expected)


def test_each_example_on_the_card_runs(converted, photos, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    photos[0].save("photo.jpg")
    with open(f"{converted.out}/README.md", encoding="utf-8") as file:
        card = file.read()
    assert converted.source not in card
    examples = re.findall(r"```python\n(.*?)```", card, re.S)
    assert len(examples) == 3
    for example in examples:
        example = example.replace('"THIS_FOLDER"', repr(converted.out))
        exec(example.replace("a blue shirt", "A blue shirt, and more. " * 50), {})
    sentence, auto, labels = capsys.readouterr().out.splitlines()
    assert re.search(r"-?0\.\d+", sentence)[0] == re.search(r"-?0\.\d+", auto)[0]
    assert "'label': 'shoe'" in labels


def test_a_model_whose_vectors_would_change_leaves_nothing(tmp_path):
    config = config_with(text_cfg={"use_pad_mask": True})
    source = make_tiny_model(tmp_path / "source", config=config)
    with pytest.raises(ModelError, match="cannot be converted faithfully"):
        convert(source, tmp_path / "out")
    assert list(tmp_path.iterdir()) == [source]


def test_what_cannot_be_converted_is_refused_with_the_reason(tiny_model, tmp_path):
    averaging = config_with(vision_cfg={"timm_pool": "avg"})
    with pytest.raises(ModelError, match="pools its tokens in an unusual way"):
        convert(make_tiny_model(tmp_path / "source", config=averaging), tmp_path / "out")
    with pytest.raises(ModelError, match="convert its base model"):
        convert(make_head(tmp_path / "head", tiny_model), tmp_path / "out")
    with pytest.raises(InputError, match="already in use"):
        convert(tiny_model, tmp_path)


def test_the_command_converts_the_librarys_model_by_default(library, tiny_model, tmp_path, capsys):
    library.use_model(tiny_model)
    main(["convert", "--library", str(library.folder), "--out", str(tmp_path / "out"), "--json"])
    result = json.loads(capsys.readouterr().out)
    assert (result["source"], result["architecture"]) == (str(tiny_model), "SiglipModel")
    assert min(result["image_cosine"], result["text_cosine"]) > 0.999
    assert (tmp_path / "out" / "modules.json").exists()
