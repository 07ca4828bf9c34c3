"""What fine-tuning and evaluation return. `dataclasses.asdict` makes them ready for JSON."""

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
class SplitSize:
    photos: int
    captions: int
    pairs: int


@dataclass(frozen=True, kw_only=True)
class DataCheck:
    """What was read, and what was left out. For the kind "groups", `captions` counts groups.

    `labels` counts the labels found beside the captions. `cross_validated` says whether the
    adapter would be tested on every photo, and not on the test split alone.
    """

    source: str
    kind: Kind
    read_as: str
    splits: dict[str, SplitSize]
    skipped: tuple[SkippedRow, ...]
    notes: tuple[str, ...]
    labels: int = 0
    cross_validated: bool = False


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
    """Recall in both directions. `mean_recall` is the mean of their R@1, R@5 and R@10."""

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
    """The weights interpolated between the start of training (`weight` 0) and its best step (1)."""

    weight: float
    validation: float | None
    drift: float


@dataclass(frozen=True, kw_only=True)
class TrainingStage:
    """The record of one stage of training. Its `method` is adapter, lora, full or head."""

    method: str
    objective: str
    curve: tuple[CurvePoint, ...]
    best_step: int
    blend: Blend
    blends_tried: tuple[Blend, ...]
    resumed_at: int | None = None


@dataclass(frozen=True, kw_only=True)
class ExamplePhoto:
    """A search result. `true` says whether it has the query as its caption."""

    path: str
    true: bool


@dataclass(frozen=True, kw_only=True)
class Example:
    """A held-out caption used as a query: its photo's rank, and the first results."""

    query: str
    photo: str
    rank_before: int
    rank_after: int
    before: tuple[ExamplePhoto, ...]
    after: tuple[ExamplePhoto, ...]


@dataclass(frozen=True, kw_only=True)
class LearningPoint:
    """The held-out mean recall after training on this many photos."""

    photos: int
    mean_recall: float


@dataclass(frozen=True, kw_only=True)
class LearningCurve:
    """The results after training on none, a quarter, half and all of the training photos."""

    points: tuple[LearningPoint, ...]
    more_would_help: bool
    advice: str


@dataclass(frozen=True, kw_only=True)
class ZeroShot:
    """The share of held-out photos that get a right label from the labels' names alone.

    `improved` means that the gain is too large to be chance.
    """

    labels: int
    photos: int
    before: float
    after: float
    improved: bool


@dataclass(frozen=True)
class LabelChange:
    """The zero-shot accuracy on the held-out photos of one label."""

    label: str
    photos: int
    before: float
    after: float


@dataclass(frozen=True, kw_only=True)
class Report:
    """Whether fine-tuning helped. `improved` means that the gain is too large to be chance.

    `before` and `after` come from photos that were not trained on: the test split, or every photo
    in a cross-validation with `folds` folds. Captions were ranked against `gallery` photos.
    `label_changes` runs from the label that gained most to the one that lost most.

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
    folds: int
    gallery: int
    learning_curve: LearningCurve | None
    zero_shot: ZeroShot | None
    label_changes: tuple[LabelChange, ...]
    drift: float
    max_drift: float | None
    stages: tuple[TrainingStage, ...]
    examples: tuple[Example, ...]
    data: DataCheck
    settings: dict[str, object]
    seconds: float
    notes: tuple[str, ...]
