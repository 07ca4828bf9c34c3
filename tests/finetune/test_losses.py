import math

import pytest
import torch
from torch.nn import functional

from picsift.finetune.captions.losses import ContrastiveLoss, info_nce, sigmoid


def batch(seed):
    generator = torch.Generator().manual_seed(seed)
    logits = 4 * torch.randn(5, 7, generator=generator, dtype=torch.float64)
    positives = torch.rand(5, 7, generator=generator) < 0.25
    positives[torch.arange(7) % 5, torch.arange(7)] = True
    return logits, positives


def slow_rows(logits, positives):
    total = 0
    for scores, truths in zip(logits.tolist(), positives.tolist(), strict=True):
        false = sum(math.exp(s) for s, true in zip(scores, truths, strict=True) if not true)
        true = [math.exp(s) for s, true in zip(scores, truths, strict=True) if true]
        total += sum(-math.log(one / (one + false)) for one in true) / len(true)
    return total / len(logits)


@pytest.mark.parametrize("seed", range(5))
def test_info_nce_equals_the_obvious_version(seed):
    logits, positives = batch(seed)
    expected = (slow_rows(logits, positives) + slow_rows(logits.T, positives.T)) / 2
    assert float(info_nce(logits, positives)) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_sigmoid_equals_the_obvious_version(seed):
    logits, positives = batch(seed)
    total = 0
    for logit, true in zip(logits.flatten().tolist(), positives.flatten().tolist(), strict=True):
        yes = 1 / (1 + math.exp(-logit))
        total -= math.log(yes if true else 1 - yes)
    assert float(sigmoid(logits, positives)) == pytest.approx(total / int(positives.sum()))


@pytest.mark.parametrize("objective", ["infonce", "sigmoid"])
def test_without_repeats_the_losses_are_open_clips(objective):
    from open_clip.loss import ClipLoss, SigLipLoss

    generator = torch.Generator().manual_seed(0)
    images, texts = functional.normalize(torch.randn(2, 6, 8, generator=generator), dim=-1)
    theirs = {"infonce": ClipLoss, "sigmoid": SigLipLoss}[objective]()
    ours = ContrastiveLoss(objective, scale=10, bias=-3)(images, texts, torch.eye(6, dtype=bool))
    torch.testing.assert_close(ours, theirs(images, texts, torch.tensor(10.0), torch.tensor(-3.0)))


@pytest.mark.parametrize("loss", [info_nce, sigmoid])
def test_a_true_pair_is_never_pushed_apart(loss):
    logits, positives = batch(0)
    positives[0] = True  # a row with nothing to tell apart must stay finite, too
    loss(logits.requires_grad_(), positives).backward()
    assert (logits.grad[positives] <= 0).all()
    assert (logits.grad[~positives] > 0).all()
