"""The folders of embedded indexes.

A shard can be open in one process only, which holds the lock of its slot. A space normally has only
slot 0. A further slot is a copy, for a process that cannot reach the holder of the one before.
"""

import json
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout


class SlotInUse(OSError):
    """Another process, or another `Library` in this one, has the slot open."""


@dataclass(frozen=True)
class Slot:
    """One numbered shard in the `folder` of a space."""

    folder: Path
    number: int = 0

    @property
    def shard(self) -> Path:
        return self.folder / str(self.number)

    @property
    def seal_file(self) -> Path:
        """The JSON file that says what the shard holds. It is absent while the shard is written."""
        return self.shard.with_suffix(".json")

    @property
    def address_file(self) -> Path:
        """The file that tells other processes how to reach the holder."""
        return self.shard.with_suffix(".address")

    def claim(self) -> FileLock:
        """Return the slot's lock, acquired, or raise `SlotInUse`."""
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.shard.with_suffix(".lock"), thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise SlotInUse(f"{self.shard} is in use") from None
        self.address_file.unlink(missing_ok=True)  # a killed holder may have left one
        return lock

    def erased_version(self) -> int:
        """Return the version up to which the shard has no trace of what the catalogue deleted."""
        with suppress(OSError, ValueError, KeyError):
            return int(json.loads(self.seal_file.read_bytes())["erased"])
        return 0

    def discard(self) -> None:
        """Delete the shard, unless it is open."""
        with suppress(OSError):
            lock = self.claim()
            try:
                self.seal_file.unlink(missing_ok=True)
                shutil.rmtree(self.shard)
            finally:
                lock.release()


def in_folder(folder: Path) -> list[Slot]:
    return [Slot(folder, int(each.name)) for each in folder.glob("*") if each.name.isdecimal()]


def discard_after(slot: Slot) -> None:
    """Delete the unused copies in later slots."""
    for other in in_folder(slot.folder):
        if other.number > slot.number:
            other.discard()
