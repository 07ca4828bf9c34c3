"""Run OCR on the photos that are likely to contain text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from picsift.adding.passes import BackgroundPass, Cost
from picsift.catalogue.indexing import stored_findings
from picsift.catalogue.media import files
from picsift.embedder import Embedder
from picsift.extractors.text import TEXT, PictureText
from picsift.extractors.text_likelihood import PROMPTS, WORTH_READING, text_log_odds
from picsift.findings import Words
from picsift.indexer.passes import Step
from picsift.progress import OnProgress
from picsift.store.models import Models
from picsift.store.storage import Storage

LEAST_EDGE = 100  # of the longer side: an icon has no room for a word
_BLOCK = 4096


@dataclass(frozen=True)
class OcrPass:
    storage: Storage
    models: Models

    def background_pass(self) -> BackgroundPass:
        return BackgroundPass(
            name=TEXT,
            about="Reads the words in screenshots, receipts, signs and pages, for searching.",
            on_by_default=True,
            cost=Cost.HIGH,
            step=lambda embedder: Step(
                PictureText(), select=partial(self._worth_reading, embedder)
            ),
        )

    def text_of(self, photo_id: int) -> list[Words]:
        """Return the OCR lines of the photo with this id, top first, with `text` and `box`."""
        with self.storage.catalogue.reading() as db:
            lines = stored_findings.facts(db, [photo_id], TEXT).get(photo_id, [])
        return [Words(TEXT, str(line.value), box=line.box) for line in lines]

    def _worth_reading(
        self, embedder: Embedder, ids: Sequence[int], progress: OnProgress
    ) -> list[int]:
        odds: dict[int, float] = {}
        for start in range(0, len(ids), _BLOCK):
            with self.storage.catalogue.reading() as db:
                found = files.of_photos(db, ids[start : start + _BLOCK])
            large = [i for i, (f, *_) in found.items() if max(f.width, f.height) >= LEAST_EDGE]
            odds |= dict.fromkeys(large, 0.0)  # one without a vector is read to be safe
            embedded, vectors = self.models.images(embedder).vectors(large)
            if embedded:
                prompts = embedder.embed_concepts(PROMPTS, progress)
                scores = text_log_odds(vectors, prompts, embedder.info.logit_scale)
                odds |= zip(embedded, scores.tolist(), strict=True)
        return sorted((i for i in odds if odds[i] > WORTH_READING), key=lambda i: -odds[i])
