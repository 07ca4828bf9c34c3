"""Suggest searches, each checked against the library with the search's own match threshold."""

import random

import numpy as np

from picsift.catalogue import Catalogue
from picsift.catalogue.filters.facets import EVERYTHING
from picsift.catalogue.filters.selection import Selection
from picsift.progress import OnProgress
from picsift.search import match_rule
from picsift.search.parsing import parse
from picsift.search.terms import QueryTerms
from picsift.store.models import Models
from picsift.store.photo_vectors import PhotoVectors

# Things that people like to be reminded of, and a few that shops sell.
_TOPICS = """
    beach sunset mountain snow forest lake waterfall flower garden rainbow fireworks dog cat horse
    bird elephant baby wedding cake pizza coffee picnic concert castle bridge boat train bicycle
    motorcycle rocket skiing surfing hiking camping tennis kite dress shoes watch handbag sunglasses
"""
TOPICS = _TOPICS.split()
_MIN_MATCHES = 3
_MARGIN = 0.2  # in spreads, so that a match stays one when new photos move the threshold a little
_TRIES = 2  # topics that are checked for each one that is wanted


def matching_topics(
    catalogue: Catalogue,
    models: Models,
    vectors: PhotoVectors,
    *,
    count: int,
    seed: int,
    progress: OnProgress,
) -> dict[str, list[int]]:
    """Return up to `count` topics, each with its matches in a library sample, the best first."""
    embedder = models.embedder(progress)
    sample = models.images(embedder).present(match_rule.SAMPLE)
    with catalogue.reading() as db:
        shown = sorted(Selection(db, EVERYTHING).among(sample))
    ids, photos = models.images(embedder).vectors(shown)
    if len(ids) < _MIN_MATCHES:
        return {}
    # Scoring with regions is slower, so whole photos pick the topics that are worth a check.
    texts = embedder.embed_concepts(TOPICS, progress) - models.bank(embedder, progress).centre
    rough_scores = np.sort(photos @ texts.T, axis=0)[-_MIN_MATCHES]
    candidates = [TOPICS[at] for at in np.argsort(-rough_scores)[: _TRIES * count]]
    random.Random(seed).shuffle(candidates)

    found: dict[str, list[int]] = {}
    for topic in candidates:
        with catalogue.reading() as db:
            query = parse(db, topic, matches=True)
        if query.where != EVERYTHING:  # the word is also a label, a place or a name here
            continue
        if (matcher := QueryTerms(query, models, vectors, progress).sought) and matcher.sure:
            margins = matcher.threshold.margins(matcher.scorer.scores(np.array(ids, np.int64)))
            matches = [ids[at] for at in np.argsort(-margins) if margins[at] > _MARGIN]
            if len(matches) >= _MIN_MATCHES:
                found[topic] = matches
        if len(found) == count:
            break
    return found
