"""`picsift copy` and `picsift vectors`."""

from dataclasses import replace
from typing import Any

import click

from picsift.cli.options import with_filter, with_library
from picsift.cli.output import print_outcome, print_written
from picsift.cli.pipes import with_piped
from picsift.cli.progress_bar import progress_bar
from picsift.errors import InputError
from picsift.library import Filter, Library
from picsift.progress import OnProgress
from picsift.wording import counted


@click.command()
@click.argument("to")
@click.argument("photos", nargs=-1)
@click.option("--search", metavar="TEXT", help="The photos that match this text.")
@click.option("--cluster", metavar="NAME", help="This cluster, by its name or its place from 1.")
@click.option("--k", type=int, help="How many clusters, as given to the cluster command.")
@click.option("--limit", type=click.IntRange(1), help="With a search: its nearest N, match or not.")
@click.option("--jpeg", is_flag=True, help="Convert photos of other formats, such as HEIC and RAW.")
@click.option("--no-places", is_flag=True, help="Leave out places, and all tags but the date.")
@with_library
@with_filter
def copy(
    library: Library,
    to: str,
    photos: tuple[str, ...],
    jpeg: bool,
    no_places: bool,
    as_json: bool,
    **choice: Any,
) -> None:
    """Copy photos into the folder TO, or a new zip if it ends in .zip.

    Name the PHOTOS, or choose them by a search, an album, a cluster or the filters. With -,
    standard input has their paths.
    """
    if photos and (choice["where"] != Filter() or sum(map(bool, choice.values())) > 1):
        raise click.UsageError("Name the photos or choose them by options, not both.")
    if to == "-":
        raise click.UsageError("Name the folder first, as in: picsift copy FOLDER -")
    named = with_piped(photos)
    with progress_bar() as progress:
        chosen = named or _chosen(library, progress, **choice)
        written = library.copy(chosen, to, jpeg=jpeg, places=not no_places, progress=progress)
    print_written(written, f"Copied {counted(written.total or 0, 'file')} to {to}.", as_json)


def _chosen(
    library: Library,
    progress: OnProgress,
    *,
    search: str | None,
    cluster: str | None,
    k: int | None,
    limit: int | None,
    where: Filter,
) -> list[Any]:
    hits = None
    if search:
        hits = library.search(
            search, where=where, matches=not limit, limit=limit, progress=progress
        )
    if cluster:
        clusters = library.cluster(
            k, where=where, hits=hits, search=search or "", progress=progress
        )
        for place, each in enumerate(clusters, start=1):
            if cluster.casefold() in (str(place), each.name.casefold()):
                return list(each.photos)
        known = ", ".join(each.name for each in clusters)
        raise InputError(f"There is no cluster “{cluster}” (there are: {known}).")
    if hits is not None:
        return list(hits)
    if len(albums := where.values("album")) == 1 and limit:  # the album's first, in its order
        others = library.browse(where=replace(where, album=None), limit=-1)
        passing = {file.id for file in others}
        found = library.album(albums[0], limit=limit, progress=progress)
        return [file for file in found if file.id in passing]
    return library.browse(where=where, sort="date", limit=limit or -1)


@click.command()
@click.argument("to")
@click.option("--collection", metavar="NAME", help="With a URL: the Qdrant collection to fill.")
@with_library
@with_filter
def vectors(
    library: Library, to: str, collection: str | None, where: Filter, as_json: bool
) -> None:
    """Write the photos' vectors, with their paths, labels and table columns.

    TO is a new Parquet file, or the URL of a Qdrant server.
    """
    if ("://" in to) != (collection is not None):
        raise click.UsageError("For Qdrant, give the server's URL as TO, and --collection NAME.")
    document: object
    with progress_bar() as progress:
        if collection is None:
            document = written = library.export_vectors(to, where=where, progress=progress)
            message = f"Wrote {written[0]}."
        else:
            count = library.export_to_qdrant(to, collection, where=where, progress=progress)
            document = {"collection": collection, "points": count}
            message = f"Wrote {counted(count, 'point')} to the collection “{collection}”."
    print_outcome(document, message, as_json)
