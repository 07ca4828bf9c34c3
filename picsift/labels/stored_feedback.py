"""Load a label set's confirmations and rejections as embeddings to learn from."""

from collections.abc import Container, Mapping

import numpy as np

from picsift.catalogue.labels.assignments import PhotoLabels
from picsift.indexer.space import Space
from picsift.labels.maths.feedback import EVERY_LABEL, LabelFeedback
from picsift.vectors import Vectors

# The size of the sample that represents the library, so that fitting takes constant time.
SAMPLE = 2000


def load_feedback(
    space: Space,
    feedback: Mapping[int, PhotoLabels],
    positions: Mapping[int, int],
    *,
    with_rejections: bool,
) -> LabelFeedback:
    """Return the embeddings of confirmed and rejected photos, even if their files are missing.

    `positions` maps label ids to label indices. Unless `with_rejections`, only "no label" counts as
    a rejection: in a single-label set, a photo's new label already rules out the others.
    """
    ids, vectors = space.vectors(sorted(feedback))
    positives, negatives = [], []
    for row, each in enumerate(feedback[photo_id] for photo_id in ids):
        if each.confirmed and not each.scores:
            negatives.append((row, EVERY_LABEL))
        elif each.confirmed:
            positives += [(row, positions[label]) for label in each.scores if label in positions]
        if with_rejections:
            negatives += [(row, positions[label]) for label in each.rejected if label in positions]
    (rows, answers), (others, labels) = (
        np.array(e, np.intp).reshape(-1, 2).T for e in (positives, negatives)
    )
    return LabelFeedback(vectors[rows], answers, vectors[others], labels)


def sample_of(space: Space, but: Container[int] = ()) -> Vectors:
    """Return the embeddings of a sample of the library, leaving out the ids in `but`."""
    return space.vectors([i for i in space.present(SAMPLE) if i not in but])[1]
