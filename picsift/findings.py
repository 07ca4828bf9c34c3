"""The records that extractors return, about a whole photo or video, or a box or moment of it."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from picsift.vectors import Vectors

# Left, top, right and bottom, as fractions of the upright picture.
Box = tuple[float, float, float, float]


@dataclass(frozen=True, kw_only=True, eq=False)
class Finding:
    """The base of all extractor results. `at` is in seconds from the start of a video."""

    box: Box | None = None
    at: float | None = None


@dataclass(frozen=True, eq=False)
class Vector(Finding):
    """An embedding. In each space, a photo has one for the whole, or any number for its parts.

    A `first_look` embedding is provisional: the extractors that read pixels still have to run.
    """

    space: str
    vector: Vectors
    first_look: bool = False


@dataclass(frozen=True, eq=False)
class Regions(Finding):
    """All of a photo's regions in a space: (n, d) `vectors` and their (n, 4) `boxes`.

    The vectors are stored at four bits a dimension.
    """

    space: str
    vectors: Vectors
    boxes: NDArray[np.float64]


class WordSource(IntEnum):
    """Where words come from, which decides how full-text search treats them.

    The catalogue stores these numbers.
    """

    CAPTION = 1  # written by a person, as a title or a keyword is
    PLACE = 2  # the name of where the photo was taken
    RECOGNISED = 3  # produced by a model, such as OCR or speech recognition, and so perhaps wrong


@dataclass(frozen=True)
class Words(Finding):
    """Text that a search can find. `name` says what it is, such as "text" or "speech"."""

    name: str
    text: str
    source: WordSource = WordSource.RECOGNISED


@dataclass(frozen=True)
class Fact(Finding):
    """A named value, such as a date. A value of None records that the photo has none."""

    name: str
    value: str | float | bytes | None


@dataclass(frozen=True)
class Thumbnail(Finding):
    jpeg: bytes


FACES = "faces"  # the name of the face extractor


@dataclass(frozen=True, kw_only=True, eq=False)
class FoundFace(Finding):
    """A detected face. Only a `clear` face may start a new person.

    `name` is the name that the file's metadata gives it.
    """

    portrait: bytes
    vector: Vectors | None = None
    clear: bool = False
    quality: float = 0.0
    name: str | None = None
