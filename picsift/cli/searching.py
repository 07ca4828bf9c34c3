"""`picsift search`."""

from datetime import timedelta
from typing import Literal

import click

from picsift.cli.options import with_filter, with_library
from picsift.cli.output import line, note, notes, print_json
from picsift.cli.pipes import paths_options, print_paths, with_piped_picture
from picsift.cli.progress_bar import progress_bar
from picsift.library import Filter, Library, typed_weights
from picsift.store.queries import checked_box
from picsift.wording import counted


@click.command()
@click.argument("text", nargs=-1)
@click.option("--and", "more", multiple=True, metavar="TEXT", help="Another thing to look for.")
@click.option("--like", multiple=True, metavar="PHOTO", help="A photo to resemble.")
@click.option("--crop", metavar="L,T,R,B", help="Only this part of --like, as fractions of it.")
@click.option(
    "--not", "avoid", multiple=True, metavar="TEXT", help="Leave out photos that show this."
)
@click.option("--unlike", multiple=True, metavar="PHOTO", help="A photo to differ from.")
@click.option("--matches", is_flag=True, help="Only photos that show the text, possibly none.")
@click.option("--possible", is_flag=True, help="The matches, and then the possible ones.")
@click.option("--sort", type=click.Choice(["fit", "date"]), default="fit", show_default=True)
@click.option("--limit", type=int, help="How many.  [default: 20, or all matches]")
@click.option("--offset", type=int, default=0, help="How many to pass over first.")
@click.option("--missing", is_flag=True, help="Include photos whose files are missing.")
@paths_options
@with_library
@with_filter
def search(
    library: Library,
    text: tuple[str, ...],
    more: tuple[str, ...],
    like: tuple[str, ...],
    crop: str | None,
    avoid: tuple[str, ...],
    unlike: tuple[str, ...],
    matches: bool,
    possible: bool,
    sort: Literal["fit", "date"],
    limit: int | None,
    offset: int,
    paths_only: bool,
    null: bool,
    where: Filter,
    as_json: bool,
) -> None:
    """Find photos by TEXT, by other photos, or by filters alone.

    End a text or photo with ^2 to give it twice the weight. With `--like -`, standard input
    has the picture or its path.
    """
    by_filters_alone = not (text or more or like or avoid or unlike)  # so all that pass match
    with with_piped_picture(like) as liked, progress_bar() as progress:
        hits = library.search(
            typed_weights([" ".join(text), *more]),
            like=typed_weights(liked),
            avoid=typed_weights(avoid),
            unlike=typed_weights(unlike),
            crop=None if crop is None else checked_box(crop),
            where=where,
            matches=matches or by_filters_alone,
            possible=possible,
            sort=sort,
            limit=limit,
            offset=offset,
            progress=progress,
        )
    notes(hits.notes)
    if hits.total:
        shown = f"{len(hits):,} of " if len(hits) < hits.total else ""
        note(f"{shown}{counted(hits.total, 'match', 'matches')}.")
    elif not hits and matches and not possible:
        note("No photo is a clear match. Use --possible to see the less sure ones.")
    elif not hits:
        note("Nothing matches.")
    if paths_only or null:
        print_paths((hit.path for hit in hits), null=null, as_json=as_json)
        return
    if as_json:
        print_json([hit.record() for hit in hits])
        return
    for hit in hits:
        moment = "" if hit.at is None else f"  at {timedelta(seconds=int(hit.at))}"
        line(f"{hit.score:6.3f}{'?' if hit.match == 'possible' else ' '} {hit.path}{moment}")
