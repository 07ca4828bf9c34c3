"""The `lora` and `full` methods: train the towers, and test the model before and after."""

from contextlib import closing
from dataclasses import asdict, replace
from typing import Any

import open_clip
import torch

from picsift.embedder import ModelInfo
from picsift.embedder.open_clip_backend import load_model
from picsift.embedder.storage import digest
from picsift.finetune.captions.encoders import Encoders
from picsift.finetune.captions.export import folded
from picsift.finetune.captions.losses import ContrastiveLoss
from picsift.finetune.captions.report import TuningResult
from picsift.finetune.captions.tower_evaluator import TowerEvaluator
from picsift.finetune.captions.tower_learner import TowerLearner, unlock
from picsift.finetune.captions.warm_start import WarmStart
from picsift.finetune.data.pairs import Splits
from picsift.finetune.output.workspace import Workspace
from picsift.finetune.settings import Settings
from picsift.finetune.training.blending import blend
from picsift.finetune.training.checkpoints import Checkpoints
from picsift.finetune.training.distributed import Processes
from picsift.finetune.training.loop import Callbacks, Schedule, Weights, snapshot, train
from picsift.progress import Progress

_EPOCHS, _SCRATCH_EPOCHS = 5, 30
_BLENDS = (1.0, 0.8, 0.6, 0.4, 0.2)


def tune_towers(
    info: ModelInfo,
    splits: Splits,
    warm: WarmStart,
    settings: Settings,
    workspace: Workspace,
    callbacks: Callbacks,
    processes: Processes,
) -> tuple[TuningResult, Weights]:
    """Return the measurements, and all the weights of the tuned model."""
    # Evaluation recurs throughout training, so it has no part of the progress bar to itself.
    evaluating, training = callbacks.parts(0, 1)
    evaluating.progress(Progress("Loading the model"))
    torch.manual_seed(settings.seed)  # the same random weights in every process
    model = _random_model(info) if settings.from_scratch else load_model(info.folder)
    encoders = Encoders(model, info.folder, processes, settings)
    evaluator = TowerEvaluator(encoders, splits.val, settings, evaluating.progress)
    gallery = splits.gallery()
    before = evaluator.embed(gallery, "Testing the base model", splits.labels)
    if warm.matrix is not None:
        model.load_state_dict(folded(model.state_dict(), warm.matrix))

    objective = settings.caption_objective
    if settings.from_scratch:
        loss = ContrastiveLoss(objective, scale=10, bias=-10)  # SigLIP's start
    else:
        loss = ContrastiveLoss.for_tuning(objective, scale=info.logit_scale, bias=info.logit_bias)
    lora = unlock(model, settings)
    path = workspace.checkpoint(_run_name(info, splits, settings))
    checkpoints = Checkpoints(path, processes, minutes=settings.checkpoint_minutes)
    stage = "Training LoRA" if lora else "Training the whole model"
    with closing(TowerLearner(encoders, evaluator, splits.train, loss, warm, settings)) as learner:
        start, schedule = snapshot(learner), _schedule(learner.batches.per_epoch, settings)
        history = train(
            learner, schedule, training, stage=stage, processes=processes, checkpoints=checkpoints
        )
    # LoRA's change is B @ A, so moving B alone moves the merged weights in a straight line.
    start |= {name: weight for name, weight in history.best.items() if ".lora_A." in name}
    tried = blend(learner, start, history, max_drift=settings.max_drift, weights=_BLENDS)
    if lora:
        lora.merge_and_unload()
    after = evaluator.embed(gallery, "Testing the tuned model", splits.labels)
    in_test = gallery.among(splits.test)
    result = TuningResult(
        before=before.results(in_test),
        after=after.results(in_test),
        galleries=(before, after),
        in_test=in_test,
        stages=(*warm.stages, history.summary(settings.method, objective, tried)),
        images_changed=settings.from_scratch or (settings.trains("image") and tried[-1].weight > 0),
    )
    weights = dict(model.state_dict())
    if settings.from_scratch:  # a tuned model keeps the base's, which calibrate label scores
        learned = {"logit_scale": loss.log_scale, "logit_bias": loss.bias}
        weights |= {
            n: w.detach().reshape_as(weights[n]) for n, w in learned.items() if n in weights
        }
    return result, weights


def _schedule(steps_per_epoch: int, settings: Settings) -> Schedule:
    epochs = settings.epochs or (_SCRATCH_EPOCHS if settings.from_scratch else _EPOCHS)
    steps = steps_per_epoch * epochs
    validations = min(20, max(4, steps // 50))
    return Schedule(steps=steps, seconds=settings.seconds, validations=validations, patience=5)


def _random_model(info: ModelInfo) -> Any:
    return open_clip.create_model(
        f"local-dir:{info.folder}", load_weights=False, pretrained_text=False
    )


def _run_name(info: ModelInfo, splits: Splits, settings: Settings) -> str:
    """A hash of all that shapes training. It leaves out the chunk size, which changes no result."""
    data = [
        [[photo.digest for photo in pairs.photos], pairs.captions, pairs.links.tolist()]
        for pairs in splits.by_name.values()
    ]
    shaping = replace(settings, chunk_size=None, checkpoint_minutes=0)
    return digest([info.image_fingerprint, info.text_fingerprint, data, asdict(shaping)])
