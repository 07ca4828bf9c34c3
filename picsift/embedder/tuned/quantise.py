"""Smoothed int8 for a Plan's linear layers (Xiao et al. 2023, "SmoothQuant").

A few channels of a transformer run far larger than the rest, and plain int8 spends its whole range
on them. Dividing each input channel by a scale, and multiplying its weights by the same, shares
the difficulty between the two. The constants were set with benchmarks/fidelity.py.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg.blas import ssyrk

from picsift.embedder.hardware import cores
from picsift.embedder.streams import map_in_threads
from picsift.embedder.towers import Array
from picsift.embedder.tuned.plan import Block, Int8Linear, Linear, Norm, Plan
from picsift.embedder.tuned.rounding import round_with_feedback

# Without VNNI, x86 adds two byte products in 16 bits, and 2 * 255 * 64 is the most that fits.
# Keeping to it everywhere makes one export right on every processor.
MAX_WEIGHT = 64
# A channel that calibration left quiet may not be quiet on other pictures.
QUIETEST_CHANNEL = 0.3
LIGHTEST_WEIGHTS = 0.1
# An image tower's worst errors start in its early blocks, so those get the slower, better rounding.
CAREFUL_BLOCKS = 6
TINY = 1e-12
_MOST_THREADS = 4  # each holds several copies of a covariance matrix


@dataclass(frozen=True)
class InputStatistics:
    """The statistics of a layer's input, for quantising it. The first three are (channels,).

    `centre` is the mean where it can be folded into the layer before, and zero elsewhere.
    """

    mean: Array
    centre: Array
    spread: Array
    covariance: Array | None = None


class Channels:
    """Running statistics of one layer's input."""

    def __init__(self, *, centred: bool, careful: bool) -> None:
        self.covariance: Array | None = None
        self._centred, self._careful = centred, careful
        self._moments: Array = np.zeros((5, 1))

    def add(self, x: Array) -> None:
        """Accumulate x (tokens, channels). Huge tokens count for less, as each has its own step."""
        sizes = np.linalg.norm(x - x.mean(axis=0) if self._centred else x, axis=1) + TINY
        weights = np.minimum(np.median(sizes) / sizes, 1) ** 4
        square = x * x
        sums = [weights @ power for power in (np.ones_like(x), x, square, square * x, square**2)]
        self._moments = self._moments + np.stack(sums)
        if self._careful:
            rows = (x - self.mean()) * weights[:, None] ** 0.25
            self.covariance = ssyrk(1, rows.T, beta=1, c=self.covariance, overwrite_c=True)

    def statistics(self) -> InputStatistics:
        return InputStatistics(self.mean(), self.centre(), self.spread(), self.covariance)

    def mean(self) -> Array:
        mean: Array = self._moments[1] / self._moments[0]
        return mean.astype(np.float32)

    def centre(self) -> Array:
        return self.mean() * self._centred

    def spread(self) -> Array:
        """Return the fourth root of the fourth moment: outlier-aware, but steadier than a max."""
        _, m1, m2, m3, m4 = self._moments / self._moments[0]
        c = self.centre().astype(np.float64)
        fourth = m4 - 4 * c * m3 + 6 * c**2 * m2 - 4 * c**3 * m1 + c**4
        spread: Array = np.maximum(fourth, 0) ** 0.25
        return spread


def empty_statistics(plan: Plan) -> list[Channels]:
    """Return four accumulators for each block, for the inputs of qkv, out, up and down.

    The last follows a GELU: nothing folds through it, and its near-zeros round best where they are.
    """
    careful = CAREFUL_BLOCKS if plan.patch else 0
    return [
        Channels(centred=layer < 3, careful=block < careful)
        for block in range(len(plan.blocks))
        for layer in range(4)
    ]


def quantise(plan: Plan, inputs: Sequence[InputStatistics]) -> Plan:
    blocks = map_in_threads(
        lambda n: _block(plan.blocks[n], *inputs[4 * n : 4 * n + 4]),
        range(len(plan.blocks)),
        threads=min(cores(), _MOST_THREADS),
    )
    return replace(plan, blocks=tuple(blocks))


def _block(block: Block, *inputs: InputStatistics) -> Block:
    into_qkv, into_out, into_up, into_down = inputs
    mlp = block.mlp
    assert isinstance(block.qkv, Linear) and isinstance(block.out, Linear)
    assert isinstance(mlp.up, Linear) and isinstance(mlp.down, Linear)

    # Attention averages the values, so a shift and scale of its output folds into them.
    out, centre, scale = _smoothed(block.out, into_out)
    front = (2 * len(centre), 0)
    centre, scale = np.pad(centre, front), np.pad(scale, front, constant_values=1)
    folded = Linear(block.qkv.weight / scale, (block.qkv.bias - centre) / scale)

    norm, qkv = _after_norm(block.norm, folded, into_qkv)
    mlp_norm, up = _after_norm(mlp.norm, mlp.up, into_up)

    down, _, scale = _smoothed(mlp.down, into_down)
    mlp = replace(mlp, norm=mlp_norm, up=up, down=replace(down, gain=1 / scale))
    return Block(norm, qkv, block.heads, out, mlp)


def _after_norm(norm: Norm, layer: Linear, seen: InputStatistics) -> tuple[Norm, Int8Linear]:
    rounded, centre, scale = _smoothed(layer, seen)
    return Norm(norm.weight / scale, (norm.bias - centre) / scale, norm.eps), rounded


def _smoothed(layer: Linear, seen: InputStatistics) -> tuple[Int8Linear, Array, Array]:
    """Return the int8 layer for an input of (x - centre) / scale, and that centre and scale."""
    spread = _at_least(seen.spread, QUIETEST_CHANNEL)
    weight_size = _at_least(np.sqrt(np.square(layer.weight).mean(axis=1)), LIGHTEST_WEIGHTS)
    scale = np.sqrt(spread / weight_size).astype(np.float32)

    weight = layer.weight * scale[:, None]
    steps = np.abs(weight).max(axis=0) / MAX_WEIGHT + TINY
    if seen.covariance is None:
        rounded = np.rint(weight / steps)
    else:
        covariance = seen.covariance / scale / scale[:, None]
        rounded = round_with_feedback(weight / steps, covariance, limit=MAX_WEIGHT)
    # What rounding does to the mean input is known, so the bias takes it back.
    mean, centre = seen.mean, seen.centre
    bias = layer.bias + mean @ layer.weight - ((mean - centre) / scale) @ rounded * steps
    return Int8Linear(rounded.astype(np.int8), steps, bias), centre, scale


def _at_least(values: Array, share_of_median: float) -> Array:
    raised: Array = np.maximum(values, share_of_median * np.median(values) + TINY)
    return raised
