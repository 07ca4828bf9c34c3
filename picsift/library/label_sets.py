"""Label sets that a library keeps, applies to new photos, and lets people correct."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from picsift.catalogue import files, label_store
from picsift.catalogue.label_store import Label, LabelSet, Verdict
from picsift.embedder import Embedder
from picsift.errors import InputError
from picsift.library.labelling import Labelled, Labelling
from picsift.library.models import Models
from picsift.library.queries import PhotoTerm, checked
from picsift.library.storage import Storage
from picsift.progress import OnProgress, silent
from picsift.vectors import Vectors, unit


@dataclass(frozen=True)
class LabelSets:
    storage: Storage
    models: Models
    labelling: Labelling

    def label_sets(self) -> list[LabelSet]:
        with self.storage.catalogue.reading() as db:
            return label_store.label_sets(db)

    def label_set(self, name: str) -> LabelSet:
        sets = {each.name: each for each in self.label_sets()}
        if name.strip() not in sets:
            known = f" (there are: {', '.join(sets)})" if sets else ""
            raise InputError(f"There is no label set “{name}”{known}.")
        return sets[name.strip()]

    def labelled(self, name: str) -> list[Labelled]:
        """Each file's stored labels in the set, by path. `top` has only the labels that apply."""
        label_set = self.label_set(name)
        names = dict(
            zip(label_set.label_ids, (each.name for each in label_set.labels), strict=True)
        )
        with self.storage.catalogue.reading() as db:
            verdicts, known = label_store.verdicts(db, label_set.id), files.every(db)
        found = []
        for file in known:
            if said := verdicts.get(file.id):
                top = tuple((names[i], score) for i, score in said.scores.items() if i in names)
                labels = tuple(label for label, _ in top)
                found.append(
                    Labelled(file.path, file.id, labels, top, said.certainty, said.confirmed)
                )
        return found

    def review(self, name: str, limit: int = 20) -> list[Labelled]:
        """The photos that nobody has confirmed, least certain first."""
        unconfirmed = {each.id: each for each in self.labelled(name) if not each.confirmed}
        return sorted(unconfirmed.values(), key=lambda each: each.certainty)[:limit]

    def confirm(
        self,
        name: str,
        photos: Iterable[PhotoTerm],
        labels: str | Iterable[str],
        *,
        progress: OnProgress = silent,
    ) -> None:
        """Say which of the set's labels, if any, these photos have. The set learns from that."""
        label_set = self.label_set(name)
        chosen = [labels] if isinstance(labels, str) else list(labels)
        if len(chosen) > 1 and not label_set.rule.multi:
            raise InputError(f"The set “{name}” gives a photo one label only.")
        said = Verdict({label_id_of(label_set, label): 1.0 for label in chosen}, confirmed=True)
        with self.storage.catalogue.writing() as db:
            label_store.write(db, label_set.id, {files.id_of(db, photo): said for photo in photos})
        self.apply(label_set, self.models.embedder(progress), progress)

    def rename_label(self, name: str, label: str, new_name: str) -> None:
        """The label keeps its photos and its prompts."""
        label_set, new_name = self.label_set(name), checked(new_name.strip())
        labels = dict(zip(label_set.label_ids, label_set.labels, strict=True))
        label_id = label_id_of(label_set, label)
        old = labels.pop(label_id)
        if not new_name or new_name.casefold() in (
            each.name.casefold() for each in labels.values()
        ):
            raise InputError("A label needs a name that no other in its set has.")
        prompts = (old.prompts or (old.name,)) if label_set.rule.by_prompts else ()
        with self.storage.catalogue.writing() as db:
            label_store.rename(db, label_id, Label(new_name, prompts))

    def remove_labels(
        self, name: str, label: str | None = None, *, progress: OnProgress = silent
    ) -> None:
        """Remove one label, or else the whole set, along with what was confirmed for it."""
        label_set = self.label_set(name)
        label_id = None if label is None else label_id_of(label_set, label)
        if label_id is not None and len(label_set.labels) == 1:
            raise InputError(f"“{label}” is the last label of “{name}”: remove the set instead.")
        with self.storage.catalogue.writing() as db:
            if label_id is None:
                label_store.remove_set(db, label_set.id)
                return
            label_store.remove_label(db, label_set.id, label_id)
        self.apply(self.label_set(name), self.models.embedder(progress), progress)

    def label_new(self, embedder: Embedder, progress: OnProgress) -> None:
        for label_set in self.label_sets():
            with self.storage.catalogue.reading() as db:
                due = label_store.any_unjudged(db, label_set.id, embedder.info.image_fingerprint)
            if due:
                self.apply(label_set, embedder, progress)

    def apply(self, label_set: LabelSet, embedder: Embedder, progress: OnProgress) -> None:
        """Judge the library's photos, taught by the confirmed ones."""
        if label_set.rule.by_hand:
            return
        with self.storage.catalogue.reading() as db:
            said = label_store.verdicts(db, label_set.id)
        by_centre = label_set.rule.by_centre
        teachers = sorted(i for i, verdict in said.items() if verdict.confirmed or by_centre)
        teachers, taught = self.models.images(embedder).vectors(teachers)
        place = {label_id: at for at, label_id in enumerate(label_set.label_ids)}
        pairs = [(row, place[i]) for row, t in enumerate(teachers) for i in said[t].scores]
        examples, places = taught[[row for row, _ in pairs]], [at for _, at in pairs]

        ids, vectors = self.models.images(embedder).vectors()
        if not ids:
            return
        if by_centre:
            vectors, examples = embedder.project(vectors), embedder.project(examples)
            judged = nearest_centres(vectors, examples, places, label_set.label_ids)
            new = {i: verdict for i, verdict in zip(ids, judged, strict=True) if i not in said}
        else:
            labels, rule = label_set.labels, label_set.rule
            result = self.labelling.judge(
                embedder, vectors, labels, rule, examples, places, progress
            )
            new = {i: Verdict({}, float(c)) for i, c in zip(ids, result.certainty, strict=True)}
            for row, at in np.argwhere(result.chosen):
                new[ids[row]].scores[label_set.label_ids[at]] = float(result.probabilities[row, at])
        with self.storage.catalogue.writing() as db:
            label_store.write(db, label_set.id, new)


def nearest_centres(
    photos: Vectors, members: Vectors, places: Sequence[int], label_ids: Sequence[int]
) -> list[Verdict]:
    """Each photo's cluster. Centres are the members' means, so they exist under any model."""
    sums = np.zeros((len(label_ids), photos.shape[1]), np.float32)
    np.add.at(sums, np.array(places, int), members)
    cosines = photos @ unit(sums).T
    best = zip(
        cosines.argmax(axis=1).tolist(), cosines.max(axis=1).clip(0, 1).tolist(), strict=True
    )
    return [Verdict({label_ids[at]: cosine}, cosine) for at, cosine in best]


def set_name(name: str) -> str:
    if not name.strip():
        raise InputError("A label set needs a name.")
    return checked(name.strip())


def label_id_of(label_set: LabelSet, name: str) -> int:
    for label, label_id in zip(label_set.labels, label_set.label_ids, strict=True):
        if label.name.casefold() == name.strip().casefold():
            return label_id
    raise InputError(f"The set “{label_set.name}” has no label “{name}”.")
