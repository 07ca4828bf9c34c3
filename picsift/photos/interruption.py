"""Let one thread stop the decoding that another does, once nobody waits for its result."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from picsift.child import Child
from picsift.errors import Cancelled

_Result = TypeVar("_Result")
_STOPPED = "The decoding was stopped."


class Interruption:
    """After `stop`, the work that was given to `run` gets `Cancelled` from any file it opens."""

    def __init__(self) -> None:
        self._decoders: set[Child] = set()
        self._stopped = False
        self._lock = threading.Lock()

    def run(self, work: Callable[[], _Result]) -> _Result:
        token = _current.set(self)
        try:
            return work()
        finally:
            _current.reset(token)

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for decoder in self._decoders:
                decoder.kill()


_current = ContextVar[Interruption]("interruption")


@contextmanager
def interruptible(decoder: Child) -> Iterator[None]:
    """Let the current thread's `Interruption`, if it has one, kill `decoder` during the block."""
    interruption = _current.get(None) or Interruption()
    with interruption._lock:
        if interruption._stopped:
            raise Cancelled(_STOPPED)
        interruption._decoders.add(decoder)
    try:
        yield
    finally:
        with interruption._lock:
            interruption._decoders.discard(decoder)
        if interruption._stopped:
            decoder.close()  # otherwise its next user could find it still dying
            raise Cancelled(_STOPPED)  # not `UnreadablePhoto`, as the file is not at fault
