"""The background passes over videos, and what it takes to play one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from picsift.adding.passes import BackgroundPass, Cost, Passes
from picsift.browsing.browser import PhotoBrowser
from picsift.catalogue.indexing import stored_findings
from picsift.catalogue.media import live_photos, photos
from picsift.embedder import Embedder
from picsift.errors import InputError
from picsift.extractors.moments import Moments
from picsift.indexer.passes import Step
from picsift.photos.metadata.live import motion_of
from picsift.progress import OnProgress
from picsift.store.storage import Storage

if TYPE_CHECKING:
    from picsift.photos.video.pieces import Playback

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class SpokenLine:
    at: float
    text: str


class Videos:
    """Plays videos, and registers the background passes that index their moments and speech.

    A `photo_id` is that of a video, a Live Photo or a motion photo.
    """

    def __init__(self, storage: Storage, browser: PhotoBrowser, passes: Passes) -> None:
        self._storage, self._browser = storage, browser
        passes.offer(
            BackgroundPass(
                name="moments",
                about="Looks through each video, so that a search finds the moment.",
                on_by_default=True,
                step=self._moments,
            ),
            BackgroundPass(
                name="speech",
                about="Writes down what is said in videos. Downloads Whisper once (290 MB).",
                on_by_default=False,
                step=self._speech,
                cost=Cost.HIGH,
                title="Listening",
            ),
        )

    def transcript(self, photo_id: int) -> list[SpokenLine]:
        """Return the timed lines of the video with this id, if the speech pass has run on it."""
        with self._storage.catalogue.reading() as db:
            found = stored_findings.facts(db, [photo_id], "speech").get(photo_id, [])
        return [SpokenLine(line.at or 0.0, str(line.value)) for line in found]

    def video_file(self, photo_id: int) -> Path:
        """Return the path of the file that holds the video of this photo id."""
        with self._storage.catalogue.reading() as db:
            file = self._browser.photo(live_photos.video_of(db, photo_id) or photo_id)
        if file.kind != "video" and not file.live:
            raise InputError(f"{file.path.name} is a still photo.")
        if not file.path.is_file():
            raise InputError("The video's file is missing. Is its disk connected?")
        return file.path

    def playback(self, photo_id: int) -> "Playback":
        """Return whether a browser can play this id's video as it is, and its pieces' format."""
        from picsift.photos.video.pieces import playback

        return self._read(photo_id, playback)

    def video_piece(self, photo_id: int, number: int) -> bytes:
        """Return the piece `number` of this id's video, as a few seconds of fragmented MP4."""
        from picsift.photos.video.pieces import piece

        return self._read(photo_id, piece, number)

    def _read(self, photo_id: int, reader: Callable[..., _Result], *arguments: int) -> _Result:
        with self._storage.decoders.opened(self.video_file(photo_id)) as media:
            span = None if media.kind == "video" else media.read(motion_of).span
            return media.read(reader, *arguments, span)

    def _moments(self, embedder: Embedder) -> Step:
        return Step(
            Moments(embedder), select=self._without_live_videos, prepare=embedder.image_tower
        )

    def _speech(self, embedder: Embedder) -> Step:
        from picsift.extractors.speech import Speech
        from picsift.extractors.speech.model import speech_model

        speech = Speech(speech_model())
        return Step(speech, select=self._without_live_videos, prepare=speech.prepare)

    def _without_live_videos(self, ids: Sequence[int], progress: OnProgress) -> list[int]:
        """Leave out the videos of Live Photos, which never appear in results."""
        with self._storage.catalogue.reading() as db:
            return photos.leading(db, ids)
