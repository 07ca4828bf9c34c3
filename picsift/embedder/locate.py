"""A model's name becomes a folder on this computer."""

import os
import re
from pathlib import Path

from picsift.embedder import child
from picsift.embedder.layout import files_in
from picsift.embedder.storage import recall, remember
from picsift.errors import ModelError
from picsift.progress import OnProgress

HUB_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
OPEN_CLIP_NAME = re.compile(r"\w[\w.-]*(:[\w.-]+)?", re.ASCII)


def locate(model: str | Path, progress: OnProgress) -> tuple[str, Path]:
    """The name that reopens the model from anywhere, and its folder."""
    text = str(model)
    if not text.strip():
        raise ModelError("The model's name is empty.")
    if text.startswith("hf-hub:"):
        return _from_hub(text.removeprefix("hf-hub:"), progress)
    folder = Path(os.path.expanduser(text.removeprefix("local-dir:")))
    if os.path.isdir(folder):
        return str(folder.resolve()), folder.resolve()
    if os.path.isfile(folder):
        raise ModelError(f"{folder} is a file; name the folder that holds the model.")
    if isinstance(model, str) and not text.startswith("local-dir:"):
        if HUB_REPOSITORY.fullmatch(text):
            return _from_hub(text, progress)
        if OPEN_CLIP_NAME.fullmatch(text):
            return _from_hub(_repository_of(text, progress), progress)
    raise ModelError(f"The model folder {folder} does not exist.")


def _repository_of(name: str, progress: OnProgress) -> str:
    repository: str | None = recall("names", name)
    if repository is None:
        repository = child.run("open_clip_backend:repository_of", [name], progress)
        remember("names", name, repository)
    return repository


def _from_hub(repository: str, progress: OnProgress) -> tuple[str, Path]:
    # Remembering the snapshot pins it: a new revision on the Hub never changes a library's vectors.
    known = recall("downloads", repository)
    if known and set(known["files"]) <= set(files_in(Path(known["folder"]))):
        return repository, Path(known["folder"])

    from picsift.embedder.download import fetch

    folder, files = fetch(repository, progress)
    remember("downloads", repository, {"folder": str(folder), "files": files})
    return repository, folder
