"""Embed the splits into a head's training data and its test set."""

import numpy as np

from picsift.embedder import Embedder
from picsift.finetune.data.embedding import VectorLookup, embed_photos, embed_unless_known
from picsift.finetune.data.pairs import Splits
from picsift.finetune.similarity.image_retrieval import ImageRetrieval
from picsift.finetune.similarity.learner import HeadData
from picsift.finetune.similarity.views import HELD_OUT, training_views
from picsift.progress import OnProgress

# A small set gets more views of each photo, up to about this many in all.
_VIEWS, _VIEWS_PER_PHOTO = 2000, (2, 8)


def embed_groups(
    embedder: Embedder, splits: Splits, known: VectorLookup, progress: OnProgress
) -> tuple[HeadData, ImageRetrieval]:
    """Embed photos that come in groups. Returns the training data and the test set."""
    photos = [photo for pairs in splits.by_name.values() for photo in pairs.photos]
    rows = embed_unless_known(embedder, photos, known, progress)
    train, val, test = (
        ImageRetrieval(np.stack([next(rows) for _ in pairs.photos]), pairs.links[:, 1])
        for pairs in splits.by_name.values()
    )
    return HeadData(vectors=train.photos, groups=train.groups, val=val), test


def embed_views(
    embedder: Embedder, splits: Splits, progress: OnProgress
) -> tuple[HeadData, ImageRetrieval]:
    """Embed photos and their augmented views. Returns the training data and the test set.

    The whole photo counts as one of its views, since that is what a library stores.
    """
    count = int(np.clip(_VIEWS // len(splits.train.photos), *_VIEWS_PER_PHOTO))
    plan = [
        (splits.train.photos, [None, *training_views(count)]),
        (splits.val.photos, [None, HELD_OUT]),
        (splits.test.photos, [None, HELD_OUT]),
    ]
    wanted = [(photo, view) for photos, views in plan for view in views for photo in photos]
    rows = embed_photos(embedder, wanted, progress)
    train, val, test = (
        np.array([[next(rows) for _ in photos] for _ in views]) for photos, views in plan
    )
    data = HeadData(
        vectors=train.reshape(-1, train.shape[2]),
        groups=np.tile(np.arange(train.shape[1]), len(train)),
        val=ImageRetrieval(val[0], np.arange(val.shape[1]), val[1]),
    )
    return data, ImageRetrieval(test[0], np.arange(test.shape[1]), test[1])
