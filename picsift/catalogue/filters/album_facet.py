"""An album as a filter."""

from dataclasses import dataclass

from picsift.catalogue import albums
from picsift.catalogue.database import IN_LIST, Db, as_list
from picsift.catalogue.filters.facet_kinds import Choice, Clause, Facet


@dataclass(frozen=True)
class SearchedAlbum:
    """An album with a saved search, and the ids of the photos that the search found.

    SQL cannot run a search, so `Library` puts this into a filter before the catalogue sees it.
    """

    name: str
    ids: frozenset[int]

    def __str__(self) -> str:
        return self.name


def _clause(db: Db, album: str | SearchedAlbum) -> Clause:
    if isinstance(album, SearchedAlbum):
        return Clause(sql=f"photos.id {IN_LIST}", values=[as_list(album.ids)])
    query = "SELECT photo_id FROM album_picks WHERE album_id = ? AND included"
    return Clause(sql=query, values=[albums.named(db, str(album)).id], lists=True)


ALBUM = Facet(
    title="Album",
    help="Only photos in this album.",
    metavar="NAME",
    clauses=lambda db, wanted: [_clause(db, album) for album in wanted],
    choices=lambda db: [Choice(album.name) for album in albums.listed(db)],
)
