"""What each method does, stage by stage."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import open_clip
import torch
from safetensors.torch import load_file
from torch import Tensor

from picsift.embedder import Embedder, ModelInfo
from picsift.embedder.info import checkpoint_of
from picsift.embedder.open_clip_backend import load_model
from picsift.embedder.storage import digest
from picsift.errors import ModelError
from picsift.finetune.adapter import Material, adapted, fit_adapter
from picsift.finetune.anchoring import AnchorLoss
from picsift.finetune.batches import Batches
from picsift.finetune.blending import blend, summary
from picsift.finetune.checkpoints import Checkpoints
from picsift.finetune.embedding import embed_general, embed_pairs
from picsift.finetune.encoders import Encoders
from picsift.finetune.export import folded, text_projection
from picsift.finetune.loop import Schedule, Watchers, Weights, snapshot, train
from picsift.finetune.losses import ContrastiveLoss
from picsift.finetune.measuring import Measurer
from picsift.finetune.pairs import Splits
from picsift.finetune.report import Outcome
from picsift.finetune.results import Training
from picsift.finetune.retrieval import Embedded
from picsift.finetune.settings import Settings
from picsift.finetune.team import Team
from picsift.finetune.towers import Lesson, TowerLearner, unlock
from picsift.finetune.workspace import Workspace
from picsift.progress import OnProgress, Progress
from picsift.vectors import Vectors

_RATES = {"lora": 4e-4, "full": 5e-6, "scratch": 5e-4}
_EPOCHS = {"lora": 5, "full": 5, "scratch": 30}
_BLENDS = (1.0, 0.8, 0.6, 0.4, 0.2)
_ANCHOR_WEIGHT = 5.0
_HEAD_START_DRIFT = 0.6  # the share of the allowed drift that the adapter may use up


@dataclass(frozen=True)
class HeadStart:
    """What the base model's vectors give to `lora` and `full`."""

    images: Vectors | None = None
    hold: AnchorLoss | None = None
    matrix: Tensor | None = None
    stages: tuple[Training, ...] = ()


def tune(
    info: ModelInfo, splits: Splits, settings: Settings, workspace: Workspace, watchers: Watchers
) -> tuple[Outcome, Weights]:
    """The outcome, and all the weights of the tuned model."""
    team = Team()
    if settings.method != "adapter":
        with torch.random.fork_rng(devices=[]):
            return _tune_towers(info, splits, settings, workspace, watchers, team)

    checkpoint = checkpoint_of(info.folder, watchers.progress)
    if not text_projection(checkpoint.tensors):
        raise ModelError(f"{info.name} has no text projection to adapt: use the method lora.")

    def fit() -> tuple[Outcome, Tensor]:
        material, [test] = _material(info, splits, settings, watchers.progress, with_test=True)
        matrix, stage = fit_adapter(material, settings, watchers)
        after = adapted(test, matrix)
        return Outcome(before=test, after=after, stages=(stage,), images_changed=False), matrix

    outcome, matrix = team.from_main(fit)
    return outcome, folded(load_file(checkpoint.path), matrix)


def _material(
    info: ModelInfo, splits: Splits, settings: Settings, progress: OnProgress, *, with_test: bool
) -> tuple[Material, list[Embedded]]:
    embedder = Embedder(info.name, exact=settings.exact)
    parts = [splits.train, splits.val, *([splits.test] if with_test else [])]
    train, val, *test = embed_pairs(embedder, parts, progress)
    anchors, probes = embed_general(embedder, progress)
    scale, bias = info.logit_scale, info.logit_bias
    material = Material(
        train=train, val=val, anchors=anchors, probes=probes, scale=scale, bias=bias
    )
    return material, test


def _head_start(
    info: ModelInfo, splits: Splits, settings: Settings, watchers: Watchers
) -> HeadStart:
    """The adapter first, so that slow steps go to what a linear map cannot learn (LP-FT)."""
    if settings.from_scratch:
        return HeadStart()
    material, _ = _material(info, splits, settings, watchers.progress, with_test=False)
    tensors = checkpoint_of(info.folder, watchers.progress).tensors
    hold = AnchorLoss(material.anchors, material.train.images, weight=_ANCHOR_WEIGHT)
    if not (settings.trains("text") and text_projection(tensors)):
        return HeadStart(material.train.images, hold)
    plain = Settings(
        objective=settings.objective,
        seed=settings.seed,
        max_drift=_HEAD_START_DRIFT * settings.max_drift,
    )
    matrix, stage = fit_adapter(material, plain, watchers)
    return HeadStart(material.train.images, hold, matrix, (stage,))


def _tune_towers(
    info: ModelInfo,
    splits: Splits,
    settings: Settings,
    workspace: Workspace,
    watchers: Watchers,
    team: Team,
) -> tuple[Outcome, Weights]:
    head = team.from_main(lambda: _head_start(info, splits, settings, watchers))
    watchers.progress(Progress("Loading the model"))
    torch.manual_seed(settings.seed)  # the same random weights in every process
    model = _random_model(info) if settings.from_scratch else load_model(info.folder)
    on_cpu = team.device.type == "cpu"
    chunk_size = settings.chunk_size or (32 if on_cpu else 64)
    encoders = Encoders(model, info.folder, team, chunk_size=chunk_size, exact=settings.exact)
    measurer = Measurer(encoders, splits.val, settings, watchers.progress)
    before = measurer.embed(splits.test)
    if head.matrix is not None:
        model.load_state_dict(folded(model.state_dict(), head.matrix))

    kind = "scratch" if settings.from_scratch else settings.method
    objective = settings.objective or (head.stages[0].objective if head.stages else "infonce")
    batch_size = settings.batch_size or (32 if on_cpu else 256)
    batches = Batches(splits.train, batch_size, seed=settings.seed, images=head.images)
    if settings.from_scratch:
        loss = ContrastiveLoss(objective, scale=10, bias=-10)  # SigLIP's start
    else:
        loss = ContrastiveLoss.for_tuning(objective, scale=info.logit_scale, bias=info.logit_bias)
    lesson = Lesson(
        pairs=splits.train,
        batches=batches,
        loss=loss,
        hold=head.hold,
        learning_rate=settings.learning_rate or _RATES[kind],
    )
    lora = unlock(model, settings)
    learner = TowerLearner(encoders, measurer, lesson, settings)
    steps = batches.per_epoch * (settings.epochs or _EPOCHS[kind])
    # On a CPU one validation can cost as much as ten steps.
    validations = 4 if settings.minutes and on_cpu else min(20, max(4, steps // 50))
    seconds = settings.minutes and 60 * settings.minutes
    schedule = Schedule(steps=steps, seconds=seconds, validations=validations, patience=3)
    path = workspace.checkpoint(_run_name(info, splits, settings))
    checkpoints = Checkpoints(path, team, minutes=settings.checkpoint_minutes)

    start = snapshot(learner)
    history = train(
        learner, schedule, watchers, stage="Training", team=team, checkpoints=checkpoints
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
