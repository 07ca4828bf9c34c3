"""The losses that can train a head.

Each takes vectors (n, d) and their groups (n,). Without given groups, a photo and its views form
one. The settings were chosen on the validation split of benchmarks/similarity.py.
"""

from typing import cast

import torch
from pytorch_metric_learning import losses, miners
from torch import Tensor, nn
from torch.nn import functional

# DINO's published temperatures. The teacher follows faster than in the paper,
# since training is short.
_STUDENT, _TEACHER = 0.1, 0.04
_TEACHER_MOMENTUM, _CENTRE_MOMENTUM = 0.98, 0.9


class Triplet(nn.Module):
    """FaceNet (Schroff et al. 2015): the hardest positive, with the nearest negative beyond it."""

    def __init__(self) -> None:
        super().__init__()
        self._loss = losses.TripletMarginLoss(margin=0.3)
        self._miner = miners.BatchEasyHardMiner("hard", "semihard")

    def forward(self, vectors: Tensor, groups: Tensor) -> Tensor:
        loss: Tensor = self._loss(vectors, groups, self._miner(vectors, groups))
        return loss


class Dino(nn.Module):
    """DINO (Caron et al. 2021): given a crop, pick the prototypes that the teacher picks.

    The teacher sees the whole photo, and is the student's moving average. Centring and sharpening
    its output prevent collapse. `wholes` (photos, d) are the head's inputs, and the student is the
    identity plus `change`.
    """

    def __init__(self, wholes: Tensor, change: Tensor) -> None:
        super().__init__()
        # The photos themselves are the first prototypes: from random ones, training did harm.
        self.prototypes = nn.Parameter(wholes.clone())
        self._wholes, self._student = wholes, (change, self.prototypes)
        self._teacher = [weight.detach().clone() for weight in self._student]
        self._centre = torch.zeros(len(wholes))

    def forward(self, views: Tensor, photos: Tensor) -> Tensor:
        """`views` (n, d) are the student's vectors, and `photos` (n,) their rows in `wholes`."""
        with torch.no_grad():
            for slow, fast in zip(self._teacher, self._student, strict=True):
                slow.lerp_(fast, 1 - _TEACHER_MOMENTUM)
            wholes, (change, prototypes) = self._wholes[photos], self._teacher
            answers = _cosines(wholes + wholes @ change, prototypes)
            targets = ((answers - self._centre) / _TEACHER).softmax(dim=1)
            self._centre.lerp_(answers.mean(dim=0), 1 - _CENTRE_MOMENTUM)
        return functional.cross_entropy(_cosines(views, self.prototypes) / _STUDENT, targets)


def loss_of(objective: str, firsts: Tensor, change: Tensor) -> nn.Module:
    """`firsts` has the head's input for each group's first row, and `change` is what it learns."""
    if objective == "triplet":
        return Triplet()
    if objective == "dino":
        return Dino(firsts, change)
    if objective == "pairwise":  # Chopra et al. 2005, with a margin for the same pairs too
        return cast(nn.Module, losses.ContrastiveLoss(pos_margin=0.7, neg_margin=1.2))
    # Supervised InfoNCE (Khosla et al. 2020). Among views it is SimCLR's NT-Xent (Chen et al.
    # 2020), without the (pairs, pairs) matrix that the library's NTXentLoss builds.
    return cast(nn.Module, losses.SupConLoss(temperature=0.1))


def _cosines(vectors: Tensor, prototypes: Tensor) -> Tensor:
    return functional.normalize(vectors) @ functional.normalize(prototypes).T
