"""Write a label set out for other programs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from picsift.catalogue.paths import AnyPath, canonical
from picsift.errors import InputError, disk_errors
from picsift.library.exports.label_folders import write_label_folders
from picsift.library.exports.records import as_csv, as_json
from picsift.library.exports.sidecars import write_sidecars
from picsift.library.label_sets import LabelSets
from picsift.library.results import Results

Format = Literal["csv", "json", "copies", "links", "xmp"]


@dataclass(frozen=True)
class Exporting:
    sets: LabelSets

    @disk_errors()
    def export(self, name: str, format: Format, to: AnyPath | None = None) -> Results[Path]:
        """Write the set `name`, and return the files written.

        "csv" and "json" make the new file `to`. "copies" and "links" make the new folder `to`, with
        one subfolder a label. "xmp" adds keywords to a sidecar beside each photo.
        """
        if format not in get_args(Format):
            raise InputError(f"The format is one of {', '.join(get_args(Format))}.")
        if format == "xmp":
            if to is not None:
                raise InputError("Sidecars go beside their photos, so they take no destination.")
            return write_sidecars(self.sets.labelled(name), name.strip())
        if to is None:
            raise InputError("Name a new file or folder to export to.")
        labelled, target = self.sets.labelled(name), Path(canonical(to))
        wants_folder = format in ("copies", "links")
        if target.exists() and not (wants_folder and target.is_dir() and not any(target.iterdir())):
            raise InputError(f"{target} exists already, and an export replaces nothing.")
        target.parent.mkdir(parents=True, exist_ok=True)
        if wants_folder:
            return write_label_folders(labelled, target, links=format == "links")
        multi = self.sets.label_set(name).rule.multi
        # The byte order mark makes Excel read UTF-8.
        text = "\ufeff" + as_csv(labelled, multi=multi) if format == "csv" else as_json(labelled)
        with target.open("x", encoding="utf-8", errors="surrogateescape", newline="") as file:
            file.write(text)
        return Results([target])
