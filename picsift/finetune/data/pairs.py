"""Photos, their captions and labels, and the splits that they are divided into."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

# Up to this many photos, a test split of 15% is too small to judge by. The adapter is then
# cross-validated, and it is also the most photos that are ranked for a small test split.
SMALL_SET = 2000
_LARGE_TEST = 300  # photos: ranking fewer than this against each other is too easy


@dataclass(frozen=True)
class CheckedPhoto:
    """A readable photo. `digest` is a hash of its pixels, and `pixels` is their number.

    `copy_of` is the digest of the largest photo that shows the same picture, if there are several.
    """

    path: Path
    name: str
    digest: str
    pixels: int = 0
    signature: bytes = field(default=b"", repr=False)
    copy_of: str | None = None
    labels: tuple[str, ...] = ()

    @property
    def family(self) -> str:
        """A key that a picture shares with its resized, mirrored and turned copies."""
        return self.copy_of or self.digest


def caption_key(caption: str) -> str:
    """A key that is equal for captions which differ only in case, width or closing marks."""
    return unicodedata.normalize("NFKC", caption).casefold().rstrip(" .!")


@dataclass(frozen=True, eq=False)
class Pairs:
    """Distinct photos and distinct captions. `links` is (pairs, 2): a photo and a caption."""

    photos: tuple[CheckedPhoto, ...]
    captions: tuple[str, ...]
    links: Indices

    @classmethod
    def of(cls, pairs: Iterable[tuple[CheckedPhoto, str]]) -> Self:
        """Collect `pairs` in a fixed order, so that sorting a table changes no result."""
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

    @cached_property
    def labels(self) -> list[str]:
        return sorted({label for photo in self.photos for label in photo.labels})

    def label_matrix(self, names: Sequence[str]) -> csr_array:
        """(photos, names), true where the photo has that label."""
        column = {name: at for at, name in enumerate(names)}
        cells = [
            (row, column[label])
            for row, photo in enumerate(self.photos)
            for label in photo.labels
            if label in column
        ]
        places = tuple(np.array(cells, np.intp).reshape(-1, 2).T)
        return csr_array((np.ones(len(cells), bool), places), (len(self.photos), len(names)))

    def items(self) -> Iterator[tuple[CheckedPhoto, str]]:
        return ((self.photos[photo], self.captions[caption]) for photo, caption in self.links)

    def family_numbers(self) -> Indices:
        """Number the photos in an order that is as good as random. Copies get the same number."""
        return np.unique([photo.family for photo in self.photos], return_inverse=True)[1]

    def among(self, other: "Pairs") -> Mask:
        """Which of these photos `other` has too."""
        digests = {photo.digest for photo in other.photos}
        return np.array([photo.digest in digests for photo in self.photos])

    def subset(self, photos: Mask) -> tuple["Pairs", Indices]:
        """The pairs of some photos, and the positions that their captions have here."""
        links = self.links[photos[self.links[:, 0]]]
        rows, new_rows = np.unique(links[:, 0], return_inverse=True)
        columns, new_columns = np.unique(links[:, 1], return_inverse=True)
        pairs = Pairs(
            tuple(self.photos[row] for row in rows),
            tuple(self.captions[column] for column in columns),
            np.stack([new_rows, new_columns], axis=1),
        )
        return pairs, columns

    def batch(self, rows: Indices) -> tuple[Indices, Indices, Mask]:
        """The distinct photos and captions of some links, and every true pair among them."""
        photos, captions = np.unique(self.links[rows, 0]), np.unique(self.links[rows, 1])
        return photos, captions, self.truth[photos][:, captions].toarray()


@dataclass(frozen=True)
class Splits:
    """The three splits. A small captioned set with no given test split is `cross_validated`."""

    train: Pairs
    val: Pairs
    test: Pairs
    cross_validated: bool = False

    @property
    def by_name(self) -> dict[str, Pairs]:
        return {"train": self.train, "val": self.val, "test": self.test}

    @property
    def labels(self) -> list[str]:
        """The labels of all splits. There are none to learn unless photos share them."""
        parts = self.by_name.values()
        names = sorted({label for pairs in parts for label in pairs.labels})
        labelled = sum(bool(photo.labels) for pairs in parts for photo in pairs.photos)
        return names if 2 <= len(names) <= labelled / 2 else []

    def gallery(self) -> Pairs:
        """Return what test queries search: the test split, and the others too if it is small."""
        if len(self.test.photos) >= _LARGE_TEST and not self.cross_validated:
            return self.test
        others = Pairs.of([*self.val.items(), *self.train.items()])
        room = np.arange(len(others.photos)) < SMALL_SET - len(self.test.photos)
        return Pairs.of([*self.test.items(), *others.subset(room)[0].items()])
