"""The checks of an audit. `vectors` has a row for each of `annotations.families`."""

from collections import Counter, defaultdict

import numpy as np
from scipy.sparse import csr_array

from picsift.finetune.auditing.annotations import Annotations, PhotoTexts
from picsift.finetune.auditing.caption_check import suspect_captions
from picsift.finetune.auditing.outliers import find_outliers
from picsift.finetune.auditing.results import (
    Confusion,
    LabelScore,
    Leak,
    Outlier,
    WrongCaption,
    WrongLabel,
)
from picsift.maths.label_errors import doubt_labels
from picsift.maths.neighbours import Rows, nearest
from picsift.vectors import Vectors

_CONFUSIONS = 20


def zero_shot(
    annotations: Annotations, vectors: Vectors, names: Vectors
) -> tuple[float, list[LabelScore], list[Confusion]]:
    """Zero-shot accuracy, overall and by label, and the commonest confusions.

    Any of a photo's labels counts as right.
    """
    texts, guesses = annotations.labels.texts, nearest(vectors, names, 1)[:, 0].tolist()
    right, confused, hits = defaultdict(list), Counter[tuple[int, int]](), []
    for family, guess in zip(annotations.families, guesses, strict=True):
        for own in filter(None, (annotations.labels.by_photo.get(photo.name) for photo in family)):
            hits.append(guess in own)
            for label in own:
                right[label].append(guess in own)
                confused[label, guess] += guess not in own
    scores = [LabelScore(texts[i], len(each), float(np.mean(each))) for i, each in right.items()]
    return (
        float(np.mean(hits)),
        sorted(scores, key=lambda score: (score.accuracy, -score.photos)),
        [Confusion(texts[a], texts[b], n) for (a, b), n in confused.most_common(_CONFUSIONS) if n],
    )


def wrong_labels(annotations: Annotations, vectors: Vectors, names: Vectors) -> list[WrongLabel]:
    """Labels that look wrong. A photo with several is listed only if none of them fits."""
    labels = annotations.labels
    doubts = doubt_labels(vectors, names, _label_matrix(annotations))
    doubted = {(doubt.photo, doubt.label) for doubt in doubts}
    found: dict[str, WrongLabel] = {}
    for doubt in doubts:
        for name in (photo.name for photo in annotations.families[doubt.photo]):
            own = labels.by_photo.get(name, [])
            if doubt.label in own and all((doubt.photo, label) in doubted for label in own):
                texts = labels.texts[doubt.label], labels.texts[doubt.suggested]
                found.setdefault(name, WrongLabel(name, *texts, doubt.chance))
    return list(found.values())


def wrong_captions(
    annotations: Annotations, vectors: Vectors, texts: Vectors, *, scale: float
) -> list[WrongCaption]:
    captions, links = annotations.captions, _links(annotations, annotations.captions)
    doubted, best = suspect_captions(vectors, texts, links, scale=scale)
    return [
        WrongCaption(photo.name, captions.texts[caption], captions.texts[best[row]])
        for row, caption in links[doubted].tolist()
        for photo in annotations.families[row]
        if caption in captions.by_photo.get(photo.name, ())
    ]


def outliers(annotations: Annotations, vectors: Vectors) -> list[Outlier]:
    members = _label_matrix(annotations).tocsc()
    rows = find_outliers(vectors, np.split(members.indices, members.indptr[1:-1]))
    return [Outlier(photo.name) for row in rows for photo in annotations.families[row]]


def leaks(annotations: Annotations) -> list[Leak]:
    found = []
    for family in annotations.families:
        places = [
            (photo.name, split) for photo in family for split in annotations.splits[photo.name]
        ]
        if len({split for _, split in places}) > 1:
            found.append(Leak(*zip(*places, strict=True)))
    return found


def _links(annotations: Annotations, texts: PhotoTexts) -> Rows:
    """(p, 2): a family and a text that one of its photos has."""
    links = {
        (row, text)
        for row, family in enumerate(annotations.families)
        for photo in family
        for text in texts.by_photo.get(photo.name, ())
    }
    return np.array(sorted(links), np.intp).reshape(-1, 2)


def _label_matrix(annotations: Annotations) -> csr_array:
    """(families, labels), true where a photo of the family has that label."""
    links = _links(annotations, annotations.labels)
    shape = len(annotations.families), len(annotations.labels.texts)
    return csr_array((np.ones(len(links), bool), tuple(links.T)), shape=shape)
