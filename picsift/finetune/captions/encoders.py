"""A torch dual encoder, from photos and captions to unit vectors, on one process or many."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from PIL.Image import Image
from torch import Tensor
from torch.nn import functional

from picsift.embedder.hardware import cores
from picsift.embedder.layout import open_clip_config
from picsift.embedder.open_clip_backend import load_tokenizer
from picsift.embedder.preprocess import Preprocess
from picsift.finetune.data.embedding import load
from picsift.finetune.data.pairs import CheckedPhoto
from picsift.finetune.training.team import Team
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
    """The model stays in evaluation mode: without dropout, a chunk can be encoded twice alike."""

    def __init__(
        self, model: Any, folder: Path, team: Team, *, chunk_size: int, exact: bool
    ) -> None:
        self.model = model.eval().to(team.device)
        self.team, self.chunk_size = team, chunk_size
        self.precision = None if exact else fast_precision(team.device)
        config = open_clip_config(folder)
        self.dim: int = config["model_cfg"]["embed_dim"]
        self._preprocess = Preprocess.of(config)
        self._tokenizer = load_tokenizer(folder)

    def open(self, photo: CheckedPhoto) -> Image:
        return load(photo, max(self._preprocess.size))

    def pixels(self, items: Sequence[Item], draw: Callable[[Item], Image]) -> Tensor:
        with ThreadPoolExecutor(cores()) as pool:
            planes = list(pool.map(lambda item: self._preprocess(draw(item)), items))
        return torch.from_numpy(np.stack(planes))

    def tokens(self, texts: Sequence[str]) -> Tensor:
        return torch.as_tensor(self._tokenizer(list(texts)))

    def encode_pixels(self, pixels: Tensor) -> Tensor:
        return self._encode(self.model.encode_image, pixels)

    def encode_tokens(self, tokens: Tensor) -> Tensor:
        return self._encode(self.model.encode_text, tokens)

    def images(
        self, items: Sequence[Item], draw: Callable[[Item], Image], progress: OnProgress
    ) -> Vectors:
        def encode(some: Sequence[Item]) -> Tensor:
            return self.encode_pixels(self.pixels(some, draw))

        return self._all(items, encode, progress, "photos")

    def texts(self, texts: Sequence[str], progress: OnProgress) -> Vectors:
        return self._all(
            texts, lambda some: self.encode_tokens(self.tokens(some)), progress, "texts"
        )

    def _encode(self, tower: Callable[[Tensor], Tensor], inputs: Tensor) -> Tensor:
        device = self.team.device
        with torch.autocast(device.type, self.precision) if self.precision else nullcontext():
            features = tower(inputs.to(device))
        return functional.normalize(features.float(), dim=-1)

    @torch.no_grad()
    def _all(
        self,
        items: Sequence[Item],
        encode: Callable[[Sequence[Item]], Tensor],
        progress: OnProgress,
        unit: str,
    ) -> Vectors:
        """Each process encodes its share, and all get the whole."""
        mine = items[self.team.share(len(items))]
        parts = [torch.empty(0, self.dim, device=self.team.device)]
        for start in range(0, len(mine), self.chunk_size):
            parts.append(encode(mine[start : start + self.chunk_size]))
            progress(Progress(f"Measuring {unit}", start + len(parts[-1]), len(mine), unit))
        return self.team.assemble(torch.cat(parts), len(items)).cpu().numpy()
