"""In-batch contrastive losses that allow any number of true pairs for a photo or a caption."""

import math
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

MAX_SCALE = 200.0  # keeps the logits finite, and is above every released CLIP's or SigLIP's
_SOFT_SCALE = 50.0  # set on the validation pairs of benchmarks/finetuning.py


def info_nce(logits: Tensor, positives: Tensor) -> Tensor:
    """Symmetric InfoNCE (Radford et al. 2021) on (photos, captions) logits.

    Each true pair competes with the false ones of its row, then of its column, and never with
    another true pair. Every row and column needs at least one.
    """
    return (_row_loss(logits, positives) + _row_loss(logits.T, positives.T)) / 2


def _row_loss(logits: Tensor, positives: Tensor) -> Tensor:
    # A finite floor, since a row with no false pair would give -inf and then NaN gradients.
    negatives = logits.masked_fill(positives, -1e4).logsumexp(dim=1, keepdim=True)
    rows, columns = positives.nonzero(as_tuple=True)
    losses = functional.softplus(negatives[rows, 0] - logits[rows, columns])
    return (losses / positives.sum(dim=1)[rows]).sum() / len(logits)


def label_loss(images: Tensor, labels: Tensor, positives: Tensor) -> Tensor | float:
    """The cross-entropy of zero-shot labelling, over the photos that have a label.

    It takes unit vectors (photos, d) and (labels, d), and which labels each photo has.
    """
    rows = positives.any(dim=1)
    return _row_loss(_SOFT_SCALE * images[rows] @ labels.T, positives[rows]) if rows.any() else 0.0


def sigmoid(logits: Tensor, positives: Tensor) -> Tensor:
    """SigLIP's loss (Zhai et al. 2023), summed over all cells and divided by the true pairs."""
    return -functional.logsigmoid(torch.where(positives, logits, -logits)).sum() / positives.sum()


class ContrastiveLoss(nn.Module):
    """One of the two losses, with its learned temperature and bias."""

    def __init__(self, objective: str, *, scale: float, bias: float) -> None:
        super().__init__()
        self._loss = {"infonce": info_nce, "sigmoid": sigmoid}[objective]
        self.log_scale = nn.Parameter(torch.tensor(math.log(scale)))
        self.bias = nn.Parameter(torch.tensor(float(bias)))

    @classmethod
    def for_tuning(cls, objective: str, *, scale: float, bias: float) -> Self:
        """The loss for a trained model, starting from its own temperature and bias."""
        if objective == "infonce":  # at a sharper one, a few thousand pairs are soon memorised
            return cls(objective, scale=min(scale, _SOFT_SCALE), bias=0)
        # A model without a bias gets even odds at a cosine of 0.3, where a CLIP's matches lie.
        return cls(objective, scale=scale, bias=bias or -0.3 * scale)

    def forward(self, images: Tensor, texts: Tensor, positives: Tensor) -> Tensor:
        """Unit vectors (photos, d) and (captions, d), and which pairs are true."""
        scale = self.log_scale.clamp(max=math.log(MAX_SCALE)).exp()
        return self._loss(scale * images @ texts.T + self.bias, positives)
