"""Corrected dates, places and descriptions as XMP properties."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from picsift.catalogue import Db
from picsift.catalogue.media import files, overrides
from picsift.catalogue.media.overrides import CORRECTED, Values
from picsift.exports.xmp_document import XmpDocument
from picsift.photos.metadata.xmp import PLACE_NAMES

_POSITION = ("GPSLatitude", "GPSLongitude", "GPSLatitudeRef", "GPSLongitudeRef", "GPSAltitude")


@dataclass(frozen=True)
class CorrectedFiles:
    """The corrected values of each file that has any."""

    values: dict[Path, Values]

    @classmethod
    def read(cls, db: Db, ids: Iterable[int] | None = None) -> "CorrectedFiles":
        """Read the corrections of the photos `ids`, or else of all that are not hidden."""
        corrected = {
            photo_id: own
            for photo_id, values in overrides.of_photos(db, ids).items()
            if (own := {name: values[name] for name in CORRECTED if name in values})
        }
        found = (file for same in files.of_photos(db, [*corrected]).values() for file in same)
        return cls({f.path: corrected[f.id] for f in found if ids is not None or not f.hidden})

    def edit(self, xmp: XmpDocument, photo: Path) -> None:
        values = self.values.get(photo, {})
        if values.get("taken_at"):
            # Lightroom and Apple Photos read the second, and most other programs the first.
            xmp.set_value("exif:DateTimeOriginal", values["taken_at"])
            xmp.set_value("photoshop:DateCreated", values["taken_at"])
        if "place" in values:
            _set_place(xmp, values)
        if "description" in values:
            xmp.set_default_text("dc:description", values["description"] or "")


NO_CORRECTIONS = CorrectedFiles({})


def _set_place(xmp: XmpDocument, values: Values) -> None:
    for name in (*(f"exif:{each}" for each in _POSITION), *PLACE_NAMES):
        xmp.remove(name)
    if values.get("lat") is not None:
        xmp.set_value("exif:GPSLatitude", _coordinate(values["lat"], "NS"))
        xmp.set_value("exif:GPSLongitude", _coordinate(values["lon"], "EW"))
    parts = values["place"].split(", ") if values["place"] else []
    country_state_city = [*parts[:-3:-1], *parts[:-2][:1]]
    for name, text in zip(reversed(PLACE_NAMES), country_state_city, strict=False):
        xmp.set_value(name, text)


def _coordinate(degrees: float, sides: str) -> str:
    """Format degrees for XMP, with decimal minutes and the hemisphere: "48,51.504000N"."""
    whole, minutes = divmod(round(abs(degrees) * 60, 6), 60)
    return f"{whole:.0f},{minutes:.6f}{sides[degrees < 0]}"
