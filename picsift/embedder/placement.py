"""A torch model runs on the GPU for as long as that works, and then on the CPU."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from picsift.embedder import hardware
from picsift.embedder.towers import Array


class Placement:
    """`load` gives the model on the CPU. Raises `GpuFailed` if the GPU cannot even hold it."""

    def __init__(self, load: Callable[[], Any], *, device: str, exact: bool) -> None:
        self._load, self._device = load, device
        self._half = device != "cpu" and not exact
        self._one_at_a_time = threading.Lock()
        self.model = load()
        try:
            self.model.to(device)
        except hardware.GPU_ERRORS as error:
            hardware.give_up_gpu(error)
            raise hardware.GpuFailed from None

    def run(self, encode: Callable[[Any, str], Array]) -> Array:
        """`encode` is given the model and its device."""
        with self._one_at_a_time:
            try:
                return self._encoded(encode)
            except hardware.GPU_ERRORS as error:
                if self._device == "cpu":
                    raise
                hardware.give_up_gpu(error)
            # Read again, since a GPU that has failed may not give the weights back.
            self.model, self._device, self._half = self._load(), "cpu", False
            return self._encoded(encode)

    @torch.inference_mode()
    def _encoded(self, encode: Callable[[Any, str], Array]) -> Array:
        if self._half:
            with torch.autocast(self._device, torch.float16):
                vectors = encode(self.model, self._device)
            if np.isfinite(vectors).all():
                return vectors
            self._half = False  # some models overflow half precision
        return encode(self.model, self._device)
