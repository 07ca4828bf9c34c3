"""Overwrite the deleted payloads that an embedded shard keeps in the free space of its files.

The engine has no call for this, so it follows the layout of Qdrant's Gridstore in the pinned
version: pages of blocks, a bit for each block in use, and a pointer to each value.
"""

import json
from pathlib import Path

import numpy as np

_POINTER = np.dtype([(field, "<u4") for field in ("present", "page", "block", "length")])
_BLOCKS_AT_ONCE = 1024


def zero_free_space(shard: Path) -> None:
    """Zero the unused bytes of a flushed shard. Raises `ValueError` for an unknown layout."""
    for tracker in shard.rglob("tracker.dat"):
        _zero_store(tracker.parent)


def _zero_store(store: Path) -> None:
    config = json.loads((store / "config.json").read_bytes())
    block_bytes = config["block_size_bytes"]
    page_blocks = config["page_size_bytes"] // block_bytes
    [count] = np.fromfile(store / "tracker.dat", "<u4", 1)
    pointers = np.fromfile(store / "tracker.dat", _POINTER, count, offset=4)
    pointers = pointers[(pointers["present"] == 1) & (pointers["length"] > 0)]
    page, first, length = (pointers[name].astype(np.int64) for name in ("page", "block", "length"))
    in_use = np.unpackbits(np.fromfile(store / "bitmask.dat", np.uint8), bitorder="little")
    spanned = (length - 1) // block_bytes + 1
    last = page * page_blocks + first + spanned - 1
    if (
        spanned.sum() != np.count_nonzero(in_use)
        or (last >= len(in_use)).any()
        or not in_use[last].all()
    ):
        raise ValueError(f"the pointers and blocks of {store.name} disagree")

    used_bytes = in_use.astype(np.int16) * block_bytes
    used_bytes[last] = (length - 1) % block_bytes + 1
    # Row n has ones from its byte n on. It masks the free part of a block that has n bytes in use.
    free_masks = (np.arange(block_bytes) >= np.arange(block_bytes + 1)[:, None]) * np.uint8(255)
    for path in store.glob("page_*.dat"):
        used = used_bytes[int(path.stem.removeprefix("page_")) * page_blocks :][:page_blocks]
        with path.open("r+b") as file:
            for start in range(0, page_blocks, _BLOCKS_AT_ONCE):
                free = free_masks.take(used[start : start + _BLOCKS_AT_ONCE], axis=0)
                file.seek(start * block_bytes)
                blocks = np.frombuffer(file.read(free.size), np.uint8).reshape(free.shape)
                if (blocks & free).max():
                    file.seek(start * block_bytes)
                    file.write((blocks & ~free).tobytes())
