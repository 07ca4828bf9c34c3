"""Fetching a model from the Hugging Face Hub, into the cache that other tools share."""

import errno
import io
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub import errors
from tqdm import tqdm

from picsift.embedder.layout import files_in, needed_files, open_clip_config
from picsift.errors import ModelError, PicsiftError
from picsift.progress import OnProgress, Progress

STAGE = "Downloading the model"


def fetch(repository: str, progress: OnProgress) -> tuple[Path, list[str]]:
    """The model's folder and its files. The network is used only when some are missing."""
    try:
        return _already_here(repository) or _download(repository, progress)
    except PicsiftError:
        raise
    except Exception as error:  # the client raises its own, httpx's and the system's
        raise ModelError(_explain(repository, error)) from error


def fetch_layout(repository: str) -> Path:
    """A folder with the repository's config.json, downloaded only the first time."""
    known = hub.try_to_load_from_cache(repository, "config.json")
    try:
        path = known if isinstance(known, str) else hub.hf_hub_download(repository, "config.json")
    except Exception as error:
        raise ModelError(_explain(repository, error)) from error
    return Path(path).parent


def _already_here(repository: str) -> tuple[Path, list[str]] | None:
    try:
        settings = ["open_clip_config.json", "modules.json", "tokenizer*.json"]
        folder = Path(
            hub.snapshot_download(repository, allow_patterns=settings, local_files_only=True)
        )
        files = needed_files(repository, files_in(folder))
        if "open_clip_config.json" in files:
            text = open_clip_config(folder)["model_cfg"]["text_cfg"]
            if text.get("hf_tokenizer_name") and "tokenizer_config.json" not in files:
                return None
    except (errors.LocalEntryNotFoundError, ModelError):
        return None
    return folder, files


def _download(repository: str, progress: OnProgress) -> tuple[Path, list[str]]:
    progress(Progress(STAGE, unit="bytes"))
    listing = hub.model_info(repository, timeout=30).siblings or []
    files = needed_files(repository, [file.rfilename for file in listing])
    # Asked file by file, since mirrors leave the sizes out of their listings.
    sizes = {
        file: hub.hf_hub_download(repository, file, dry_run=True).file_size or 0 for file in files
    }
    total = sum(sizes.values())
    finished = 0

    class Reporter(tqdm):  # type: ignore[type-arg,unused-ignore]
        def __init__(self, *_: Any, initial: int = 0, **__: Any) -> None:
            super().__init__(file=io.StringIO(), disable=True)
            self.received = initial

        def update(self, n: float | None = 1) -> None:
            self.received += int(n or 0)
            progress(Progress(STAGE, min(finished + self.received, total), total, "bytes"))

    for file in files:
        path = hub.hf_hub_download(repository, file, tqdm_class=Reporter)
        finished += sizes[file]
        progress(Progress(STAGE, finished, total, "bytes"))
    return Path(path).parents[file.count("/")], files


def _explain(repository: str, error: Exception) -> str:
    if isinstance(error, errors.GatedRepoError):
        return f"The model {repository} is gated: accept its terms on the Hub and set HF_TOKEN."
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return f"There is no folder and no public Hugging Face model named {repository}."
    if isinstance(error, errors.HfHubHTTPError):
        return f"The Hub refused the model {repository} (HTTP {error.response.status_code})."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EACCES, errno.EROFS):
        return (
            f"The model {repository} cannot be saved in {hub.constants.HF_HUB_CACHE} "
            f"({error.strerror}); make room there, or set HF_HOME to another folder."
        )
    return (
        f"The model {repository} must be downloaded once, but the connection to Hugging Face "
        "failed; check the network and try again."
    )
