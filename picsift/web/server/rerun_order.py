"""Let each run of a page get as far as noting its click, before the next run ends it.

Two requests for a run can reach a busy server together. Streamlit would drop the first unread.
"""

import anyio
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

_MAX_WAIT_SECONDS = 3.0  # a request for a dialog that has closed starts no run
_DRAWING = ("delta", "ref_hash", "script_finished")


class RerunSequencer:
    """Websocket middleware that delays a rerun request until the previous run starts to draw."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            connection = _Connection(receive, send)
            receive, send = connection.receive, connection.send
        await self._app(scope, receive, send)


class _Connection:
    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive, self._send = receive, send
        self._drawing, self._begun, self._deadline = anyio.Event(), False, 0.0

    async def receive(self) -> Message:
        message = await self._receive()
        if BackMsg.FromString(message.get("bytes") or b"").HasField("rerun_script"):
            with anyio.CancelScope(deadline=self._deadline):
                await self._drawing.wait()
            self._drawing, self._begun = anyio.Event(), False
            self._deadline = anyio.current_time() + _MAX_WAIT_SECONDS
        return message

    async def send(self, message: Message) -> None:
        if not self._drawing.is_set():
            kind = ForwardMsg.FromString(message.get("bytes") or b"").WhichOneof("type")
            self._begun |= kind == "new_session"
            if self._begun and kind in _DRAWING:  # callbacks come before the first of these
                self._drawing.set()
        await self._send(message)
