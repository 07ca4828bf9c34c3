"""Read a request's parameters and picture, and give its route the app state.

A picture is either the whole body or the file of a form. Parameters come in the URL, as a JSON
body, or as the other fields of that form.
"""

import codecs
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Coroutine, Iterator
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar

import anyio.to_thread
from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import ValidationError
from pydantic_core import from_json
from starlette.datastructures import MutableHeaders, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.types import Message

from picsift.api.parameters import ParameterSet
from picsift.api.responses import BINARY
from picsift.errors import InputError
from picsift.photos import most_bytes
from picsift.web.routes.endpoints import app_for, body, sending_thread
from picsift.web.state.app_state import AppState

MAX_JSON_BYTES = 4_000_000  # enough for the ids of 500,000 photos
_CHUNK_BYTES = 1 << 20

_Parameters = TypeVar("_Parameters", bound=ParameterSet)
_Route = TypeVar("_Route", bound=Callable[..., Any])


async def _app(request: Request) -> AppState:
    """Return the app state, which is read-only if the request's token is."""
    return app_for(request, request.app.state.app)


CurrentApp = Annotated[AppState, Depends(_app)]


@dataclass(frozen=True)
class Received(Generic[_Parameters]):
    """A request's parameters, and the temporary file of its picture if it has one."""

    parameters: _Parameters
    picture: Path | None = None


def with_picture(model: type[ParameterSet]) -> Any:
    """Return a dependency that gives a `Received`, and deletes the picture afterwards."""

    async def receive(
        request: Request, app: CurrentApp, given: Any
    ) -> AsyncIterator[Received[Any]]:
        async with AsyncExitStack() as cleanup:
            given, chunks = await _read_body(request, given, cleanup)
            if chunks is None:
                yield Received(given)
                return
            try:
                picture = await anyio.to_thread.run_sync(
                    cleanup.enter_context,
                    app.pictures.temporary(chunks),
                    limiter=sending_thread(request),
                )
            except InputError as error:
                if _has_type(request, ("image/", "multipart/", "application/octet-stream")):
                    raise
                hint = "For parameters, send application/json or multipart/form-data."
                raise InputError(f"{error} {hint}") from error
            yield Received(given, picture.path)

    receive.__annotations__["given"] = Annotated[model, Query()]
    return Depends(receive, scope="function")


def with_parameters(model: type[ParameterSet]) -> Any:
    """Return a dependency that reads a `model` from the query string and any JSON body."""

    async def receive(request: Request, given: Any) -> Any:
        return _merged(given, await _json_object(request))

    receive.__annotations__["given"] = Annotated[model, Query()]
    return Depends(receive)


async def _read_body(
    request: Request, given: _Parameters, cleanup: AsyncExitStack
) -> tuple[_Parameters, Iterator[bytes] | None]:
    """Return `given` with the body's parameters added, and the bytes of the body's picture."""
    if request.method != "POST":
        return given, None
    if _has_type(request, "application/json"):
        return _merged(given, await _json_object(request)), None
    if is_form(request):
        given, file = await read_form(request, given, cleanup)
        return given, chunks_of(file) if file else None
    return given, body(request)


def get_or_post(
    router: APIRouter, path: str, model: type[ParameterSet], response: Any
) -> Callable[[_Route], _Route]:
    """Declare a route that depends on `with_picture(model)`, for both methods."""

    def declare(route: _Route) -> _Route:
        router.get(path, response_model=response)(route)
        router.post(
            path,
            response_model=response,
            operation_id=f"{route.__name__}_with_body",
            openapi_extra=body_schema(model),
        )(route)
        return route

    return declare


def body_schema(
    model: type[ParameterSet], *, json: bool = True, file: bool = True
) -> dict[str, Any]:
    """Return the OpenAPI for a body of several media types, of which FastAPI describes one."""
    fields = model.model_json_schema()
    schemas = {"application/json": fields} if json else {}
    if file:
        properties = fields["properties"] | {"file": BINARY}
        form = fields | {"title": f"{model.__name__}Form", "properties": properties}
        schemas |= {"multipart/form-data": form, "application/octet-stream": BINARY}
    content = {kind: {"schema": schema} for kind, schema in schemas.items()}
    return {"requestBody": {"required": file, "content": content}}


def is_form(request: Request) -> bool:
    return _has_type(request, "multipart/form-data")


async def read_form(
    request: Request, given: _Parameters, cleanup: AsyncExitStack, kind: str = "photo"
) -> tuple[_Parameters, UploadFile | None]:
    """Return `given` with the form's fields added, and the form's one file."""
    parser = MultiPartParser(
        request.headers,
        _at_most(request, most_bytes(kind) + MAX_JSON_BYTES),
        max_files=1,
        max_part_size=100_000,
    )
    try:
        form = await parser.parse()
    except MultiPartException as error:
        raise InputError(f"The form cannot be read: {error.message}") from error
    cleanup.push_async_callback(form.close)
    file, lists, fields = None, given.list_names(), dict[str, Any]()
    for name, value in form.multi_items():
        if isinstance(value, UploadFile):
            file = value if value.filename or value.size else None  # a browser sends empty inputs
        else:
            fields[name] = [*fields.get(name, ()), value] if name in lists else value
    return _merged(given, fields), file


def chunks_of(file: UploadFile) -> Iterator[bytes]:
    return iter(partial(file.file.read, _CHUNK_BYTES), b"")


class JsonRoute(APIRoute):
    """A route that takes only a JSON body.

    FastAPI alone would ignore a query string, and refuse a long body in plain text.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def checked(request: Request) -> Response:
            if request.query_params:
                raise InputError("Give the parameters as a JSON body, not in the URL.")
            content = await _json_bytes(request)
            # `curl -d` calls its body a form, and `fetch` calls it text.
            MutableHeaders(scope=request.scope)["content-type"] = "application/json"

            async def replay() -> Message:
                return {"type": "http.request", "body": content}

            return await handle(Request(request.scope, replay))

        return checked


async def _json_bytes(request: Request) -> bytes:
    content = b"".join([chunk async for chunk in _at_most(request, MAX_JSON_BYTES)])
    return content.removeprefix(codecs.BOM_UTF8) or b"{}"


async def _json_object(request: Request) -> dict[str, Any]:
    try:
        fields = from_json(await _json_bytes(request), allow_inf_nan=False)
    except ValueError as error:
        raise InputError(f"The body is not JSON: {error}.") from None
    if not isinstance(fields, dict):
        raise InputError("The body must be a JSON object of parameters.")
    return fields


def _merged(given: _Parameters, fields: dict[str, Any]) -> _Parameters:
    """Return the URL's parameters together with the body's `fields`.

    A default value counts as not given, because generated clients send those in both places.
    """
    try:
        parsed = given.model_validate(fields)
    except ValidationError as error:
        problems = [each | {"loc": ("body", *each["loc"])} for each in error.errors()]
        raise RequestValidationError(problems) from None
    in_url = given.model_dump(by_alias=True, exclude_defaults=True)
    in_body = parsed.model_dump(by_alias=True, exclude_defaults=True)
    if twice := in_url.keys() & in_body.keys():
        raise InputError(f"“{min(twice)}” is given both in the address and in the body.")
    return given.model_validate(in_url | in_body)


def _has_type(request: Request, media_type: str | tuple[str, ...]) -> bool:
    return request.headers.get("content-type", "").lower().startswith(media_type)


async def _at_most(request: Request, limit: int) -> AsyncGenerator[bytes, None]:
    """Yield the body's chunks, and raise once they exceed `limit` bytes."""
    too_long = InputError(f"This body can have at most {limit // 10**6:,} MB.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_long
    async for chunk in request.stream():
        if (limit := limit - len(chunk)) < 0:
            raise too_long
        yield chunk
