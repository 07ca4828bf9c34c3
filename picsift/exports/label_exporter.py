"""Write a label set out for other programs."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, get_args

from picsift.catalogue.filters.facets import EVERYTHING
from picsift.catalogue.indexing import folders
from picsift.catalogue.media import captions, files, photos
from picsift.catalogue.paths import AnyPath, canonical
from picsift.errors import InputError, disk_errors
from picsift.exports.corrections import CorrectedFiles
from picsift.exports.label_folders import write_label_folders
from picsift.exports.label_tables import as_csv, as_json, beside_own_columns
from picsift.exports.new_files import atomic_output, require_named_as
from picsift.exports.people import PeopleExporter
from picsift.exports.sidecars import edit_sidecars, write_keywords
from picsift.exports.splits import splits_of
from picsift.exports.vectors import VectorExporter
from picsift.indexer.tables import located
from picsift.labels.label_sets import LabelSets
from picsift.labels.results import Labelled
from picsift.progress import OnProgress, silent
from picsift.store.results import Results
from picsift.store.storage import Storage
from picsift.tables import TableReading

Format = Literal["csv", "json", "table", "parquet", "copies", "links", "xmp"]


@dataclass(frozen=True)
class LabelExporter:
    storage: Storage
    sets: LabelSets
    people: PeopleExporter
    vectors: VectorExporter

    @disk_errors()
    def export(
        self,
        name: str,
        format: Format,
        to: AnyPath | None = None,
        *,
        table: AnyPath | None = None,
        progress: OnProgress = silent,
    ) -> Results[Path]:
        """Write the set `name` in a `format`, and return the files written.

        "csv", "json" and "parquet" make the new file `to`. So does "table", a copy of your own
        `table` with the labels as new columns; a library with one table knows which. "copies" and
        "links" make the new folder `to`, with one subfolder a label. "xmp" adds keywords,
        named faces and corrections to a sidecar beside each photo.
        """
        if format not in get_args(Format):
            raise InputError(f"The format is one of {', '.join(get_args(Format))}.")
        shots, companions = self._by_shot(self.sets.labelled(name))
        name = name.strip()
        labelled = sorted([*shots, *companions], key=lambda photo: os.fsencode(photo.path))
        if format == "xmp":
            if to is not None:
                raise InputError("Sidecars go beside their photos, so they take no destination.")
            keywords = {photo.path: photo.labels for photo in labelled}
            return write_keywords(
                keywords, name, corrected=self._corrected(), edit=self.people.regions().edit
            )
        if to is None:
            raise InputError("Name a new file or folder to export to.")
        target = Path(canonical(to))
        if format in ("copies", "links"):
            return self._folders(shots, target, links=format == "links", progress=progress)
        if format == "parquet":
            return self.vectors.write_parquet(target, EVERYTHING, {"label": name}, progress)
        if format == "table":
            return self._own_table(labelled, name, table, target)
        require_named_as(target, format)
        multi = self.sets.label_set(name).rule.multi
        # The byte order mark makes Excel read UTF-8.
        text = "\ufeff" + as_csv(labelled, multi=multi) if format == "csv" else as_json(labelled)
        with atomic_output(target) as partial:
            partial.write_bytes(text.encode(errors="surrogateescape"))
        return Results([target])

    @disk_errors()
    def export_corrections(self) -> Results[Path]:
        """Write each correction to an XMP sidecar beside its photo, and return the sidecars."""
        corrected = self._corrected()
        return edit_sidecars(corrected.values, lambda xmp, paths: corrected.edit(xmp, paths[0]))

    def tables(self, *, named: bool = False) -> list[Path]:
        """Return the paths of the library's tables or, with `named`, of those indexed by name."""
        with self.storage.catalogue.reading() as db:
            return sorted(Path(p) for p, t in captions.known(db).items() if t.reading or not named)

    def _corrected(self) -> CorrectedFiles:
        with self.storage.catalogue.reading() as db:
            return CorrectedFiles.read(db)

    def _by_shot(self, labelled: Sequence[Labelled]) -> tuple[list[Labelled], list[Labelled]]:
        """Split photos from their paired RAW files and videos, which take the photos' labels."""
        by_id = {photo.id: photo for photo in labelled if photo.id is not None}
        with self.storage.catalogue.reading() as db:
            leads = photos.companions(db, by_id)
            found = files.of_photos(db, list(leads))
        return [photo for photo in labelled if photo.id not in leads], [
            replace(by_id[leads[file.id]], id=file.id, path=file.path)
            for same in found.values()
            for file in same
        ]

    def _folders(
        self, labelled: Sequence[Labelled], target: Path, *, links: bool, progress: OnProgress
    ) -> Results[Path]:
        with self.storage.catalogue.reading() as db:
            known = {file.path: file for file in files.every(db)}
            inside = folders.ScanScope(db).covers(str(target))
            stated_splits = captions.splits(db)
        labels = {known[p.path]: p.labels for p in labelled if p.labels and p.path in known}
        splits = splits_of([file.path for file in labels], stated_splits)
        with atomic_output(target, folder=True) as root:
            names = write_label_folders(
                labels, splits, root, self.storage.decoders, links=links, progress=progress
            )
            if inside:  # otherwise the next scan would take the export for new photos
                with self.storage.catalogue.writing() as db:
                    folders.exclude_folder(db, str(target))
        return Results((target / name for name in names), names.notes)

    def _own_table(
        self, labelled: Sequence[Labelled], name: str, table: AnyPath | None, target: Path
    ) -> Results[Path]:
        with self.storage.catalogue.reading() as db:
            known = captions.known(db)
        if table is None and len(known) != 1:
            listed = f" (the library has {', '.join(sorted(known)[:5])})" if known else ""
            raise InputError(f"Name the table to add the labels to{listed}.")
        path = next(iter(known)) if table is None else canonical(table)
        reading = (known[path].reading if path in known else None) or TableReading()
        own = located(self.storage.catalogue, path, reading)
        with atomic_output(target) as partial:
            partial.write_bytes(beside_own_columns(own, labelled, name, target.suffix))
        return Results([target], own.notes)
