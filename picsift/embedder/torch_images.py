"""An OpenCLIP image tower in torch, which is how photos are embedded on a GPU.

Pictures go to the device as bytes and are normalised there. The tokens stay there: only the
patches' cosines come back to be grouped, and the groups go back to be pooled.

Several threads each take a batch. On CUDA, a thread queues its copies and kernels and then waits
for them without the lock, so the next batch is staged and queued while the card computes. All of
it is on one CUDA stream, which runs in order, so no tensor is shared between streams.
"""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from picsift.child import THIS_PROCESS, Caller
from picsift.embedder.placement import Placement
from picsift.embedder.preprocess import Preprocess
from picsift.embedder.regions import REGIONS, SHARPNESS, Grouping, group_patches
from picsift.embedder.torch_pooling import TorchPooling
from picsift.embedder.towers import Array, ImageEmbedding
from picsift.embedder.tuned.plan import Plan, Unsupported
from picsift.embedder.tuned.reader import image_plan, last_attention
from picsift.vectors import Vectors, unit

# One stream has the device at a time, while the others stack their batch or wait for its groups.
GPU_STREAMS, GPU_BATCH = 4, 32
CPU_BATCH = 16


class TorchImages:
    """An `ImageTower` in torch. `lock` is held while work is given to the device."""

    first_look = None

    def __init__(
        self, placement: Placement, lock: threading.Lock, preprocess: Preprocess, *, on_gpu: bool
    ) -> None:
        self._placement, self._lock = placement, lock
        self._moments = _moments_of(preprocess)
        self.streams, self.batch_size = (GPU_STREAMS, GPU_BATCH) if on_gpu else (1, CPU_BATCH)
        self.prepare = preprocess.resized
        self.regions: TorchRegions | None = None
        try:
            plan = image_plan(placement.model)
        except (Unsupported, AttributeError):  # the latter for layers with other names
            return
        regions = TorchRegions(placement, lock, preprocess, plan)
        self.regions = regions if regions.agrees_with_model() else None

    def embed(self, prepared: Sequence[Array]) -> Vectors:
        pixels = np.stack(prepared)

        def encode(model: Any, device: str) -> Array:
            def work(*inputs: Tensor) -> list[Tensor]:
                return [model.encode_image(_normalised(*inputs))]

            return _on_device(work, [pixels, self._moments], device, self._lock)[0]

        return unit(self._placement.run(encode))


class TorchRegions:
    """Embeds pictures with their regions. Each batch is redone on the CPU if the GPU fails."""

    def __init__(
        self, placement: Placement, lock: threading.Lock, preprocess: Preprocess, plan: Plan
    ) -> None:
        self._placement, self._lock, self._preprocess = placement, lock, preprocess
        self._moments = _moments_of(preprocess)
        self._class_tokens = 0 if plan.prefix is None else len(plan.prefix)
        self._pooling, self.placed = TorchPooling(plan), preprocess.placed

    def look(
        self, prepared: Sequence[Array], /, grouper: Caller = THIS_PROCESS
    ) -> list[ImageEmbedding]:
        pixels, groupings = np.stack(prepared), list[Grouping]()

        def encode(model: Any, device: str) -> Array:
            """Return (n, 1 + REGIONS, d): each picture's own vector, and then its regions'."""
            wholes, tokens, cosines = self._forward(model, device, pixels)
            groupings[:] = grouper.call(group_patches, cosines, self._preprocess.size)
            # A picture with fewer groups is padded with groups of all its tokens.
            members = np.ones((len(pixels), REGIONS, tokens.shape[1]), bool)
            for rows, groups in zip(members, groupings, strict=True):
                rows[: len(groups.boxes)] = groups.of_tokens(tokens.shape[1])
            return np.hstack([wholes[:, None], self._pool(tokens, members, SHARPNESS)])

        vectors = unit(self._placement.run(encode))
        return [
            ImageEmbedding(rows[0], rows[1 : 1 + len(groups.boxes)], groups.boxes)
            for rows, groups in zip(vectors, groupings, strict=True)
        ]

    def agrees_with_model(self) -> bool:
        """Check the plan: pooling all tokens must reproduce the model's own embedding."""

        def encode(model: Any, device: str) -> Array:
            grey = np.full((1, *self._preprocess.size, 3), 128, np.uint8)
            wholes, tokens, _ = self._forward(model, device, grey)
            everything = np.ones((1, 1, tokens.shape[1]), bool)
            return np.vstack([wholes, self._pool(tokens, everything, 1)[0]])

        whole, pooled = unit(self._placement.run(encode))
        return bool(whole @ pooled > 0.999)

    def _forward(self, model: Any, device: str, pixels: Array) -> tuple[Array, Tensor, Array]:
        """Return vectors (n, d), tokens (n, t, w) on the device, and the patches' cosines."""
        seen: list[Tensor] = []

        def work(*inputs: Tensor) -> list[Tensor]:
            with last_attention(model).register_forward_pre_hook(lambda _, x: seen.append(x[0])):
                wholes = model.encode_image(_normalised(*inputs))
            with torch.autocast(device, enabled=False):
                patches = normalize(seen[-1][:, self._class_tokens :].float(), dim=-1)
                return [wholes, patches @ patches.mT]

        wholes, cosines = _on_device(work, [pixels, self._moments], device, self._lock)
        return wholes, seen[-1], cosines

    def _pool(self, tokens: Tensor, members: Array, sharpness: float) -> Array:
        device = tokens.device.type

        def work(members: Tensor) -> list[Tensor]:
            with torch.autocast(device, enabled=False):
                return [self._pooling(tokens.float(), members, sharpness)]

        return _on_device(work, [members], device, self._lock)[0]


def _on_device(
    work: Callable[..., list[Tensor]], inputs: list[Array], device: str, lock: threading.Lock
) -> list[Array]:
    """Copy `inputs` to the device, call `work` on them under `lock`, and return float32 arrays."""
    # Only CUDA has pinned memory, without which a copy would wait for all the queued work.
    queued = device == "cuda"
    staged = [torch.from_numpy(array) for array in inputs]
    if queued:
        staged = [tensor.pin_memory() for tensor in staged]
    with lock:
        outputs = work(*(tensor.to(device, non_blocking=queued) for tensor in staged))
        copies = [tensor.float().to("cpu", non_blocking=queued) for tensor in outputs]
        if queued:
            copied = torch.cuda.Event(blocking=True)  # waiting for it sleeps, and does not spin
            copied.record()
    if queued:
        copied.synchronize()  # until now, the copies hold no values
    return [tensor.numpy() for tensor in copies]


def _moments_of(preprocess: Preprocess) -> Array:
    """Return (2, 3, 1, 1): each channel's mean, and its standard deviation."""
    return np.array([preprocess.mean, preprocess.std], np.float32)[..., None, None]


def _normalised(pixels: Tensor, moments: Tensor) -> Tensor:
    """Convert bytes (n, height, width, 3) to the model's input."""
    mean, std = moments
    normalised: Tensor = (pixels.permute(0, 3, 1, 2).contiguous().float() / 255 - mean) / std
    return normalised
