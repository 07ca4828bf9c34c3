"""The course of a `lora` or `full` run."""

from dataclasses import asdict, replace
from typing import Any

import open_clip
import torch

from picsift.embedder import ModelInfo
from picsift.embedder.open_clip_backend import load_model
from picsift.embedder.storage import digest
from picsift.finetune.captions.batches import Batches
from picsift.finetune.captions.encoders import Encoders
from picsift.finetune.captions.export import folded
from picsift.finetune.captions.head_start import HeadStart, head_start
from picsift.finetune.captions.losses import ContrastiveLoss
from picsift.finetune.captions.measuring import Measurer
from picsift.finetune.captions.report import Outcome
from picsift.finetune.captions.towers import Lesson, TowerLearner, unlock
from picsift.finetune.data.pairs import Pairs, Splits
from picsift.finetune.output.workspace import Workspace
from picsift.finetune.settings import Settings
from picsift.finetune.training.blending import blend, summary
from picsift.finetune.training.checkpoints import Checkpoints
from picsift.finetune.training.loop import Schedule, Watchers, Weights, snapshot, train
from picsift.finetune.training.team import Team
from picsift.progress import Progress

_RATES = {"lora": 4e-4, "full": 5e-6, "scratch": 5e-4}
_EPOCHS = {"lora": 5, "full": 5, "scratch": 30}
_BLENDS = (1.0, 0.8, 0.6, 0.4, 0.2)


def tune_towers(
    info: ModelInfo,
    splits: Splits,
    settings: Settings,
    workspace: Workspace,
    watchers: Watchers,
    team: Team,
) -> tuple[Outcome, Weights]:
    # Measuring comes round again and again, so it has no stretch of the bar to itself.
    starting, measuring, training = watchers.parts(1, 0, 5)
    head = team.from_main(lambda: head_start(info, splits, settings, starting))
    measuring.progress(Progress("Loading the model"))
    torch.manual_seed(settings.seed)  # the same random weights in every process
    model = _random_model(info) if settings.from_scratch else load_model(info.folder)
    on_cpu = team.device.type == "cpu"
    chunk_size = settings.chunk_size or (16 if on_cpu else 64)
    encoders = Encoders(model, info.folder, team, chunk_size=chunk_size, exact=settings.exact)
    measurer = Measurer(encoders, splits.val, settings, measuring.progress)
    before = measurer.embed(splits.test)
    if head.matrix is not None:
        model.load_state_dict(folded(model.state_dict(), head.matrix))

    objective = settings.objective or (head.stages[0].objective if head.stages else "infonce")
    lesson, schedule = _plan(info, splits.train, settings, head, objective, on_cpu=on_cpu)
    lora = unlock(model, settings)
    learner = TowerLearner(encoders, measurer, lesson, settings)
    path = workspace.checkpoint(_run_name(info, splits, settings))
    checkpoints = Checkpoints(path, team, minutes=settings.checkpoint_minutes)
    start = snapshot(learner)
    history = train(
        learner, schedule, training, stage="Training", team=team, checkpoints=checkpoints
    )
    # LoRA's change is B @ A, so moving B alone moves the merged weights in a straight line.
    start |= {name: weight for name, weight in history.best.items() if ".lora_A." in name}
    tried = blend(learner, start, history, max_drift=settings.max_drift, weights=_BLENDS)
    if lora:
        lora.merge_and_unload()
    outcome = Outcome(
        before=before,
        after=measurer.embed(splits.test),
        stages=(*head.stages, summary(settings.method, objective, history, tried)),
        images_changed=settings.from_scratch or (settings.trains("image") and tried[-1].weight > 0),
    )
    weights = dict(model.state_dict())
    if settings.from_scratch:  # otherwise the base's stay, since labels' scores are made with them
        learned = {"logit_scale": lesson.loss.log_scale, "logit_bias": lesson.loss.bias}
        weights |= {
            n: w.detach().reshape_as(weights[n]) for n, w in learned.items() if n in weights
        }
    return outcome, weights


def _plan(
    info: ModelInfo,
    pairs: Pairs,
    settings: Settings,
    head: HeadStart,
    objective: str,
    *,
    on_cpu: bool,
) -> tuple[Lesson, Schedule]:
    kind = "scratch" if settings.from_scratch else settings.method
    batch_size = settings.batch_size or (32 if on_cpu else 256)
    batches = Batches(pairs, batch_size, seed=settings.seed, images=head.images)
    if settings.from_scratch:
        loss = ContrastiveLoss(objective, scale=10, bias=-10)  # SigLIP's start
    else:
        loss = ContrastiveLoss.for_tuning(objective, scale=info.logit_scale, bias=info.logit_bias)
    lesson = Lesson(
        pairs=pairs,
        batches=batches,
        loss=loss,
        hold=head.hold,
        learning_rate=settings.learning_rate or _RATES[kind],
    )
    steps = batches.per_epoch * (settings.epochs or _EPOCHS[kind])
    validations = min(20, max(4, steps // 50))
    seconds = settings.minutes and 60 * settings.minutes
    schedule = Schedule(steps=steps, seconds=seconds, validations=validations, patience=5)
    return lesson, schedule


def _random_model(info: ModelInfo) -> Any:
    return open_clip.create_model(
        f"local-dir:{info.folder}", load_weights=False, pretrained_text=False
    )


def _run_name(info: ModelInfo, splits: Splits, settings: Settings) -> str:
    """Everything that shapes training. After running out of memory, the chunk may be changed."""
    data = [
        [[photo.digest for photo in pairs.photos], pairs.captions, pairs.links.tolist()]
        for pairs in vars(splits).values()
    ]
    shaping = replace(settings, chunk_size=None, checkpoint_minutes=0)
    return digest([info.image_fingerprint, info.text_fingerprint, data, asdict(shaping)])
