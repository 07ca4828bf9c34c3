import pytest

from picsift.embedder import Embedder
from picsift.embedder.layout import needed_files
from picsift.embedder.open_clip_backend import repository_of
from picsift.errors import ModelError
from picsift.progress import silent


def test_a_folder_is_named_absolutely_however_it_was_typed(tiny_model, monkeypatch):
    monkeypatch.chdir(tiny_model.parent)
    for typed in (tiny_model.name, f"./{tiny_model.name}/", f"local-dir:{tiny_model}"):
        assert Embedder(typed).info.name == str(tiny_model.resolve())


def test_a_missing_folder_or_a_file_is_refused_without_the_network(tiny_model, tmp_path):
    for name in (tmp_path / "gone", str(tmp_path / "gone"), "./gone", "a/b/c"):
        with pytest.raises(ModelError, match="does not exist"):
            Embedder(name)
    with pytest.raises(ModelError, match="name the folder"):
        Embedder(tiny_model / "open_clip_model.safetensors")


def test_open_clip_names_become_repositories():
    assert repository_of("ViT-B-16-SigLIP2", silent) == "timm/ViT-B-16-SigLIP2"
    laion = repository_of("ViT-B-32:laion2b_s34b_b79k", silent)
    assert laion == "laion/CLIP-ViT-B-32-laion2B-s34B-b79K"
    with pytest.raises(ModelError, match=r"ViT-B-32:TAG.*laion2b_s34b_b79k"):
        repository_of("ViT-B-32", silent)
    with pytest.raises(ModelError, match="not a folder"):
        repository_of("nonsense", silent)


def test_only_one_copy_of_the_weights_is_fetched():
    copies = ["model.safetensors", "open_clip_pytorch_model.bin", "open_clip_model.safetensors"]
    wanted = needed_files("x", [*copies, "open_clip_config.json", "README.md"])
    assert wanted == ["open_clip_config.json", "open_clip_model.safetensors"]
