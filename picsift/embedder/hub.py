"""Download from the Hugging Face Hub into its cache, with resumable transfers.

The bytes come by plain HTTP. The client's own transfer, Xet or not, starts again from zero after
a cut, and under Xet it cannot be stopped.
"""

import errno
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import huggingface_hub as client
from huggingface_hub import constants, errors, hf_raise_for_status
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined,unused-ignore]

from picsift.embedder.layout import (
    OPEN_CLIP_CONFIG,
    SENTENCE_CONFIG,
    files_in,
    needed_files,
    open_clip_config,
)
from picsift.embedder.storage import file_digest, locked
from picsift.errors import ModelError, PicsiftError
from picsift.progress import OnProgress, Progress

_TRIES = 3  # connections in a row that bring nothing new
_REPORT_EVERY = 1 << 18  # bytes


@dataclass(frozen=True)
class Blob:
    """A file of a repository, at the `path` where the cache keeps its bytes."""

    url: str
    path: Path
    size: int
    sha256: str | None

    @property
    def part(self) -> Path:
        return self.path.with_name(f"{self.path.name}.part")

    def received(self) -> int:
        try:
            return min(self.part.stat().st_size, self.size)
        except FileNotFoundError:
            return self.size if self.path.exists() else 0


def in_cache(repository: str, files: Collection[str] | None) -> tuple[Path, list[str]] | None:
    """Return the folder and the files' names, if some tool has downloaded them all."""
    for name in files or (OPEN_CLIP_CONFIG, SENTENCE_CONFIG):
        try:
            if isinstance(path := client.try_to_load_from_cache(repository, name), str):
                folder = Path(path).parents[name.count("/")]
                return _whole(repository, folder, files)
        except (errors.HFValidationError, ModelError):
            break
    return None


def _whole(
    repository: str, folder: Path, files: Collection[str] | None
) -> tuple[Path, list[str]] | None:
    names = list(files or needed_files(repository, files_in(folder)))
    if not files and OPEN_CLIP_CONFIG in names:
        text = open_clip_config(folder)["model_cfg"]["text_cfg"]
        if text.get("hf_tokenizer_name") and "tokenizer_config.json" not in names:
            return None
    if not all((folder / name).is_file() for name in names):
        return None
    if isinstance(files, Mapping) and any(file_digest(folder / n) != files[n] for n in names):
        return None
    return folder, names


def download(
    repository: str, files: Collection[str] | None, progress: OnProgress, stage: str
) -> tuple[Path, list[str]]:
    progress(Progress(stage, unit="bytes"))
    try:
        if files is None:
            listing = client.model_info(repository, timeout=30).siblings or []
            files = needed_files(repository, [file.rfilename for file in listing])
        checksums = files if isinstance(files, Mapping) else {}
        # Asked file by file, since mirrors leave the sizes out of their listings.
        blobs = [_blob(repository, name, checksums.get(name)) for name in files]
        total = sum(blob.size for blob in blobs)

        def report() -> None:
            progress(Progress(stage, sum(blob.received() for blob in blobs), total, "bytes"))

        for blob in blobs:
            _obtain(blob, report)
        report()
        # The bytes are in the client's cache already, so it only links them to their names.
        paths = [Path(client.hf_hub_download(repository, name)) for name in files]
        for blob, path in zip(blobs, paths, strict=True):
            if not path.is_symlink():  # where there are no links, it has made a copy
                blob.path.unlink(missing_ok=True)
    except PicsiftError:
        raise
    except Exception as error:  # the client raises its own, httpx's and the system's
        raise ModelError(_explain(repository, error)) from error
    return paths[0].parents[next(iter(files)).count("/")], list(files)


def _blob(repository: str, name: str, sha256: str | None) -> Blob:
    found = client.get_hf_file_metadata(client.hf_hub_url(repository, name), timeout=30)
    if not (found.etag and re.fullmatch(r"[\w-]+", found.etag) and found.size is not None):
        raise ModelError(f"The Hub does not say what {name} of the model {repository} holds.")
    folder = Path(constants.HF_HUB_CACHE, "--".join(["models", *repository.split("/")]))
    # A large file's tag is its SHA-256.
    tagged = found.etag if re.fullmatch("[0-9a-f]{64}", found.etag) else None
    if sha256 and tagged and sha256 != tagged:
        raise ModelError(f"{name} of the model {repository} is no longer the file that is needed.")
    url = client.hf_hub_url(repository, name, revision=found.commit_hash)
    return Blob(url, folder / "blobs" / found.etag, found.size, sha256 or tagged)


def _obtain(blob: Blob, report: Callable[[], None]) -> None:
    """Download under the client's own lock for the file, so that no other tool writes it."""
    repository = blob.path.parents[1]
    with locked(repository.parent / ".locks" / repository.name / f"{blob.path.name}.lock", report):
        if not blob.path.exists():
            _receive(blob, report)
        held = blob.path if blob.path.exists() else blob.part
        if blob.sha256 and file_digest(held) != blob.sha256:
            held.unlink()
            raise ModelError(f"{blob.url} arrived damaged: try again.")
        held.replace(blob.path)
        for abandoned in blob.path.parent.glob(f"{blob.path.name}*.incomplete"):
            abandoned.unlink()


def _receive(blob: Blob, report: Callable[[], None]) -> None:
    blob.path.parent.mkdir(parents=True, exist_ok=True)
    with blob.part.open("ab") as file:
        tries = reported = 0
        while (start := file.tell()) < blob.size:
            try:
                for chunk in _chunks(blob.url, start):
                    file.write(chunk)
                    if file.tell() - reported >= _REPORT_EVERY:
                        reported = file.tell()
                        report()
                cause: Exception = ConnectionError("the file ends early")
            except (PicsiftError, OSError):  # a stop, a refusal or a full disk
                raise
            except Exception as error:
                cause = error
            tries = 0 if file.tell() > start else tries + 1
            if tries == _TRIES:
                raise cause


def _chunks(url: str, start: int) -> Iterator[bytes]:
    headers = build_hf_headers() | {"Accept-Encoding": "identity"}
    if start:
        headers["Range"] = f"bytes={start}-"
    with client.get_session().stream(
        "GET",
        url,
        headers=headers,
        follow_redirects=True,
        timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT,
    ) as response:
        hf_raise_for_status(response)
        known = 0 if response.status_code == 206 else start  # some proxies ignore a range
        for chunk in response.iter_bytes():
            yield chunk[known:]
            known = max(0, known - len(chunk))


def _explain(repository: str, error: Exception) -> str:
    if isinstance(error, errors.GatedRepoError):
        return f"The model {repository} is gated: accept its terms on the Hub and set HF_TOKEN."
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return f"There is no public Hugging Face model named {repository}."
    if isinstance(error, errors.HfHubHTTPError):
        return f"The Hub refused the model {repository} (HTTP {error.response.status_code})."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EACCES, errno.EROFS):
        return (
            f"The model {repository} cannot be saved in {constants.HF_HUB_CACHE} "
            f"({error.strerror}); make room there, or set HF_HOME to another folder."
        )
    return (
        f"The model {repository} must be downloaded once, but the connection to Hugging Face "
        "failed; check the network and try again, and it carries on from where it stopped."
    )
