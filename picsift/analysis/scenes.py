"""Photos as the model saw them: each as a whole, and in regions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from picsift.analysis.neighbours import Rows
from picsift.vectors import Vectors

# The best of many regions is higher by chance alone: by this cosine for each e-fold past the usual
# count. It keeps a long screenshot from matching everything.
_USUAL_REGIONS, _LUCK = 20, 0.005
_BLOCK = 256


@dataclass(frozen=True, eq=False)
class Scenes:
    """`wholes` is (n, d). Each photo has `regions` (k, c) with `boxes` (k, 4), or else None."""

    wholes: Vectors
    regions: Sequence[Vectors | None]
    boxes: Sequence[Vectors | None] = ()

    @classmethod
    def of_wholes(cls, wholes: Vectors) -> "Scenes":
        return cls(wholes, [None] * len(wholes))

    def __len__(self) -> int:
        return len(self.wholes)

    def blocks(self) -> Iterator[tuple[Rows, Vectors | None]]:
        """Some rows at a time that have equally many regions, and those regions (m, k, c)."""
        by_count = defaultdict(list)
        for row, regions in enumerate(self.regions):
            by_count[0 if regions is None else len(regions)].append(row)
        for alike in by_count.values():
            for start in range(0, len(alike), _BLOCK):
                rows = alike[start : start + _BLOCK]
                found = [each for row in rows if (each := self.regions[row]) is not None]
                yield np.array(rows), np.stack(found) if found else None


def region_scores(regions: Vectors, queries: Vectors) -> Vectors:
    """(m, k, q) for `regions` (m, k, c) and the codes of `queries` (q, c)."""
    count, width = regions.shape[1:]
    luck = _LUCK * max(0.0, float(np.log(count / _USUAL_REGIONS)))
    # A text's code is about half a unit long, and a weight on it scales the luck too.
    lengths = 2 * np.linalg.norm(queries, axis=1)
    scores: Vectors = regions.reshape(-1, width) @ queries.T - luck * lengths
    return scores.reshape(len(regions), count, len(queries))
