"""How long-running work reports without printing."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """One stage's state. `total` is None while it is unknown."""

    stage: str
    done: int = 0
    total: int | None = None
    unit: str = "photos"


OnProgress = Callable[[Progress], None]


def silent(progress: Progress) -> None:
    """The default callback."""
