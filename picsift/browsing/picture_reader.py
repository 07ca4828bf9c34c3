"""Read a photo's pixels for display."""

from collections.abc import Iterable
from dataclasses import dataclass

from PIL import Image

from picsift.browsing.browser import PhotoBrowser
from picsift.catalogue.indexing import due
from picsift.catalogue.paths import AnyPath
from picsift.errors import disk_errors
from picsift.extractors.appearance import Appearance
from picsift.store.storage import Storage


@dataclass(frozen=True)
class PictureReader:
    storage: Storage
    browser: PhotoBrowser

    @disk_errors()
    def thumbnail(self, photo_id: int, at: float | None = None) -> bytes:
        """Return a photo's small upright JPEG. For a video, `at` picks an indexed second."""
        file, cache = self.browser.photo(photo_id), self.storage.thumbnails
        jpeg = (at is not None and cache.at_or_before(file.digest, at)) or cache.get(file.digest)
        if jpeg is None:
            jpeg = self.preview(file.path)
            self.storage.thumbnails.put(file.digest, jpeg)
        return jpeg

    def thumbnails_to_come(self, ids: Iterable[int]) -> set[int]:
        """Return the `ids` whose thumbnail will be replaced, as it is after a first look."""
        with self.storage.catalogue.reading() as db:
            return due.among(db, Appearance.name, ids)

    def picture(
        self, photo_id: int | AnyPath, *, side: int = 1200, at: float | None = None
    ) -> Image.Image:
        """Return a photo as an upright sRGB image, reduced to no less than `side` pixels a side.

        `photo_id` may also be the path of any file. For a video, `at` picks the second.
        """
        path = self.browser.photo(photo_id).path if isinstance(photo_id, int) else photo_id
        with self.storage.decoders.opened(path, side) as media:
            if at is None or media.kind != "video":
                return media.photo().image
            from picsift.photos.video.frames import frame_at

            return media.read(frame_at, at, side).image

    def preview(self, path: AnyPath) -> bytes:
        """Return a JPEG thumbnail of the file at `path`, without adding it to the library."""
        with self.storage.decoders.opened(path) as media:
            return media.decoded().thumbnail
