"""Enrol photos in groups. A group is a label of a set, with the photos confirmed for it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from picsift.adding.library_indexer import LibraryIndexer
from picsift.catalogue import Db
from picsift.catalogue.labels import assignments, label_store
from picsift.catalogue.labels.assignments import PhotoLabels
from picsift.catalogue.labels.label_store import Label, LabelSet, Rule, label_id_of
from picsift.catalogue.media import files
from picsift.catalogue.media.photos import hidden
from picsift.catalogue.paths import AnyPath
from picsift.catalogue.undo import Undoable
from picsift.errors import InputError
from picsift.labels.corrections import store_confirmed, store_feedback
from picsift.labels.example_folders import examples_in
from picsift.labels.label_lists import parse_labels
from picsift.labels.label_sets import set_name
from picsift.labels.labeller import photos_at
from picsift.progress import OnProgress, silent
from picsift.store.queries import PhotoTerm, listed_photos
from picsift.store.results import Results
from picsift.store.storage import Storage

GROUPS = "Groups"  # the set that is used when none is named


@dataclass(frozen=True)
class Group:
    name: str
    photo_ids: tuple[int, ...]


@dataclass(frozen=True)
class GroupEnrolment:
    storage: Storage
    indexer: LibraryIndexer

    def groups(self, name: str = GROUPS) -> list[Group]:
        """Return the groups of the set `name`: its labels with their confirmed, visible photos."""
        with self.storage.catalogue.reading() as db:
            if not (label_set := groups_named(db, name)):
                return []
            stored = assignments.with_feedback(db, label_set.id)
            shown = {seen.photo_id for seen in files.showing(db, stored).values()}
            shown -= hidden(db, shown)
        members: dict[int, list[int]] = {label_id: [] for label_id in label_set.label_ids}
        for photo in sorted(shown):
            for label_id in stored[photo].scores if stored[photo].confirmed else ():
                members[label_id].append(photo)
        return [Group(label_set.names[i], tuple(ids)) for i, ids in members.items() if ids]

    def enrol(
        self,
        group: str,
        photos: PhotoTerm | Iterable[PhotoTerm],
        *,
        into: str = GROUPS,
        progress: OnProgress = silent,
    ) -> Results[Group]:
        """Enrol files, folders or ids as `group` in the set `into`, and return the set's groups.

        Files are indexed where they are. Nothing is trained, and `identify` knows them at once.
        """
        return self._enrol(into, {group: listed_photos(photos)}, progress)

    def enrol_folders(
        self, folder: AnyPath, *, into: str = GROUPS, progress: OnProgress = silent
    ) -> Results[Group]:
        """Enrol each subfolder of `folder` as a group of that name.

        `into` names the label set of the groups. Returns all its groups.
        """
        labels, examples = examples_in(folder, ())
        members: dict[str, list[PhotoTerm]] = {}
        for path, position in examples.items():
            members.setdefault(labels[position].name, []).append(path)
        # Index the folder first, so that the library follows it as a whole and not each file.
        self.indexer.index(folder, quick=True, first_look=False, progress=progress)
        return self._enrol(into, members, progress)

    def unenrol(self, photos: PhotoTerm | Iterable[PhotoTerm], *, into: str = GROUPS) -> Undoable:
        """Take back the enrolment or rejection of these photos, given as paths or ids.

        `into` names the label set of the groups. The photos may still be recognised. Returns the
        step to undo, which counts the photos it changed.
        """
        with self.storage.catalogue.writing() as db:
            label_set = label_store.named(db, into)
            ids = [files.id_of(db, photo) for photo in listed_photos(photos)]
            cleared = {
                photo_id: PhotoLabels({}, origin=each.origin)
                for photo_id, each in assignments.of_photos(db, label_set.id, ids).items()
                if each.confirmed or each.rejected
            }
            return store_feedback(db, label_set, cleared, "unenrolling")

    def reject(
        self, group: str, photos: PhotoTerm | Iterable[PhotoTerm], *, among: str = GROUPS
    ) -> Undoable:
        """Say that these photos, given as paths or ids, do not show `group`.

        `among` names the label set of the groups. Photos like them are kept out of the group too.
        Returns the step to undo, which counts the photos that had not been rejected before.
        """
        with self.storage.catalogue.writing() as db:
            label_set = label_store.named(db, among)
            label_id = label_id_of(label_set, group)
            ids = [files.id_of(db, photo) for photo in listed_photos(photos)]
            stored, new = assignments.of_photos(db, label_set.id, ids), {}
            for photo_id in ids:
                old = assignments.without(stored.get(photo_id, PhotoLabels({})), [label_id])
                if label_id not in old.rejected:
                    new[photo_id] = replace(old, rejected=old.rejected | {label_id})
            return store_feedback(db, label_set, new, "rejecting")

    def _enrol(
        self, into: str, members: Mapping[str, Iterable[PhotoTerm]], progress: OnProgress
    ) -> Results[Group]:
        into = set_name(into)
        if not all(name.strip() for name in members):
            raise InputError("A group needs a name.")
        ids, notes = {}, list[str]()
        for name, photos in members.items():
            ids[name] = self._index_and_get_ids(list(photos), notes, progress)
            if not ids[name]:
                raise InputError(notes[-1] if notes else f"Name some photos of “{name}”.")
        with self.storage.catalogue.writing() as db:
            old = label_store.find(db, into) or LabelSet(0, into, (), (), Rule(by_hand=True))
            labels = parse_labels([*old.labels, *map(Label, members)])
            saved = old if labels == [*old.labels] else label_store.save(db, into, labels, old.rule)
            stored = assignments.with_feedback(db, saved.id)
            labels_by_photo = {i: {*each.scores} for i, each in stored.items() if each.confirmed}
            changed = set()
            for name, photo_ids in ids.items():
                label_id = label_id_of(saved, name)
                for photo in photo_ids:
                    if label_id in labels_by_photo.setdefault(photo, set()):
                        continue
                    if labels_by_photo[photo] and not saved.rule.multi:
                        labels_by_photo[photo].clear()
                        path = files.of_photos(db, [photo], missing=True)[photo][0].path
                        notes.append(f"{path} was in another group, and is now in “{name}”.")
                    labels_by_photo[photo].add(label_id)
                    changed.add(photo)
            store_confirmed(db, saved, {i: labels_by_photo[i] for i in changed}, "enrolling")
        return Results(self.groups(into), notes)

    def _index_and_get_ids(
        self, photos: list[PhotoTerm], notes: list[str], progress: OnProgress
    ) -> list[int]:
        named = [photo for photo in photos if not isinstance(photo, int)]
        paths = photos_at(named) if named else []
        if paths:
            report = self.indexer.index(named, quick=True, first_look=False, progress=progress)
            notes += [f"{each.path} cannot be read: {each.reason}." for each in report.skipped]
        with self.storage.catalogue.reading() as db:
            ids = [files.id_of(db, photo) for photo in photos if isinstance(photo, int)]
            return ids + [i for path in paths if (i := files.id_at(db, path)) is not None]


def groups_named(db: Db, name: str) -> LabelSet | None:
    """Return the set called `name`, or None if it is the default set and does not exist yet."""
    return label_store.find(db, name) if name == GROUPS else label_store.named(db, name)
