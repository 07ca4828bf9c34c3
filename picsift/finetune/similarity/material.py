"""The splits become vectors to learn from and trials to judge by."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from picsift.embedder import Embedder
from picsift.finetune.data.embedding import embed_photos
from picsift.finetune.data.pairs import Pairs, Splits
from picsift.finetune.similarity.learner import HeadMaterial
from picsift.finetune.similarity.trials import HeadTrial
from picsift.finetune.similarity.views import HELD_OUT, training_views
from picsift.progress import OnProgress
from picsift.vectors import Vectors

# A small set gets more views of each photo, up to about this many in all.
_VIEWS, _VIEWS_A_PHOTO = 2000, (2, 8)


def of_groups(
    embedder: Embedder, splits: Splits, known: Mapping[Path, Vectors], progress: OnProgress
) -> tuple[HeadMaterial, HeadTrial]:
    """Also returns the test trial. Photos whose vectors are `known` are not embedded again."""
    vectors = dict(known)
    new = [p for pairs in vars(splits).values() for p in pairs.photos if p.path not in known]
    rows = embed_photos(embedder, [(photo, None) for photo in new], progress)
    vectors.update(zip((photo.path for photo in new), rows, strict=True))

    def trial(pairs: Pairs) -> HeadTrial:
        return HeadTrial(
            np.stack([vectors[photo.path] for photo in pairs.photos]), pairs.links[:, 1]
        )

    train = trial(splits.train)
    material = HeadMaterial(vectors=train.photos, groups=train.groups, val=trial(splits.val))
    return material, trial(splits.test)


def of_views(
    embedder: Embedder, splits: Splits, progress: OnProgress
) -> tuple[HeadMaterial, HeadTrial]:
    """The whole photo counts as one of its views, since that is what a library holds."""
    count = int(np.clip(_VIEWS // len(splits.train.photos), *_VIEWS_A_PHOTO))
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
    material = HeadMaterial(
        vectors=train.reshape(-1, train.shape[2]),
        groups=np.tile(np.arange(train.shape[1]), len(train)),
        val=HeadTrial(val[0], np.arange(val.shape[1]), val[1]),
    )
    return material, HeadTrial(test[0], np.arange(test.shape[1]), test[1])
