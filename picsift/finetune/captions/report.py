"""Before and after on the held-out pairs, and the verdict."""

from dataclasses import asdict, dataclass

import numpy as np

from picsift.embedder.hardware import gpu_notes
from picsift.finetune.output.workspace import Workspace
from picsift.finetune.results import DataCheck, Example, Found, Interval, Report, TrainingStage
from picsift.finetune.retrieval import Embedded, gain_interval
from picsift.finetune.settings import Settings
from picsift.vectors import Vectors

_SHOWN = 5  # photos for each example query
_BETTER, _WORSE = 5, 3  # example queries
_FEW_PHOTOS = 100


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What a method did. `before` and `after` are the test split."""

    before: Embedded
    after: Embedded
    stages: tuple[TrainingStage, ...]
    images_changed: bool
    text_map: Vectors | None = None
    """(d, d), where the text vectors were only multiplied by it."""


def make_report(
    outcome: Outcome,
    *,
    workspace: Workspace,
    base: str,
    check: DataCheck,
    settings: Settings,
    seconds: float,
) -> Report:
    before, after = outcome.before.scores(), outcome.after.scores()
    gain = after.mean_recall - before.mean_recall
    interval = gain_interval(outcome.before, outcome.after)
    improved = gain > 1e-9
    return Report(
        improved=improved,
        verdict=_verdict(improved, before.mean_recall, after.mean_recall, interval),
        out=str(workspace.out),
        illustrated=str(workspace.illustrated),
        base_model=base,
        method=settings.method,
        objective=outcome.stages[-1].objective,
        needs_reindex=outcome.images_changed,
        before=before,
        after=after,
        gain=gain,
        gain_interval=interval,
        drift=outcome.stages[-1].blend.drift,
        max_drift=None if settings.from_scratch else settings.max_drift,
        stages=outcome.stages,
        examples=_examples(outcome.before, outcome.after),
        data=check,
        settings=asdict(settings),
        seconds=seconds,
        notes=_notes(outcome),
    )


def _verdict(improved: bool, before: float, after: float, interval: Interval) -> str:
    change = (
        f"on photos that it never saw, the right answer comes near the top {after:.1%} of the "
        f"time, where it was {before:.1%}"
    )
    if not improved:
        return f"Fine-tuning did not help: {change}, so keep the base model."
    if interval[0] <= 0:
        return f"Fine-tuning may have helped: {change}, a gain that could be chance."
    return f"Fine-tuning helped: {change}."


def _notes(outcome: Outcome) -> tuple[str, ...]:
    notes = []
    last = outcome.stages[-1]
    if last.blend.weight == 0:
        cause = "without drifting too far" if last.best_step else "on validation pairs"
        kept = "adapter it started from" if len(outcome.stages) > 1 else "model it started from"
        notes.append(f"The {last.method} training gained nothing {cause}: this is the {kept}.")
    elif last.blend.weight < 1:
        notes.append(
            f"To keep general search, {last.blend.weight:.0%} of the {last.method} training's "
            "change was kept. A higher drift limit keeps more."
        )
    if last.resumed_at is not None:
        notes.append(f"Training resumed from a checkpoint at step {last.resumed_at}.")
    return (*notes, *gpu_notes(), *rough(len(outcome.before.pairs.photos)))


def rough(photos: int) -> list[str]:
    """A note, if that is few to be held out."""
    few = photos < _FEW_PHOTOS
    return [f"Only {photos} photos were held out, so the figures are rough."] if few else []


def _examples(before: Embedded, after: Embedded) -> tuple[Example, ...]:
    """Spread over the queries that gained and those that lost, not only the best of them."""
    old, new = before.ranks()[0], after.ranks()[0]
    order = np.argsort(new - old, kind="stable")
    better = _spread([int(query) for query in order if new[query] < old[query]], _BETTER)
    worse = _spread([int(query) for query in order[::-1] if new[query] > old[query]], _WORSE)
    pairs = before.pairs
    examples = []
    for query in better + worse or _spread(order.tolist(), _WORSE):
        true = pairs.links[pairs.links[:, 1] == query, 0].tolist()
        firsts = [
            tuple(
                Found(path=pairs.photos[photo].name, true=photo in true)
                for photo in np.argsort(-(side.images @ side.texts[query]))[:_SHOWN].tolist()
            )
            for side in (before, after)
        ]
        examples.append(
            Example(
                query=pairs.captions[query],
                photo=pairs.photos[true[0]].name,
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
