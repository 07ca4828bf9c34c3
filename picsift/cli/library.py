"""`picsift list`, `picsift status`, `picsift passes` and `picsift model`."""

from dataclasses import asdict

import click

from picsift.cli.indexing import print_report
from picsift.cli.options import with_filter, with_library
from picsift.cli.output import line, note, notes, print_json
from picsift.cli.pipes import paths_options, print_paths
from picsift.cli.progress_bar import progress_bar
from picsift.library import Filter, Library
from picsift.wording import counted


@click.command("list")
@click.option("--missing", is_flag=True, help="Include photos whose files are missing.")
@paths_options
@with_library
@with_filter
def list_photos(
    library: Library, paths_only: bool, null: bool, where: Filter, as_json: bool
) -> None:
    """List the library's photos."""
    photos = library.photos(where=where)
    notes(photos.notes)
    if not photos:
        empty = "The library has no photos to list: index a folder first."
        note("No photo passes the filters." if library.status().photos else empty)
    if paths_only or null:
        print_paths((photo.path for photo in photos), null=null, as_json=as_json)
        return
    if as_json:
        print_json([photo.record() for photo in photos])
        return
    for photo in photos:
        size, taken = f"{photo.width}×{photo.height}", str(photo.taken_at or "")
        line(f"{size:>11}  {taken:19}  {photo.path}{'  (missing)' if photo.missing else ''}")


@click.command()
@with_library
def status(library: Library, as_json: bool) -> None:
    """Show what the library holds and where it is."""
    state, disk_use = library.status(), library.disk_use(roughly=True)
    if as_json:
        print_json(asdict(state) | {"bytes": disk_use})
        return
    line(f"Library   {state.library} ({disk_use / 1e6:,.0f} MB)")
    line(f"Model     {state.model}")
    line(f"Photos    {state.photos:,} in {counted(state.files, 'file')}, {state.missing:,} missing")
    if state.hidden:
        line(f"Hidden    {counted(state.hidden, 'photo')}")
    for folder in state.folders:
        line(f"Follows   {folder}")
    for path, glob in state.exclusions:
        line(f"Excludes  {glob} in {path}" if glob else f"Forgot    {path}")
    if state.forgotten:
        line(f"Forgot    {counted(state.forgotten, 'single file')}")


@click.command()
@click.argument("name", required=False)
@click.argument("state", type=click.Choice(["on", "off"], False), required=False)
@with_library
def passes(library: Library, name: str | None, state: str | None, as_json: bool) -> None:
    """List what `index` does after photos are searchable, or turn the pass NAME on or off."""
    if name is not None:
        if state is None:
            raise click.UsageError("Say on or off.")
        library.turn(name, state == "on")
    if as_json:
        print_json(library.passes())
        return
    for each in library.passes():
        line(f"{each.name:8}{'on' if each.on else 'off':5}{each.about}")


@click.command()
@click.argument("name", required=False)
@with_library
def model(library: Library, name: str | None, as_json: bool) -> None:
    """List the library's models, or switch it to the model NAME.

    Switching embeds only the photos that the model has no vectors for.
    """
    if name is not None:
        with progress_bar() as progress:
            report = library.use_model(name, progress=progress)
        print_report(report, as_json=as_json)
        note(f"The library now uses {library.status().model}.")
    elif as_json:
        print_json(library.models())
    else:
        for known in library.models():
            mark = "*" if known.current else " "
            line(f"{mark} {known.name}  ({counted(known.photos, 'photo')})")
