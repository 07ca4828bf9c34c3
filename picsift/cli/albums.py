"""`picsift albums`."""

import click

from picsift.cli.choosing import chosen_photos, photos_argument, report
from picsift.cli.options import with_filter, with_library
from picsift.cli.output import line, note, print_json, print_outcome
from picsift.library import Filter, Library, Search
from picsift.wording import counted


class _ListingGroup(click.Group):
    """Runs `list` unless another command is named."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args:
            means_list = args[0].startswith("-") and args[0] not in ctx.help_option_names
        else:
            means_list = not ctx.resilient_parsing  # Tab completion offers the commands
        return super().parse_args(ctx, ["list", *args] if means_list else args)


@click.group(cls=_ListingGroup)
def albums() -> None:
    """List, make and change albums."""


@albums.command("list")
@click.option("--details", is_flag=True, help="Also say what each album holds.")
@with_library
def list_albums(library: Library, details: bool, as_json: bool) -> None:
    """List the names of all albums: hand-picked, imported and saved searches."""
    found = library.albums()
    if as_json:
        print_json([album.record() if details else album.name for album in found])
        return
    if not found:
        note("There are no albums yet: `picsift albums create` makes one.")
    for album in found:
        holds = "" if album.search else counted(album.added, "photo")
        line(f"{album.kind:9}{holds:>15}  {album.name}" if details else album.name)


@albums.command()
@click.argument("name")
@photos_argument
@click.option("--search", metavar="TEXT", default="", help="Keep the photos that match this text.")
@with_library
@with_filter
def create(
    library: Library, name: str, photos: tuple[str, ...], search: str, where: Filter, as_json: bool
) -> None:
    """Make an album: empty, of the PHOTOS, or of a search or filters that new photos can join."""
    if not search and where == Filter():
        library.create_album(name, photos and chosen_photos(library, photos, where))
    elif photos:
        raise click.UsageError("Name the photos or choose them by options, not both.")
    else:
        library.browse(where=where, limit=1)  # refuses a filter that names nothing
        library.save_search(name, Search(text=search.strip(), where=where))
    print_outcome({"created": name.strip()}, f"Made the album “{name.strip()}”.", as_json)


@albums.command()
@click.argument("name")
@photos_argument
@with_library
@with_filter
def add(library: Library, name: str, photos: tuple[str, ...], where: Filter, as_json: bool) -> None:
    """Put the PHOTOS, or those that pass the filters, into an album."""
    report(library.add_to_album(name, chosen_photos(library, photos, where)), as_json)


@albums.command("take-out")
@click.argument("name")
@photos_argument
@with_library
@with_filter
def take_out(
    library: Library, name: str, photos: tuple[str, ...], where: Filter, as_json: bool
) -> None:
    """Take the PHOTOS, or those that pass the filters, out of an album."""
    report(library.remove_from_album(name, chosen_photos(library, photos, where)), as_json)


@albums.command()
@click.argument("name")
@click.argument("new_name")
@with_library
def rename(library: Library, name: str, new_name: str, as_json: bool) -> None:
    """Give an album another name."""
    library.rename_album(name, new_name)
    print_outcome({"renamed": new_name}, f"Renamed “{name}” to “{new_name}”.", as_json)


@albums.command()
@click.argument("name")
@with_library
def remove(library: Library, name: str, as_json: bool) -> None:
    """Remove an album. Its photos stay."""
    library.remove_album(name)
    print_outcome({"removed": name}, f"Removed “{name}”. `picsift undo` brings it back.", as_json)
