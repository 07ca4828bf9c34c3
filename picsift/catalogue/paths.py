"""How a path that a user typed relates to the paths in the catalogue."""

import os
import unicodedata
from collections.abc import Iterable
from contextlib import suppress

from picsift.errors import InputError

AnyPath = str | os.PathLike[str]

# Matches a path and all below it, given `subtree(path)`. Unlike LIKE, no character is special.
IN_SUBTREE = "(path = ? OR (path >= ? AND path < ?))"


def canonical(path: AnyPath) -> str:
    """Absolute, with links to folders resolved. A link to a file keeps its own name."""
    typed = _as_on_disk(os.path.expanduser(path))
    if os.path.isdir(typed):
        return os.path.realpath(typed)
    folder, name = os.path.split(os.path.abspath(typed))
    return os.path.join(os.path.realpath(folder), name)


def spellings(path: AnyPath) -> set[str]:
    """The forms in which `path` may be stored: a scan does not resolve the links that it meets."""
    forms = {canonical(path), _as_on_disk(os.path.abspath(os.path.expanduser(path)))}
    if not os.path.lexists(canonical(path)):  # so the disk cannot tell how it is written
        forms |= {unicodedata.normalize(kind, form) for form in forms for kind in ("NFC", "NFD")}
    return forms


def normal(text: str) -> str:
    """The form in which names are compared: macOS stores accents apart, and keyboards do not."""
    return unicodedata.normalize("NFC", text)


def _as_on_disk(path: str) -> str:
    folder, name = os.path.split(path)
    if path.isascii() or folder == path:
        return path
    folder = _as_on_disk(folder)
    if not name.isascii():
        with suppress(OSError, ValueError):
            if name not in (names := os.listdir(folder or os.curdir)):
                name = next((each for each in names if normal(each) == normal(name)), name)
    return os.path.join(folder, name)


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def subtree(path: str) -> tuple[bytes, bytes, bytes]:
    prefix = os.fsencode(os.path.join(path, ""))
    return os.fsencode(path), prefix, prefix[:-1] + bytes([prefix[-1] + 1])


def ancestors(path: str) -> list[str]:
    """The folders above `path`, nearest first."""
    above = []
    while (parent := os.path.dirname(path)) != path:
        above.append(path := parent)
    return above


def readable(path: AnyPath) -> str:
    """`path` as valid Unicode, for showing. Bytes that are not UTF-8 become U+FFFD."""
    return os.fsencode(path).decode("utf-8", "replace")


def listed(paths: AnyPath | Iterable[AnyPath]) -> list[AnyPath]:
    """One path or several, as a list. An empty one, meaning the working folder, is refused."""
    several: list[AnyPath] = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if any(not os.fspath(path).strip() or "\0" in os.fspath(path) for path in several):
        raise InputError("A path is empty or holds a NUL character.")
    return several
