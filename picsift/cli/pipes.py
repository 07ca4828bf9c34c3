"""Read paths and pictures from standard input, and print paths for other programs."""

import codecs
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from picsift.cli.options import Command
from picsift.cli.output import line, note, print_json
from picsift.errors import InputError, UnreadablePhoto
from picsift.partial_files import scratch_folder
from picsift.photos import MAX_FILE_BYTES

STANDARD_INPUT = "-"


def paths_options(command: Command) -> Command:
    """Add --paths and -0. The command gets them as `paths_only` and `null`."""
    null = click.option("-0", "--null", is_flag=True, help="As --paths, but for `xargs -0`.")
    paths = click.option("--paths", "paths_only", is_flag=True, help="Print only one path a line.")
    return paths(null(command))


def print_paths(paths: Iterable[Path], *, null: bool, as_json: bool) -> None:
    if null and as_json:
        raise click.UsageError("Choose -0 or --json, not both.")
    if as_json:
        print_json(list(paths))
        return
    for path in map(str, paths):
        if null:
            sys.stdout.buffer.write(os.fsencode(path) + b"\0")
        elif sys.stdout.isatty():
            line(path)
        elif "\n" in path or "\r" in path:  # the reader would take it for two other files
            note(f"{path} is left out, because its name has a line break: use -0.")
        else:
            print(path)


def with_piped(paths: Sequence[str]) -> list[str]:
    """Return `paths`, with those on standard input in place of "-"."""
    return _replaced(paths, _paths_in(_read()) if STANDARD_INPUT in paths else [])


@contextmanager
def with_piped_picture(paths: Sequence[str]) -> Iterator[list[str]]:
    """Work like `with_piped`, but also accept a picture, which is kept until the block ends."""
    data = _read() if STANDARD_INPUT in paths else None
    if data is None or not _is_picture(data):
        yield _replaced(paths, [] if data is None else _paths_in(data))
        return
    with scratch_folder() as folder:
        (picture := folder / "standard input").write_bytes(data)
        yield _replaced(paths, [str(picture)])


def _replaced(paths: Sequence[str], piped: list[str]) -> list[str]:
    return [each for path in paths for each in (piped if path == STANDARD_INPUT else [path])]


def _read() -> bytes:
    data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"Standard input can have at most {MAX_FILE_BYTES / 1e9:g} GB.")
    return data


def _is_picture(data: bytes) -> bool:
    from picsift.photos.formats.detection import format_of

    try:
        return bool(format_of(data))
    except UnreadablePhoto:
        return False


def _paths_in(data: bytes) -> list[str]:
    """Parse paths separated by lines or NULs. Raise on an empty list, which would mean all."""
    if _is_picture(data):
        raise InputError("Standard input is a picture, and this takes a list of paths.")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # as PowerShell saves a list
        data = data.decode("utf-16", errors="replace").encode()
    data = data.removeprefix(codecs.BOM_UTF8)
    if b"\0\0" in data:
        raise InputError("Standard input is neither a list of paths nor a still picture.")
    if b"\0" in data:
        paths = [os.fsdecode(name) for name in data.split(b"\0") if name.strip()]
    else:
        paths = [_path_in(os.fsdecode(name)) for name in data.splitlines() if name.strip()]
    if not paths:
        raise InputError("Standard input names no photos.")
    return paths


def _path_in(text: str) -> str:
    """Return the path on a line. Spaces and quotes around it count only if the file has them."""
    bare = text.strip().strip('"')  # Windows copies a path in quotes
    return bare if not os.path.lexists(text) and os.path.lexists(bare) else text
