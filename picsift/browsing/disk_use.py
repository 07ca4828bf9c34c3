"""How much of the disk a folder takes up."""

import os
from contextlib import suppress
from pathlib import Path

_SAMPLE = 3000  # files to measure; the estimate then varies by about 2%


def bytes_used(folder: Path, sampled: Path | None = None) -> int:
    """Return a folder's size in bytes.

    `sampled` is a folder inside it with subfolders of about equal size. Only a few are measured.
    """
    total = _measure(folder, sampled)[0]
    if sampled is None or not sampled.is_dir():
        return total
    parts, size, files = sorted(sampled.iterdir()), 0, 0
    for measured, part in enumerate(parts, 1):
        part_size, part_files = _measure(part, None)
        size, files = size + part_size, files + part_files
        if files >= _SAMPLE:
            return total + size * len(parts) // measured
    return total + size


def _measure(top: Path, left_out: Path | None) -> tuple[int, int]:
    """Return the bytes and the number of files below `top`, without the folder `left_out`."""
    size = files = 0
    for folder, inside, names in os.walk(top):
        inside[:] = [name for name in inside if Path(folder, name) != left_out]
        for name in names:
            with suppress(FileNotFoundError):
                status = os.lstat(os.path.join(folder, name))
                # Qdrant's files are sparse. Windows does not count blocks.
                size += getattr(status, "st_blocks", status.st_size // 512) * 512
                files += 1
    return size, files
