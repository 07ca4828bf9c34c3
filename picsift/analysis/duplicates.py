"""Groups of copies and of burst frames."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from picsift.analysis.signatures import signature
from picsift.vectors import Vectors

__all__ = ["Group", "find_duplicates", "signature"]


@dataclass(frozen=True)
class Group:
    kind: Literal["copy", "similar"]
    rows: list[int]


def find_duplicates(
    photos: Vectors,
    signatures: Sequence[bytes],
    thumbnail: Callable[[int], Image.Image],
    taken_at: NDArray[np.float64],
) -> list[Group]:
    """Groups of rows, each ascending."""
    same: dict[bytes, list[int]] = {}
    for row, key in enumerate(signatures):
        same.setdefault(key, []).append(row)
    return [Group("copy", rows) for rows in same.values() if len(rows) > 1]
