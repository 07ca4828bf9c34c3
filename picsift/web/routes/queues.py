"""Run each kind of slow request in a queue of its own, so that it cannot hold up the others.

A waiting request takes no thread. If its client leaves, its work is dropped or stopped, so only
work that changes nothing belongs in a queue.
"""

import asyncio
import inspect
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext, suppress
from functools import partial, wraps
from typing import Any, TypeVar

from starlette.requests import ClientDisconnect, Request
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from picsift.indexer.priority import FOREGROUND
from picsift.photos.interruption import Interruption

# Abandoned work may run on for this long, because a new decoder process costs about as much.
GRACE_SECONDS = 0.5

_Result = TypeVar("_Result")


class WorkQueue:
    """Runs work on at most `threads` threads, in the order of arrival or the `newest_first`.

    Indexing pauses for the work, unless it is `bulk` work.
    """

    def __init__(self, threads: int, *, newest_first: bool = False, bulk: bool = False) -> None:
        self._priority = nullcontext if bulk else FOREGROUND.work
        self.waiting = deque[tuple[Future[Any], Callable[[], Any]]]()
        self._take = self.waiting.pop if newest_first else self.waiting.popleft
        self._threads = ThreadPoolExecutor(threads, "Slow requests")

    async def run(self, receive: Receive, work: Callable[[], _Result]) -> _Result:
        """Return the result of `work`. Raise `ClientDisconnect` if the client leaves first.

        The request's body must have been read, since `receive` is used to watch the client.
        """
        left = asyncio.create_task(_until_disconnected(receive))
        await asyncio.sleep(0)
        if left.done():
            raise ClientDisconnect
        future, interruption = Future[_Result](), Interruption()
        self.waiting.append((future, partial(interruption.run, work)))
        self._threads.submit(self._run_next)
        result = asyncio.wrap_future(future)
        try:
            either: list[asyncio.Future[Any]] = [result, left]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if not result.done():
                raise ClientDisconnect
            return result.result()
        finally:
            left.cancel()
            result.cancel()
            if not future.cancel() and not future.done():
                asyncio.get_running_loop().call_later(GRACE_SECONDS, interruption.stop)

    def _run_next(self) -> None:
        future, work = self._take()
        if future.set_running_or_notify_cancel():
            try:
                with self._priority():
                    future.set_result(work())
            except BaseException as error:
                future.set_exception(error)


# Someone who seeks in a video or flips through photos waits for the latest request.
VIDEO_PIECES = WorkQueue(2, newest_first=True)  # each takes all cores
PREVIEWS = WorkQueue(3, newest_first=True)
THUMBNAILS = WorkQueue(4)  # a lost one is decoded again
QUERIES = WorkQueue(4)
LIBRARY_SCANS = WorkQueue(2, bulk=True)  # clusters and duplicates, which can take minutes
DOWNLOADS = WorkQueue(4, bulk=True)
CONVERTING_DOWNLOADS = WorkQueue(2, bulk=True)


def queued(queue: WorkQueue) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make a FastAPI route wait for its turn in `queue`. Put it below the router's decorator."""

    def decorate(route: Callable[..., Any]) -> Callable[..., Any]:
        signature = inspect.signature(route)
        takes_request = "request" in signature.parameters

        @wraps(route)
        async def in_turn(**arguments: Any) -> Any:
            request = arguments["request"] if takes_request else arguments.pop("request")
            return await queue.run(request.receive, partial(route, **arguments))

        if not takes_request:  # FastAPI passes what the signature asks for
            added = inspect.Parameter("request", inspect.Parameter.KEYWORD_ONLY, annotation=Request)
            signature = signature.replace(parameters=[*signature.parameters.values(), added])
        in_turn.__signature__ = signature  # type: ignore[attr-defined]
        return in_turn

    return decorate


class QueuedStream(StreamingResponse):
    """A response whose chunks each wait for a turn in `queue`. A slow client holds no thread."""

    def __init__(
        self, queue: WorkQueue, chunks: Iterator[bytes], headers: Mapping[str, str]
    ) -> None:
        super().__init__((), headers=headers)
        self._queue, self._chunks = queue, chunks

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def in_turns(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
            while (chunk := await self._queue.run(receive, lambda: next(chunks, None))) is not None:
                yield chunk

        # Only the generator refers to the chunks, so that their temporary files end with it.
        self.body_iterator, self._chunks = in_turns(self._chunks), iter(())
        with suppress(ClientDisconnect):
            await self.stream_response(send)


async def _until_disconnected(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        await asyncio.sleep(0)
