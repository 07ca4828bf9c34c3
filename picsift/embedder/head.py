"""A similarity head: a learned linear map on a model's image vectors, and its folder."""

import hashlib
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from picsift.embedder.calibration import Calibration
from picsift.embedder.info import ModelInfo, describe
from picsift.embedder.locate import loadable_name, locate
from picsift.embedder.storage import digest
from picsift.errors import ModelError
from picsift.progress import OnProgress
from picsift.vectors import Vectors, unit

CONFIG = "picsift_head.json"
WEIGHTS = "picsift_head.safetensors"
FORMAT = 1


@dataclass(frozen=True, eq=False)
class Projection:
    """A centring and a linear map. `centre` is (d,) and `matrix` is (d, d)."""

    centre: Vectors
    matrix: Vectors

    def __call__(self, vectors: Vectors) -> Vectors:
        """Project image embeddings (..., d) to unit vectors (..., d)."""
        return unit((vectors - self.centre) @ self.matrix)

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.centre.tobytes() + self.matrix.tobytes()).hexdigest()[:32]


@dataclass(frozen=True, kw_only=True)
class Head:
    """A trained head. It fits only the tower with `image_fingerprint`, from the model `base`.

    `groups` are the names, plain or `masked`, of the classes that it was trained on, such as pets.
    There are none if it had no labels.
    """

    base: str
    image_fingerprint: str
    groups: tuple[str, ...]
    project: Projection
    calibration: Calibration

    def was_trained_on(self, groups: Iterable[str]) -> bool:
        """Say whether it was trained on a group with any of these names."""
        names = {form for group in groups for form in (group.casefold(), self.masked(group))}
        return not names.isdisjoint(map(str.casefold, self.groups))

    def masked(self, group: str) -> str:
        """Hash a group's name for the head's folder, which may be shared with others."""
        return digest([self.image_fingerprint, group.casefold()])

    def open_base(self, name: str, progress: OnProgress) -> ModelInfo:
        """Open the base model, which must be unchanged. `name` is the head's, for messages."""
        try:
            base = describe(*locate(loadable_name(self.base), progress), progress)
        except ModelError as error:
            raise ModelError(f"The head {name} needs its base model. {error}") from error
        if (base.image_fingerprint, base.dim) != (self.image_fingerprint, len(self.project.centre)):
            raise ModelError(
                f"The head {name} was trained on another image tower than {base.name} has: "
                "train it again."
            )
        return base


def write_head(folder: Path, head: Head, *, refused: str | None = None) -> None:
    """Save a head. If it failed its test, save only the reason, `refused`, to show on opening."""
    name = _without_home(head.base)
    config = {"format": FORMAT, "base": name, "image_fingerprint": head.image_fingerprint}
    groups = sorted(map(head.masked, head.groups))
    text = json.dumps(config | {"refused": refused, "groups": groups}, indent=2)
    (folder / CONFIG).write_text(text + "\n", encoding="utf-8")
    if refused is None:
        arrays = vars(head.calibration) | {
            "centre": head.project.centre,
            "matrix": head.project.matrix,
        }
        tensors = {name: np.ascontiguousarray(each, np.float32) for name, each in arrays.items()}
        (folder / WEIGHTS).write_bytes(save(tensors))


def read_head(folder: Path) -> Head | None:
    """Load a head, or return None if the folder holds another kind of model."""
    if not (folder / CONFIG).exists():
        return None
    try:
        config = json.loads((folder / CONFIG).read_bytes())
        if config["format"] > FORMAT:
            raise ModelError(f"The head {folder} is in a newer format: upgrade picsift to use it.")
        if config["refused"]:
            raise ModelError(f"{folder} holds only a report, since {config['refused']}.")
        tensors = load((folder / WEIGHTS).read_bytes())
        centre, matrix, same, different = (
            tensors[name] for name in ("centre", "matrix", "same", "different")
        )
        finite = all(np.isfinite(each).all() for each in tensors.values())
        if not (finite and len(different) and matrix.shape == 2 * centre.shape):
            raise ValueError(WEIGHTS)
        return Head(
            base=_base_of(folder, str(config["base"])),
            image_fingerprint=config["image_fingerprint"],
            groups=tuple(map(str, config["groups"])),
            project=Projection(centre, matrix),
            calibration=Calibration(same, different),
        )
    except (OSError, ValueError, KeyError, TypeError, SafetensorError):
        raise ModelError(
            f"The head {folder} is damaged or incomplete: copy or train it again."
        ) from None


def follow_base(folder: Path, old: Path, new: Path) -> None:
    """If `folder` is a head on a model below `old`, put it on the same model below `new`."""
    with suppress(OSError, ValueError, KeyError, TypeError):  # no head, or its base lies elsewhere
        config = json.loads((folder / CONFIG).read_bytes())
        base = new / Path(os.path.expanduser(config["base"])).relative_to(old)
        if base.is_dir():
            draft = folder / f".{CONFIG}"
            text = json.dumps(config | {"base": _without_home(str(base))}, indent=2)
            draft.write_text(text + "\n", encoding="utf-8")
            draft.replace(folder / CONFIG)


def _without_home(base: str) -> str:
    """Replace the home folder with ~, so that a shared head does not reveal the user's name."""
    path, home = Path(base), Path.home()
    return f"~/{path.relative_to(home).as_posix()}" if path.is_relative_to(home) else base


def _base_of(folder: Path, name: str) -> str:
    """Resolve the base's path, looking beside the head in case both have been moved."""
    base = Path(os.path.expanduser(name))
    if not base.is_absolute():
        return name
    beside = folder.parent / base.name
    return str(beside if not base.exists() and beside.is_dir() and beside != folder else base)
