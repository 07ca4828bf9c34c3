"""A transformer tower as plain arrays: what is read from a model and written to a graph."""

from dataclasses import dataclass
from typing import Literal

from picsift.embedder.towers import Array

Activation = Literal["gelu", "gelu_tanh", "quick_gelu"]


class Unsupported(Exception):
    """The tower is not one that a Plan can describe. The message says which part."""


@dataclass(frozen=True)
class Norm:
    weight: Array
    bias: Array
    eps: float


@dataclass(frozen=True)
class Linear:
    weight: Array
    """(inputs, outputs)"""
    bias: Array


@dataclass(frozen=True)
class Int8Linear:
    weight: Array
    """(inputs, outputs) int8"""
    steps: Array
    """(outputs,) the value of one step of each column."""
    bias: Array
    gain: Array | None = None
    """(inputs,) smoothing after a GELU, where it cannot be folded into the layer before."""


@dataclass(frozen=True)
class Mlp:
    norm: Norm
    up: Linear | Int8Linear
    activation: Activation
    down: Linear | Int8Linear


@dataclass(frozen=True)
class Block:
    norm: Norm
    qkv: Linear | Int8Linear
    heads: int
    out: Linear | Int8Linear
    mlp: Mlp


@dataclass(frozen=True)
class AttentionPool:
    """One learned query over all tokens (Zhai et al. 2022, "Scaling Vision Transformers")."""

    scores: Array
    """(width, heads): the query folded into the keys' weights."""
    values: Linear
    out: Linear
    mlp: Mlp


@dataclass(frozen=True, kw_only=True)
class Plan:
    """patches or word rows -> prefix -> + positions -> blocks -> pool -> head"""

    patch: tuple[int, int] | None = None
    """None for text, whose input is rows of the word table."""
    stem: Linear | None = None
    prefix: Array | None = None
    positions: Array
    first_norm: Norm | None = None
    blocks: tuple[Block, ...]
    causal: bool = False
    last_norm: Norm
    pool: Literal["first", "last"] | AttentionPool
    head: Linear | None
