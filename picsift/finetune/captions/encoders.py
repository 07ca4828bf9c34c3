"""Run a torch model's towers on photos and captions, in one process or shared among several."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any, TypeVar

import torch
from PIL.Image import Image
from torch import Tensor
from torch.nn import functional

from picsift.embedder.hardware import cores
from picsift.embedder.layout import open_clip_config
from picsift.embedder.open_clip_backend import load_tokenizer
from picsift.embedder.preprocess import Preprocess
from picsift.embedder.towers import Array
from picsift.finetune.data.embedding import load
from picsift.finetune.data.pairs import CheckedPhoto
from picsift.finetune.settings import Settings
from picsift.finetune.training.distributed import Processes
from picsift.finetune.training.prefetch import prefetched
from picsift.progress import OnProgress, Progress
from picsift.vectors import Vectors

Item = TypeVar("Item")


def fast_precision(device: torch.device) -> torch.dtype | None:
    """The 16-bit type that this hardware computes in natively, if any."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    native = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if native else None


class Encoders:
    """Encodes with a model that stays in evaluation mode: gradient caching forbids dropout."""

    def __init__(self, model: Any, folder: Path, processes: Processes, settings: Settings) -> None:
        self.model = model.eval().to(processes.device)
        self.processes = processes
        self.precision = None if settings.exact else fast_precision(processes.device)
        self._on_gpu = processes.device.type == "cuda"
        self._inference_batch = settings.chunk_size or (128 if self._on_gpu else 16)
        config = open_clip_config(folder)
        self.dim: int = config["model_cfg"]["embed_dim"]
        self._preprocess = Preprocess.of(config)
        self._tokenizer = load_tokenizer(folder)
        self._tokenizing = threading.Lock()  # validation runs while the next batch is prepared

    def open(self, photo: CheckedPhoto) -> Image:
        return load(photo, max(self._preprocess.size))

    def pixels(self, items: Sequence[Item], draw: Callable[[Item], Image]) -> Tensor:
        """Decode on all cores, straight into one (n, 3, height, width) tensor."""
        pixels = torch.empty(len(items), 3, *self._preprocess.size, pin_memory=self._on_gpu)

        def fill(row: Array, item: Item) -> None:
            row[...] = self._preprocess(draw(item))

        with ThreadPoolExecutor(cores()) as pool:
            list(pool.map(fill, pixels.numpy(), items))
        return pixels

    def tokens(self, texts: Sequence[str]) -> Tensor:
        with self._tokenizing:
            return torch.as_tensor(self._tokenizer(list(texts)))

    def encode_pixels(self, pixels: Tensor) -> Tensor:
        return self._encode(self.model.encode_image, pixels)

    def encode_tokens(self, tokens: Tensor) -> Tensor:
        return self._encode(self.model.encode_text, tokens)

    def images(
        self, items: Sequence[Item], draw: Callable[[Item], Image], progress: OnProgress
    ) -> Vectors:
        return self._all(
            items, lambda some: self.pixels(some, draw), self.encode_pixels, progress, "photos"
        )

    def texts(self, texts: Sequence[str], progress: OnProgress) -> Vectors:
        return self._all(texts, self.tokens, self.encode_tokens, progress, "texts")

    def _encode(self, tower: Callable[[Tensor], Tensor], inputs: Tensor) -> Tensor:
        device = self.processes.device
        with torch.autocast(device.type, self.precision) if self.precision else nullcontext():
            features = tower(inputs.to(device, non_blocking=self._on_gpu))
        return functional.normalize(features.float(), dim=-1)

    @torch.no_grad()
    def _all(
        self,
        items: Sequence[Item],
        prepare: Callable[[Sequence[Item]], Tensor],
        encode: Callable[[Tensor], Tensor],
        progress: OnProgress,
        unit: str,
    ) -> Vectors:
        """Each process encodes its share of the items, and every process gets all the vectors."""
        mine, size = items[self.processes.share(len(items))], self._inference_batch
        parts = [torch.empty(0, self.dim, device=self.processes.device)]
        batches = (mine[start : start + size] for start in range(0, len(mine), size))
        with closing(prefetched(prepare, batches)) as prepared:
            for inputs in prepared:
                parts.append(encode(inputs))
                progress(Progress(f"Reading {unit}", sum(map(len, parts)), len(mine), unit))
        return self.processes.assemble(torch.cat(parts), len(items)).cpu().numpy()
