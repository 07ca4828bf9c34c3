"""Select the photos that an editing command acts on, and report the change."""

import os
from collections.abc import Sequence
from dataclasses import replace

import click

from picsift.cli.output import print_outcome
from picsift.cli.pipes import with_piped
from picsift.errors import InputError
from picsift.library import Filter, Library, Undoable
from picsift.wording import as_done

photos_argument = click.argument("photos", nargs=-1)


def chosen_photos(
    library: Library, paths: Sequence[str], where: Filter, *, hidden: bool = False
) -> Sequence[str | int]:
    """Return `paths`, where "-" reads standard input, or the ids of the photos that pass `where`.

    With `hidden`, the filter looks among the hidden photos.
    """
    if bool(paths) == (where != Filter()):
        raise click.UsageError("Name the photos, or else choose them by filters such as --folder.")
    if folder := next(filter(os.path.isdir, paths), None):
        raise InputError(f"{folder} is a folder: choose its photos with --folder.")
    if paths:
        return with_piped(paths)
    found = library.browse(where=replace(where, hidden="only") if hidden else where, limit=-1)
    if not found:
        raise InputError("No photo passes the filters.")
    return [file.id for file in found]


def report(step: Undoable, as_json: bool) -> None:
    message = f"{as_done(step.title)} `picsift undo` takes it back." if step.id else "No change."
    print_outcome(step.record(), message, as_json)
