"""Compare the base model with the tuned one, and say in words whether fine-tuning helped."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from picsift.embedder.hardware import gpu_notes
from picsift.finetune.data.pairs import Mask
from picsift.finetune.output.workspace import Workspace
from picsift.finetune.results import (
    DataCheck,
    Example,
    ExamplePhoto,
    Interval,
    LabelChange,
    LearningCurve,
    LearningPoint,
    Report,
    Scores,
    TrainingStage,
    ZeroShot,
)
from picsift.finetune.retrieval import (
    EmbeddedPairs,
    QueryResults,
    bootstrap,
    gain_interval,
    is_gain,
)
from picsift.finetune.settings import Settings
from picsift.vectors import Vectors

_SHOWN = 5  # photos for each example query
_BETTER, _WORSE = 5, 3  # example queries
_FEW_PHOTOS = 100
_NOTICEABLE = 0.02  # the share of the base model's misses that a tuned one must fix
_RISING = 0.005  # the least rise in mean recall from a quarter of the photos to all of them


@dataclass(frozen=True, kw_only=True)
class TuningResult:
    """What a method measured. `before` and `after` answer the same held-out queries."""

    before: QueryResults
    after: QueryResults
    folds: int = 0
    """Of the cross-validation that gave them, or 0 if they are from the test split."""
    learning_curve: Sequence[LearningPoint] = ()
    galleries: tuple[EmbeddedPairs, EmbeddedPairs]
    """What was ranked, as the base model and the final model embed it."""
    in_test: Mask
    """The gallery's photos that the final model never saw."""
    stages: tuple[TrainingStage, ...]
    images_changed: bool
    text_map: Vectors | None = None
    """(d, d), if the text vectors were only multiplied by it."""


def make_report(
    result: TuningResult,
    *,
    workspace: Workspace,
    base: str,
    check: DataCheck,
    settings: Settings,
    seconds: float,
) -> Report:
    before, after = result.before.scores(), result.after.scores()
    interval = gain_interval(result.before, result.after)
    labelling = zero_shot(result.before, result.after)
    return Report(
        improved=helped(before, after, interval),
        verdict=verdict(before, after, interval, labelling),
        out=str(workspace.out),
        illustrated=str(workspace.illustrated),
        base_model=base,
        method=settings.method,
        objective=result.stages[-1].objective,
        needs_reindex=result.images_changed,
        before=before,
        after=after,
        gain=after.mean_recall - before.mean_recall,
        gain_interval=interval,
        folds=result.folds,
        gallery=len(result.in_test),
        learning_curve=learning_curve(result),
        zero_shot=labelling,
        label_changes=_label_changes(result.before, result.after),
        drift=result.stages[-1].blend.drift,
        max_drift=None if settings.from_scratch else settings.max_drift,
        stages=result.stages,
        examples=_examples(*result.galleries, result.in_test),
        data=check,
        settings=asdict(settings),
        seconds=seconds,
        notes=_notes(result),
    )


def helped(before: Scores, after: Scores, interval: Interval) -> bool:
    """Whether the gain is too large to be chance, and large enough to notice."""
    gain, misses = after.mean_recall - before.mean_recall, 1 - before.mean_recall
    return is_gain(interval) and gain >= _NOTICEABLE * misses


def verdict(before: Scores, after: Scores, interval: Interval, labelling: ZeroShot | None) -> str:
    change = (
        f"on photos that it never saw, its search score is {after.mean_recall:.1%}, "
        f"where it was {before.mean_recall:.1%}"
    )
    if helped(before, after, interval):
        return f"Fine-tuning helped: {change}."
    finding = f"Fine-tuning did not help: {change}."
    if after.mean_recall > before.mean_recall + 1e-9:
        finding = f"Fine-tuning did not help clearly: {change}. That is too little to rely on."
    if labelling and labelling.improved:
        return (
            f"{finding} Keep the base model for search. For labelling this one is better, with "
            f"{labelling.after:.1%} right, where it was {labelling.before:.1%}."
        )
    return f"{finding} Keep the base model."


def learning_curve(result: TuningResult) -> LearningCurve | None:
    if not result.learning_curve:
        return None
    points = tuple(result.learning_curve)
    base, quarter, *_, whole = (point.mean_recall for point in points)
    rising = whole - max(base, quarter) >= max(_NOTICEABLE * (1 - base), _RISING)
    if rising:
        advice = "More captions are likely to help: the score is still rising with more photos."
    elif len(result.before.to_text) < _FEW_PHOTOS:
        advice = "There are too few photos to tell. A gain usually takes a few hundred captions."
    elif whole > 0.99:
        advice = "More captions are unlikely to help: there is little left to gain on these photos."
    else:
        advice = "More captions like these are unlikely to help much: the curve is not rising."
    return LearningCurve(points=points, more_would_help=rising, advice=advice)


def zero_shot(before: QueryResults, after: QueryResults) -> ZeroShot | None:
    if not before.labelled:
        return None
    old, new = (np.array([got in own for own, got in x.labelled], float) for x in (before, after))
    return ZeroShot(
        labels=len({label for own, _ in before.labelled for label in own}),
        photos=len(old),
        before=float(old.mean()),
        after=float(new.mean()),
        improved=is_gain(bootstrap(lambda drawn: (new - old)[drawn].mean(), len(old))),
    )


def _label_changes(before: QueryResults, after: QueryResults) -> tuple[LabelChange, ...]:
    """Ordered by the number of photos gained, so that a label with one photo does not lead."""
    hits = defaultdict(list)
    for (own, old), (_, new) in zip(before.labelled, after.labelled, strict=True):
        for label in own:
            hits[label].append((old in own, new in own))
    changes = [
        LabelChange(label, len(each), *np.mean(each, axis=0).tolist())
        for label, each in sorted(hits.items())
    ]
    return tuple(sorted(changes, key=lambda each: each.photos * (each.before - each.after)))


def _notes(result: TuningResult) -> tuple[str, ...]:
    notes = []
    last = result.stages[-1]
    if last.blend.weight == 0:
        cause = "without drifting too far" if last.best_step else "on validation pairs"
        kept = "adapter it started from" if len(result.stages) > 1 else "model it started from"
        notes.append(f"The {last.method} training gained nothing {cause}: this is the {kept}.")
    elif last.blends_tried[-1].weight < 1:
        notes.append(
            f"To keep general search, {last.blend.weight:.0%} of the {last.method} training's "
            "change was kept. A higher drift limit keeps more."
        )
    if last.resumed_at is not None:
        notes.append(f"Training resumed from a checkpoint at step {last.resumed_at}.")
    return (*notes, *gpu_notes(), *small_test_notes(len(result.before.to_text)))


def small_test_notes(photos: int) -> list[str]:
    """A warning if so few photos were tested that the figures are rough."""
    few = photos < _FEW_PHOTOS
    return [f"Only {photos} photos were tested, so the figures are rough."] if few else []


def _examples(before: EmbeddedPairs, after: EmbeddedPairs, in_test: Mask) -> tuple[Example, ...]:
    """Test captions from across those that gained and those that lost, not only the best ones."""
    old, new = before.results(in_test).to_image, after.results(in_test).to_image
    order = np.argsort(new - old, kind="stable")
    better = _spread([int(query) for query in order if new[query] < old[query]], _BETTER)
    worse = _spread([int(query) for query in order[::-1] if new[query] > old[query]], _WORSE)
    pairs, (_, captions) = before.pairs, before.pairs.subset(in_test)
    examples = []
    for query in better + worse or _spread(order.tolist(), _WORSE):
        caption = captions[query]
        true = pairs.links[pairs.links[:, 1] == caption, 0]
        ranked = np.setdiff1d(np.arange(len(in_test)), true[~in_test[true]])
        firsts = [
            tuple(
                ExamplePhoto(path=pairs.photos[photo].name, true=bool(photo in true))
                for photo in ranked[np.argsort(-side.images[ranked] @ side.texts[caption])[:_SHOWN]]
            )
            for side in (before, after)
        ]
        examples.append(
            Example(
                query=pairs.captions[caption],
                photo=pairs.photos[true[in_test[true]][0]].name,
                rank_before=int(old[query]),
                rank_after=int(new[query]),
                before=firsts[0],
                after=firsts[1],
            )
        )
    return tuple(examples)


def _spread(items: list[int], count: int) -> list[int]:
    count = min(count, len(items))
    return [items[i * len(items) // count] for i in range(count)]
