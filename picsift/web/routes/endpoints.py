"""Turn a plain function into a route: run in a thread, with every error as a sentence in JSON."""

import json
import logging
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import anyio.from_thread
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from picsift.errors import InputError, PicsiftError
from picsift.photos import MAX_FILE_BYTES
from picsift.web.jobs import FAULT
from picsift.web.workbench import Workbench


class NotFound(InputError):
    """The address names nothing."""


def route(
    bench: Workbench,
    path: str,
    answer: Callable[[Workbench, Request], Any],
    methods: Sequence[str] = ("GET",),
) -> Route:
    """`answer` returns a response, or something to send as JSON."""

    def endpoint(request: Request) -> Response:
        try:
            result = answer(bench, request)
        except ClientDisconnect:
            return as_json({"error": "The upload was broken off."}, 400)
        except NotFound as error:
            return as_json({"error": str(error)}, 404)
        except (PicsiftError, OSError) as error:
            return as_json({"error": str(error)}, 400 if isinstance(error, InputError) else 503)
        except Exception:
            logging.getLogger(__name__).exception("%s failed", path)
            return as_json({"error": FAULT}, 500)
        return result if isinstance(result, Response) else as_json(result)

    return Route(path, endpoint, methods=list(methods))


def as_json(document: Any, status: int = 200) -> Response:
    # As ASCII, which can also carry the bytes of a path that is not UTF-8.
    text = json.dumps(document, default=str)
    return Response(text, status, {"cache-control": "no-store"}, "application/json")


def body(request: Request) -> Iterator[bytes]:
    """One file's bytes as they arrive, so that no more than a chunk is ever in memory."""
    if request.headers.get("content-type", "").startswith(("multipart/", "application/json")):
        raise InputError("Send the photo itself as the body, as with curl --data-binary @FILE.")
    if int(request.headers.get("content-length", 0)) > MAX_FILE_BYTES:
        raise InputError(f"A photo can have at most {MAX_FILE_BYTES >> 20:,} MB.")
    stream = request.stream()

    async def next_chunk() -> bytes:
        return await anext(stream, b"")

    return iter(lambda: anyio.from_thread.run(next_chunk), b"")
