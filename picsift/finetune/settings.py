"""The options of fine-tuning. All have defaults."""

import math
from dataclasses import dataclass
from typing import Literal

from picsift.errors import InputError

METHODS = ("adapter", "lora", "full")
OBJECTIVES = ("infonce", "sigmoid")
# The kinds of data. Groups and photos train a similarity head. Named as the objective, either
# stands for the best objective for that kind.
Kind = Literal["captions", "groups", "photos"]
# The best comes first, as measured by benchmarks/similarity.py.
HEAD_OBJECTIVES: dict[Kind, tuple[str, ...]] = {
    "groups": ("triplet", "supcon", "pairwise"),
    "photos": ("dino", "ntxent"),
}
_KINDS = {name: kind for kind, names in HEAD_OBJECTIVES.items() for name in (kind, *names)}
TOWERS = ("both", "image", "text")

# Set with benchmarks/finetuning.py: up to here, ImageNet and Flickr lose about a point at most.
MAX_DRIFT = 0.03


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options that `picsift finetune --help` describes. None means the method's default."""

    method: str = "adapter"
    objective: str | None = None
    towers: str | None = None
    from_scratch: bool = False
    epochs: int | None = None
    minutes: float | None = None
    batch_size: int | None = None
    chunk_size: int | None = None
    learning_rate: float | None = None
    rank: int = 16
    max_drift: float = MAX_DRIFT
    checkpoint_minutes: float = 2.0
    exact: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        objectives = (*OBJECTIVES, *_KINDS)
        for name, choices in (("method", METHODS), ("objective", objectives), ("towers", TOWERS)):
            if (value := getattr(self, name)) not in choices and (value or name == "method"):
                raise InputError(f"Choose the {name} from {', '.join(choices)}, not {value!r}.")
        for name in ("epochs", "minutes", "chunk_size", "learning_rate", "rank", "max_drift"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise InputError(f"The {name.replace('_', ' ')} must be above 0, not {value}.")
        if self.batch_size is not None and self.batch_size < 2:
            raise InputError("A batch needs at least 2 pairs, to have something to tell apart.")
        if not (0 <= self.seed < 2**63 and 0 <= self.checkpoint_minutes < math.inf):
            raise InputError("The seed and the minutes between checkpoints must be 0 or more.")
        if self.objective in _KINDS and (self.method != "adapter" or self.towers):
            raise InputError(
                f"The objective {self.objective} trains a head: name no method or tower."
            )
        if self.method == "adapter" and self.towers not in (None, "text"):
            raise InputError("The adapter leaves the image tower alone: use lora or full for that.")
        if self.from_scratch and (self.method != "full" or self.towers not in (None, "both")):
            raise InputError("Training from scratch needs the method full, with both towers.")

    @property
    def kind(self) -> Kind | None:
        """The kind of data that these options need, or None if they suit any kind."""
        if self.objective in _KINDS:
            return _KINDS[self.objective]
        free = self.method == "adapter" and not self.towers and self.objective != "sigmoid"
        return None if free else "captions"

    @property
    def seconds(self) -> float | None:
        return self.minutes and 60 * self.minutes

    @property
    def caption_objective(self) -> str:
        """InfoNCE is the default. It tunes even SigLIP better than its own sigmoid loss does."""
        return self.objective or "infonce"

    def head_objective(self, kind: Kind) -> str:
        named = "supcon" if self.objective == "infonce" else self.objective
        return named if named in HEAD_OBJECTIVES[kind] else HEAD_OBJECTIVES[kind][0]

    def trains(self, tower: str) -> bool:
        default = "text" if self.method == "adapter" else "both"
        return (self.towers or default) in (tower, "both")
