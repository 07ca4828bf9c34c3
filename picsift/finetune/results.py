"""What fine-tuning and evaluation return. `dataclasses.asdict` makes any of them fit for JSON."""

from dataclasses import dataclass

from picsift.finetune.settings import Kind

Interval = tuple[float, float]


@dataclass(frozen=True)
class SkippedRow:
    """A row that was left out. `where` is its place in the table, such as "line 7"."""

    where: str
    path: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Size:
    photos: int
    captions: int
    pairs: int


@dataclass(frozen=True, kw_only=True)
class DataCheck:
    """Where `kind` is "groups", a split's `captions` counts its groups."""

    source: str
    kind: Kind
    read_as: str
    splits: dict[str, Size]
    skipped: tuple[SkippedRow, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Recall:
    """The share of queries with a true pair among the first 1, 5 and 10, with 95% intervals."""

    r1: float
    r5: float
    r10: float
    queries: int
    intervals: dict[str, Interval]


@dataclass(frozen=True, kw_only=True)
class Scores:
    text_to_image: Recall
    image_to_text: Recall
    mean_recall: float


@dataclass(frozen=True, kw_only=True)
class Evaluation(Scores):
    model: str
    split: str
    data: DataCheck


@dataclass(frozen=True, kw_only=True)
class CurvePoint:
    """One step of training. `validation` is mean average precision, where it was measured."""

    step: int
    loss: float | None
    validation: float | None = None


@dataclass(frozen=True, kw_only=True)
class Blend:
    """The model at `weight` of the way from the start of training to its best step."""

    weight: float
    validation: float | None
    drift: float


@dataclass(frozen=True, kw_only=True)
class TrainingStage:
    """One stage: `adapter`, `lora`, `full` or `head`."""

    method: str
    objective: str
    curve: tuple[CurvePoint, ...]
    best_step: int
    blend: Blend
    blends_tried: tuple[Blend, ...]
    resumed_at: int | None = None


@dataclass(frozen=True, kw_only=True)
class Found:
    path: str
    true: bool


@dataclass(frozen=True, kw_only=True)
class Example:
    """A held-out caption as a query: where its photo ranked, and what came first."""

    query: str
    photo: str
    rank_before: int
    rank_after: int
    before: tuple[Found, ...]
    after: tuple[Found, ...]


@dataclass(frozen=True, kw_only=True)
class Report:
    """`before` and `after` are on the test split, which had no say in training.

    The folder `out` can be shared. The page `illustrated`, beside it, has the user's own examples.
    """

    improved: bool
    verdict: str
    out: str
    illustrated: str
    base_model: str
    method: str
    objective: str
    needs_reindex: bool
    before: Scores
    after: Scores
    gain: float
    gain_interval: Interval
    drift: float
    max_drift: float | None
    stages: tuple[TrainingStage, ...]
    examples: tuple[Example, ...]
    data: DataCheck
    settings: dict[str, object]
    seconds: float
    notes: tuple[str, ...]
