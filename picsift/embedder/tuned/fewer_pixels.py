"""A vision transformer reads a smaller picture if its positions are scaled to fit."""

import numpy as np
from PIL import Image

from picsift.embedder.towers import Array
from picsift.embedder.tuned.plan import Plan

# Of each side. Set by benchmarks/first_look.py, on a model with 14 patches a side.
SHARE = 10 / 14
_FEWEST_PATCHES = 14  # a coarser model is quick as it is


def fewer_positions(plan: Plan, size: tuple[int, int]) -> tuple[list[int], Array] | None:
    """A smaller height and width than the model's `size`, and the positions (t, w) that suit it."""
    patch = np.array(plan.patch)
    grid = np.array(size) // patch
    if grid.min() < _FEWEST_PATCHES:
        return None
    fewer = np.rint(grid * SHARE).astype(int)
    prefix, patches = np.split(plan.positions, [len(plan.positions) - grid.prod()])
    down, across = map(_resampling, grid, fewer)
    scaled = np.einsum("ai,bj,ijw->abw", down, across, patches.reshape(*grid, -1), optimize=True)
    return (fewer * patch).tolist(), np.vstack([prefix, scaled.reshape(fewer.prod(), -1)])


def _resampling(old: int, new: int) -> Array:
    """The (new, old) weights of bicubic scaling."""
    identity = Image.fromarray(np.eye(old, dtype=np.float32))
    return np.asarray(identity.resize((old, new), Image.Resampling.BICUBIC))
