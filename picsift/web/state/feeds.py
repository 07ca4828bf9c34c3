"""Supply the tiles of a photo grid lazily, a page at a time."""

import itertools
import secrets
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

from picsift.library import File, Month
from picsift.web.state.lru_cache import LruCache
from picsift.wording import legible

PAGE = 60  # more than a large screen shows at once
_KEPT_JUMPS = 8

Tile = dict[str, Any]


def tile(photo: File, **more: Any) -> Tile:
    """Build a tile for assets/grid.js. `more` may hold a `section`, `bars`, `lines`, `badge`.

    For a video it may hold the moment to start `at`, and the other `moments` that match.
    """
    # An id means another photo in another library, so addresses carry the content's digest too.
    shape = {"width": photo.width, "height": photo.height, "version": photo.digest[:12]}
    if photo.kind == "video":
        more["duration"] = photo.duration
    elif photo.live:
        more["live"] = True
    more |= {mark: True for mark in ("favourite", "hidden") if getattr(photo, mark)}
    return {"id": photo.id, "name": legible(photo.path.name), **shape, **more}


class Feed:
    """A lazy sequence of tiles, which keeps the pages that it has produced."""

    def __init__(self, tiles: Iterable[Tile]) -> None:
        self.id = secrets.token_hex(8)
        self._remaining = iter(tiles)
        self._tiles: list[Tile] = []
        self._lock = threading.Lock()
        self.on_screen = threading.Event()  # set once a browser has drawn the first photos

    def page(self, offset: int = 0) -> dict[str, Any]:
        end = offset + PAGE
        with self._lock:
            self._tiles += itertools.islice(self._remaining, max(0, end - len(self._tiles)))
        more = f"/page/feeds/{self.id}?offset={end}" if len(self._tiles) >= end else None
        return {"tiles": self._tiles[offset:end], "more": more}

    def tiles(self) -> Iterator[Tile]:
        """Yield all tiles, which are produced a page at a time."""
        offset = 0
        while page := self.page(offset)["tiles"]:
            yield from page
            offset += PAGE


class TimelineFeed(Feed):
    """A feed in order of date, which the scrubber can enter at any month.

    `starting` gives the tiles from a month on, or all tiles for None.
    """

    def __init__(
        self, starting: Callable[[str | None], Iterable[Tile]], months: Callable[[], list[Month]]
    ) -> None:
        super().__init__(starting(None))
        self.months = cache(months)
        self._tiles_from = starting
        self._jumps = LruCache[Feed](_KEPT_JUMPS)

    def page(self, offset: int = 0) -> dict[str, Any]:
        return super().page(offset) | {"months": f"/page/feeds/{self.id}/months"}

    def jump(self, month: str) -> Feed:
        """Return a feed that starts at this month. It is cached, so that scrolling can continue."""
        return self._jumps.get(month) or self._jumps.put(month, Feed(self._tiles_from(month)))

    def only(self, month: str) -> list[Tile]:
        """Return all tiles of one month, for scrolling up into it."""
        return [*itertools.takewhile(lambda t: t.get("month") == month, self._tiles_from(month))]
