"""`picsift index` and `picsift forget`."""

import sys
from contextlib import redirect_stdout
from dataclasses import fields
from typing import Any

import click

from picsift.cli.options import with_library
from picsift.cli.output import line, notes, print_json, print_outcome
from picsift.cli.progress_bar import progress_bar
from picsift.library import IndexReport, Library
from picsift.tables import TableReading
from picsift.wording import counted


@click.command()
@click.argument("folders", nargs=-1)
@click.option("--exclude", multiple=True, metavar="GLOB", help="Pass this over, now and later.")
@click.option("--reset-exclusions", is_flag=True, help="Take in what was excluded or forgotten.")
@click.option("--quick", is_flag=True, help="Stop once all is searchable, before the other passes.")
@click.option("--thorough", is_flag=True, help="Also take a closer look, to find small things.")
@click.option("--reread", is_flag=True, help="Read even the files that seem unchanged.")
@click.option("--download", is_flag=True, help="Fetch the files that are kept in the cloud.")
@click.option("--ray", metavar="ADDRESS", help="Decode and embed on this Ray cluster.")
@click.option("--photo-column", metavar="NAME", help="A table's column that names the photos.")
@click.option("--caption-column", metavar="NAME", help="Its column of captions.")
@click.option("--label-column", metavar="NAME", help="A column to filter by, however many values.")
@click.option("--split-column", metavar="NAME", help="Its column of train, val and test.")
@click.option("--photos", metavar="DIR", help="Its photos' folder, if not the table's own.")
@with_library
def index(library: Library, folders: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Add the photos and videos in FOLDERS or in a table, or rescan the library's folders."""
    reading = {field.name: options.pop(field.name) for field in fields(TableReading)}
    options["table"] = TableReading(**reading) if any(reading.values()) else None
    # Ray prints news of its nodes on standard output.
    with redirect_stdout(sys.stderr), progress_bar() as progress:
        report = library.index(folders or None, progress=progress, **options)
    print_report(report, as_json=as_json)


@click.command()
@click.argument("paths", nargs=-1, required=True)
@with_library
def forget(library: Library, paths: tuple[str, ...], as_json: bool) -> None:
    """Take photos or folders out of the library. No file is deleted."""
    forgotten = library.forget(paths)
    print_outcome({"forgotten": forgotten}, f"Forgot {counted(forgotten, 'file')}.", as_json)


def print_report(report: IndexReport, *, as_json: bool) -> None:
    notes(report.notes)
    if as_json:
        print_json(report)
        return
    for skipped in report.skipped:
        line(f"Skipped {skipped.path}: {skipped.reason}")
    line(
        f"{report.added:,} added, {report.moved:,} moved, {report.unchanged:,} unchanged, "
        f"{report.missing:,} missing, {len(report.skipped):,} skipped."
    )
    if report.first_look:
        photos = counted(report.first_look, "photo")
        line(f"Took a first look at {photos}; `picsift index` finishes them, for better results.")
    if report.in_cloud:
        line(f"Left {counted(report.in_cloud, 'file')} in the cloud; --download fetches them.")
    if report.excluded:
        line(f"Passed over {counted(report.excluded, 'excluded or forgotten path')}.")
