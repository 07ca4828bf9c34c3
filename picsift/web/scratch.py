"""A private temporary folder that does not outlive this process, however that ends."""

import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

_PREFIX, _LOCK = "picsift-pictures-", "in-use"

# Its input ends when this process does. It ignores what a closing terminal sends to both.
_SWEEPER = """
import shutil, signal, sys
for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
    if hasattr(signal, name):
        signal.signal(getattr(signal, name), signal.SIG_IGN)
sys.stdin.read()
shutil.rmtree(sys.argv[1], ignore_errors=True)
"""


class Scratch:
    def __init__(self) -> None:
        _sweep_abandoned()
        self.path = Path(tempfile.mkdtemp(prefix=_PREFIX))
        self._lock = FileLock(self.path / _LOCK, thread_local=False)
        self._lock.acquire()
        self._sweeper = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _SWEEPER, self.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )

    def close(self) -> None:
        self._lock.release()
        if self._sweeper.returncode is None:
            self._sweeper.communicate()


def _sweep_abandoned() -> None:
    """A power cut ends the sweeper too."""
    for lock in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{_LOCK}"):
        with suppress(OSError):  # in use, or another account's
            with FileLock(lock, blocking=False):
                pass
            shutil.rmtree(lock.parent)
