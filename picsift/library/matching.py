"""Which of a library's photos show some texts."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from picsift.analysis.bank import Bank
from picsift.analysis.concepts import subject
from picsift.analysis.marks import Marks
from picsift.analysis.query import Aim
from picsift.analysis.relevance import NEVER, POSSIBLE, Relevance
from picsift.catalogue.selection import Conditions
from picsift.embedder import Embedder
from picsift.library.models import Models
from picsift.library.seeing import Seeing
from picsift.progress import OnProgress, Progress
from picsift.vectors import Vectors

# Matches are sought down the ranking, in growing blocks, until the far half of one holds none.
MATCH_BLOCK = 512
SAMPLE_PHOTOS = 512


@dataclass(frozen=True)
class Verdicts:
    """The `margins` of the clear and the possible matches, and what marks `added` to each."""

    margins: dict[int, float]
    added: dict[int, float]

    @property
    def clear(self) -> set[int]:
        return {photo_id for photo_id, margin in self.margins.items() if margin > 0}


class Matching:
    """For one search. Nothing needs the concept bank until a photo is judged."""

    def __init__(self, models: Models, embedder: Embedder, progress: OnProgress) -> None:
        self._models, self._embedder, self._progress = models, embedder, progress
        self.seeing: Seeing = models.seeing(embedder)
        self._vectors: dict[str, Vectors] = {}

    def aim(self, text: str) -> Aim:
        asked = subject(text) if self.seeing.codec else text
        return Aim.at_text(asked, self._embedded([asked])[0], self.seeing.codec)

    def judge(
        self,
        texts: Sequence[str],
        where: Conditions,
        right: Collection[int] = (),
        wrong: Collection[int] = (),
    ) -> Verdicts:
        """The photos that show every one of `texts`, as the marked photos have taught."""
        aims, relevance = [*map(self.aim, texts)], self.relevance(texts)
        aim = Aim(np.sum([a.whole for a in aims], axis=0), np.vstack([a.regions for a in aims]))
        marks = self._marks(aim, relevance, right, wrong)
        verdicts, judged, depth = Verdicts({}, {}), set[int](), MATCH_BLOCK
        while True:
            ceilings, beyond = self.seeing.ceilings(aim, depth, where, self._progress)
            block = sorted(ceilings.keys() - judged, key=lambda i: (-ceilings[i], i))
            videos = set[int]()
            for seen in self.seeing.read(block):
                videos.update(seen.ids[row] for row in seen.scenes.moments)
                margins = relevance.margins(seen.scenes).min(axis=1)
                added = marks.shifts(seen.scenes) if marks else np.zeros_like(margins)
                for row in np.flatnonzero((margins + added > POSSIBLE) & (margins > NEVER)):
                    verdicts.margins[seen.ids[row]] = float(margins[row] + added[row])
                    verdicts.added[seen.ids[row]] = float(added[row])
            judged.update(block)
            clear = verdicts.clear
            # Each kind has its own ranking, and the tail of one says nothing of the other.
            kinds = [[i for i in block if (i in videos) == kind] for kind in (False, True)]
            if beyond == -np.inf or all(clear.isdisjoint(ids[len(ids) // 2 :]) for ids in kinds):
                return verdicts
            self._progress(Progress("Counting matches", len(clear)))
            depth *= 3

    def relevance(self, texts: Sequence[str]) -> Relevance:
        asked, scale = [*map(subject, texts)], self._embedder.info.logit_scale
        return Relevance(asked, self._embedded(asked), self._bank, self.seeing.codec, scale=scale)

    @cached_property
    def _bank(self) -> Bank:
        return self._models.bank(self._embedder, self._progress)

    def _marks(
        self, aim: Aim, relevance: Relevance, right: Collection[int], wrong: Collection[int]
    ) -> Marks | None:
        marked = self.seeing.read_all([*right, *wrong])
        if not marked.ids:
            return None
        sample = self.seeing.read_all(self.seeing.wholes.present(SAMPLE_PHOTOS)).scenes
        margins = relevance.margins(marked.scenes).min(axis=1)
        return Marks(aim, marked.scenes, margins, np.isin(marked.ids, [*right]), sample)

    def _embedded(self, texts: Sequence[str]) -> Vectors:
        new = [text for text in texts if text not in self._vectors]
        self._vectors |= zip(new, self._embedder.embed_texts(new, self._progress), strict=True)
        return np.stack([self._vectors[text] for text in texts])
