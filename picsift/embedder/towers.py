"""What every back end provides: one tower for pictures and one for text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol

from numpy.typing import NDArray

from picsift.vectors import Vectors

if TYPE_CHECKING:
    from PIL.Image import Image

Reading = Literal["empty", "whole", "cut"]
Side = Literal["image", "text"]
Array = NDArray[Any]


class ImageTower(Protocol):
    streams: int
    """How many threads should call `embed` at once."""
    batch_size: int

    def prepare(self, image: "Image") -> Array:
        """The model's own preprocessing. Thread-safe."""

    def embed(self, prepared: Sequence[Array], /) -> Vectors:
        """(n, dim) unit vectors."""


class TextTower(Protocol):
    streams: int
    batch_size: int

    def reading(self, text: str) -> Reading:
        """What the tokenizer makes of the text."""

    def embed(self, texts: Sequence[str], /) -> Vectors:
        """(n, dim) unit vectors."""


class Towers(Protocol):
    """A model that is loaded whole."""

    def image(self) -> ImageTower: ...

    def text(self) -> TextTower: ...
