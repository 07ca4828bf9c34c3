"""Decode photos in a child process, so that a file which crashes a codec costs only that file."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass

from picsift.errors import UnreadablePhoto
from picsift.photos import Photo, decode, thumbnail
from picsift.photos.signatures import signature

# Far beyond any real photo, even one that waits its turn behind other giant files.
TIMEOUT_SECONDS = 600

# Not multiprocessing, which would run the user's script again unless it has a __main__ guard.
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


@dataclass(frozen=True)
class Decoded:
    photo: Photo
    thumbnail: bytes
    signature: bytes


class DecoderProcess:
    """Started on first use and again after a crash. One thread decodes; any may `kill`."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None

    def decode(self, data: bytes, side: int) -> Decoded:
        """The photo, reduced for a model of input size `side`."""
        if self._child is None:
            self._child = subprocess.Popen(
                [sys.executable, "-c", _START, *sys.path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # codecs print their complaints
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            )
        requests, replies = self._child.stdin, self._child.stdout
        assert requests and replies
        watchdog = threading.Timer(TIMEOUT_SECONDS, self.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            pickle.dump((data, side), requests)
            requests.flush()
            reply: Decoded | UnreadablePhoto = pickle.load(replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            raise UnreadablePhoto("the decoder crashed or hung on this file") from None
        finally:
            watchdog.cancel()
        if isinstance(reply, UnreadablePhoto):
            raise reply
        return reply

    def kill(self) -> None:
        if child := self._child:
            child.kill()

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            with suppress(OSError), child:
                child.kill()


def serve() -> None:
    """The child's loop. It ends when the parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a codec prints must not land among the replies
    with suppress(EOFError):
        while True:
            pickle.dump(_answer(*pickle.load(sys.stdin.buffer)), replies)
            replies.flush()


def _answer(data: bytes, side: int) -> Decoded | UnreadablePhoto:
    try:
        photo = decode(data, side=side)
    except UnreadablePhoto as error:
        return error
    return Decoded(photo, thumbnail(photo.image), signature(photo.image))
