"""Embed photos, captions and labels. The vectors are cached, so a second run takes seconds."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL.Image import Image

from picsift.embedder import Embedder
from picsift.embedder.storage import cache_folder
from picsift.embedder.text_cache import TextCache
from picsift.errors import InputError, UnreadablePhoto
from picsift.finetune.captions.drift import (
    ANCHOR_PICTURES,
    PROBE_PICTURES,
    GeneralVectors,
    drawn_picture,
    general_prompts,
)
from picsift.finetune.data.pairs import CheckedPhoto, Pairs
from picsift.finetune.retrieval import EmbeddedPairs
from picsift.photos import decode
from picsift.progress import OnProgress, Progress, parts
from picsift.text.prompts import prompts_for
from picsift.vectors import Vectors, unit

if TYPE_CHECKING:
    from picsift.finetune.similarity.views import View

_STORE_EVERY = 512
_TEXTS_PER_PHOTO = 3  # this many texts take as long to embed as one photo


VectorLookup = Callable[[Sequence[Path]], Mapping[Path, Vectors]]
"""Returns the model's vectors of those files that a library has embedded already."""


def no_vectors(paths: Sequence[Path]) -> Mapping[Path, Vectors]:
    return {}


def embed_pairs(
    embedder: Embedder,
    splits: Sequence[Pairs],
    progress: OnProgress,
    *,
    known: VectorLookup = no_vectors,
    labels: Sequence[str] = (),
) -> list[EmbeddedPairs]:
    photos = [photo for pairs in splits for photo in pairs.photos]
    captions = [caption for pairs in splits for caption in pairs.captions]
    for_photos, for_captions, for_labels = parts(
        progress, _TEXTS_PER_PHOTO * len(photos), len(captions), 2 * len(labels)
    )
    image_rows = embed_unless_known(embedder, photos, known, for_photos)
    text_rows = embed_captions(embedder, captions, as_stage(for_captions, "Reading captions"))
    by_label = dict(zip(labels, label_vectors(labels, embedder, for_labels), strict=True))
    return [
        EmbeddedPairs(
            pairs,
            np.stack([next(image_rows) for _ in pairs.photos]),
            np.stack([next(text_rows) for _ in pairs.captions]),
            by_label,
        )
        for pairs in splits
    ]


def embed_unless_known(
    embedder: Embedder, photos: Sequence[CheckedPhoto], known: VectorLookup, progress: OnProgress
) -> Iterator[Vectors]:
    """Yield the vector of each photo, and embed only those that are not `known`."""
    stored = known([photo.path for photo in photos])
    new = embed_photos(embedder, [(p, None) for p in photos if p.path not in stored], progress)
    return (stored[photo.path] if photo.path in stored else next(new) for photo in photos)


def label_vectors(labels: Sequence[str], embedder: Embedder, progress: OnProgress) -> Vectors:
    progress = as_stage(progress, "Reading labels")
    return mean_of_prompts(labels, lambda prompts: embed_captions(embedder, prompts, progress))


def mean_of_prompts(
    labels: Sequence[str], embed: Callable[[list[str]], Iterable[Vectors]]
) -> Vectors:
    """Each label's vector is the mean of its prompts' vectors, as in zero-shot labelling."""
    prompts = [prompts_for(label.replace("_", " ")) for label in labels]
    rows = iter(embed([text for each in prompts for text in each]) if labels else ())
    return np.array([unit(np.mean([next(rows) for _ in each], axis=0)) for each in prompts])


def as_stage(progress: OnProgress, stage: str) -> OnProgress:
    """Give a second round of embedding its own name, or its count would seem to start over."""
    return lambda state: progress(state if state.unit == "steps" else replace(state, stage=stage))


def embed_captions(
    embedder: Embedder, captions: Sequence[str], progress: OnProgress
) -> Iterator[Vectors]:
    return _cached(
        _cache(embedder, embedder.info.text_fingerprint),
        [_key(caption.encode()) for caption in captions],  # hashed, to keep the cache private
        lambda rows, report: embedder.embed_texts([captions[i] for i in rows], report),
        progress,
    )


def embed_photos(
    embedder: Embedder, wanted: Sequence[tuple[CheckedPhoto, "View | None"]], progress: OnProgress
) -> Iterator[Vectors]:
    """The vector of each photo, or of that view of it."""

    def picture(photo: CheckedPhoto, view: "View | None") -> Image:
        side = embedder.info.image_size
        # A view is a small part, and must still fill the model's input.
        return view.of(load(photo, 3 * side), photo.digest) if view else load(photo, side)

    return _cached(
        _cache(embedder, embedder.info.image_fingerprint),
        [view.key(photo.digest) if view else photo.digest for photo, view in wanted],
        lambda rows, report: embedder.embed_images((picture(*wanted[i]) for i in rows), report),
        progress,
    )


def embed_anchors_and_probes(
    embedder: Embedder, progress: OnProgress
) -> tuple[GeneralVectors, GeneralVectors]:
    """Embed the anchors and the probes: the general prompts and pictures of `drift.py`."""
    pictures = [drawn_picture(number) for number in (*ANCHOR_PICTURES, *PROBE_PICTURES)]
    for_pictures, for_prompts = parts(progress, 3, 11)
    images = _cached(
        _cache(embedder, embedder.info.image_fingerprint),
        [_key(picture.tobytes()) for picture in pictures],
        lambda rows, report: embedder.embed_images([pictures[i] for i in rows], report),
        as_stage(for_pictures, "Reading general pictures"),
    )
    anchors, probes = general_prompts()
    for_prompts = as_stage(for_prompts, "Reading general prompts")
    texts = np.split(
        embedder.embed_texts(anchors + probes, for_prompts, cache=True), [len(anchors)]
    )
    drawn = np.split(np.stack(list(images)), [len(ANCHOR_PICTURES)])
    return GeneralVectors(texts[0], drawn[0]), GeneralVectors(texts[1], drawn[1])


def load(photo: CheckedPhoto, side: int) -> Image:
    try:
        return decode(photo.path, side=side).image
    except UnreadablePhoto as error:
        raise InputError(f"{photo.name} has changed since it was checked: {error}") from None


def _key(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _cache(embedder: Embedder, fingerprint: str) -> TextCache:
    precision = "exact" if embedder.exact else "tuned"
    return TextCache(cache_folder() / "pairs" / f"{fingerprint}-{precision}.sqlite")


def _cached(
    cache: TextCache,
    keys: list[str],
    embed: Callable[[list[int], OnProgress], Vectors],
    progress: OnProgress,
) -> Iterator[Vectors]:
    known = cache.get(keys)
    missing = list({key: row for row, key in enumerate(keys) if key not in known}.values())
    for start in range(0, len(missing), _STORE_EVERY):

        def report(state: Progress, start: int = start) -> None:
            if state.unit == "steps":  # of preparing the model
                progress(replace(state, share=0))
            else:
                progress(replace(state, done=start + state.done, total=len(missing)))

        rows = missing[start : start + _STORE_EVERY]
        names, vectors = [keys[row] for row in rows], embed(rows, report)
        cache.put(names, vectors)
        known.update(zip(names, vectors, strict=True))
    return (known[key] for key in keys)
