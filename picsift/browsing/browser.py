"""Look at what a library holds. Nothing here loads a model."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

from picsift.browsing.disk_use import bytes_used
from picsift.catalogue import Catalogue, albums, history
from picsift.catalogue.filters.facet_kinds import Choice
from picsift.catalogue.filters.facets import EVERYTHING, FACETS, Filter
from picsift.catalogue.filters.selection import Selection, files_passing, undated_notes
from picsift.catalogue.indexing import folders, forgotten, stored_findings
from picsift.catalogue.labels import label_store
from picsift.catalogue.media import files, overrides, photos
from picsift.catalogue.media.files import File
from picsift.catalogue.paths import AnyPath, canonical
from picsift.errors import InputError
from picsift.store.models import Models
from picsift.store.results import Results
from picsift.store.storage import Storage

_CORRECTED = {"taken_at": "date", "place": "place", "description": "description"}


@dataclass(frozen=True)
class Status:
    """A summary of the library.

    `photos` counts as a grid does: copies, a Live Photo, or a RAW file and its JPEG are one photo.
    It leaves out the `hidden` photos. `exclusions` pairs a folder with a glob, or a forgotten
    folder with an empty one. `forgotten` counts the single files that were forgotten.
    """

    library: Path
    model: str
    photos: int
    files: int
    missing: int
    folders: list[Path]
    exclusions: list[tuple[Path, str]]
    forgotten: int
    hidden: int


class Revision(NamedTuple):
    """Version numbers: `everything` rises with any change, `photos` with changes to photos."""

    everything: int
    model: str
    photos: int


@dataclass(frozen=True, kw_only=True)
class PhotoTags:
    """A photo's metadata. `dated_by` is the date's source, and `keywords` include people's names.

    `corrected` names what the user has set, of "date", "place" and "description". `albums` are
    those that the photo was put into.
    """

    dated_by: str | None
    title: str | None
    description: str | None
    keywords: list[str]
    rating: int | None
    corrected: list[str]
    albums: list[str]


@dataclass(frozen=True)
class PhotoBrowser:
    storage: Storage
    models: Models

    def photos(self, *, missing: bool = False, where: Filter = EVERYTHING) -> Results[File]:
        """Return the files that pass `where`, by path. `missing` includes missing files."""
        with self.storage.catalogue.reading() as db:
            if replace(where, missing=False) == EVERYTHING:
                return Results(files.every(db, missing=missing or where.missing))
            where = replace(where, missing=missing or where.missing)
            found = files_passing(db, where, Selection(db, where).page())
            passing = (file for same in found.values() for file in same)
            return Results(sorted(passing, key=lambda f: bytes(f.path)), undated_notes(db, where))

    def browse(
        self,
        *,
        where: Filter = EVERYTHING,
        sort: Literal["added", "date"] = "added",
        limit: int = 100,
        offset: int = 0,
    ) -> Results[File]:
        """Return a page of the photos that pass `where`, as one file each, newest first.

        `sort` is by the time "added" or the "date" taken. The page has `limit` photos after the
        first `offset`. With a filter, `total` counts all that pass.
        """
        with self.storage.catalogue.reading() as db:
            ids = Selection(db, where).page(by_date=sort == "date", limit=limit, offset=offset)
            found, notes = files_passing(db, where, ids), undated_notes(db, where)

        def total() -> int:
            # On a connection of its own, as it may be asked for after the library has been closed.
            with closing(Catalogue(self.storage.catalogue.path)) as own, own.reading() as db:
                return Selection(db, where).count()

        page = (found[i][0] for i in ids if i in found)
        return Results(page, notes, total=None if where == EVERYTHING else total)

    def choices(self, facet: str) -> list[Choice]:
        """Return this library's values for the `Filter` field `facet`. Dates have none."""
        if facet not in FACETS:
            raise InputError(f"There is no filter “{facet}” (there are: {', '.join(FACETS)}).")
        with self.storage.catalogue.reading() as db:
            return listing(db) if (listing := FACETS[facet].choices) else []

    def photo(self, photo_id: int) -> File:
        """Return a file of the photo with this id, or raise `InputError` if there is none."""
        if found := self.photos_by_id([photo_id]):
            return found[photo_id]
        raise InputError(f"The library has no photo number {photo_id}.")

    def photos_by_id(self, photo_ids: Sequence[int]) -> dict[int, File]:
        """Return one file for each of these ids that the library still has, by id."""
        with self.storage.catalogue.reading() as db:
            found = files.of_photos(db, photo_ids, missing=True)
        return {photo_id: same[0] for photo_id, same in found.items()}

    def leading(self, photo_ids: Iterable[int]) -> set[int]:
        """Return these ids without those of paired RAW files and Live Photos' videos."""
        with self.storage.catalogue.reading() as db:
            return {*photos.leading(db, photo_ids)}

    def files_of(self, photo_ids: Sequence[int]) -> list[Path]:
        """Return the paths of all files of these photo ids, including missing ones."""
        with self.storage.catalogue.reading() as db:
            found = files.of_photos(db, photo_ids, missing=True)
        return [file.path for same in found.values() for file in same]

    def tags_of(self, photo_id: int) -> PhotoTags:
        """Return the title, description, keywords, stars and date source of this photo id."""
        self.photo(photo_id)  # refuses an id that the library lacks
        with self.storage.catalogue.reading() as db:

            def values(name: str) -> list[str]:
                found = stored_findings.facts(db, [photo_id], name).get(photo_id, [])
                return [str(fact.value) for fact in found]

            description = photos.facts(db, photo_id)["description"]
            own = overrides.of_photos(db, [photo_id]).get(photo_id, {})
            dated_by = next(iter(values("dated_by")), None)
            return PhotoTags(
                dated_by="your correction" if "taken_at" in own else dated_by,
                corrected=[name for column, name in _CORRECTED.items() if column in own],
                albums=albums.picked_for(db, photo_id),
                title=next(iter(values("title")), None),
                description=str(description) if description else None,
                keywords=values("keyword"),
                rating=next(map(int, values("rating")), None),
            )

    def labels_of(self, photo_ids: Sequence[int]) -> dict[int, list[str]]:
        """Return the names of the labels that saved sets give these photos, by id."""
        with self.storage.catalogue.reading() as db:
            return label_store.names_of_photos(db, photo_ids)

    def folders(self) -> list[Path]:
        """Return the folders and single files that the library follows."""
        with self.storage.catalogue.reading() as db:
            return [Path(folder) for folder in folders.followed(db)]

    def subfolders(self, folder: AnyPath, *, hidden: bool = False) -> list[Path]:
        """Return the folders directly inside `folder` that hold any of the library's files.

        `hidden` includes those that hold only hidden photos.
        """
        with self.storage.catalogue.reading() as db:
            inside = folders.children(db, canonical(folder))
            return [Path(path) for path in inside if folders.holds_files(db, path, hidden=hidden)]

    def missing_files(self) -> list[Path]:
        """Return the paths of the files that the last scan did not find."""
        with self.storage.catalogue.reading() as db:
            return [Path(path) for path in files.missing_paths(db)]

    def revision(self) -> Revision:
        """Return a value that differs once any process has changed anything in the library."""
        with self.storage.catalogue.reading() as db:
            return Revision(history.latest(db)[0], self.models.name(), history.last_change(db))

    def status(self) -> Status:
        """Return the library's model, its followed folders and its counts of photos and files."""
        with self.storage.catalogue.reading() as db:
            present, file_count, missing = files.counts(db)
            hidden = photos.count_hidden(db)
            return Status(
                self.storage.folder,
                self.models.name(),
                present - photos.count_companions(db) - hidden,
                file_count,
                missing,
                [Path(folder) for folder in folders.followed(db)],
                [(Path(path), glob) for path, glob in folders.exclusion_rules(db)],
                forgotten.count(db),
                hidden,
            )

    def disk_use(self, *, roughly: bool = False) -> int:
        """Return the bytes that the library's folder takes up, uploaded photos included.

        `roughly` measures only a sample of a large library's thumbnails.
        """
        return bytes_used(self.storage.folder, self.storage.thumbnails.folder if roughly else None)
