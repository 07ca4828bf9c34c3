"""`picsift timeline`, `picsift stacks` and `picsift home`."""

from collections.abc import Sequence

import click

from picsift.cli.options import with_filter, with_library
from picsift.cli.output import line, note, notes, print_json, print_outcome
from picsift.cli.progress_bar import progress_bar
from picsift.library import Filter, Library, Stack


@click.command()
@click.option("--start", metavar="DATE", help="Begin with this year, month or day, or “undated”.")
@click.option("--months", is_flag=True, help="Count the photos of each month instead.")
@click.option("--limit", type=int, default=100, show_default=True, help="How many stacks.")
@click.option("--offset", type=int, default=0, help="How many to pass over first.")
@with_library
@with_filter
def timeline(
    library: Library,
    start: str | None,
    months: bool,
    limit: int,
    offset: int,
    where: Filter,
    as_json: bool,
) -> None:
    """List photos by date, newest first. A burst, or an original with its edits, is one entry."""
    if not months:
        stacks = library.timeline(where=where, start=start, limit=limit, offset=offset)
        notes(stacks.notes)
        _print(stacks, "There are no such photos.", as_json=as_json)
    elif as_json:
        print_json(library.months(where=where))
    else:
        for month in library.months(where=where):
            line(f"{month.month}  {month.count:7,}")


@click.command()
@click.option("--top", metavar="PHOTO", help="Put this photo on top of its stack.")
@with_library
@with_filter
def stacks(library: Library, top: str | None, where: Filter, as_json: bool) -> None:
    """List the bursts and the originals with their edits, each with its best photo first."""
    if top is None:
        found = [each for each in library.timeline(where=where, limit=None) if each.photos[1:]]
        _print(found, "There are no stacks.", as_json=as_json)
        return
    library.put_on_top(top)
    print_outcome({"top": top}, f"{top} is now on top. `picsift undo` takes that back.", as_json)


@click.command()
@with_library
def home(library: Library, as_json: bool) -> None:
    """Show this day in earlier years, the latest trips, and searches to try."""
    with progress_bar() as progress:
        found = library.highlights(progress=progress)
    if as_json:
        print_json([each.record() for each in found])
        return
    if not found:
        note("There is nothing to show today.")
    for each in found:
        line(f"{each.kind.capitalize()}: {each.title}")
        for photo in each.photos:
            line(f"  {photo.path}")


def _print(found: Sequence[Stack], if_none: str, *, as_json: bool) -> None:
    if not found:
        note(if_none)
    if as_json:
        print_json([stack.record() for stack in found])
        return
    for stack in found:
        line(f"{stack.taken_at or ''!s:19}  {stack.top.path}")
        for photo in stack.photos[1:]:
            line(f"{'+':>19}  {photo.path}")
