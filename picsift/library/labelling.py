"""Label photos from typed prompts and examples, without storing anything."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from picsift.analysis import labels as maths
from picsift.analysis.concepts import match_prompts
from picsift.analysis.prompts import prompts_for
from picsift.catalogue import files
from picsift.catalogue.exclusions import Exclusions
from picsift.catalogue.label_store import Label, Rule
from picsift.catalogue.paths import AnyPath, canonical, listed
from picsift.embedder import Embedder
from picsift.errors import InputError
from picsift.indexer.scan import Skipped, scan
from picsift.library.examples import examples_in
from picsift.library.label_lists import LabelList, parse_labels
from picsift.library.models import Models
from picsift.library.photo_vectors import PhotoVectors
from picsift.library.queries import reading_notes
from picsift.library.results import Results
from picsift.library.storage import Storage
from picsift.progress import OnProgress, silent
from picsift.vectors import Vectors, unit

TOP = 5

Paths = AnyPath | Iterable[AnyPath]


@dataclass(frozen=True)
class Labelled:
    """One file's labels, best first, and the `top` probabilities, whether they apply or not.

    `id` is None for a file that was named by path. `certainty` runs from 0 to 1.
    """

    path: Path
    id: int | None
    labels: tuple[str, ...]
    top: tuple[tuple[str, float], ...]
    certainty: float
    confirmed: bool = False

    @property
    def label(self) -> str | None:
        return self.labels[0] if self.labels else None

    @property
    def score(self) -> float:
        """The probability of `label`; with none, of the label that came closest."""
        return dict(self.top).get(self.label or "", self.top[0][1] if self.top else 0.0)


@dataclass(frozen=True)
class Labelling:
    storage: Storage
    models: Models
    vectors: PhotoVectors

    def classify(
        self,
        labels: LabelList = (),
        paths: Paths | None = None,
        *,
        examples: AnyPath | None = None,
        templates: Sequence[str] = (),
        multi: bool = False,
        allow_none: bool = False,
        progress: OnProgress = silent,
    ) -> Results[Labelled]:
        """Label the files and folders in `paths`, which are not added, or else the library.

        A bare name is put into `templates`, which hold `{}`; a sentence is read as it is.
        `examples` is a folder with one subfolder a label. `multi` gives every label that applies,
        and `allow_none` gives none where none fits.
        """
        chosen, taught = parse_labels(labels), dict[str, int]()
        if examples is not None:
            chosen, taught = examples_in(examples, chosen)
        rule = checked_rule(chosen, Rule(multi, allow_none, tuple(templates)))

        targets, vectors, skipped = self.targets(paths, progress)
        embedder = self.models.embedder(progress)
        shown, example_vectors, unread = self.vectors.of_files(embedder, list(taught), progress)
        places = [taught[path] for path in shown]
        result = self.judge(embedder, vectors, chosen, rule, example_vectors, places, progress)
        names = [label.name for label in chosen]
        notes = [f"Skipped {each.path}: {each.reason}." for each in skipped + unread]
        notes += reading_notes(embedder, (t for label in chosen for t in _texts(label)))
        answers = (_labelled(path, photo_id, names, result, row) for path, photo_id, row in targets)
        return Results(answers, notes + embedder.notes)

    def targets(
        self, paths: Paths | None, progress: OnProgress
    ) -> tuple[list[tuple[Path, int | None, int]], Vectors, list[Skipped]]:
        """The files at `paths` or else the library's: each one's path, id and row of vectors."""
        if paths is None:
            ids, vectors = self.models.images(self.models.ready(progress)).vectors()
            rows = {photo_id: row for row, photo_id in enumerate(ids)}
            with self.storage.catalogue.reading() as db:
                known = files.every(db)
            return [(e.path, e.id, rows[e.id]) for e in known if e.id in rows], vectors, []
        named = photos_at(paths)
        read, vectors, skipped = self.vectors.of_files(
            self.models.embedder(progress), named, progress
        )
        if not read:
            raise InputError(f"{skipped[0].path} cannot be read: {skipped[0].reason}.")
        return [(Path(path), None, row) for row, path in enumerate(read)], vectors, skipped

    def judge(
        self,
        embedder: Embedder,
        photos: Vectors,
        labels: Sequence[Label],
        rule: Rule,
        examples: Vectors,
        places: Sequence[int],
        progress: OnProgress,
    ) -> maths.Labelling:
        """`places` has the place in `labels` of each of `examples`."""
        # Labels that compete with the bank must be worded as it is, or broad ones lose out.
        against_bank = rule.multi or rule.allow_none
        worded = partial(prompts_for, templates=rule.templates)
        word = match_prompts if against_bank and not rule.templates else worded
        prompts = [[prompt for text in _texts(label) for prompt in word(text)] for label in labels]
        flat = embedder.embed_texts([p for each in prompts for p in each], progress, cache=True)
        starts = np.cumsum([0, *map(len, prompts[:-1])])
        return maths.label_photos(
            photos,
            unit(np.add.reduceat(flat, starts)),
            scale=embedder.info.logit_scale,
            examples=examples if places else None,
            example_labels=np.array(places) if places else None,
            bank=self.models.bank(embedder, progress) if against_bank else None,
            multi=rule.multi,
            allow_none=rule.allow_none,
        )


def checked_rule(labels: Sequence[Label], rule: Rule) -> Rule:
    if not labels:
        raise InputError("Give some labels, one a line.")
    if len(labels) == 1 and not (rule.multi or rule.allow_none):
        raise InputError(
            "With one label every photo would get it: add another, or allow photos to have none."
        )
    prompts_for(labels[0].name, rule.templates)  # refuses a template with no place for the label
    return rule


def _texts(label: Label) -> tuple[str, ...]:
    return label.prompts or (label.name,)


def photos_at(paths: Paths) -> list[str]:
    found: list[str] = []
    for path in map(canonical, listed(paths)):
        if os.path.isfile(path):
            found.append(path)
        elif os.path.isdir(path):
            found += sorted(scan([path], Exclusions()).photos)
        else:
            raise InputError(f"There is no folder or file at {path}.")
    if not found:
        raise InputError("There are no photos there.")
    return list(dict.fromkeys(found))


def _labelled(
    path: Path, photo_id: int | None, names: list[str], result: maths.Labelling, row: int
) -> Labelled:
    probabilities = result.probabilities[row]
    order = np.argsort(-probabilities, kind="stable")
    chosen = order[result.chosen[row][order]]
    top = tuple((names[at], float(probabilities[at])) for at in order[: max(TOP, len(chosen))])
    labels = tuple(names[at] for at in chosen)
    return Labelled(path, photo_id, labels, top, float(result.certainty[row]))
