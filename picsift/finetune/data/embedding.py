"""A model's vectors for some pairs. They are kept, so a second run takes seconds."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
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
    General,
    drawn_picture,
    general_prompts,
)
from picsift.finetune.data.pairs import CheckedPhoto, Pairs
from picsift.finetune.retrieval import Embedded
from picsift.photos import decode
from picsift.progress import OnProgress, Progress, parts
from picsift.vectors import Vectors

if TYPE_CHECKING:
    from picsift.finetune.similarity.views import View

_STORE_EVERY = 512
_TEXTS_A_PHOTO = 3  # that take as long to embed


def embed_pairs(
    embedder: Embedder, splits: Sequence[Pairs], progress: OnProgress
) -> list[Embedded]:
    photos = [photo for pairs in splits for photo in pairs.photos]
    captions = [caption for pairs in splits for caption in pairs.captions]
    seeing, reading = parts(progress, _TEXTS_A_PHOTO * len(photos), len(captions))
    image_rows = embed_photos(embedder, [(photo, None) for photo in photos], seeing)
    text_rows = embed_captions(embedder, captions, reading)
    return [
        Embedded(
            pairs,
            np.stack([next(image_rows) for _ in pairs.photos]),
            np.stack([next(text_rows) for _ in pairs.captions]),
        )
        for pairs in splits
    ]


def embed_captions(
    embedder: Embedder, captions: Sequence[str], progress: OnProgress
) -> Iterator[Vectors]:
    return _cached(
        _cache(embedder, embedder.info.text_fingerprint),
        [_key(caption.encode()) for caption in captions],  # so that none lies readable in a cache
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


def embed_general(embedder: Embedder, progress: OnProgress) -> tuple[General, General]:
    """The anchors and the probes."""
    pictures = [drawn_picture(number) for number in (*ANCHOR_PICTURES, *PROBE_PICTURES)]
    seeing, *reading = parts(progress, 3, 8, 3)
    vectors = _cached(
        _cache(embedder, embedder.info.image_fingerprint),
        [_key(picture.tobytes()) for picture in pictures],
        lambda rows, report: embedder.embed_images([pictures[i] for i in rows], report),
        seeing,
    )
    anchors, probes = (
        General(
            embedder.embed_texts(prompts, report, cache=True),
            np.stack([next(vectors) for _ in numbers]),
        )
        for prompts, numbers, report in zip(
            general_prompts(), (ANCHOR_PICTURES, PROBE_PICTURES), reading, strict=True
        )
    )
    return anchors, probes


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
