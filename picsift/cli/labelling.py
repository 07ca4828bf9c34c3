"""`picsift classify`, `picsift labels`, `picsift undo` and `picsift export`."""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import click

from picsift.cli.options import with_library
from picsift.cli.output import line, note, notes, print_json, print_outcome
from picsift.cli.pipes import STANDARD_INPUT, with_piped, with_piped_picture
from picsift.cli.progress_bar import progress_bar
from picsift.exports import label_tables
from picsift.exports.label_exporter import Format
from picsift.labels.label_lists import read_labels
from picsift.library import Labelled, Library
from picsift.wording import counted

BAR = 20
BARS = 3


@click.command()
@click.argument("paths", nargs=-1)
@click.option("--label", "typed", multiple=True, metavar="TEXT", help="NAME, or NAME | PROMPT | …")
@click.option("--labels", "file", metavar="FILE", help="A file with one label a line.")
@click.option("--template", "templates", multiple=True, metavar="TEXT", help="Such as 'a {} logo'.")
@click.option("--examples", metavar="FOLDER", help="Photos to learn from, one subfolder a label.")
@click.option("--multi", is_flag=True, help="Give every label that applies.")
@click.option("--allow-none", is_flag=True, help="Give no label where none fits.")
@click.option("--save", metavar="SET", help="Keep the labels, and apply them to new photos.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@with_library
def classify(
    library: Library,
    paths: tuple[str, ...],
    typed: tuple[str, ...],
    file: str | None,
    save: str | None,
    as_csv: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Label the photos at PATHS, or else the library's.

    With -, standard input has the paths, or one picture.
    """
    if as_csv and as_json:
        raise click.UsageError("Choose --csv or --json, not both.")
    if paths and save is not None:
        raise click.UsageError("--save labels the library, so it takes no PATHS.")
    chosen = [*typed, *(read_labels(file) if file else ())]
    photos: Sequence[Labelled]
    with with_piped_picture(paths) as named, progress_bar() as progress:
        if save is None:
            photos = results = library.classify(chosen, named or None, progress=progress, **options)
            notes(results.notes)
        else:
            library.save_labels(save, chosen, progress=progress, **options)
            photos = library.labelled(save)
    if STANDARD_INPUT in paths:  # a piped picture's temporary file is gone by now
        piped = Path(STANDARD_INPUT)
        photos = [each if each.path.exists() else replace(each, path=piped) for each in photos]
    if as_csv:
        sys.stdout.write(label_tables.as_csv(photos, multi=options["multi"]).replace("\r\n", "\n"))
    else:
        _print(photos, as_json=as_json)


@click.group()
def labels() -> None:
    """Review and correct saved label sets."""


@labels.command("list")
@with_library
def list_sets(library: Library, as_json: bool) -> None:
    """List the sets, and how many files have each label."""
    sets = {}
    for saved in library.label_sets():
        counts = Counter(label for each in library.labelled(saved.name) for label in each.labels)
        sets[saved.name] = {label.name: counts[label.name] for label in saved.labels}
    if as_json:
        print_json([{"name": name, "labels": files} for name, files in sets.items()])
        return
    if not sets:
        note("There are no label sets yet: save one with `picsift classify --save`.")
    for name, files in sets.items():
        line(name)
        for label, number in files.items():
            line(f"{number:9,}  {label}")


@labels.command()
@click.argument("name", metavar="SET")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
@with_library
def review(library: Library, name: str, limit: int, as_json: bool) -> None:
    """Show the photos that the set is least sure of."""
    _print(library.review(name, limit), as_json=as_json)


@labels.command()
@click.argument("name", metavar="SET")
@click.argument("photos", nargs=-1, required=True)
@click.option("--label", "chosen", multiple=True, metavar="TEXT", help="The right label.")
@click.option("--none", is_flag=True, help="No label of the set applies.")
@with_library
def confirm(
    library: Library,
    name: str,
    photos: tuple[str, ...],
    chosen: tuple[str, ...],
    none: bool,
    as_json: bool,
) -> None:
    """Give PHOTOS their right label. The set learns from it, and never overwrites it."""
    if bool(chosen) == none:
        raise click.UsageError("Give either --label or --none.")
    named = with_piped(photos)
    with progress_bar() as progress:
        library.confirm(name, named, chosen, progress=progress)
    print_outcome({"confirmed": len(named)}, f"Confirmed {counted(len(named), 'photo')}.", as_json)


@labels.command()
@click.argument("name", metavar="SET")
@click.argument("names", nargs=-1, metavar="[LABEL] NEW_NAME")
@with_library
def rename(library: Library, name: str, names: tuple[str, ...], as_json: bool) -> None:
    """Rename a label or a saved cluster, or else the set itself. Albums follow."""
    if len(names) not in (1, 2):
        raise click.UsageError("Give a label and its new name, or the set's new name alone.")
    *_, old, new = name, *names
    if len(names) == 2:
        library.rename_label(name, old, new)
    else:
        library.rename_set(name, new)
    print_outcome({"renamed": new}, f"Renamed “{old}” to “{new}”.", as_json)


@labels.command()
@click.argument("name", metavar="SET")
@click.argument("label", required=False)
@with_library
def remove(library: Library, name: str, label: str | None, as_json: bool) -> None:
    """Remove a label, or else the whole set, with what was confirmed for it."""
    with progress_bar() as progress:
        library.remove_labels(name, label, progress=progress)
    print_outcome(
        {"removed": label or name},
        f"Removed “{label or name}”. `picsift undo` brings it back.",
        as_json,
    )


@click.command()
@click.option("--list", "listing", is_flag=True, help="Only list what can be undone, latest first.")
@with_library
def undo(library: Library, listing: bool, as_json: bool) -> None:
    """Take back the last change to labels, groups, people, albums or photos."""
    if listing:
        titles = [step.title for step in library.undoable()]
        if as_json:
            print_json(titles)
        for title in () if as_json else titles:
            line(title)
    else:
        title = library.undo().title
        print_outcome({"undone": title}, f"Undid {title}.", as_json)


@click.command()
@click.argument("name", metavar="SET")
@click.argument("format", type=click.Choice(get_args(Format), False))
@click.argument("to", required=False)
@click.option("--table", metavar="FILE", help="For the format table: the one to make a copy of.")
@with_library
def export(
    library: Library, name: str, format: Format, to: str | None, table: str | None, as_json: bool
) -> None:
    """Write a label set as a table, into a copy of yours, as folders, or as XMP sidecars."""
    with progress_bar() as progress:
        written = library.export(name, format, to, table=table, progress=progress)
    notes(written.notes)
    print_outcome(written, f"Wrote {counted(len(written), 'file')}.", as_json)
    if format == "xmp" and written.notes:  # some sidecars were not written
        raise click.exceptions.Exit(1)


def _print(photos: Sequence[Labelled], *, as_json: bool) -> None:
    if as_json:
        print_json([photo.record() for photo in photos])
        return
    for photo in photos:
        line(f"{photo.path}: {' | '.join(photo.labels) or '(no label)'}")
        for label, probability in photo.top[: max(BARS, len(photo.labels))]:
            line(f"  {'█' * round(probability * BAR):·<{BAR}} {probability:4.0%}  {label}")
