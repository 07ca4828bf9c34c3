"""`picsift albums`."""

import click

from picsift.cli.options import with_library
from picsift.cli.output import line, note, print_json
from picsift.library import Library


@click.group()
def albums() -> None:
    """List, rename and remove albums."""


@albums.command("list")
@with_library
def list_albums(library: Library, as_json: bool) -> None:
    """List the albums' names."""
    names = list(library.saved_searches())
    if as_json:
        print_json(names)
        return
    if not names:
        note("There are no albums yet: save a search as one in the app.")
    for name in names:
        line(name)


@albums.command()
@click.argument("name")
@click.argument("new_name")
@with_library
def rename(library: Library, name: str, new_name: str, as_json: bool) -> None:
    """Give an album another name."""
    library.rename_search(name, new_name)
    if as_json:
        print_json({"renamed": new_name})
    else:
        line(f"Renamed “{name}” to “{new_name}”.")


@albums.command()
@click.argument("name")
@with_library
def remove(library: Library, name: str, as_json: bool) -> None:
    """Remove an album. Its photos stay."""
    library.remove_search(name)
    if as_json:
        print_json({"removed": name})
    else:
        line(f"Removed “{name}”. `picsift undo` brings it back.")
