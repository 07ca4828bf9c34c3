"""When and where a photo was taken, and what someone wrote about it."""

from collections.abc import Iterator

from picsift.extractors.protocol import Needs
from picsift.findings import Fact, Finding
from picsift.photos.media import Media


class FileTags:
    name, version = "tags", "1"
    needs = Needs(tags=True)

    def extract(self, media: Media) -> Iterator[Finding]:
        tags = media.tags()
        lat, lon = tags.place or (None, None)
        yield Fact(
            "taken_at", tags.taken_at.isoformat(timespec="seconds") if tags.taken_at else None
        )
        yield Fact("lat", lat)
        yield Fact("lon", lon)
        yield Fact("description", tags.description)
