"""The per-user cache, which all libraries share and which is safe to delete."""

import hashlib
import json
import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs

from picsift.errors import ModelError


def cache_folder() -> Path:
    chosen = os.environ.get("PICSIFT_CACHE") or platformdirs.user_cache_dir("picsift", False)
    return Path(chosen).expanduser().absolute()


def make_private_cache() -> None:
    """Create the cache, for its owner only. An existing $PICSIFT_CACHE keeps its mode."""
    cache_folder().mkdir(0o700, parents=True, exist_ok=True)
    if not os.environ.get("PICSIFT_CACHE"):
        cache_folder().chmod(0o700)


@contextmanager
def writing_cache() -> Iterator[None]:
    """Keep the cache to its owner, and turn a full or read-only disk into a message."""
    try:
        make_private_cache()
        yield
    except OSError as error:
        raise ModelError(
            f"The model cache {cache_folder()} cannot be written ({error.strerror or error}); "
            "make room there, or set PICSIFT_CACHE to another folder."
        ) from error


@contextmanager
def locked(path: Path, waiting: Callable[[], object]) -> Iterator[None]:
    """Hold a lock across processes. `waiting` is called until it is had, and may raise to stop."""
    from filelock import FileLock, Timeout

    lock = FileLock(path)
    while not lock.is_locked:
        waiting()
        with suppress(Timeout):
            lock.acquire(timeout=0.5)
    try:
        yield
    finally:
        lock.release()


def digest(value: object) -> str:
    """Hash any value that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def recall(kind: str, key: object) -> Any:
    """Return what `remember` stored, or None when it is absent or damaged."""
    try:
        return json.loads((cache_folder() / kind / f"{digest(key)}.json").read_bytes())
    except (OSError, ValueError):
        return None


def remember(kind: str, key: object, value: object) -> None:
    write_cached(cache_folder() / kind / f"{digest(key)}.json", json.dumps(value).encode())


def write_cached(path: Path, content: bytes) -> None:
    """Write the file atomically."""
    draft = path.with_suffix(f".{uuid.uuid4().hex}")
    with writing_cache():
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        draft.write_bytes(content)
        draft.replace(path)
