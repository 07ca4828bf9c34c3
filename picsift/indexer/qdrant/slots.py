"""The folders of embedded indexes.

A shard can be open in one process only, so each takes the first free numbered folder of its space
and catches it up by replay. A JSON file beside it, its seal, says what it holds.
"""

import itertools
import json
import shutil
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout


def claim(folder: Path) -> tuple[FileLock, Path]:
    folder.mkdir(parents=True, exist_ok=True)
    for slot in itertools.count():
        lock = FileLock(folder / f"{slot}.lock", thread_local=False)
        with suppress(Timeout):
            lock.acquire(blocking=False)
            return lock, folder / str(slot)
    raise AssertionError("unreachable")


def discard(folder: Path, *, born_before: float) -> None:
    """Delete a space's shards that were first filled before that version, unless they are open.

    The engine only marks a point as deleted, so this is the one way to be rid of its vector.
    """
    for shard in (each for each in folder.glob("*") if each.is_dir()):
        seal, born = shard.with_suffix(".json"), 0
        with suppress(OSError), FileLock(shard.with_suffix(".lock"), blocking=False):
            with suppress(OSError, ValueError, KeyError):
                born = json.loads(seal.read_bytes())["born"]
            if born < born_before:
                seal.unlink(missing_ok=True)
                shutil.rmtree(shard)
