"""`audit`: read and embed the data, run the checks, and render the page."""

from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from picsift.embedder import DEFAULT_MODEL, Embedder
from picsift.finetune.auditing import checks
from picsift.finetune.auditing.annotations import Annotations, read_annotations
from picsift.finetune.auditing.results import Audit
from picsift.finetune.data.embedding import (
    VectorLookup,
    embed_captions,
    embed_unless_known,
    label_vectors,
    no_vectors,
)
from picsift.finetune.data.sources import DataLike, as_data
from picsift.finetune.output.html import inline, render
from picsift.partial_files import scratch_folder
from picsift.progress import OnProgress, Progress, parts, silent
from picsift.vectors import Vectors
from picsift.wording import legible


def audit(
    data: DataLike,
    *,
    model: str | Path | Embedder = DEFAULT_MODEL,
    known: VectorLookup = no_vectors,
    progress: OnProgress = silent,
) -> Audit:
    """Look for wrong labels and captions, photos that do not belong, and leaks between splits.

    `known` gives the model's vectors of any photos that it has, as `Library.audit` does.
    """
    reading, opening, for_photos, for_texts, checking = parts(progress, 8, 2, 65, 20, 5)
    reading(Progress("Reading the data", unit="rows"))
    with scratch_folder() as scratch:
        annotations = read_annotations(as_data(data), scratch, reading)
        embedder = model if isinstance(model, Embedder) else Embedder(model, progress=opening)
        # Of several copies, the largest is the likeliest original.
        photos = [max(family, key=lambda photo: photo.pixels) for family in annotations.families]
        vectors = np.stack(list(embed_unless_known(embedder, photos, known, for_photos)))
        for_labels, for_captions = parts(
            for_texts, 1 + len(annotations.labels.texts), len(annotations.captions.texts)
        )
        names = label_vectors(annotations.labels.texts, embedder, for_labels)
        texts = np.array(list(embed_captions(embedder, annotations.captions.texts, for_captions)))
        checking(Progress("Looking for mistakes"))
        result = _run_checks(annotations, vectors, names, texts, embedder)
        picture = cache(lambda name: inline(annotations.photos[name]))
        page = render("audit.html", audit=result, picture=picture)
    return replace(result, page=legible(page))  # paths need not be UTF-8


def _run_checks(
    annotations: Annotations, vectors: Vectors, names: Vectors, texts: Vectors, embedder: Embedder
) -> Audit:
    accuracy, scores, confusions = (
        checks.zero_shot(annotations, vectors, names) if len(names) else (None, [], [])
    )
    scale = embedder.info.logit_scale
    captions = checks.wrong_captions(annotations, vectors, texts, scale=scale) if len(texts) else []
    labels = checks.wrong_labels(annotations, vectors, names)
    outliers = checks.outliers(annotations, vectors)
    # An outlier's label and caption are wrong too. It is listed already, so they go last.
    outlying = {outlier.path for outlier in outliers}
    return Audit(
        source=annotations.source,
        model=embedder.info.name,
        photos=len(annotations.photos),
        splits=dict(Counter(split for own in annotations.splits.values() for split in own)),
        accuracy=accuracy,
        labels=tuple(scores),
        confusions=tuple(confusions),
        mislabelled=tuple(sorted(labels, key=lambda each: each.path in outlying)),
        captions=len(texts),
        miscaptioned=tuple(sorted(captions, key=lambda each: each.path in outlying)),
        outliers=tuple(outliers),
        leaks=tuple(checks.leaks(annotations)),
        skipped=tuple(annotations.skipped),
        notes=(*annotations.notes, *embedder.notes),
    )
