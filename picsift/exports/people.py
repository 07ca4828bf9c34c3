"""Write people's names beside their photos, for Lightroom, digiKam and the like."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from picsift.catalogue.media import files
from picsift.catalogue.media.photos import companions
from picsift.catalogue.people import listing, names
from picsift.errors import disk_errors
from picsift.exports.corrections import CorrectedFiles
from picsift.exports.face_regions import KnownFace, set_regions
from picsift.exports.sidecars import write_keywords
from picsift.exports.xmp_document import XmpDocument
from picsift.people.face_pass import require_on
from picsift.photos.metadata.sidecars import sidecar_orientation
from picsift.photos.metadata.tags import read_tags
from picsift.store.results import Results
from picsift.store.storage import Storage

_SOURCE = "picsift:people"  # marks these keywords, as a label set's name marks that set's


@dataclass(frozen=True)
class NamedFaces:
    """The faces to write for each file, and its upright size."""

    faces: dict[Path, list[KnownFace]]
    sizes: dict[Path, tuple[int, int]]

    def edit(self, xmp: XmpDocument, photo: Path) -> None:
        if photo in self.sizes:
            orientation = sidecar_orientation(photo) or read_tags(photo).orientation
            set_regions(xmp, self.faces[photo], self.sizes[photo], orientation)


@dataclass(frozen=True)
class PeopleExporter:
    storage: Storage

    @disk_errors()
    def export(self) -> Results[Path]:
        """Write named faces as regions and keywords to XMP sidecars, and return the sidecars."""
        with self.storage.catalogue.reading() as db:
            require_on(db)
            corrected = CorrectedFiles.read(db)
        regions = self.regions()
        keywords = {
            path: [face.name for face in faces if face.name]
            for path, faces in regions.faces.items()
        }
        return write_keywords(keywords, _SOURCE, corrected=corrected, edit=regions.edit)

    def names_in(self, photos: Iterable[int]) -> dict[int, list[str]]:
        """Return the names of the people in each of these photos, without hidden people."""
        with self.storage.catalogue.reading() as db:
            faces = listing.faces(db, "photo_id", photos)
        found: dict[int, set[str]] = {}
        for face in faces:
            if face.name and not face.hidden:
                found.setdefault(face.photo_id, set()).add(face.name)
        return {photo: sorted(each) for photo, each in found.items()}

    def regions(self) -> NamedFaces:
        """Return the regions to write, and record that these names are now in files."""
        found = NamedFaces({}, {})
        with self.storage.catalogue.writing() as db:
            shown = {p.id: p.name for p in listing.people(db) if p.name and not p.hidden}
            for person, name in shown.items():
                names.note_written(db, person, name)
            former, rejected = names.ever_written(db), listing.rejected(db)
            faces = listing.faces(db, "person_id", shown) + listing.faces(db, "id", rejected)
            ids = list({face.photo_id for face in faces})
            photos, leads = files.of_photos(db, ids), companions(db, ids)
            # Lightroom reads only the RAW file's sidecar.
            for companion, its_files in files.of_photos(db, list(leads)).items():
                raws = [file for file in its_files if file.kind == "photo"]
                photos[leads[companion]] = [*photos.get(leads[companion], ()), *raws]
        for face in dict.fromkeys(faces):
            whose = [face.person or 0, *rejected.get(face.id, ())]
            outdated = {name for person in whose for name in former.get(person, ())}
            known = KnownFace(face.box, shown.get(face.person or 0), outdated)
            # A region has no moment, so a video gets the names alone.
            for file in photos.get(face.photo_id, ()):
                found.faces.setdefault(file.path, []).append(known)
                if file.kind == "photo":
                    found.sizes[file.path] = file.width, file.height
        return found
