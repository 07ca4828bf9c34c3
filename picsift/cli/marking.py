"""`picsift favourite`, `picsift hide`, `picsift correct` and `picsift export-corrections`."""

import click

from picsift.cli.choosing import chosen_photos, photos_argument, report
from picsift.cli.options import with_filter, with_library
from picsift.cli.output import print_written
from picsift.library import Filter, Library
from picsift.wording import counted


@click.command()
@photos_argument
@click.option("--off", is_flag=True, help="Take them out of the favourites.")
@with_library
@with_filter
def favourite(
    library: Library, photos: tuple[str, ...], off: bool, where: Filter, as_json: bool
) -> None:
    """Make the PHOTOS, or those that pass the filters, favourites.

    `picsift list --only favourites` lists them.
    """
    report(library.favourite(chosen_photos(library, photos, where), not off), as_json)


@click.command()
@photos_argument
@click.option("--off", is_flag=True, help="Show them again.")
@with_library
@with_filter
def hide(
    library: Library, photos: tuple[str, ...], off: bool, where: Filter, as_json: bool
) -> None:
    """Keep the PHOTOS, or those that pass the filters, out of all results.

    `picsift list --hidden only` lists them.
    """
    report(library.hide(chosen_photos(library, photos, where, hidden=off), not off), as_json)


@click.command()
@photos_argument
@click.option("--set-date", metavar="DATE", help="Such as “2019-07-14 15:30”, or a day or a year.")
@click.option("--shift", metavar="OFFSET", help="Move their dates, as in +1h30m or “-2 days”.")
@click.option("--set-place", metavar="PLACE", help="Such as “Paris, France” or “48.858, 2.294”.")
@click.option("--set-description", metavar="TEXT", help="An empty text removes the description.")
@click.option("--revert", is_flag=True, help="Go back to what their files say.")
@with_library
@with_filter
def correct(
    library: Library,
    photos: tuple[str, ...],
    set_date: str | None,
    shift: str | None,
    set_place: str | None,
    set_description: str | None,
    revert: bool,
    where: Filter,
    as_json: bool,
) -> None:
    """Correct the date, place or description of the PHOTOS, or of those that pass the filters.

    Their files are not changed.
    """
    if revert == any(each is not None for each in (set_date, shift, set_place, set_description)):
        raise click.UsageError(
            "Give --set-date, --shift, --set-place or --set-description, or else --revert."
        )
    chosen = chosen_photos(library, photos, where)
    if revert:
        step = library.revert(chosen)
    else:
        step = library.correct(
            chosen, date=set_date, shift=shift, place=set_place, description=set_description
        )
    report(step, as_json)


@click.command("export-corrections")
@with_library
def export_corrections(library: Library, as_json: bool) -> None:
    """Write corrected dates, places and descriptions to XMP sidecars beside the photos."""
    written = library.export_corrections()
    print_written(written, f"Wrote {counted(len(written), 'sidecar')}.", as_json)
