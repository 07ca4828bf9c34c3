"""How a path that a user typed relates to the paths in the catalogue."""

import os
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from picsift.errors import InputError

AnyPath = str | os.PathLike[str]

# Matches a path and all below it, given `subtree(path)`. Unlike LIKE, no character is special.
IN_SUBTREE = "(path = ? OR (path >= ? AND path < ?))"


def canonical(path: AnyPath) -> str:
    """Make a path absolute and resolve links to folders. A link to a file keeps its own name."""
    typed = _as_on_disk(os.path.expanduser(path))
    if os.path.isdir(typed):
        return os.path.realpath(typed)
    folder, name = os.path.split(os.path.abspath(typed))
    return os.path.join(os.path.realpath(folder), name)


def spellings(path: AnyPath) -> set[str]:
    """Return the forms in which `path` may be stored, since a scan does not resolve links."""
    forms = {canonical(path), _as_on_disk(os.path.abspath(os.path.expanduser(path)))}
    if not os.path.lexists(canonical(path)):  # so the disk cannot tell how it is written
        forms |= {unicodedata.normalize(kind, form) for form in forms for kind in ("NFC", "NFD")}
    return forms


def normal(text: str) -> str:
    """Normalise a name to NFC for comparing. macOS stores accents decomposed, unlike typed text."""
    return unicodedata.normalize("NFC", text)


def caseless(name: str) -> str:
    """Return the form in which names are compared: trimmed, case-folded and in NFC."""
    return normal(name.strip()).casefold()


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
    """Return the folders above `path`, nearest first."""
    parent = os.path.dirname(path)
    return [] if parent == path else [*_with_ancestors(parent)]


@lru_cache(maxsize=64)  # an import asks several times for each file, and files share folders
def _with_ancestors(folder: str) -> tuple[str, ...]:
    found = [folder]
    while (parent := os.path.dirname(found[-1])) != found[-1]:
        found.append(parent)
    return tuple(found)


def readable(path: AnyPath) -> str:
    """Return `path` as valid Unicode, for display. Bytes that are not UTF-8 become U+FFFD."""
    return os.fsencode(path).decode("utf-8", "replace")


def listed(paths: AnyPath | Iterable[AnyPath]) -> list[AnyPath]:
    """Return one path or several as a list. Refuse an empty one, which means the working folder."""
    several: list[AnyPath] = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if any(not os.fspath(path).strip() or "\0" in os.fspath(path) for path in several):
        raise InputError("A path is empty or holds a NUL character.")
    return several
