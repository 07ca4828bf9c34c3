"""The losses that a head can learn by. benchmarks/similarity.py compares them.

Each takes vectors (n, d) and their groups (n,). Among photos alone, a photo and its views are one
group. All settings were chosen on the fashion set's validation split.
"""

from collections.abc import Callable
from dataclasses import dataclass

from pytorch_metric_learning import losses, miners
from torch import Tensor

Loss = Callable[[Tensor, Tensor], Tensor]


@dataclass(frozen=True)
class Recipe:
    """`noise` is the length of the random vector that is added to each input."""

    loss: Callable[[], Loss]
    rate: float
    noise: float


def _triplet() -> Loss:
    """FaceNet (Schroff et al. 2015): the hardest positive, with the nearest negative beyond it."""
    loss, miner = losses.TripletMarginLoss(0.3), miners.BatchEasyHardMiner("hard", "semihard")
    return lambda vectors, groups: loss(vectors, groups, miner(vectors, groups))


RECIPES = {
    "triplet": Recipe(_triplet, rate=3e-3, noise=0.7),
    # Chopra et al. 2005, with a margin for the same pairs too.
    "pairwise": Recipe(lambda: losses.ContrastiveLoss(0.5, 1.2), rate=3e-3, noise=0.7),
    # Supervised InfoNCE (Khosla et al. 2020).
    "supcon": Recipe(lambda: losses.SupConLoss(0.1), rate=3e-3, noise=0.7),
    # SimCLR (Chen et al. 2020). For two views this loss is NT-Xent, and it takes more than two
    # without the (pairs, pairs) matrix that the library's NTXentLoss builds.
    "ntxent": Recipe(lambda: losses.SupConLoss(0.1), rate=3e-4, noise=0.3),
}
