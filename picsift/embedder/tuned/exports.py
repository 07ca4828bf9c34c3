"""Cache exported towers. Each has one folder, which is either complete or absent."""

import json
import shutil
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from picsift.embedder import child
from picsift.embedder.info import ModelInfo, checkpoint_of, describe
from picsift.embedder.storage import cache_folder, locked, writing_cache
from picsift.embedder.towers import Side
from picsift.errors import ModelError
from picsift.progress import OnProgress, Progress

# Raise it when graphs or their settings change, so that old exports are not read.
FORMAT = 5
MANIFEST = "manifest.json"
STAGE = "Preparing the model (once)"
# Below this, starting torch again in a child costs more memory and time than the build itself.
SMALL_MODEL_BYTES = 32 << 20


@dataclass(frozen=True, kw_only=True)
class Export:
    runs: Literal["int8", "fp32", "torch"]
    """With torch, there is no graph: the tower could not be exported."""
    reason: str = ""
    """Why it is not what was asked for."""
    cosine: dict[str, float] = field(default_factory=dict)
    """Mean and min against OpenCLIP on the proof set."""
    text: dict[str, Any] = field(default_factory=dict)
    """The tokenizer's settings."""


def export_folder(info: ModelInfo, side: Side, *, exact: bool) -> Path:
    fingerprint = info.image_fingerprint if side == "image" else info.text_fingerprint
    name = f"{side}-{fingerprint}-{'exact' if exact else 'tuned'}-{FORMAT}"
    return cache_folder() / "towers" / name


def ensure_export(info: ModelInfo, side: Side, progress: OnProgress, *, exact: bool) -> Export:
    folder = export_folder(info, side, exact=exact)
    if read_export(folder) is None:
        with writing_cache():
            _build(info, side, progress, exact=exact)
    export = read_export(folder)
    if export is None:
        raise ModelError(f"The prepared model vanished from {folder}; try again.")
    return export


def read_export(folder: Path) -> Export | None:
    """Read an export's manifest. Return None if it is absent, or a file is lost or truncated."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        whole = all((folder / name).stat().st_size == n for name, n in manifest["sizes"].items())
        return Export(**manifest["export"]) if whole else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def write_manifest(export: Export, folder: Path) -> None:
    sizes = {path.name: path.stat().st_size for path in folder.iterdir()}
    (folder / MANIFEST).write_text(json.dumps({"export": asdict(export), "sizes": sizes}))


def _build(info: ModelInfo, side: Side, progress: OnProgress, *, exact: bool) -> None:
    # Loading the model is half the cost, so the other tower is built while it is in memory.
    sides: tuple[Side, ...] = ("text", "image")
    folders = {each: export_folder(info, each, exact=exact) for each in sides}
    towers = folders[side].parent
    towers.mkdir(parents=True, exist_ok=True)
    # One lock for all models: two builds at once would need twice the memory.
    with locked(towers / "build.lock", lambda: progress(Progress(STAGE, unit="steps"))):
        if read_export(folders[side]):
            return
        if describe(info.name, info.folder, progress) != info:
            raise ModelError(f"The model in {info.folder} changed while in use; open it again.")
        for abandoned in towers.glob("draft-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        missing = {each: str(path) for each, path in folders.items() if not read_export(path)}
        small = checkpoint_of(info.folder, progress).path.stat().st_size < SMALL_MODEL_BYTES
        run = child.run_here if small and "torch" in sys.modules else child.run
        run("tuned.build:build", [info, missing, exact], progress)
