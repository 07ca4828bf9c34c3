"""Find the files that a table names, though it may have been written on another computer."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

_NOT_PHOTOS = (".txt", ".caption", ".json", ".xmp", ".aae", ".csv", ".tsv", ".xlsx")
_WEB_ADDRESS = re.compile(r"(?:https?:|ftp:)?//[^/]+\.[^/]+/([^?#]*)", re.IGNORECASE)
# Shopify adds this to the name of an upload that it has seen before.
_UPLOAD_MARK = re.compile(r"_[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")
_DEPTH = 3  # how many folder levels are searched for the file of a URL

_FoldersByName = dict[str, list[Path]]  # maps a normalised file name to the folders that have it


def is_web_address(name: str) -> bool:
    return _WEB_ADDRESS.match(name) is not None


def locate(names: Sequence[str], folder: Path, *, near: Sequence[Path] = ()) -> list[list[Path]]:
    """Return the files that each name may mean: one, none, or several if it is ambiguous.

    Names are relative to `folder`. Only if none is found there are they tried against its parent,
    and the subfolders of it and of `near`. Otherwise a missing photo's caption could go to another
    file of the same name. A URL stands for a local file of its name, and is never fetched.
    """
    finder = _FileFinder()
    found = [finder.find(name, folder) for name in names]
    if any(found):
        return found
    bases = defaultdict(list)
    inner = (sub for root in (folder, *near) for sub in finder.folders_in(root))
    for base in dict.fromkeys((folder.parent, *inner)):
        for key in finder.listing(base):
            # From the parent, only a path that leads back into the folder is meant.
            if base != folder.parent or near or key == _key(folder.name):
                bases[key].append(base)
    return [
        [path for base in bases[_key(parts[0])] for path in finder.walk(base, parts)]
        if parts
        else []
        for parts in map(_parts, names)
    ]


def namesakes(names: Sequence[str], folders: Iterable[Path]) -> list[list[Path]]:
    """Return the files in `folders` that each name may mean, matching by file name alone."""
    finder = _FileFinder()
    holders = finder.holders(folders)
    return [finder.by_name(name, holders) for name in names]


def without_partial_copies(names: Sequence[str], found: list[list[Path]]) -> list[list[Path]]:
    """Drop candidates in a folder that holds only a subset of another candidate folder's names.

    A name in several rows stays ambiguous: it may be train/1.jpg in one and test/1.jpg in the next.
    """
    rows, held = Counter(names), defaultdict[Path, set[str]](set)
    for name, paths in zip(names, found, strict=True) if any(p[1:] for p in found) else ():
        for path in paths:
            held[path.parent].add(name)
    is_subset = cache(lambda folder, of: held[folder] < held[of])
    return [
        [p for p in paths if not any(is_subset(p.parent, other.parent) for other in paths)]
        if paths[1:] and rows[name] == 1
        else paths
        for name, paths in zip(names, found, strict=True)
    ]


class _FileFinder:
    """A cache of folder listings that ignores case and Unicode form, as Windows and macOS do."""

    def __init__(self) -> None:
        self._listings: dict[Path, dict[str, list[str]]] = {}
        self._trees: dict[Path, _FoldersByName] = {}

    def find(self, name: str, folder: Path) -> list[Path]:
        if is_web_address(name):
            return self.by_name(name, self.tree(folder))
        if name.startswith("file://"):
            name = unquote(name.removeprefix("file://"))
        parts = _parts(name)
        if not PureWindowsPath(name).root:
            return self.walk(folder, parts) or self.walk(folder, [name])
        if os.path.isfile(name):
            return [Path(os.path.abspath(name))]
        # The folder has moved, so use the longest ending of the absolute path that exists here.
        endings = (self.walk(folder, parts[start:]) for start in range(len(parts)))
        return next(filter(None, endings), [])

    def tree(self, folder: Path) -> _FoldersByName:
        if folder not in self._trees:
            levels = [[folder]]
            for _ in range(_DEPTH):
                levels.append([sub for each in levels[-1] for sub in self.folders_in(each)])
            self._trees[folder] = self.holders(each for level in levels for each in level)
        return self._trees[folder]

    def holders(self, folders: Iterable[Path]) -> _FoldersByName:
        holders = defaultdict(list)
        for folder in folders:
            for key in self.listing(folder):
                holders[key].append(folder)
        return holders

    def by_name(self, name: str, holders: _FoldersByName) -> list[Path]:
        """Return the files named like the end of a path or URL. A URL's extension may differ."""
        address = _WEB_ADDRESS.match(name)
        parts = _parts(unquote(address[1]) if address else name)
        stem = os.path.splitext(parts[-1])[0] if parts else ""
        for name in (*parts[-1:], *((stem, _UPLOAD_MARK.sub("", stem)) if address else ())):
            places = holders.get(_key(name), [])
            # Of several files with this name, prefer those whose folder is named as in the table.
            places = [place for place in places if [place.name] == parts[-2:-1]] or places
            if found := [path for place in places for path in self.walk(place, [name])]:
                return found
        return []

    def walk(self, folder: Path, parts: Sequence[str]) -> list[Path]:
        if not parts:
            return [folder] if os.path.isfile(folder) else []
        if parts[0] == "..":
            return self.walk(folder.parent, parts[1:])
        names = self.listing(folder).get(_key(parts[0]), [])
        exact = [name for name in names if name == parts[0]]
        return [path for name in exact or names for path in self.walk(folder / name, parts[1:])]

    def listing(self, folder: Path) -> dict[str, list[str]]:
        """Return a folder's names by key. Photos are also listed by stem, for product codes."""
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            for name in _names_in(folder):
                text = os.fsencode(name).decode(errors="replace")  # whatever the locale
                stem, suffix = os.path.splitext(text)
                listing.setdefault(_key(text), []).append(name)
                if suffix and suffix.lower() not in _NOT_PHOTOS:
                    listing.setdefault(_key(stem), []).append(name)
        return self._listings[folder]

    def folders_in(self, folder: Path) -> list[Path]:
        paths = (folder / name for name in _names_in(folder) if not name.startswith((".", "@")))
        return [path for path in paths if os.path.isdir(path)]


def _names_in(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def _parts(name: str) -> list[str]:
    return [part for part in re.split(r"[\\/]", name) if part not in ("", ".")]


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
