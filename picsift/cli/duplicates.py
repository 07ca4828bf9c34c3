"""`picsift duplicates`."""

import sys
from collections.abc import Sequence

import click
from rich.filesize import decimal

from picsift.cli.options import with_library
from picsift.cli.output import line, note, notes, print_json
from picsift.cli.progress_bar import progress_bar
from picsift.duplicates.finder import DuplicateKind
from picsift.library import Duplicates, Library, Spare
from picsift.wording import counted


@click.command()
@click.option("--trash", is_flag=True, help="List the spare copies, and offer to trash them.")
@click.option(
    "--only",
    "kinds",
    multiple=True,
    type=click.Choice(["exact", "copy", "similar"]),
    help="Only this kind.  [default: all are listed; exact and copy are trashed]",
)
@click.option("--keep", multiple=True, metavar="FILE", help="Keep this one of its group instead.")
@click.option("--yes", is_flag=True, help="With --trash, do not ask.")
@with_library
def duplicates(
    library: Library,
    trash: bool,
    kinds: tuple[DuplicateKind, ...],
    keep: tuple[str, ...],
    yes: bool,
    as_json: bool,
) -> None:
    """List identical files, copies and bursts, the one to keep first."""
    with progress_bar() as progress:
        groups = library.duplicates(progress=progress)
    spare_kinds = kinds or ("exact", "copy")
    spares = library.spares(groups, kinds=spare_kinds, keep=keep)
    if "copy" in spare_kinds and any(each.unclear for each in groups):
        offered = library.spares(groups, kinds=spare_kinds, keep=keep, unclear=True)
        for spare in (each for each in offered if each.unclear):
            note(f"{spare.path} or {spare.kept.path} may be the original: choose with --keep.")
    if trash:
        _trash(library, spares, yes=yes, as_json=as_json)
    else:
        _list([each for each in groups if each.kind in kinds or not kinds], spares, as_json=as_json)


def _list(groups: Sequence[Duplicates], spares: Sequence[Spare], *, as_json: bool) -> None:
    if as_json:
        print_json([group.record() for group in groups])
    for group in () if as_json else groups:
        line(group.kind)
        for photo in group.photos:
            line(f"  {photo.width}×{photo.height}  {photo.size / 1000:,.0f} kB  {photo.path}")
    if not groups:
        note("There are no duplicates.")
    elif spares:
        note(f"{_count_and_size(spares)} could go: --trash lists them, and asks.")


def _trash(library: Library, spares: Sequence[Spare], *, yes: bool, as_json: bool) -> None:
    show = note if as_json else line
    for spare in spares:
        show(f"{spare.path}  (keeping {spare.kept.path})")
    gone: Sequence[Spare] = ()
    question = f"Move {_count_and_size(spares)} to the trash?"
    if not spares:
        note("There are no spare copies.")
    elif yes or (sys.stdin.isatty() and click.confirm(question, err=True)):
        with progress_bar() as progress:
            gone = moved = library.trash(spares, progress=progress)
        notes(moved.notes)
        show(f"Moved {_count_and_size(moved)} to the trash.")
    else:
        note(f"Nothing was moved. With --yes, {_count_and_size(spares)} would go to the trash.")
    if as_json:
        trashed_paths = {spare.path for spare in gone}
        print_json([spare.record() | {"trashed": spare.path in trashed_paths} for spare in spares])


def _count_and_size(spares: Sequence[Spare]) -> str:
    return f"{counted(len(spares), 'file')} ({decimal(sum(each.file.size for each in spares))})"
