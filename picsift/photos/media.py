"""A file, opened lazily by path. Codecs run in a child process, so a crash costs only that file."""

import os
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

from picsift.child import Caller, Child, ChildBug, ChildFailed
from picsift.errors import UnreadablePhoto
from picsift.photos.decoder import Photo, decode
from picsift.photos.frames import Frame, distinct_frames, poster
from picsift.photos.interruption import interruptible
from picsift.photos.kinds import kind_of
from picsift.photos.metadata.record import Metadata
from picsift.photos.metadata.tags import read_tags
from picsift.photos.signatures import signature
from picsift.photos.sizing import thumbnail

# Far beyond any real photo, even one that waits its turn behind other giant files.
TIMEOUT_SECONDS = 600
THUMBNAIL_SIDE = 224  # the `side` to decode at for a thumbnail alone

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Decoded:
    """A decoded file. For a video, `glimpses` are a few frames, and `photo` is its poster."""

    photo: Photo
    thumbnail: bytes
    signature: bytes
    duration: float | None = None
    glimpses: tuple[Frame, ...] = ()


class Media:
    """Reads each part of a file once, on first use. Pixels suit a model of input size `side`.

    Every method raises `UnreadablePhoto` for a file that cannot be used, and `ChildBug` for a
    programming error in the decoder process.
    """

    def __init__(self, path: str, decoder: Caller, side: int) -> None:
        self.path, self.side = Path(path), side
        self.kind = "video" if kind_of(path) == "video" else "photo"
        self._decoder = decoder
        self._read: dict[Hashable, Any] = {}

    def decoded(self) -> Decoded:
        return self.read(_decoded_video if self.kind == "video" else _decoded, self.side)

    def photo(self) -> Photo:
        if self.kind == "video" or (_decoded, (self.side,)) in self._read:
            return self.decoded().photo
        return self.read(_pixels, self.side)  # a later pass has no use for a thumbnail

    def tags(self) -> Metadata:
        decoded = self._read.get((_decoded, (self.side,)))
        if isinstance(decoded, Decoded) and decoded.photo.tags:
            return decoded.photo.tags
        return self.read(_video_tags if self.kind == "video" else read_tags)

    def read(self, reader: Callable[..., _Result], *arguments: Hashable) -> _Result:
        """Call `reader(path, *arguments)` in the decoder process, and cache the result."""
        key = reader, arguments
        if key not in self._read:
            try:
                with _failures():
                    self._read[key] = self._decoder.call(reader, self.path, *arguments)
            except UnreadablePhoto as error:
                # Otherwise each extractor would crash or hang the decoder anew.
                self._read[key] = error
        if isinstance(self._read[key], UnreadablePhoto):
            raise self._read[key]
        return cast(_Result, self._read[key])

    def stream(
        self, reader: Callable[..., Iterator[_Result]], *arguments: object
    ) -> Iterator[_Result]:
        """Run the generator `reader(path, *arguments)` lazily in the decoder process."""
        with _failures():
            yield from self._decoder.stream(reader, self.path, *arguments)


class Decoders:
    """A pool of decoder processes. It keeps a few idle ones, since they are slow to start."""

    def __init__(self) -> None:
        self._idle: list[Child] = []
        self._room = min(os.cpu_count() or 1, 3) + 1

    @contextmanager
    def lent(self) -> Iterator[Child]:
        try:
            decoder = self._idle.pop()
        except IndexError:
            decoder = Child(patience=TIMEOUT_SECONDS, environment={"OPENBLAS_NUM_THREADS": "1"})
        try:
            yield decoder
        finally:
            self._idle.append(decoder) if len(self._idle) < self._room else decoder.close()

    @contextmanager
    def opened(self, path: str | os.PathLike[str], side: int = THUMBNAIL_SIDE) -> Iterator[Media]:
        with self.lent() as decoder, interruptible(decoder):
            yield Media(os.path.abspath(path), decoder, side)

    def close(self) -> None:
        self._room = 0
        while self._idle:
            self._idle.pop().close()


@contextmanager
def _failures() -> Iterator[None]:
    try:
        yield
    except ChildBug:
        raise
    except ChildFailed as error:
        raise UnreadablePhoto("the decoder crashed or hung on this file") from error
    except OSError as error:
        raise UnreadablePhoto(error.strerror or str(error)) from error


def _pixels(path: Path, side: int) -> Photo:
    return decode(path, side=side)


def _decoded(path: Path, side: int) -> Decoded:
    photo = decode(path, side=side)
    return Decoded(photo, thumbnail(photo.image), signature(photo.image))


def _decoded_video(path: Path, side: int) -> Decoded:
    from picsift.photos.video.frames import glimpses
    from picsift.photos.video.tags import video_tags

    tags, frames = video_tags(path), glimpses(path, side)
    image, known = poster(frames).image, tags.metadata
    lat, lon = known.place or (None, None)
    photo = Photo(image, tags.width, tags.height, known.taken_at, lat, lon, known.description)
    return Decoded(
        photo, thumbnail(image), signature(image), tags.duration, (*distinct_frames(frames),)
    )


def _video_tags(path: Path) -> Metadata:
    from picsift.photos.video.tags import video_tags

    return video_tags(path).metadata
