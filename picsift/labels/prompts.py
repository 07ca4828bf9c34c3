"""Embed the prompts of labels, and score whether a photo shows a label at all.

That score comes from `search.match_rule`, which compares a photo's cosine for the label with its
cosines for a fixed list of everyday words, the concept bank.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from picsift.catalogue.labels.label_store import Label, Rule
from picsift.embedder import Embedder
from picsift.progress import OnProgress
from picsift.search.match_rule import photo_logits
from picsift.search.query_vector import QueryVector
from picsift.store.models import Models
from picsift.store.photo_vectors import PhotoVectors
from picsift.store.queries import PhotoTerm
from picsift.text.concepts import subject
from picsift.text.prompts import prompts_for
from picsift.vectors import Logits, Vectors, unit

# Increase this when the results of `match_logits` change, since saved sets cache them.
MATCH_VERSION = 3
_BLOCK = 1024


@dataclass(frozen=True)
class LabelPrompts:
    models: Models
    photos: PhotoVectors

    def vectors(
        self, embedder: Embedder, labels: Sequence[Label], rule: Rule, progress: OnProgress
    ) -> Vectors:
        """Return (L, d) unit vectors: the mean text embedding of each label's prompts."""
        # The match rule compares a label with the concept bank's bare words, so use no template.
        if rule.by_threshold and not rule.templates:
            prompts = [[*map(subject, label.texts)] for label in labels]
        else:
            prompts = [
                [p for t in label.texts for p in prompts_for(t, rule.templates)] for label in labels
            ]
        flat = embedder.embed_texts([p for each in prompts for p in each], progress, cache=True)
        return unit(np.add.reduceat(flat, np.cumsum([0, *map(len, prompts[:-1])])))

    def match_logits(
        self,
        embedder: Embedder,
        photos: Sequence[PhotoTerm],
        vectors: Vectors,
        labels: Sequence[Label],
        prompts: Vectors,
        progress: OnProgress,
    ) -> Logits:
        """Return (n, L) logits, positive where search's match rule finds a label in a photo.

        `photos` are ids, or the paths of files outside the library, and `vectors` are theirs.
        `prompts` are the vectors of `labels`.
        """
        bank, codec = self.models.bank(embedder, progress), self.photos.codec(embedder)
        texts = [
            QueryVector.of_text(subject(label.texts[0]), prompt - bank.centre, codec)
            for label, prompt in zip(labels, prompts, strict=True)
        ]
        logits = np.empty((len(photos), len(labels)), np.float32)
        for start in range(0, len(photos), _BLOCK):
            block = slice(start, start + _BLOCK)
            regions = self.photos.regions(embedder, photos[block])
            logits[block] = photo_logits(texts, vectors[block], regions, bank)
        return logits
