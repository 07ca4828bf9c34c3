"""The user's feedback on some photos, as embeddings."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from picsift.maths.neighbours import Rows
from picsift.vectors import Vectors

EVERY_LABEL = -1  # "No label" rejects every label


@dataclass(frozen=True, eq=False)
class LabelFeedback:
    """Positive and negative examples for a classifier.

    `examples` (m, d) have the labels `answers` (m,). The user took the labels
    `rejected_labels` (k,) away from the photos `rejected` (k, d). Labels are given by index.
    """

    examples: Vectors
    answers: Rows
    rejected: Vectors
    rejected_labels: Rows

    def with_examples(self, examples: Vectors, answers: Collection[int]) -> Self:
        every = np.concatenate([self.answers, np.array(answers, np.intp)])
        return replace(self, examples=np.vstack([self.examples, examples]), answers=every)

    def __len__(self) -> int:
        return len(self.answers) + len(self.rejected_labels)
