"""Let other programs, and the requests that a person waits for, go ahead of indexing."""

import ctypes
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# Under requests that never let up, indexing pauses and runs for this long in turns.
LONGEST_PAUSE_SECONDS = 2.0

_NICENESS = 10
_THREAD_PRIORITY_LOWEST, _CURRENT_THREAD = -2, -2  # Windows
_QOS_CLASS_UTILITY = 0x11  # macOS


class Foreground:
    """Counts the work that a person is waiting for, so that indexing can pause for it.

    A low priority is not enough: it does not apply to the GIL or to the memory bus.
    """

    def __init__(self) -> None:
        self._count, self._lock, self._idle = 0, threading.Lock(), threading.Event()
        self._idle.set()
        self._turn_ends = 0.0

    @contextmanager
    def work(self) -> Iterator[None]:
        with self._lock:
            self._count += 1
            self._idle.clear()
        try:
            yield
        finally:
            with self._lock:
                self._count -= 1
                if not self._count:
                    self._idle.set()

    def give_way(self) -> None:
        """Wait for that work to end. The caller must hold no lock that it could need."""
        if time.monotonic() >= self._turn_ends and not self._idle.wait(LONGEST_PAUSE_SECONDS):
            self._turn_ends = time.monotonic() + LONGEST_PAUSE_SECONDS


FOREGROUND = Foreground()


def lower_thread_priority() -> None:
    """Lower the calling thread's priority for the rest of its life.

    On Linux, the threads and processes that it starts afterwards inherit it.
    """
    if sys.platform == "win32":
        thread = ctypes.c_void_p(_CURRENT_THREAD)
        ctypes.windll.kernel32.SetThreadPriority(thread, _THREAD_PRIORITY_LOWEST)
    elif sys.platform == "darwin":
        ctypes.CDLL(None).pthread_set_qos_class_self_np(_QOS_CLASS_UTILITY, 0)
    else:
        os.nice(_NICENESS)  # Linux keeps it for each thread
