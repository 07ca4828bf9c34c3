import copy
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from tests.tiny_model import CONFIG, make_tiny_model

TEXTS = ["a red cat", "This is a PHOTO of a rocket!", "ein Hund läuft", "猫 🐈", "dog " * 99, ""]

OPENAI_STYLE = {
    "model_cfg": {
        "embed_dim": 32,
        "quick_gelu": True,
        "vision_cfg": {"image_size": 32, "patch_size": 8, "width": 64, "layers": 2},
        "text_cfg": {"context_length": 24, "width": 32, "heads": 2, "layers": 2},
    }
}


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PICSIFT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(autouse=True)
def on_the_cpu(monkeypatch):
    monkeypatch.setenv("PICSIFT_DEVICE", "cpu")


@pytest.fixture
def model_copy(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "model")


@pytest.fixture(scope="session")
def openai_style_model(tmp_path_factory):
    return make_tiny_model(tmp_path_factory.mktemp("openai"), config=OPENAI_STYLE)


@pytest.fixture(scope="session")
def pictures(sample_photos):
    return [Image.open(path).convert("RGB") for path in sorted(sample_photos.iterdir())]


def config_with(**towers):
    config = copy.deepcopy(CONFIG)
    for tower, settings in towers.items():
        config["model_cfg"][tower].update(settings)
    return config


def edit_weights(folder, change):
    from safetensors.torch import load_file, save_file

    path = next(folder.glob("*.safetensors"))
    weights = {name: tensor.clone() for name, tensor in load_file(path).items()}
    change(weights)
    path.unlink()
    save_file(weights, path, {"format": "pt"})


def plain_vectors(folder, pictures, texts=TEXTS):
    """From OpenCLIP alone."""
    import open_clip
    import torch

    model, preprocess = open_clip.create_model_from_pretrained(f"local-dir:{folder}")
    ids = open_clip.get_tokenizer(f"local-dir:{folder}")(texts)
    with torch.no_grad():
        images = model.eval().encode_image(torch.stack([*map(preprocess, pictures)]), True)
        return images.numpy(), model.encode_text(ids, True).numpy()


def worst_cosine(embedder, pictures):
    ours = np.concatenate([embedder.embed_images(pictures), embedder.embed_texts(TEXTS)])
    return (ours * np.concatenate(plain_vectors(embedder.info.folder, pictures))).sum(axis=1).min()


def start_python(*arguments, **environment):
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        text=True,
    )
