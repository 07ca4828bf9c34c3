"""Move spare copies to the system's trash. Nothing is deleted outright."""

import hashlib
import os
import stat
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from picsift.catalogue import Db, albums
from picsift.catalogue.filters.facets import Filter
from picsift.catalogue.indexing import folders
from picsift.catalogue.indexing.exclusions import is_managed
from picsift.catalogue.labels import assignments
from picsift.catalogue.media import captions, files, former_names, overrides, photos
from picsift.catalogue.media.files import File
from picsift.catalogue.paths import AnyPath, listed, readable, spellings
from picsift.catalogue.people import inheriting, listing
from picsift.duplicates.extras import reason_to_stay
from picsift.duplicates.finder import DuplicateFinder, DuplicateKind, Duplicates
from picsift.duplicates.recycle_bin import RecycleBins
from picsift.duplicates.sidecar_files import SidecarOwners, sidecar_files
from picsift.errors import InputError, UnreadablePhoto, disk_errors
from picsift.maths.copies import is_copy_in_detail
from picsift.maths.pixel_comparison import DETAIL_SIDE
from picsift.people.group_updates import group_new_faces
from picsift.progress import OnProgress, Progress, silent
from picsift.store.results import Results
from picsift.store.storage import Storage


@dataclass(frozen=True)
class Spare:
    """A file that can go because `kept` stays. It is `unclear` if it may be the original."""

    kind: DuplicateKind
    file: File
    kept: File
    unclear: bool = False

    @property
    def path(self) -> Path:
        return self.file.path

    def record(self) -> dict[str, Any]:
        """Return its JSON form."""
        paths = {"path": str(self.path), "kept": str(self.kept.path)}
        return {"kind": self.kind, **paths, "size": self.file.size}


@dataclass(frozen=True)
class DuplicateRemover:
    storage: Storage
    finder: DuplicateFinder

    def spares(
        self,
        groups: Sequence[Duplicates] | None = None,
        *,
        kinds: Collection[DuplicateKind] = ("exact", "copy"),
        keep: AnyPath | Iterable[AnyPath] = (),
        unclear: bool = False,
        progress: OnProgress = silent,
    ) -> Results[Spare]:
        """Return the files that `trash` could remove from `groups`, or from all duplicates.

        This changes nothing. Burst frames are included only if `kinds` has "similar". Each file in
        `keep` is kept in place of the first of its group. Where it is unclear which copy is the
        original, none is returned, unless `keep` decides it or `unclear` is true.
        """
        groups = self.finder.duplicates(progress=progress) if groups is None else groups
        chosen = _paths_among(groups, keep)
        groups = [_keeping(group, chosen) for group in groups]
        found: dict[Path, Spare] = {}
        with self.storage.catalogue.reading() as db:
            paired = photos.companions(db, {file.id for each in groups for file in each.photos})
            leads, rows = set(paired.values()), _in_tables(db, groups)
            shots = {
                file.path: len(files.of_stem(db, str(file.path)))
                for each in groups
                for file in each.photos
            }
            in_albums = _album_folders(db)

        def stays(file: File, kept: File) -> bool:
            if file.id == kept.id:  # it may lie beside its RAW file or its Live Photo's video
                more = shots[file.path] > max(1, shots[kept.path])
            else:
                more = file.id in leads
            wanted = more or file.path in rows or file.path in chosen or is_managed(file.path)
            return wanted or self._reason_to_stay(file, kept, in_albums) is not None

        order = ("exact", "copy", "similar")
        for group in sorted(groups, key=lambda each: order.index(each.kind)):
            kept = group.photos[0]
            for file in group.photos[1:] if group.kind in kinds else ():
                kind = "exact" if file.id == kept.id else group.kind
                in_doubt = group.unclear and kind != "exact"
                if kind in kinds and (unclear or not in_doubt) and not stays(file, kept):
                    found[file.path] = Spare(kind, file, kept, in_doubt)
        return Results(_with_lasting_keeper(spare, found) for spare in found.values())

    @disk_errors()
    def trash(self, spares: Iterable[Spare], *, progress: OnProgress = silent) -> Results[Spare]:
        """Move `spares`, as `spares()` returns them, to the system's trash. Return those moved.

        A file is moved only if it and the kept file are still two real files with the indexed
        content, and it has no detail, tags or sidecars of its own. Its sidecars go with it. Its
        confirmed labels, the names of its faces, and the words in its file and folder names pass to
        the kept file. The result's `notes` say why a file was left.
        """
        from send2trash import send2trash

        chosen, gone, notes = list(spares), [], []
        if not all(isinstance(spare, Spare) for spare in chosen):
            raise InputError("Only what spares() gives can be moved to the trash.")
        owners, bins = SidecarOwners(), RecycleBins()
        for done, spare in enumerate(chosen):
            progress(Progress("Moving to the trash", done, len(chosen), "files"))
            try:
                self._check(spare)
                bins.reserve(spare.path)
                with self.storage.catalogue.writing() as db:
                    assignments.inherit(db, spare.file.id, spare.kept.id)
                    inheriting.inherit(db, spare.file.id, spare.kept.id)
                    overrides.inherit(db, spare.file.id, spare.kept.id)
                    # A copy may have been taken out of an album just for being a copy.
                    albums.inherit(db, spare.file.id, spare.kept.id, exclusions=False)
                sidecars = sidecar_files(spare.path)
                send2trash(spare.path)
            except (OSError, UnreadablePhoto) as error:
                notes.append(_left_note(spare.path, error))
                continue
            self._record_removal(spare)
            gone.append(spare)
            for sidecar in sidecars:
                try:
                    if owners.is_orphan(sidecar, near=(spare.path.parent, spare.kept.path.parent)):
                        bins.reserve(sidecar)
                        send2trash(sidecar)
                except OSError as error:
                    notes.append(_left_note(sidecar, error))
        with self.storage.catalogue.writing() as db:
            if listing.is_on(db):
                group_new_faces(db)
        return Results(gone, notes)

    def _check(self, spare: Spare) -> None:
        """Raise `UnreadablePhoto`, with the reason, unless the file is safe to trash right now."""
        for file, role in (
            (spare.file, "it"),
            (spare.kept, f"the file to keep, {spare.kept.path},"),
        ):
            if not (os.path.lexists(file.path) and stat.S_ISREG(file.path.lstat().st_mode)):
                raise UnreadablePhoto(f"{role} is gone, or is only a link")
            with file.path.open("rb") as content:
                if hashlib.file_digest(content, "sha256").hexdigest() != file.digest:
                    raise UnreadablePhoto(f"{role} has changed since it was indexed")
        if spare.path.samefile(spare.kept.path):
            raise UnreadablePhoto("it is the very file to keep")
        if is_managed(spare.path):
            raise UnreadablePhoto("it is in an Apple Photos library")
        with self.storage.catalogue.reading() as db:
            in_albums = _album_folders(db)
        if reason := self._reason_to_stay(spare.file, spare.kept, in_albums):
            raise UnreadablePhoto(reason)
        if spare.kind == "copy":
            look = self.finder.viewer.picture
            pictures = (look(file.path, side=DETAIL_SIDE) for file in (spare.kept, spare.file))
            if not is_copy_in_detail(*pictures):
                raise UnreadablePhoto(f"seen closely, it differs from {spare.kept.path}")

    def _reason_to_stay(self, file: File, kept: File, in_albums: Iterable[Path]) -> str | None:
        """Return what albums, labels or the disk would lose if `file` were trashed, or None."""
        if any(file.path.is_relative_to(f) and not kept.path.is_relative_to(f) for f in in_albums):
            return "an album shows its folder"
        with self.storage.catalogue.reading() as db:
            if not assignments.can_inherit(db, file.id, kept.id):
                return "its confirmed labels differ from those of the file to keep"
        return reason_to_stay(file, kept)

    def _record_removal(self, spare: Spare) -> None:
        with self.storage.catalogue.writing() as db:
            files.remove(db, [str(spare.path)])
            former_names.inherit(db, spare.file.id, spare.kept.id, _own_names(db, spare))
            if not files.showing(db, [spare.file.id]):
                albums.follow_photo(db, spare.file.id, spare.kept.id)
            orphans = photos.remove_orphans(db)
        for digest in orphans:
            self.storage.thumbnails.remove(digest)


def _left_note(path: Path, error: Exception) -> str:
    reason = getattr(error, "strerror", None) or str(error)
    return f"Left {path}: {reason.rstrip('.')}."


def _paths_among(groups: Sequence[Duplicates], typed: AnyPath | Iterable[AnyPath]) -> set[Path]:
    grouped, found = {path for group in groups for path in group.paths}, set[Path]()
    for path in listed(typed):
        if not (forms := grouped.intersection(map(Path, spellings(path)))):
            raise InputError(f"{path} is in no group of duplicates.")
        found |= forms
    return found


def _keeping(group: Duplicates, chosen: Collection[Path]) -> Duplicates:
    """Return the group with the files that the user chose to keep in front."""
    if not any(path in chosen for path in group.paths):
        return group
    ordered = sorted(group.photos, key=lambda file: file.path not in chosen)
    return replace(group, photos=tuple(ordered), unclear=False)


def _own_names(db: Db, spare: Spare) -> set[str]:
    """Return the spare's file and folder names that the kept file's path lacks.

    Folders above the followed folder are ignored.
    """
    followed = {Path(folder) for folder in folders.followed(db)}
    top = next((each for each in spare.path.parents if each in followed), spare.path.parent)
    names = {top.name, *spare.path.parent.relative_to(top).parts, spare.path.stem}
    return set(map(readable, names - {*spare.kept.path.parts, spare.kept.path.stem}))


def _album_folders(db: Db) -> set[Path]:
    filters = (Filter(**terms["where"]) for terms in albums.saved_terms(db).values())
    named = (folder for where in filters for folder in where.values("folder"))
    return {Path(form) for folder in named for form in spellings(folder)}


def _in_tables(db: Db, groups: Sequence[Duplicates]) -> set[Path]:
    """Return the files that a caption table names, which must therefore stay."""
    return {f.path for each in groups for f in each.photos if captions.is_listed(db, str(f.path))}


def _with_lasting_keeper(spare: Spare, spares: dict[Path, Spare]) -> Spare:
    """Point a spare at the file that stays, if its kept file is itself a spare burst frame."""
    keeper = spares.get(spare.kept.path)
    if keeper is None:
        return spare
    return Spare(keeper.kind, spare.file, keeper.kept, keeper.unclear or spare.unclear)
