"""Confirm photos, rename and remove labels and sets, and undo all of these."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from picsift.albums import name_changes
from picsift.catalogue import Db, undo
from picsift.catalogue.labels import assignments, label_names, label_store
from picsift.catalogue.labels.assignments import PhotoLabels
from picsift.catalogue.labels.label_store import Label, LabelSet, label_id_of
from picsift.catalogue.media import files
from picsift.catalogue.undo import Undoable
from picsift.errors import InputError
from picsift.labels.label_sets import set_name
from picsift.labels.updater import LabelSetUpdater
from picsift.progress import OnProgress, silent
from picsift.store.queries import PhotoTerm, checked, listed_photos
from picsift.store.storage import Storage
from picsift.wording import counted


@dataclass(frozen=True)
class LabelCorrections:
    storage: Storage
    updater: LabelSetUpdater

    def confirm(
        self,
        name: str,
        photos: PhotoTerm | Iterable[PhotoTerm],
        labels: str | Iterable[str],
        *,
        progress: OnProgress = silent,
    ) -> Undoable:
        """Confirm the labels of some photos in the set `name`, and return the step to undo.

        `photos` are paths or ids. Empty `labels` mean that no label applies. The set learns from
        this, and the other photos are labelled again when they are next read, or by `relabel`.
        """
        chosen = [labels] if isinstance(labels, str) else list(labels)
        return self.confirm_each(name, dict.fromkeys(listed_photos(photos), chosen))

    def confirm_each(self, name: str, labels: Mapping[PhotoTerm, Iterable[str]]) -> Undoable:
        """Confirm different labels for several photos at once, and return the step to undo.

        `labels` maps each path or id to its labels in the set `name`.
        """
        with self.storage.catalogue.writing() as db:
            label_set = label_store.named(db, name)
            new = {
                files.id_of(db, photo): {label_id_of(label_set, label) for label in each}
                for photo, each in labels.items()
            }
            if not label_set.rule.multi and any(len(each) > 1 for each in new.values()):
                raise InputError(f"The set “{name}” gives a photo one label only.")
            return store_confirmed(db, label_set, new, "confirming")

    def rename_label(self, name: str, label: str, new_name: str) -> Undoable:
        """Rename a label or a pet of the set `name`, and return the step to undo.

        The label keeps its photos and its prompts, and albums follow it.
        """
        new_name = checked(new_name.strip())
        with self.storage.catalogue.writing() as db:
            label_set = label_store.named(db, name)
            label_id = label_id_of(label_set, label)
            old = label_set.labels[label_set.positions[label_id]]
            new = Label(new_name, old.texts if label_set.rule.by_prompts else ())
            with name_changes.following(db) as rewritten:
                _rename_label(db, label_set, label_id, new)
            earlier = {"label_id": label_id, "name": old.name, "albums": rewritten}
            return _record_renaming(db, label_set, new_name, earlier)

    def rename_set(self, name: str, new_name: str) -> Undoable:
        """Rename a label set, and return the step to undo. Albums follow it."""
        new_name = set_name(new_name)
        with self.storage.catalogue.writing() as db:
            label_set = label_store.named(db, name)
            _rename_set(db, label_set, new_name)
            return _record_renaming(db, label_set, new_name, {"name": label_set.name})

    def remove_labels(
        self, name: str, label: str | None = None, *, progress: OnProgress = silent
    ) -> Undoable:
        """Remove `label`, or else the whole set `name`, and return the step to undo.

        The confirmations of what is removed go with it.
        """
        with self.storage.catalogue.writing() as db:
            label_set = label_store.named(db, name)
            with name_changes.following(db) as rewritten:
                if label is None:
                    step = _remove_set(db, label_set)
                else:
                    step = _remove_label(db, label_set, label_id_of(label_set, label))
            undo.amend(db, step.id, albums=rewritten)
        self.updater.relabel(name, progress=progress)
        return step


def store_confirmed(
    db: Db, label_set: LabelSet, new: Mapping[int, set[int]], doing: str
) -> Undoable:
    """Store confirmed label ids by photo id, and return the step to undo.

    If the user only agreed with the current labels, those labels may gain photos but lose none.
    """
    before = assignments.of_photos(db, label_set.id, new)
    feedback, disputed = {}, False
    for photo_id, labels in new.items():
        old = before.get(photo_id, PhotoLabels({}))
        disputed |= labels != old.scores.keys()
        rejected = (old.rejected | {*old.scores}) - labels
        scores = dict.fromkeys(labels, 1.0)
        feedback[photo_id] = PhotoLabels(
            scores, confirmed=True, rejected=rejected, origin=old.origin
        )
    agreed = () if disputed else {label for labels in new.values() for label in labels}
    return store_feedback(db, label_set, feedback, doing, kept=agreed)


def store_feedback(
    db: Db,
    label_set: LabelSet,
    feedback: Mapping[int, PhotoLabels],
    doing: str,
    *,
    kept: Iterable[int] = (),
) -> Undoable:
    """Store the user's feedback by photo id. `doing` begins the title of the undo step."""
    title = f"{doing} {counted(len(feedback), 'photo')} in “{label_set.name}”"
    if not feedback:
        return Undoable(0, title, undo.LABELS)
    before = dict.fromkeys(feedback) | assignments.of_photos(db, label_set.id, feedback)
    assignments.write(db, label_set.id, feedback)
    label_store.mark_for_relabelling(db, label_set.id, frozenset(kept))
    return _record(db, title, label_set, before)


def _rename_label(db: Db, label_set: LabelSet, label_id: int, new: Label) -> None:
    others = (each.casefold() for i, each in label_set.names.items() if i != label_id)
    if not new.name or new.name.casefold() in others:
        raise InputError("A label needs a name that no other in its set has.")
    with label_names.followed_by_albums(db):
        label_store.rename(db, label_id, new)


def _rename_set(db: Db, label_set: LabelSet, new_name: str) -> None:
    if label_store.find(db, new_name) not in (None, label_set):
        raise InputError(f"There is a label set “{new_name}” already: choose another name.")
    with label_names.followed_by_albums(db):
        label_store.rename_set(db, label_set.id, new_name)


def _record_renaming(
    db: Db, label_set: LabelSet, new_name: str, earlier: Mapping[str, Any]
) -> Undoable:
    title = f"renaming “{earlier['name']}” to “{new_name}”"
    if new_name == earlier["name"]:
        return Undoable(0, title, undo.LABELS)
    return undo.record(db, undo.LABELS, title, data={"set_id": label_set.id, "renamed": earlier})


def _rename_back(db: Db, set_id: int, earlier: Mapping[str, Any]) -> None:
    label_set = label_store.by_id(db, set_id)
    if (label_id := earlier.get("label_id")) is None:
        _rename_set(db, label_set, earlier["name"])
    elif label_id not in label_set.names:
        raise InputError("That label has been removed since: undo that first.")
    else:
        prompts = label_set.labels[label_set.positions[label_id]].prompts
        old = Label(earlier["name"], () if [*prompts] == [earlier["name"]] else prompts)
        with name_changes.restoring(db, earlier["albums"]):
            _rename_label(db, label_set, label_id, old)


def _remove_set(db: Db, label_set: LabelSet) -> Undoable:
    """Remove a set. The undo step omits its predictions, since they can be computed again."""
    origins = (*label_set.label_ids, assignments.NO_CLUSTER)
    members = [i for origin in origins for i in assignments.saved_in(db, label_set.id, origin)]
    before = assignments.with_feedback(db, label_set.id)
    before |= assignments.of_photos(db, label_set.id, members)
    title = f"removing the set “{label_set.name}”"
    step = _record(db, title, label_set, before, label_store.definition(db, label_set.id))
    label_store.remove_set(db, label_set.id)
    return step


def _remove_label(db: Db, label_set: LabelSet, label_id: int) -> Undoable:
    label = label_set.names[label_id]
    if len(label_set.labels) == 1:
        if label_set.rule.by_hand:  # the set was only made to hold this group
            return _remove_set(db, label_set)
        raise InputError(
            f"“{label}” is the last label of “{label_set.name}”: remove the set instead."
        )
    feedback = assignments.with_feedback(db, label_set.id)
    before = {i: each for i, each in feedback.items() if each.confirmed and label_id in each.scores}
    title = f"removing the label “{label}” from “{label_set.name}”"
    step = _record(db, title, label_set, before, label_store.definition(db, label_set.id, label_id))
    after = {i: assignments.without(each, [label_id]) for i, each in before.items()}
    assignments.write(db, label_set.id, after)
    label_store.remove_label(db, label_id)
    label_store.mark_for_relabelling(db, label_set.id)
    return step


def _record(
    db: Db,
    title: str,
    label_set: LabelSet,
    before: Mapping[int, PhotoLabels | None],
    removed: Mapping[str, Any] | None = None,
) -> Undoable:
    """Log an undo step with the photos' earlier labels and the definition of what is `removed`."""
    data = {"set_id": label_set.id, **(removed or {})}
    photos = {photo_id: each and _as_json(each) for photo_id, each in before.items()}
    return undo.record(db, undo.LABELS, title, data=data, photos=photos)


def reverse(db: Db, step: undo.Recorded) -> None:
    """Undo a confirmation, an enrolment, a rejection, a renaming or a removal."""
    set_id = step.data["set_id"]
    if "set" not in step.data and not label_store.feedback_state(db, set_id):
        raise InputError("Its label set has been removed since: undo that first.")
    if "renamed" in step.data:
        _rename_back(db, set_id, step.data["renamed"])
        return
    with name_changes.restoring(db, step.data.get("albums", {})):
        label_store.restore(db, step.data)
    labels = {*label_store.by_id(db, set_id).label_ids}
    before = {photo_id: each and _from_json(each, labels) for photo_id, each in step.photos.items()}
    assignments.write(db, set_id, before)
    label_store.mark_for_relabelling(db, set_id)


def _as_json(own: PhotoLabels) -> list[Any]:
    scores, runners_up = [*own.scores.items()], [*own.runners_up.items()]
    return [scores, runners_up, own.certainty, own.confirmed, [*own.rejected], own.origin]


def _from_json(stored: list[Any], labels: set[int]) -> PhotoLabels:
    """Read a photo's labels, and drop those that the set no longer has."""
    scores, runners_up, certainty, confirmed, rejected, origin = stored
    photo_labels = PhotoLabels(
        dict(scores), certainty, confirmed, dict(runners_up), frozenset(rejected), origin
    )
    return assignments.without(photo_labels, photo_labels.scores.keys() - labels)
