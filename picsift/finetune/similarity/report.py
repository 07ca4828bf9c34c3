"""Compare held-out results before and after a head, and decide whether to keep it."""

from dataclasses import dataclass

import numpy as np

from picsift.embedder.calibration import Calibration, Threshold
from picsift.finetune.results import DataCheck, Interval, TrainingStage
from picsift.finetune.retrieval import bootstrap, is_gain
from picsift.finetune.similarity.image_retrieval import ImageRetrieval, SimilarityScores


@dataclass(frozen=True, kw_only=True)
class TestedThreshold(Threshold):
    """A threshold chosen on validation pairs, with its error rates on the test pairs."""

    measured_false_accepts: float


@dataclass(frozen=True, kw_only=True)
class HeadReport:
    """Whether a head helped on the test split. `gain` is in mean average precision.

    Unless `improved`, the folder `out` holds this report and no head.
    """

    improved: bool
    verdict: str
    out: str
    illustrated: str
    base_model: str
    method: str = "head"
    objective: str
    needs_reindex: bool = False
    before: SimilarityScores
    after: SimilarityScores
    gain: float
    gain_interval: Interval
    trade_off: tuple[TestedThreshold, ...]
    stages: tuple[TrainingStage, ...]
    data: DataCheck
    settings: dict[str, object]
    seconds: float
    notes: tuple[str, ...]


def gain_interval(before: ImageRetrieval, after: ImageRetrieval) -> Interval:
    gains = after.precisions() - before.precisions()
    return bootstrap(lambda sample: gains[sample].mean(), len(gains))


def refusal(after: ImageRetrieval, interval: Interval) -> str | None:
    """Why the head is not kept, if it is not."""
    if after.collapsed():
        return "the head collapsed, and makes different photos look the same"
    if not is_gain(interval):
        return "the head is not clearly better than the base model on held-out photos"
    return None


def verdict(before: SimilarityScores, after: SimilarityScores, refused: str | None) -> str:
    change = (
        f"photos that it never saw find the right ones with a score of {after.precision:.1%}, "
        f"where it was {before.precision:.1%}"
    )
    if refused:
        return f"No head was kept, since {refused}: {change}."
    return f"The head helped: {change}."


def trade_off(validation: Calibration, test: Calibration) -> tuple[TestedThreshold, ...]:
    return tuple(
        TestedThreshold(
            score=each.score,
            false_accepts=each.false_accepts,
            true_accepts=float(np.mean(test.same > each.score)) if len(test.same) else None,
            measured_false_accepts=float(np.mean(test.different > each.score)),
        )
        for each in validation.trade_off()
    )
