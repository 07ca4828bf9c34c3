"""Let any number of processes search one embedded index, which only one of them can have open.

The first process to need the index opens it. It answers the others over a Unix socket, or over a
named pipe on Windows. Its address and a secret are in a file that only the user can read, and both
ends prove that they know the secret. When it ends, another opens the index.
"""

import json
import secrets
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Listener, answer_challenge, deliver_challenge
from pathlib import Path
from typing import Any

import numpy as np

from picsift.catalogue.filters.selection import Conditions
from picsift.errors import Cancelled, LibraryError, disk_errors
from picsift.indexer.qdrant import slots
from picsift.indexer.qdrant.replica import LAYOUT, Replica
from picsift.indexer.qdrant.slots import Slot, SlotInUse
from picsift.progress import OnProgress, Progress, silent
from picsift.vectors import Vectors

# How long a holder may stay silent. It cannot answer while the engine loads or flushes the index.
PATIENCE_SECONDS = 30.0
# A holder that is starting or ending refuses once or twice. One in another container always does.
_MOST_REFUSALS = 10
_RETRY_SECONDS, _PROGRESS_SECONDS = 0.1, 0.5
_WAITING = Progress("Waiting for another picsift process", unit="steps")
_CONNECTION_ERRORS = (OSError, EOFError, AuthenticationError, ValueError)

_Connection = Any  # its class differs between systems


class SharedReplica:
    """A `Replica` that this process opens with `open_slot`, unless another process has it open.

    If that process cannot be reached, this one falls back on a copy of the index in the next slot.
    """

    def __init__(self, folder: Path, open_slot: Callable[[Slot], Replica]) -> None:
        self._slot, self._open_slot = Slot(folder), open_slot
        self._host: _Host | None = None
        self._opening = threading.Lock()

    def catch_up(self, progress: OnProgress = silent) -> None:
        self._call(lambda replica: replica.catch_up(progress), progress)

    def nearest(
        self, vector: Vectors, limit: int, where: Conditions, progress: OnProgress = silent
    ) -> list[tuple[int, float]]:
        found: list[tuple[int, float]] = self._call(
            lambda replica: replica.nearest(vector, limit, where, progress), progress
        )
        return found

    def erase_traces(self, version: int) -> None:
        """Erase as `Replica.erase_traces` does, if this process has the index open."""
        if self._host:
            self._host.replica.erase_traces(version)

    def close(self) -> None:
        with self._opening:
            if self._host:
                self._host.close()

    def _call(self, work: Callable[["Replica | RemoteReplica"], Any], progress: OnProgress) -> Any:
        slot, refusals, deadline = self._slot, 0, None
        while not (replica := self._own_replica(slot)):
            try:
                return work(RemoteReplica(slot))
            except HolderUnavailable as error:
                refusals += isinstance(error, _HolderRefused)
                deadline = deadline or time.monotonic() + PATIENCE_SECONDS
                is_stuck = isinstance(error, _HolderStuck) or time.monotonic() > deadline
            if is_stuck or refusals > _MOST_REFUSALS:
                slot = self._slot = Slot(slot.folder, slot.number + 1)
                refusals, deadline = 0, None
            else:
                progress(_WAITING)
                time.sleep(_RETRY_SECONDS)
        return work(replica)

    def _own_replica(self, slot: Slot) -> Replica | None:
        """Return the replica that this process has open, opening that slot if it is free."""
        with self._opening, suppress(SlotInUse):
            if self._host is None:
                self._host = _Host(self._open_slot(slot), slot)
                slots.discard_after(slot)
            return self._host.replica
        return None


class HolderUnavailable(Exception):
    """The process that holds a slot gave no answer. It may be opening or closing the index."""


class _HolderRefused(HolderUnavailable):
    """Its address leads nowhere, or the connection broke."""


class _HolderStuck(HolderUnavailable):
    """It has been silent for too long, as it is after Ctrl-Z."""


class RemoteReplica:
    """The `Replica` of the process that holds a slot. Calls can raise `HolderUnavailable`."""

    def __init__(self, slot: Slot) -> None:
        self._slot = slot

    def catch_up(self, progress: OnProgress) -> None:
        self._ask(["catch up"], progress)

    def nearest(
        self, vector: Vectors, limit: int, where: Conditions, progress: OnProgress
    ) -> list[tuple[int, float]]:
        found = self._ask(["nearest", vector.tolist(), int(limit), vars(where)], progress)
        return [(photo_id, score) for photo_id, score in found]

    def erase_traces(self, version: int) -> None:
        self._ask(["erase", version], silent)

    def _ask(self, request: list[Any], progress: OnProgress) -> Any:
        with self._connected(progress) as connection:
            _send(connection, request)
            while not connection.poll(_PROGRESS_SECONDS):
                # Asking on a second connection also shows that the holder is still running.
                with self._connected(progress) as second:
                    _send(second, ["progress"])
                    replaying = _receive(second)["result"]
                progress(Progress(**replaying) if replaying else _WAITING)
            reply = _receive(connection)
        if "error" in reply:
            raise LibraryError(reply["error"])
        return reply["result"]

    @contextmanager
    def _connected(self, progress: OnProgress) -> Iterator[_Connection]:
        try:
            published = self._slot.address_file.read_text(encoding="utf-8")
        except OSError:
            raise HolderUnavailable from None
        try:
            secret, address = published.split(" ", 1)
            with Client(address) as connection:
                deadline = time.monotonic() + PATIENCE_SECONDS
                while not connection.poll(_PROGRESS_SECONDS):
                    if time.monotonic() > deadline:
                        raise _HolderStuck
                    progress(_WAITING)
                answer_challenge(connection, _key(secret, self._slot))
                deliver_challenge(connection, _key(secret, self._slot))
                yield connection
        except _CONNECTION_ERRORS as error:
            raise _HolderRefused from error


class _Host:
    """Answers other processes from this one's `replica`, with a thread for each request."""

    def __init__(self, replica: Replica, slot: Slot) -> None:
        self.replica, self._slot = replica, slot
        self._secret, self._address, self._closing = secrets.token_hex(32), "", False
        with suppress(OSError):  # a sandbox may forbid sockets, and others then use the next slot
            slot.address_file.touch(0o600)
            # An abstract socket has no file, so it leaves none behind, and works with a temporary
            # folder that has a long path or is private to a service. Only Linux has them.
            name = f"\0picsift-{secrets.token_hex(16)}" if sys.platform == "linux" else None
            listener = Listener(name, backlog=64)
            self._address = name or str(listener.address)
            threading.Thread(target=self._accept, args=[listener], daemon=True).start()
            slot.address_file.write_text(f"{self._secret} {self._address}", encoding="utf-8")

    def close(self) -> None:
        self._closing = True
        with suppress(OSError):
            self._slot.address_file.unlink()
        with suppress(*_CONNECTION_ERRORS):
            Client(self._address).close()  # wakes the thread that waits for connections
        self.replica.close()

    def _accept(self, listener: Listener) -> None:
        with suppress(OSError), listener:
            while (connection := listener.accept()) and not self._closing:
                threading.Thread(target=self._answer, args=[connection], daemon=True).start()
            connection.close()

    def _answer(self, connection: _Connection) -> None:
        with suppress(*_CONNECTION_ERRORS), connection:
            deliver_challenge(connection, _key(self._secret, self._slot))
            answer_challenge(connection, _key(self._secret, self._slot))
            request = _receive(connection)
            try:
                _send(connection, {"result": self._perform(request)})
            except (LibraryError, Cancelled) as error:
                if not self._closing:  # or else the other process opens the index itself
                    _send(connection, {"error": str(error)})

    @disk_errors()
    def _perform(self, request: list[Any]) -> object:
        match request:
            case ["catch up"]:
                self.replica.catch_up(self._stop_if_closing)
            case ["nearest", vector, limit, where]:
                arguments = np.array(vector), limit, Conditions(**where)
                return self.replica.nearest(*arguments, self._stop_if_closing)
            case ["erase", version]:
                self.replica.erase_traces(version)
            case ["progress"]:
                return (replaying := self.replica.replaying) and vars(replaying)
        return None

    def _stop_if_closing(self, progress: Progress) -> None:
        if self._closing:
            raise Cancelled


def _key(secret: str, slot: Slot) -> bytes:
    """Return a key that fits neither a copy of the library, nor a version with other filters."""
    return json.dumps([secret, str(slot.shard), LAYOUT]).encode()


def _send(connection: _Connection, message: object) -> None:
    connection.send_bytes(json.dumps(message).encode())  # not pickled, so it cannot run code


def _receive(connection: _Connection) -> Any:
    return json.loads(connection.recv_bytes())
