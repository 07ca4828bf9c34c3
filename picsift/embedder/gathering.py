"""Many threads embed one picture each, while the tower sees batches on its own few streams."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar

from picsift.embedder.towers import Array, ImageTower

_Result = TypeVar("_Result")


class Gathering:
    """For one tower and one `embed`."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[Array, Future[Any]]] = deque()
        self._running = 0
        self._changed = threading.Condition()

    def run(
        self,
        tower: ImageTower,
        embed: Callable[[Sequence[Array]], Iterable[_Result]],
        prepared: Array,
    ) -> _Result:
        """Whoever finds a free stream takes along the pictures of those who wait."""
        mine = Future[_Result]()
        self._waiting.append((prepared, mine))
        while batch := self._turn(tower, mine):
            try:
                results = embed([each for each, _ in batch])
                for (_, future), result in zip(batch, results, strict=True):
                    future.set_result(result)
            except BaseException as error:
                for _, future in batch:
                    future.set_exception(error)
            with self._changed:
                self._running -= 1
                self._changed.notify_all()
        return mine.result()

    def _turn(self, tower: ImageTower, mine: Future[Any]) -> list[tuple[Array, Future[Any]]]:
        with self._changed:
            self._changed.wait_for(
                lambda: mine.done() or (self._waiting and self._running < tower.streams)
            )
            if mine.done():
                return []
            self._running += 1
            count = min(tower.batch_size, len(self._waiting))
            return [self._waiting.popleft() for _ in range(count)]
