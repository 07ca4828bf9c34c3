"""Choosing the back end for each tower, and loading it once."""

import threading
from typing import Any

from picsift.embedder import hardware
from picsift.embedder.info import ModelInfo
from picsift.embedder.towers import ImageTower, TextTower
from picsift.progress import OnProgress


class Loader:
    def __init__(self, info: ModelInfo, *, exact: bool) -> None:
        self.notes: list[str] = []
        self._info, self._exact = info, exact
        self._lock = threading.RLock()
        self._loaded: dict[str, Any] = {}

    def image(self, progress: OnProgress) -> ImageTower:
        return self._get("image")

    def text(self, progress: OnProgress, *, count: int = 1) -> TextTower:
        return self._get("text")

    def _get(self, side: str) -> Any:
        from picsift.embedder.open_clip_backend import OpenClipTowers

        with self._lock:
            if not self._loaded:
                towers = OpenClipTowers(
                    self._info.folder, device=hardware.device(), exact=self._exact
                )
                self._loaded = {"image": towers.image(), "text": towers.text()}
            return self._loaded[side]
