"""The `adapter` method: train the map, test it, and measure its learning curve."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from picsift.finetune.captions.adapter import AdapterData, adapted, adapter_drift, fit_adapter
from picsift.finetune.captions.cross_validation import CrossValidation, Tune
from picsift.finetune.captions.report import TuningResult
from picsift.finetune.data.pairs import Splits
from picsift.finetune.results import Blend, LearningPoint
from picsift.finetune.retrieval import EmbeddedPairs, QueryResults
from picsift.finetune.settings import Settings
from picsift.finetune.training.loop import Callbacks
from picsift.progress import OnProgress, Progress

FOLDS = 5
CURVE_SHARES = (0.25, 0.5)  # of the training photos
# How much of its change an adapter keeps. One that is trained on a few hundred pairs overfits, and
# with no validation split to stop it early, cross-validation chooses among these.
STRENGTHS = (1.0, 0.6, 0.35)


def tune_adapter(
    data: AdapterData,
    gallery: EmbeddedPairs,
    splits: Splits,
    settings: Settings,
    callbacks: Callbacks,
) -> TuningResult:
    """Train an adapter without the test split, and test it on `splits.gallery()`, embedded."""
    in_test = gallery.pairs.among(splits.test)
    if splits.cross_validated:
        # A few dozen validation photos are too few to stop early by, so they are trained on.
        data = replace(data, train=gallery.subset(~in_test), val=None)
    # The final adapter gets half of a time limit, and those that measure it share the rest.
    settings = replace(settings, minutes=settings.minutes and settings.minutes / 2)
    training, testing = callbacks.parts(1, 8 if splits.cross_validated else 0.5)
    matrix, stage = fit_adapter(data, settings, training)

    if splits.cross_validated:
        full = CrossValidation(gallery, FOLDS)
        # Three folds leave a third to train on, which is enough for the smaller points.
        share_of_a_third = 3 * (FOLDS - 2) / FOLDS
        runs = [*(CrossValidation(gallery, 3, s * share_of_a_third) for s in CURVE_SHARES), full]
        fits = _TestAdapters(
            "Testing on every photo", sum(run.fits for run in runs), testing.progress
        )
        curve = []
        for run in runs:
            variants = run.run(fits.tuner(data, gallery, settings, STRENGTHS))
            strength, best = min(zip(STRENGTHS, variants, strict=True), key=lambda v: v[1].loss())
            curve.append((run.training_photos, best))
        [before] = full.run(lambda _: [gallery])
        matrix = _weakened(matrix, strength)
        drift = adapter_drift(data.probes, matrix)
        kept = Blend(weight=strength * stage.blend.weight, validation=None, drift=drift)
        stage = replace(stage, blend=kept)
    else:
        fits = _TestAdapters("Measuring the learning curve", len(CURVE_SHARES), testing.progress)
        tune, order = fits.tuner(data, gallery, settings, [1]), data.train.pairs.family_numbers()
        parts = [data.train.subset(order <= share * order.max()) for share in CURVE_SHARES]
        before = gallery.results(in_test)
        curve = [(len(part.images), tune(part)[0].results(in_test)) for part in parts]
        curve.append((len(order), adapted(gallery, matrix).results(in_test)))
    return TuningResult(
        before=before,
        after=curve[-1][1],
        learning_curve=[_point(*each) for each in [(0, before), *curve]],
        folds=FOLDS if splits.cross_validated else 0,
        galleries=(gallery, adapted(gallery, matrix)),
        in_test=in_test,
        stages=(stage,),
        images_changed=False,
        text_map=matrix.numpy(),
    )


@dataclass
class _TestAdapters:
    """The `total` extra adapters that are trained for testing. The user sees them as one stage."""

    stage: str
    total: int
    progress: OnProgress
    done: int = 0

    def tuner(
        self,
        data: AdapterData,
        gallery: EmbeddedPairs,
        settings: Settings,
        strengths: Sequence[float],
    ) -> Tune:
        settings = replace(settings, minutes=settings.minutes and settings.minutes / self.total)

        def tune(train: EmbeddedPairs) -> list[EmbeddedPairs]:
            matrix, _ = fit_adapter(replace(data, train=train), settings, Callbacks(self._report))
            self.done += 1
            return [adapted(gallery, _weakened(matrix, strength)) for strength in strengths]

        return tune

    def _report(self, step: Progress) -> None:
        share = (self.done + (step.fraction or 0)) / self.total
        self.progress(Progress(self.stage, self.done, self.total, "rounds", share))


def _weakened(matrix: Tensor, strength: float) -> Tensor:
    return torch.lerp(torch.eye(len(matrix)), matrix, strength)


def _point(photos: int, results: QueryResults) -> LearningPoint:
    return LearningPoint(photos=photos, mean_recall=results.scores().mean_recall)
