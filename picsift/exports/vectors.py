"""Write the photos' vectors with their paths, table columns and labels: to Parquet or to Qdrant."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from picsift.browsing.browser import PhotoBrowser
from picsift.catalogue.filters.facets import EVERYTHING, Filter
from picsift.catalogue.indexing import stored_vectors
from picsift.catalogue.media import captions
from picsift.catalogue.media.files import File
from picsift.catalogue.paths import AnyPath, canonical, readable
from picsift.errors import InputError, disk_errors
from picsift.exports.new_files import atomic_output, require_named_as
from picsift.exports.people import PeopleExporter
from picsift.exports.splits import splits_of
from picsift.labels.label_sets import LabelSets
from picsift.progress import OnProgress, silent
from picsift.store.models import Models
from picsift.store.results import Results
from picsift.store.storage import Storage
from picsift.vectors import Vectors

Columns = dict[str, Sequence[object]]


@dataclass(frozen=True)
class VectorExporter:
    storage: Storage
    models: Models
    browser: PhotoBrowser
    sets: LabelSets
    people: PeopleExporter

    @disk_errors()
    def export_vectors(
        self, to: AnyPath, *, where: Filter = EVERYTHING, progress: OnProgress = silent
    ) -> Results[Path]:
        """Write the new Parquet file `to`, with a row for each file that passes `where`.

        A row has the file's id, path, split, people, labels in each saved set, table columns and
        vector. Returns the path of the Parquet file, in a list.
        """
        return self.write_parquet(Path(canonical(to)), where, self._all_sets(), progress)

    def export_to_qdrant(
        self,
        url: str,
        collection: str,
        *,
        where: Filter = EVERYTHING,
        progress: OnProgress = silent,
    ) -> int:
        """Fill `collection` on the Qdrant server at `url`, and return the number of points.

        Each file that passes `where` is a point, with the columns of `export_vectors` as its
        payload. The collection is created if need be. Points of an earlier export are updated, and
        none is deleted.
        """
        from picsift.indexer.qdrant.own_collection import fill

        files, vectors = self._embedded(where, progress)
        columns = self._columns(files, self._all_sets())
        payloads = {
            file.path: {
                name: cells[row] for name, cells in columns.items() if cells[row] is not None
            }
            for row, file in enumerate(files)
        }
        fingerprint = self.models.embedder().info.image_fingerprint
        model = {"model": self.models.name(), "fingerprint": fingerprint}
        fill(url, collection, payloads, vectors, model=model, progress=progress)
        return len(payloads)

    def write_parquet(
        self, target: Path, where: Filter, sets: Mapping[str, str], progress: OnProgress
    ) -> Results[Path]:
        """Write the Parquet file. `sets` maps each column of labels to its set's name."""
        import pyarrow
        import pyarrow.parquet

        require_named_as(target, "parquet")
        files, vectors = self._embedded(where, progress)
        columns = self._columns(files, sets)
        packed = pyarrow.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
        table = pyarrow.table({**columns, "vector": packed}, metadata={"model": self.models.name()})
        with atomic_output(target) as partial:
            pyarrow.parquet.write_table(table, partial)
        return Results([target])

    def _all_sets(self) -> dict[str, str]:
        return {f"label_{each.name}": each.name for each in self.sets.label_sets()}

    def _embedded(self, where: Filter, progress: OnProgress) -> tuple[list[File], Vectors]:
        """Return the files that pass `where` and have a vector, and those vectors (n, d)."""
        embedder, passing = self.models.ready(progress), self.browser.photos(where=where)
        ids, vectors = self.models.images(embedder).vectors(sorted({file.id for file in passing}))
        with self.storage.catalogue.reading() as db:
            if stored_vectors.any_first_look(db, ids, embedder.info.image_fingerprint):
                raise InputError("Some photos have had only a first look: finish indexing first.")
        rows = {photo_id: row for row, photo_id in enumerate(ids)}
        files = [file for file in passing if file.id in rows]
        return files, vectors[[rows[file.id] for file in files]]

    def _columns(self, files: Sequence[File], sets: Mapping[str, str]) -> Columns:
        columns: Columns = {
            "id": [file.id for file in files],
            "path": [readable(file.path) for file in files],
        }
        with self.storage.catalogue.reading() as db:
            if splits := splits_of([file.path for file in files], captions.splits(db)):
                columns["split"] = [splits.get(file.path) for file in files]
        if names := self.people.names_in(file.id for file in files):
            columns["people"] = ["|".join(names.get(file.id, ())) or None for file in files]
        for column, name in sets.items():
            by_id = {each.id: each for each in self.sets.labelled(name)}
            labelled = [by_id.get(file.id) for file in files]
            columns[column] = [(each and "|".join(each.labels)) or None for each in labelled]
            columns[f"{column}_score"] = [each and each.score for each in labelled]
            columns[f"{column}_confirmed"] = [bool(each and each.confirmed) for each in labelled]
        _add_table_columns(columns, files)
        return columns


def _add_table_columns(columns: Columns, files: Sequence[File]) -> None:
    """Add the users' columns. A name that is taken, ignoring case, gets "table_" in front."""
    taken = {"vector", *(name.casefold() for name in columns)}
    for name in dict.fromkeys(name for file in files for name in file.columns):
        column = name
        while column.casefold() in taken:
            column = f"table_{column}"
        taken.add(column.casefold())
        columns[column] = [file.columns.get(name) for file in files]
