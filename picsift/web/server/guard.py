"""Authenticate requests. One middleware runs before every route, Streamlit's included."""

from urllib.parse import parse_qsl, quote, unquote, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from picsift.web.permissions import OWNER, READER, ROLE_HEADER
from picsift.web.server.access import Access, cookie_for, is_loopback
from picsift.web.server.accounts import is_owner
from picsift.web.server.readers import ReaderLimits
from picsift.web.server.replies import SIGN_IN, is_browser, refusal, sign_in_page

HEALTH_CHECK = "/_stcore/health"  # Streamlit's own, which answers "ok" and no more
HEADERS = {
    # Streamlit's page has an inline script, and loads components from blobs.
    "content-security-policy": (
        "default-src 'self'; img-src 'self' data: blob:; font-src 'self' data:; "
        "style-src 'self' 'unsafe-inline'; script-src 'self' 'unsafe-inline' blob:; "
        "media-src 'self' blob:; "
        "object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'self'"
    ),
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}
_COOKIE_SECONDS = 365 * 24 * 3600
_OWNER_ONLY = (
    "This picsift is for the account that started it, which can share it: set PICSIFT_TOKEN."
)
_NO_TOKEN = "The access token is missing or wrong: sign in, or send it as a Bearer token."
_WRONG_TOKEN = "That token is not right. Check it and try again."
_MAX_FORM_BYTES = 200_000  # the form carries an address, which can be long


class Guard:
    """Middleware that checks a request's origin and role, and adds the security headers."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access
        self._apps: dict[str, ASGIApp] = {OWNER: app, READER: ReaderLimits(app)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        answer = await self._answer_for(HTTPConnection(scope), receive)
        await answer(scope, receive, send_with_headers)

    async def _answer_for(self, connection: HTTPConnection, receive: Receive) -> ASGIApp:
        """Return the ASGI app for this client's role, or else a sign-in step or a refusal."""
        scope, access = connection.scope, self._access
        if problem := self._problem_with_origin(connection):
            return refusal(connection, 403, problem)
        if scope["path"] == HEALTH_CHECK and scope.get("method") in ("GET", "HEAD"):
            return self._app
        if access.token and scope["type"] == "http":
            if scope["path"] == SIGN_IN:
                return await self._sign_in_form(Request(scope, receive))
            if access.role_of(token := connection.query_params.get("token", "")):
                return self._signed_in(connection, token, then=_address_without_token(connection))
        if role := self._role(connection):
            MutableHeaders(scope=scope)[ROLE_HEADER] = role
            return self._apps[role]
        if access.token and is_browser(connection):
            problem = _WRONG_TOKEN if "token" in connection.query_params else ""
            return sign_in_page(401, then=_address_without_token(connection), problem=problem)
        return refusal(connection, 401, _NO_TOKEN if access.token else _OWNER_ONLY)

    def _problem_with_origin(self, connection: HTTPConnection) -> str | None:
        headers = connection.headers
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            name = ""
        if "@" in host or not self._access.answers_to(name):
            return "picsift does not answer to this host name: add it to PICSIFT_HOSTS."
        # Browsers send no Origin when another site embeds a photo, but they do say this.
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        followed_link = headers.get("sec-fetch-dest") == "document"
        if (foreign and not followed_link) or (
            origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}")
        ):
            return "Other sites may not use picsift."
        # Another server, such as a bare uvicorn, may listen more widely than picsift was told.
        reached_at = (connection.scope.get("server") or ("",))[0]
        if not self._access.token and not is_loopback(reached_at):
            return "To reach picsift from another computer, set PICSIFT_TOKEN."
        return None

    def _role(self, connection: HTTPConnection) -> str | None:
        access = self._access
        if not access.token:
            return OWNER if _from_owner(connection) else None
        kind, _, bearer = connection.headers.get("authorization", "").partition(" ")
        if kind.lower() == "bearer":
            return access.role_of(bearer)
        tokens = (unquote(connection.cookies.get(name, "")) for name in access.cookies)
        return next(filter(None, map(access.role_of, tokens)), None)

    async def _sign_in_form(self, request: Request) -> ASGIApp:
        if request.method != "POST":
            return sign_in_page(200, then="/")
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > _MAX_FORM_BYTES:
                return refusal(request, 413, "That is too long for an access token.")
        form = dict(parse_qsl(body.decode(errors="replace")))
        token, then = form.get("token", "").strip(), form.get("then", "/")
        if self._access.role_of(token):
            return self._signed_in(request, token, then=then)
        return sign_in_page(401, then=then, problem=_WRONG_TOKEN)

    def _signed_in(self, connection: HTTPConnection, token: str, *, then: str) -> Response:
        """Put the token in a cookie, so that it stays out of links that get shared."""
        # With exactly one slash in front, the address cannot lead to another site.
        response = RedirectResponse("/" + then.lstrip("/"), 303)
        for name in connection.cookies.keys() & ({*self._access.cookies} - {cookie_for(token)}):
            response.delete_cookie(name)  # the browser was signed in with the other token
        response.set_cookie(
            cookie_for(token),
            quote(token),
            max_age=_COOKIE_SECONDS,
            httponly=True,
            secure=connection.scope["scheme"] == "https",
        )
        return response


def _address_without_token(connection: HTTPConnection) -> str:
    path, query = quote(connection.scope["path"]), connection.url.remove_query_params("token").query
    return f"{path}?{query}" if query else path


def _from_owner(connection: HTTPConnection) -> bool:
    # The owner's proxy forwards other people's requests, and uvicorn trusts its header.
    if "x-forwarded-for" in connection.headers or "forwarded" in connection.headers:
        return False
    client, server = connection.client, connection.scope.get("server")
    return bool(client and server and is_owner(client, server))
