"""`picsift enrol`, `picsift reject`, `picsift verify` and `picsift identify`."""

from collections.abc import Callable, Iterable
from typing import Any

import click

from picsift.cli.options import with_library
from picsift.cli.output import line, note, notes, print_json
from picsift.cli.progress_bar import progress_bar
from picsift.library import FALSE_ACCEPTS, GROUPS, Library, Threshold, parse_rate
from picsift.wording import counted

rate_option = click.option(
    "--false-accepts",
    type=parse_rate,
    default=f"{FALSE_ACCEPTS:.0%}",
    show_default=True,
    metavar="RATE",
    help="The share of different things to let pass. Few groups can only aim at it.",
)
set_option = click.option(
    "--set", "among", default=GROUPS, show_default=True, help="The label set of the groups."
)
faces_option = click.option("--faces", is_flag=True, help="Go by faces, and the people's names.")


@click.command()
@click.argument("group", required=False)
@click.argument("photos", nargs=-1)
@click.option("--folders", metavar="DIR", help="Enrol each subfolder as a group of its name.")
@set_option
@with_library
def enrol(
    library: Library,
    group: str | None,
    photos: tuple[str, ...],
    folders: str | None,
    among: str,
    as_json: bool,
) -> None:
    """Say that PHOTOS show GROUP, for `identify`. With neither, list the groups."""
    if folders and group is not None:
        raise click.UsageError("Give either GROUP and PHOTOS, or --folders.")
    if folders or group is not None:
        with progress_bar() as progress:
            if folders:
                notes(library.enrol_folders(folders, into=among, progress=progress).notes)
            else:
                notes(library.enrol(group or "", photos, into=among, progress=progress).notes)
    groups = library.groups(among)
    if not groups:
        note("No groups are enrolled yet: name one, and a few of its photos.")
    if as_json:
        print_json([{"name": each.name, "photos": len(each.photo_ids)} for each in groups])
        return
    for each in groups:
        line(f"{counted(len(each.photo_ids), 'photo'):>14}  {each.name}")


@click.command()
@click.argument("group")
@click.argument("photos", nargs=-1, required=True)
@set_option
@with_library
def reject(
    library: Library, group: str, photos: tuple[str, ...], among: str, as_json: bool
) -> None:
    """Say that PHOTOS do not show GROUP. Others like them stay out of it too."""
    count = library.reject(group, photos, among=among).photos
    if as_json:
        print_json({"rejected": count})
    elif count:
        line(f"Marked {counted(count, 'photo')} as not “{group}”.")
    else:
        line(f"Nothing changed: each was marked as not “{group}” already.")


@click.command()
@click.argument("first", metavar="PHOTO")
@click.argument("second", metavar="PHOTO")
@faces_option
@rate_option
@set_option
@with_library
def verify(library: Library, first: str, second: str, as_json: bool, **options: Any) -> None:
    """Say whether two photos show the same thing."""
    with progress_bar() as progress:
        ask = _things_or_faces(library.verify, library.verify_faces, options)
        answer = ask(first, second, progress=progress, **options)
    notes(answer.notes)
    if as_json:
        print_json(answer)
        return
    line(f"{'Same' if answer.same else 'Different'}: {answer.reason}.")
    if not answer.groups:
        print_trade_off(answer.trade_off)


@click.command()
@click.argument("paths", nargs=-1)
@faces_option
@rate_option
@set_option
@with_library
def identify(library: Library, paths: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Name the enrolled group of the photos at PATHS, or else of the library's."""
    with progress_bar() as progress:
        ask = _things_or_faces(library.identify, library.identify_faces, options)
        found = ask(paths or None, progress=progress, **options)
    notes(found.notes)
    if as_json:
        print_json(found)
        return
    for each in found:
        answer = each.group or f"unknown (nearest: {each.nearest})"
        line(f"{each.score:6.3f}  {each.path}: {answer}")


def _things_or_faces(
    of_things: Callable[..., Any], of_faces: Callable[..., Any], options: dict[str, Any]
) -> Callable[..., Any]:
    if not options.pop("faces"):
        return of_things
    if options.pop("among") != GROUPS:
        raise click.UsageError("Give either --faces or --set.")
    return of_faces


def print_trade_off(thresholds: Iterable[Threshold]) -> None:
    line("false accepts   threshold   same things accepted")
    for each in thresholds:
        passed = "" if each.true_accepts is None else f"{each.true_accepts:.1%}"
        line(f"{each.false_accepts:13.2%}{each.score:12.3f}{passed:>23}")
