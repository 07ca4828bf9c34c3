"""What a list of labels means to the model, and which of them a photo shows at all."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from picsift.analysis.concepts import match_prompts
from picsift.analysis.labels import evidence_of
from picsift.analysis.prompts import prompts_for
from picsift.analysis.relevance import Logits
from picsift.catalogue.label_store import Label, Rule
from picsift.embedder import Embedder
from picsift.library.models import Models
from picsift.library.queries import PhotoTerm
from picsift.progress import OnProgress
from picsift.vectors import Vectors, unit

# Raise this when `Prompting.evidence` comes to answer differently: saved sets keep its answers.
EVIDENCE_VERSION = 1


@dataclass(frozen=True)
class Prompting:
    models: Models

    def vectors(
        self, embedder: Embedder, labels: Sequence[Label], rule: Rule, progress: OnProgress
    ) -> Vectors:
        """(L, d), one for each label."""
        # Labels that compete with the bank must be worded as it is, or broad ones lose out.
        worded = partial(prompts_for, templates=rule.templates)
        word = match_prompts if rule.by_evidence and not rule.templates else worded
        prompts = [[prompt for text in label.texts for prompt in word(text)] for label in labels]
        flat = embedder.embed_texts([p for each in prompts for p in each], progress, cache=True)
        return unit(np.add.reduceat(flat, np.cumsum([0, *map(len, prompts[:-1])])))

    def evidence(
        self,
        embedder: Embedder,
        photos: Sequence[PhotoTerm],
        vectors: Vectors,
        labels: Vectors,
        progress: OnProgress,
    ) -> Logits:
        """(n, L) logits, positive where a photo shows a label at all. Nothing else decides that.

        `photos` are ids, or the paths of files outside the library, and `vectors` are theirs.
        """
        bank = self.models.bank(embedder, progress)
        return evidence_of(vectors, labels, bank, scale=embedder.info.logit_scale)
