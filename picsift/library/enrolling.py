"""Enrolled groups: the photos that a person has confirmed for each label of a set."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from picsift.catalogue import files, label_store
from picsift.catalogue.label_store import Label, LabelSet, Rule, Verdict
from picsift.catalogue.paths import AnyPath
from picsift.errors import InputError
from picsift.library.adding import Adding
from picsift.library.examples import examples_in
from picsift.library.label_lists import parse_labels
from picsift.library.label_sets import LabelSets, label_id_of, set_name
from picsift.library.labelling import photos_at
from picsift.library.models import Models
from picsift.library.queries import PhotoTerm, listed_photos
from picsift.library.results import Results
from picsift.library.storage import Storage
from picsift.progress import OnProgress, silent

GROUPS = "Groups"  # the set that is used when none is named


@dataclass(frozen=True)
class Group:
    name: str
    photo_ids: tuple[int, ...]


@dataclass(frozen=True)
class Enrolling:
    storage: Storage
    models: Models
    adding: Adding
    sets: LabelSets

    def groups(self, name: str = GROUPS) -> list[Group]:
        """The set's labels that have confirmed photos."""
        if name == GROUPS and all(each.name != name for each in self.sets.label_sets()):
            return []
        label_set = self.sets.label_set(name)
        members: dict[int, list[int]] = {label_id: [] for label_id in label_set.label_ids}
        with self.storage.catalogue.reading() as db:
            for photo, verdict in label_store.verdicts(db, label_set.id).items():
                for label_id in verdict.scores.keys() & members.keys() if verdict.confirmed else ():
                    members[label_id].append(photo)
        named = zip(label_set.labels, members.values(), strict=True)
        return [Group(label.name, tuple(ids)) for label, ids in named if ids]

    def enrol(
        self,
        group: str,
        photos: PhotoTerm | Iterable[PhotoTerm],
        *,
        into: str = GROUPS,
        progress: OnProgress = silent,
    ) -> Results[Group]:
        """Say that these files, folders or ids show `group`, and return all groups of the set.

        Files are indexed where they are. Nothing is trained, and `identify` knows them at once.
        """
        return self._enrol(into, {group: listed_photos(photos)}, progress)

    def enrol_folders(
        self, folder: AnyPath, *, into: str = GROUPS, progress: OnProgress = silent
    ) -> Results[Group]:
        """Enrol each subfolder as a group of its name."""
        labels, examples = examples_in(folder, ())
        members: dict[str, list[PhotoTerm]] = {}
        for path, place in examples.items():
            members.setdefault(labels[place].name, []).append(path)
        self.adding.index(folder, quick=True, progress=progress)  # to follow it as one
        return self._enrol(into, members, progress)

    def unenrol(self, photos: PhotoTerm | Iterable[PhotoTerm], *, into: str = GROUPS) -> None:
        """Take photos out of their groups. They stay in the library."""
        label_set = self.sets.label_set(into)
        with self.storage.catalogue.writing() as db:
            ids = [files.id_of(db, photo) for photo in listed_photos(photos)]
            label_store.withdraw(db, label_set.id, ids)
        self.sets.apply(label_set, self.models.embedder(), silent)

    def _enrol(
        self, into: str, members: Mapping[str, Iterable[PhotoTerm]], progress: OnProgress
    ) -> Results[Group]:
        into = set_name(into)
        if not all(name.strip() for name in members):
            raise InputError("A group needs a name.")
        ids, notes = {}, list[str]()
        for name, photos in members.items():
            ids[name] = self._indexed(list(photos), notes, progress)
            if not ids[name]:
                raise InputError(notes[-1] if notes else f"Name some photos of “{name}”.")
        with self.storage.catalogue.writing() as db:
            sets = {each.name: each for each in label_store.label_sets(db)}
            old = sets.get(into, LabelSet(0, into, (), (), Rule(by_hand=True)))
            labels = parse_labels([*old.labels, *map(Label, members)])
            saved = label_store.save(db, into, labels, old.rule)
            said, new = label_store.verdicts(db, saved.id), dict[int, Verdict]()
            for name, photo_ids in ids.items():
                label_id = label_id_of(saved, name)
                for photo in photo_ids:
                    before = new.get(photo) or said.get(photo, Verdict({}))
                    kept = before.scores if before.confirmed else {}
                    if kept.keys() - {label_id} and not saved.rule.multi:
                        kept = {}
                        path = files.of_photos(db, [photo], missing=True)[photo][0].path
                        notes.append(f"{path} was in another group, and is now in “{name}”.")
                    new[photo] = Verdict(kept | {label_id: 1.0}, confirmed=True)
            label_store.write(db, saved.id, new)
        self.sets.apply(saved, self.models.embedder(progress), progress)
        return Results(self.groups(into), notes)

    def _indexed(
        self, photos: list[PhotoTerm], notes: list[str], progress: OnProgress
    ) -> list[int]:
        named = [photo for photo in photos if not isinstance(photo, int)]
        paths = photos_at(named) if named else []
        if paths:
            skipped = self.adding.index(named, quick=True, progress=progress).skipped
            notes += [f"{each.path} cannot be read: {each.reason}." for each in skipped]
        with self.storage.catalogue.reading() as db:
            ids = [files.id_of(db, photo) for photo in photos if isinstance(photo, int)]
            return ids + [i for path in paths if (i := files.id_at(db, path)) is not None]
