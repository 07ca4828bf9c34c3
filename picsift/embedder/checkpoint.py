"""Read a safetensors file in pieces, without torch and without holding it in memory."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from picsift.embedder.towers import Array
from picsift.errors import ModelError

CHUNK = 1 << 22  # values


class Checkpoint:
    """A safetensors file whose values are read as float32. `tensors` has each one's shape."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._opened() as file:
            names = file.keys()
            self.tensors: dict[str, list[int]] = {n: file.get_slice(n).get_shape() for n in names}
            if any(file.get_slice(name).get_dtype() == "BF16" for name in names):
                import ml_dtypes  # noqa: F401  # gives NumPy that type

    def whole(self, name: str) -> Array:
        with self._opened() as file:
            return np.asarray(file.get_tensor(name), "<f4")

    def rows(self, name: str, numbers: Sequence[int]) -> Array:
        """Read some rows of a large matrix, without reading the rest."""
        with self._opened() as file:
            matrix = file.get_slice(name)
            found = {row: matrix[row : row + 1] for row in set(numbers)}
        return np.concatenate([found[row] for row in numbers], dtype="<f4")

    def digest(self, name: str) -> str:
        shape, values = self.tensors[name], hashlib.sha256()
        if math.prod(shape) <= CHUNK:
            return hashlib.sha256(self.whole(name).data).hexdigest()
        step = max(1, CHUNK // math.prod(shape[1:]))
        for start in range(0, shape[0], step):
            with self._opened() as file:
                chunk = file.get_slice(name)[start : min(start + step, shape[0])]
            values.update(np.asarray(chunk, "<f4").data)
        return values.hexdigest()

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        """Map the file anew for each read, or all that was read would stay in memory."""
        try:
            with safe_open(self.path, "numpy") as file:
                yield file
        except (OSError, SafetensorError):
            raise ModelError(
                f"The weights file {self.path} is damaged or only partly downloaded; "
                "delete it and fetch the model again."
            ) from None
