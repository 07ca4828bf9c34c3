"""Photos, captions, and which belong together."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Indices = NDArray[np.intp]


@dataclass(frozen=True)
class CheckedPhoto:
    """`digest` names the pixels, so exact copies are one picture. `pixels` counts them."""

    path: Path
    name: str
    digest: str
    pixels: int = 0
    signature: bytes = field(default=b"", repr=False)
    copy_of: str | None = None

    @property
    def family(self) -> str:
        """The same for a picture and its resized, mirrored and turned copies."""
        return self.copy_of or self.digest


def caption_key(caption: str) -> str:
    """The same for captions that count as one."""
    return caption.casefold().rstrip(" .!")


@dataclass(frozen=True, eq=False)
class Pairs:
    """Distinct photos and distinct captions. `links` is (pairs, 2): a photo and a caption."""

    photos: tuple[CheckedPhoto, ...]
    captions: tuple[str, ...]
    links: Indices

    @classmethod
    def of(cls, pairs: Iterable[tuple[CheckedPhoto, str]]) -> Self:
        """The order of `pairs` makes no difference, so sorting a table changes no result."""
        ordered = sorted(pairs, key=lambda pair: (pair[0].digest, pair[1], pair[0].name))
        photos: dict[str, tuple[int, CheckedPhoto]] = {}
        captions: dict[str, tuple[int, str]] = {}
        links = {
            (
                photos.setdefault(photo.digest, (len(photos), photo))[0],
                captions.setdefault(caption_key(caption), (len(captions), caption))[0],
            )
            for photo, caption in ordered
        }
        return cls(
            tuple(photo for _, photo in photos.values()),
            tuple(caption for _, caption in captions.values()),
            np.array(sorted(links), dtype=np.intp).reshape(-1, 2),
        )

    def __len__(self) -> int:
        return len(self.links)

    @cached_property
    def truth(self) -> csr_array:
        """(photos, captions), true where the data pairs them."""
        shape = (len(self.photos), len(self.captions))
        return csr_array((np.ones(len(self), bool), tuple(self.links.T)), shape=shape)

    def batch(self, rows: Indices) -> tuple[Indices, Indices, NDArray[np.bool_]]:
        """The distinct photos and captions of some links, and every true pair among them."""
        photos, captions = np.unique(self.links[rows, 0]), np.unique(self.links[rows, 1])
        return photos, captions, self.truth[photos][:, captions].toarray()


@dataclass(frozen=True)
class Splits:
    train: Pairs
    val: Pairs
    test: Pairs
