"""`picsift people`: find faces, and say who is who."""

from collections import defaultdict
from typing import Any

import click

from picsift.cli.options import with_library
from picsift.cli.output import line, note, notes, print_json, print_outcome, print_written
from picsift.cli.progress_bar import progress_bar
from picsift.library import Decision, Library, Person
from picsift.wording import counted

_OFF = "Faces are off in this library: `picsift people find` turns them on."
face_ids = click.argument("faces", metavar="FACE...", nargs=-1, required=True, type=int)


@click.group()
def people() -> None:
    """Find the people in the photos, and name them.

    A PERSON is a number from `list`, or a name. A FACE is a number from `list PERSON`.
    """


@people.command()
@with_library
def find(library: Library, as_json: bool) -> None:
    """Turn faces on for this library, and look for them."""
    if not library.face_status().on:
        notes(library.face_terms())
    with progress_bar() as progress:
        notes(library.find_people(progress=progress))
    found = library.people()
    several = sum(each.photos > 1 for each in found)
    message = f"Found {_people(len(found))}, {several:,} of them in more than one photo."
    print_outcome({"people": len(found), "in_several_photos": several}, message, as_json)


@people.command("list")
@click.argument("person", required=False)
@click.option("--hidden", is_flag=True, help="List those who are hidden.")
@with_library
def list_people(library: Library, person: str | None, hidden: bool, as_json: bool) -> None:
    """List the people, those most often seen first; or one PERSON's faces."""
    found = library.people(hidden=hidden) if person is None else [library.person(person)]
    if not library.face_status().on:
        note(_OFF)
    if as_json:
        print_json(_records(library, found))
    elif person is not None:
        for face in _records(library, found)[0]["faces"]:
            line(f"{face['id']:>8}  {face['path']}")
    else:
        shown = [each for each in found if each.name or each.photos > 1 or hidden]
        for each in shown:
            line(f"{each.id:>8}{counted(each.photos, 'photo'):>16}  {each.name or ''}".rstrip())
        if len(shown) < len(found):
            note(f"{_people(len(found) - len(shown))} seen in one photo: --json lists them too.")


@people.command()
@click.argument("person")
@click.argument("name")
@with_library
def name(library: Library, person: str, name: str, as_json: bool) -> None:
    """Give PERSON a NAME. If someone has it already, the two are merged."""
    _report(library.name_person(person, name), as_json)


@people.command()
@click.argument("person")
@with_library
def unname(library: Library, person: str, as_json: bool) -> None:
    """Remove PERSON's name. Their faces stay together."""
    _report(library.remove_name(person), as_json)


@people.command()
@click.argument("persons", metavar="PERSON...", nargs=-1, required=True)
@with_library
def merge(library: Library, persons: tuple[str, ...], as_json: bool) -> None:
    """Say that these are one person."""
    _report(library.merge_people(persons), as_json)


@people.command()
@click.argument("person")
@face_ids
@with_library
def reject(library: Library, person: str, faces: tuple[int, ...], as_json: bool) -> None:
    """Say that these faces are not PERSON."""
    _report(library.reject_faces(person, faces), as_json)


@people.command()
@click.argument("name")
@face_ids
@with_library
def assign(library: Library, name: str, faces: tuple[int, ...], as_json: bool) -> None:
    """Say that these faces are of the person called NAME."""
    _report(library.name_faces(faces, name), as_json)


@people.command()
@click.argument("persons", metavar="PERSON...", nargs=-1, required=True)
@click.option("--back", is_flag=True, help="Bring them back.")
@with_library
def hide(library: Library, persons: tuple[str, ...], back: bool, as_json: bool) -> None:
    """Leave people out of lists and exports. Their photos stay."""
    _report(library.hide_people(persons, not back), as_json)


@people.command()
@with_library
def alike(library: Library, as_json: bool) -> None:
    """List the pairs that may be one person, the likeliest first."""
    pairs = library.likely_merges()
    if as_json:
        print_json(pairs)
        return
    for pair in pairs:
        line("  and  ".join(f"{p.id} {p.name or ''}({counted(p.photos, 'photo')})" for p in pair))


@people.command()
@click.argument("person")
@click.argument("other", metavar="PERSON")
@with_library
def apart(library: Library, person: str, other: str, as_json: bool) -> None:
    """Say that these are two people, so that `alike` leaves them out."""
    _report(library.keep_apart(person, other), as_json)


@people.command()
@with_library
def undo(library: Library, as_json: bool) -> None:
    """Take back the latest decision. Run it again for the one before."""
    _report(library.undo_people(), as_json, "Undone: ")


@people.command()
@with_library
def export(library: Library, as_json: bool) -> None:
    """Write the named faces into XMP sidecars, for Lightroom and digiKam."""
    written = library.export_people()
    print_written(written, f"Wrote {counted(len(written), 'sidecar')}.", as_json)


@people.command()
@click.option("--names", is_flag=True, help="Delete the names and corrections too.")
@with_library
def forget(library: Library, names: bool, as_json: bool) -> None:
    """Turn faces off, and delete every face vector and portrait."""
    library.forget_faces(names=names)
    kept = "" if names else " Names and corrections are kept; --names deletes them too."
    print_outcome({"on": False}, f"Faces are off, and deleted.{kept}", as_json)


def _records(library: Library, found: list[Person]) -> list[dict[str, Any]]:
    faces, by_person = library.faces_of(each.id for each in found), defaultdict(list)
    photos = library.photos_by_id(list({face.photo_id for face in faces}))
    for face in faces:
        if face.photo_id in photos:
            place = {"path": photos[face.photo_id].path, "box": face.box, "at": face.at}
            by_person[face.person].append({"id": face.id, **place, "confirmed": face.confirmed})
    return [
        {"id": each.id, "name": each.name, "photos": each.photos, "faces": by_person[each.id]}
        for each in sorted(found, key=lambda each: -len(by_person[each.id]))
    ]


def _people(count: int) -> str:
    return counted(count, "person", "people")


def _report(decision: Decision, as_json: bool, prefix: str = "") -> None:
    print_outcome(decision, prefix + decision.summary, as_json)
