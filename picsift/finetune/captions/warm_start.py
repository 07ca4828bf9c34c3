"""`lora` and `full` start from a trained adapter, and from the base model's cached vectors."""

from dataclasses import dataclass

from torch import Tensor

from picsift.embedder import Embedder, ModelInfo
from picsift.embedder.info import checkpoint_of
from picsift.finetune.captions.adapter import AdapterData, fit_adapter
from picsift.finetune.captions.anchor_loss import AnchorLoss
from picsift.finetune.captions.export import text_projection
from picsift.finetune.data.embedding import VectorLookup, embed_anchors_and_probes, embed_pairs
from picsift.finetune.data.pairs import Pairs, Splits
from picsift.finetune.results import TrainingStage
from picsift.finetune.retrieval import EmbeddedPairs
from picsift.finetune.settings import Settings
from picsift.finetune.training.loop import Callbacks
from picsift.progress import OnProgress, parts
from picsift.vectors import Vectors

_ANCHOR_WEIGHT = 5.0
_GENERAL_COST = 150  # photos that take as long to embed as the general prompts and pictures
_DRIFT_SHARE = 0.6  # the share of the allowed drift that the adapter may use up


@dataclass(frozen=True)
class WarmStart:
    """The training photos' vectors, the anchor loss and the adapter. From scratch there is none."""

    images: Vectors | None = None
    anchor_loss: AnchorLoss | None = None
    matrix: Tensor | None = None
    stages: tuple[TrainingStage, ...] = ()


def embed_for_adapter(
    info: ModelInfo,
    splits: Splits,
    known: VectorLookup,
    settings: Settings,
    progress: OnProgress,
    *others: Pairs,
) -> tuple[AdapterData, list[EmbeddedPairs]]:
    """Embed what the adapter trains on, and any `others`, with the base model."""
    embedder = Embedder(info.name, exact=settings.exact)
    chosen = [splits.train, splits.val, *others]
    count = len({photo.digest for pairs in chosen for photo in pairs.photos})
    own, general = parts(progress, count, _GENERAL_COST)
    train, val, *embedded = embed_pairs(embedder, chosen, own, known=known, labels=splits.labels)
    anchors, probes = embed_anchors_and_probes(embedder, general)
    scale, bias = info.logit_scale, info.logit_bias
    data = AdapterData(train=train, val=val, anchors=anchors, probes=probes, scale=scale, bias=bias)
    return data, embedded


def warm_start(
    info: ModelInfo, splits: Splits, known: VectorLookup, settings: Settings, callbacks: Callbacks
) -> WarmStart:
    """Train the adapter first, so that the slow steps go to what it cannot learn (as in LP-FT)."""
    if settings.from_scratch:
        return WarmStart()
    embedding, training = callbacks.parts(5, 1)
    data, _ = embed_for_adapter(info, splits, known, settings, embedding.progress)
    tensors = checkpoint_of(info.folder, embedding.progress).tensors
    anchor_loss = AnchorLoss(data.anchors, data.train.images, weight=_ANCHOR_WEIGHT)
    if not (settings.trains("text") and text_projection(tensors)):
        return WarmStart(data.train.images, anchor_loss)
    defaults = Settings(
        objective=settings.objective,
        seed=settings.seed,
        max_drift=_DRIFT_SHARE * settings.max_drift,
    )
    matrix, stage = fit_adapter(data, defaults, training)
    return WarmStart(data.train.images, anchor_loss, matrix, (stage,))
