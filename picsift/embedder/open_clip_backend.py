"""Any OpenCLIP model, run by torch: the GPU path, and the reference for the CPU path."""

import threading
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, cast

import open_clip
import torch
from safetensors.torch import save_file
from torch.overrides import TorchFunctionMode

from picsift.embedder.download import fetch
from picsift.embedder.layout import open_clip_config, unloadable
from picsift.embedder.placement import Placement
from picsift.embedder.preprocess import Preprocess
from picsift.embedder.torch_images import TorchImages
from picsift.embedder.towers import Array, Reading
from picsift.errors import ModelError
from picsift.progress import OnProgress, silent
from picsift.vectors import Vectors, unit


class _WithoutRandomWeights(TorchFunctionMode):
    """Skips filling a new model with random weights, which takes most of the time to load one."""

    _SKIPPED = ("normal_", "uniform_", "kaiming_uniform_", "erfinv_")

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if getattr(func, "__name__", None) in self._SKIPPED:
            return args[0] if args else kwargs["tensor"]
        return func(*args, **kwargs or {})


def load_model(folder: Path) -> Any:
    """Load the fp32 model on the CPU. Every weight must come from the checkpoint."""
    overrides = _local_text_encoder(folder)
    try:
        # Building a model draws random numbers, which a caller's seeded run must not notice.
        with torch.random.fork_rng(devices=[]), _WithoutRandomWeights():
            model = open_clip.create_model(
                f"local-dir:{folder}", require_pretrained=True, **overrides
            )
    except Exception as error:  # OpenCLIP passes on whatever torch, timm or pickle raises
        if "Missing key(s)" in str(error):
            raise ModelError(f"The model in {folder} lacks some of its weights.") from error
        raise unloadable(folder, error) from error
    return model.eval().requires_grad_(False)


def _local_text_encoder(folder: Path) -> dict[str, Any]:
    """Return overrides that keep a Hub text encoder's config local, so loading is offline."""
    text = open_clip_config(folder)["model_cfg"]["text_cfg"]
    name = text.get("hf_model_name")
    if not name or Path(name).is_dir():
        return {}
    layout = fetch(name, silent, files=["config.json"])
    local = {"hf_model_name": str(layout), "hf_model_pretrained": False}
    return {"text_cfg": text | local}


def load_tokenizer(folder: Path) -> Any:
    try:
        return open_clip.get_tokenizer(f"local-dir:{folder}")
    except Exception as error:
        raise ModelError(f"The tokenizer in {folder} is missing or damaged.") from error


class OpenClipTowers:
    def __init__(self, folder: Path, *, device: str, exact: bool) -> None:
        self._folder, self._on_gpu = folder, device != "cpu"
        self._placement = Placement(lambda: load_model(folder), device=device, exact=exact)
        self._device_lock = threading.Lock()  # Apple's MPS takes work from one thread at a time

    def image(self) -> TorchImages:
        preprocess = Preprocess.of(open_clip_config(self._folder))
        try:
            return TorchImages(self._placement, self._device_lock, preprocess, on_gpu=self._on_gpu)
        except RuntimeError as error:  # hiding it would store photos without regions for good
            raise ModelError(f"The model in {self._folder} fails on regions: {error}") from error

    def text(self) -> "OpenClipTexts":
        tokenizer = load_tokenizer(self._folder)
        return OpenClipTexts(tokenizer, self._embed_ids, batch_size=256 if self._on_gpu else 32)

    def _embed_ids(self, ids: torch.Tensor) -> Vectors:
        def encode(model: Any, device: str) -> Array:
            with self._device_lock:
                return cast(Array, model.encode_text(ids.to(device)).float().cpu().numpy())

        return unit(self._placement.run(encode))


class OpenClipTexts:
    streams = 1

    def __init__(
        self, tokenizer: Any, run: Callable[[torch.Tensor], Vectors], *, batch_size: int
    ) -> None:
        self._tokenizer, self._run, self.batch_size = tokenizer, run, batch_size
        self._lock = threading.Lock()  # the tokenizer keeps each call's settings

    def reading(self, text: str) -> Reading:
        with self._lock:
            if not self._tokenizer.encode(text):
                return "empty"
            length = len(self._tokenizer.encode(text, add_special_tokens=True))
        return "cut" if length > self._tokenizer.context_length else "whole"

    def embed(self, texts: Sequence[str]) -> Vectors:
        with self._lock:
            ids = self._tokenizer(list(texts))
        return self._run(ids)


def repository_of(name: str, progress: OnProgress) -> str:
    """Return the Hub repository of `ARCHITECTURE[:TAG]`. This runs in a child process."""
    architecture, _, tag = name.partition(":")
    tags = open_clip.list_pretrained_tags_by_model(architecture)
    if not tags:
        raise ModelError(
            f"{name} is not a folder, a Hub repository or a pretrained OpenCLIP model."
        )
    if not tag and len(tags) == 1:
        tag = tags[0]
    source = open_clip.get_pretrained_cfg(architecture, tag)
    if not source:
        raise ModelError(f"Name the weights too, as {architecture}:TAG, from {', '.join(tags)}.")
    if not source.get("hf_hub"):
        raise ModelError(f"{name} is not on the Hub; save it as an OpenCLIP folder and name that.")
    return "/".join(source["hf_hub"].split("/")[:2])


def convert(folder: str, target: str, progress: OnProgress) -> None:
    """Save a folder's pickled weights as safetensors. A job for a child process."""
    weights = load_model(Path(folder)).state_dict()
    draft = Path(f"{target}.{uuid.uuid4().hex}")
    draft.parent.mkdir(parents=True, exist_ok=True)
    save_file({name: tensor.contiguous().clone() for name, tensor in weights.items()}, draft)
    draft.replace(target)
