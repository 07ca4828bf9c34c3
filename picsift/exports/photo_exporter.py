"""Copy photos out of the library, into a folder or a zip."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from picsift.catalogue.media import files, photos
from picsift.catalogue.media.files import File
from picsift.catalogue.paths import AnyPath, canonical
from picsift.errors import InputError, disk_errors
from picsift.exports.copies import Copier, as_zip, into_folder
from picsift.exports.corrections import CorrectedFiles
from picsift.exports.new_files import atomic_output
from picsift.progress import OnProgress, silent
from picsift.store.chosen import Chosen, named_photos
from picsift.store.results import Results
from picsift.store.storage import Storage


@dataclass(frozen=True)
class PhotoExporter:
    storage: Storage

    @disk_errors()
    def copy(
        self,
        chosen: Chosen,
        to: AnyPath,
        *,
        jpeg: bool = False,
        places: bool = True,
        progress: OnProgress = silent,
    ) -> Results[Path]:
        """Copy photos, each once, into the folder `to`, or a new zip if that ends in ".zip".

        `chosen` holds ids, paths or results. Originals keep their bytes and their sidecars, and a
        RAW file or a Live Photo's video goes with its photo. `jpeg` converts photos of other
        formats. Without `places`, every file is written anew with its date as its only tag.
        Corrections go into the copy's sidecar, or into a file that is written anew.
        Returns the photos or the zip written, and `total` counts the copies.
        """
        wanted, copier = self._prepare(chosen, jpeg=jpeg, places=places)
        target = Path(canonical(to))
        if not target.name.lower().endswith(".zip"):
            written = into_folder(copier.ready(wanted, progress), target)
            return Results(written, copier.notes, len(written))
        with atomic_output(target) as partial, partial.open("wb") as file:
            file.writelines(as_zip(copier.ready(wanted, progress), copier.left_out))
        return Results([target], copier.notes, len(wanted) - len(copier.notes))

    def zipped(self, chosen: Chosen, *, jpeg: bool = False, places: bool = True) -> Iterator[bytes]:
        """Yield the zip that `copy` would write with these arguments, a piece at a time."""
        wanted, copier = self._prepare(chosen, jpeg=jpeg, places=places)
        return as_zip(copier.ready(wanted, silent), copier.left_out)

    def originals(self, chosen: Chosen, *, companions: bool = True) -> list[File]:
        """Return the files of these ids, paths or results, with any paired `companions`."""
        with self.storage.catalogue.reading() as db:
            if not (named := named_photos(db, chosen)):
                raise InputError("There are no photos to copy.")
            ids = [*named, *(photos.companions(db, named) if companions else ())]
            found = files.of_photos(db, ids, missing=True)
        return [
            min(found[i], key=lambda file: (file.missing, file.path != named.get(i)))
            for i in dict.fromkeys(ids)
            if i in found
        ]

    def _prepare(self, chosen: Chosen, *, jpeg: bool, places: bool) -> tuple[list[File], Copier]:
        wanted = self.originals(chosen, companions=places and not jpeg)
        with self.storage.catalogue.reading() as db:
            corrected = CorrectedFiles.read(db, [file.id for file in wanted])
        return wanted, Copier(self.storage.decoders, jpeg=jpeg, places=places, corrected=corrected)
