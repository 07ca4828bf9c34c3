"""Save and load the state of training, so that the same command resumes after a kill."""

import os
import pickle
import time
from pathlib import Path
from typing import Any

import torch

from picsift.errors import InputError
from picsift.finetune.output.workspace import writing
from picsift.finetune.training.distributed import Processes


class Checkpoints:
    """A run's checkpoint file. Only the first process uses it, so machines need no shared disk."""

    def __init__(self, path: Path, processes: Processes, *, minutes: float) -> None:
        self._path, self._processes, self._seconds = path, processes, 60 * minutes
        self._saved = time.monotonic()

    def due(self) -> bool:
        return time.monotonic() - self._saved >= self._seconds

    def save(self, state: dict[str, object]) -> None:
        if self._processes.is_main:
            draft = self._path.with_suffix(".draft")
            with writing(self._path.parent):
                with draft.open("wb") as file:
                    torch.save(state, file)
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(self._path)
        self._saved = time.monotonic()

    def load(self) -> dict[str, Any] | None:
        return self._processes.from_main(self._read)

    def _read(self) -> dict[str, Any] | None:
        if not self._path.exists():
            return None
        try:
            return dict(torch.load(self._path, map_location="cpu", weights_only=True))
        except (OSError, RuntimeError, EOFError, pickle.UnpicklingError):
            raise InputError(
                f"The checkpoint {self._path} is damaged: delete it to start again."
            ) from None
