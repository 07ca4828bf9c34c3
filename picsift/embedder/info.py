"""Describe a model, with the fingerprints that say which vectors may be compared."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from picsift.embedder import child
from picsift.embedder.checkpoint import Checkpoint
from picsift.embedder.layout import (
    Backend,
    backend_of,
    files_in,
    needed_files,
    open_clip_config,
    weight_files,
)
from picsift.embedder.preprocess import Preprocess
from picsift.embedder.storage import cache_folder, digest, file_digest, recall, remember
from picsift.errors import ModelError
from picsift.progress import OnProgress, Progress

# Settings that say how a tower was trained or where it came from, and change no vector.
PROVENANCE = {
    "timm_model_pretrained",
    "timm_drop",
    "timm_drop_path",
    "patch_dropout",
    "hf_model_pretrained",
    "hf_tokenizer_name",
}


@dataclass(frozen=True, kw_only=True)
class ModelInfo:
    name: str
    """The model's canonical name: a Hub repository or an absolute folder."""
    folder: Path
    backend: Backend
    dim: int
    image_size: int
    image_fingerprint: str
    text_fingerprint: str
    logit_scale: float
    """The factor on the cosine, not its logarithm."""
    logit_bias: float


def describe(name: str, folder: Path, progress: OnProgress) -> ModelInfo:
    """Fingerprint a model. The result is cached until one of its files changes."""
    files = files_in(folder)
    backend = backend_of(name, files)
    stamp = [_stamp(folder / file) for file in needed_files(name, files)]
    facts = recall("models", stamp)
    if facts is None:
        if backend == "open_clip":
            facts = _open_clip_facts(folder, progress)
        else:
            facts = child.run("sentence_backend:facts", [str(folder)], progress)
        remember("models", stamp, facts)
    return ModelInfo(name=name, folder=folder, backend=backend, **facts)


def checkpoint_of(folder: Path, progress: OnProgress) -> Checkpoint:
    """Open an OpenCLIP folder's weights. Pickled ones are converted once, as they need torch."""
    path = folder / weight_files(str(folder), files_in(folder))[0]
    if path.suffix != ".safetensors":
        pickled, path = path, cache_folder() / "converted" / f"{digest(_stamp(path))}.safetensors"
        if not path.exists():
            child.run("open_clip_backend:convert", [str(pickled.parent), str(path)], progress)
    return Checkpoint(path)


def _stamp(path: Path) -> list[object]:
    status = path.stat()
    return [str(path), status.st_size, status.st_mtime_ns]


def _open_clip_facts(folder: Path, progress: OnProgress) -> dict[str, Any]:
    config = open_clip_config(folder)
    model = config["model_cfg"]
    preprocess = Preprocess.of(config)
    checkpoint = checkpoint_of(folder, progress)

    image, text, scalars = {}, {}, {}
    for done, name in enumerate(checkpoint.tensors, 1):
        if name in ("logit_scale", "logit_bias"):
            scalars[name] = checkpoint.whole(name).item()
        elif name.startswith("visual."):
            image[name] = checkpoint.digest(name)
        else:
            text[name.removeprefix("text.")] = checkpoint.digest(name)
        progress(Progress("Reading the model", done, len(checkpoint.tensors), "tensors"))
    if not (image and text and "logit_scale" in scalars):
        raise ModelError(f"{checkpoint.path} lacks some of the model's weights.")

    def settings(tower: str) -> list[object]:
        kept = {key: value for key, value in model[tower].items() if key not in PROVENANCE}
        return [kept, bool(model.get("quick_gelu"))]

    vocabulary = [file_digest(path) for path in sorted(folder.glob("tokenizer*.json"))]
    return {
        "dim": model["embed_dim"],
        "image_size": max(preprocess.size),
        "image_fingerprint": digest([image, settings("vision_cfg"), vars(preprocess)]),
        "text_fingerprint": digest([text, settings("text_cfg"), vocabulary]),
        "logit_scale": math.exp(scalars["logit_scale"]),
        "logit_bias": scalars.get("logit_bias", 0.0),
    }
