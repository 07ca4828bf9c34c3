"""What training takes from the base model's cached vectors."""

from dataclasses import dataclass

from torch import Tensor

from picsift.embedder import Embedder, ModelInfo
from picsift.embedder.info import checkpoint_of
from picsift.finetune.captions.adapter import AdapterMaterial, fit_adapter
from picsift.finetune.captions.anchoring import AnchorLoss
from picsift.finetune.captions.export import text_projection
from picsift.finetune.data.embedding import embed_general, embed_pairs
from picsift.finetune.data.pairs import Splits
from picsift.finetune.results import TrainingStage
from picsift.finetune.retrieval import Embedded
from picsift.finetune.settings import Settings
from picsift.finetune.training.loop import Watchers
from picsift.progress import OnProgress, parts
from picsift.vectors import Vectors

_ANCHOR_WEIGHT = 5.0
_GENERAL_COST = 150  # photos that take as long as the general prompts and pictures
_DRIFT_SHARE = 0.6  # of the allowed drift, that the adapter may use up


@dataclass(frozen=True)
class HeadStart:
    """What the base model's vectors give to `lora` and `full`."""

    images: Vectors | None = None
    hold: AnchorLoss | None = None
    matrix: Tensor | None = None
    stages: tuple[TrainingStage, ...] = ()


def material_of(
    info: ModelInfo, splits: Splits, settings: Settings, progress: OnProgress, *, with_test: bool
) -> tuple[AdapterMaterial, list[Embedded]]:
    embedder = Embedder(info.name, exact=settings.exact)
    chosen = [splits.train, splits.val, *([splits.test] if with_test else [])]
    own, general = parts(progress, sum(len(pairs.photos) for pairs in chosen), _GENERAL_COST)
    train, val, *test = embed_pairs(embedder, chosen, own)
    anchors, probes = embed_general(embedder, general)
    scale, bias = info.logit_scale, info.logit_bias
    material = AdapterMaterial(
        train=train, val=val, anchors=anchors, probes=probes, scale=scale, bias=bias
    )
    return material, test


def head_start(
    info: ModelInfo, splits: Splits, settings: Settings, watchers: Watchers
) -> HeadStart:
    """The adapter first, so that slow steps go to what a linear map cannot learn (LP-FT)."""
    if settings.from_scratch:
        return HeadStart()
    embedding, training = watchers.parts(5, 1)
    material, _ = material_of(info, splits, settings, embedding.progress, with_test=False)
    tensors = checkpoint_of(info.folder, embedding.progress).tensors
    hold = AnchorLoss(material.anchors, material.train.images, weight=_ANCHOR_WEIGHT)
    if not (settings.trains("text") and text_projection(tensors)):
        return HeadStart(material.train.images, hold)
    plain = Settings(
        objective=settings.objective,
        seed=settings.seed,
        max_drift=_DRIFT_SHARE * settings.max_drift,
    )
    matrix, stage = fit_adapter(material, plain, training)
    return HeadStart(material.train.images, hold, matrix, (stage,))
