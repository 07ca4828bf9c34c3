"""What an audit finds. Each list starts with its likeliest mistake."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from picsift.errors import InputError
from picsift.finetune.data.sources import absolute
from picsift.finetune.output.workspace import has_title, writing
from picsift.finetune.results import SkippedRow


@dataclass(frozen=True)
class LabelScore:
    label: str
    photos: int
    accuracy: float


@dataclass(frozen=True)
class Confusion:
    label: str
    taken_for: str
    photos: int


@dataclass(frozen=True)
class WrongLabel:
    """A suspect label. `chance` is its probability by a classifier that never saw this photo."""

    path: str
    label: str
    suggested: str
    chance: float


@dataclass(frozen=True)
class WrongCaption:
    """A suspect caption. `suggested` is the set's caption that fits the photo best."""

    path: str
    caption: str
    suggested: str


@dataclass(frozen=True)
class Outlier:
    path: str


@dataclass(frozen=True)
class Leak:
    """Copies of one picture, and the split of each."""

    paths: tuple[str, ...]
    splits: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Audit:
    """What an audit found. `page` shows it all in HTML that fetches nothing.

    `accuracy` is zero-shot, and None without labels. `labels` are worst first. `captions` counts
    the distinct ones.
    """

    source: str
    model: str
    photos: int
    splits: dict[str, int]
    accuracy: float | None
    labels: tuple[LabelScore, ...]
    confusions: tuple[Confusion, ...]
    mislabelled: tuple[WrongLabel, ...]
    captions: int
    miscaptioned: tuple[WrongCaption, ...]
    outliers: tuple[Outlier, ...]
    leaks: tuple[Leak, ...]
    skipped: tuple[SkippedRow, ...]
    notes: tuple[str, ...]
    page: str = field(default="", repr=False)

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "page"}

    def save(self, file: str | Path) -> Path:
        """Write the page so that only its owner can read it. It replaces only an earlier audit."""
        from picsift.finetune.output.html import write_private

        path = page_path(file)
        with writing(path):
            write_private(path, self.page)
        return path


def page_path(file: str | Path) -> Path:
    """The path that `Audit.save` writes to. Call it before a long audit, to fail early."""
    path = absolute(file)
    with writing(path):
        if not path.parent.is_dir():
            raise InputError(f"The folder {path.parent} does not exist.")
        if path.exists() and not has_title(path, "Audit of the data"):
            raise InputError(f"{path} is already in use: name a new file for the page.")
    return path
