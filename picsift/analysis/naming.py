"""Names for clusters."""

from collections.abc import Sequence

import numpy as np

from picsift.vectors import Vectors


def name_clusters(
    centres: Vectors, sizes: Sequence[int], bank: Vectors, concepts: Sequence[str]
) -> list[str]:
    """A distinct name for each of `centres` (k, d)."""
    names: list[str] = []
    for scores in centres @ bank.T:
        name = concepts[int(np.argmax(scores))]
        names.append(f"{name} {len(names) + 1}" if name in names else name)
    return names
