"""Work through a sequence on several threads (streams), in order and within bounded memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

from picsift.vectors import Vectors

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_streams(
    embed: Callable[[list[Item]], Vectors], items: Iterable[Item], *, streams: int, batch_size: int
) -> Iterator[Vectors]:
    """Yield the vectors of each batch of `items`."""
    remaining = iter(items)
    batches = iter(lambda: list(islice(remaining, batch_size)), [])
    return map_in_threads(embed, batches, threads=streams)


def map_in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], *, threads: int
) -> Iterator[Result]:
    """Yield each item's result. The caller's thread reads only a few items ahead."""
    running: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(threads, "picsift-embed")
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
