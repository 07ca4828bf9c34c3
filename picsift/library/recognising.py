"""Are two photos the same thing, and which enrolled group is this one?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from picsift.analysis.recognition import Gallery
from picsift.embedder import Embedder
from picsift.embedder.calibration import FALSE_ACCEPTS, Calibration, Threshold, checked_rate
from picsift.errors import InputError
from picsift.library.enrolling import GROUPS, Enrolling
from picsift.library.labelling import Labelling, Paths
from picsift.library.models import Models
from picsift.library.photo_vectors import PhotoVectors
from picsift.library.queries import PhotoTerm
from picsift.library.results import Results
from picsift.progress import OnProgress, silent


@dataclass(frozen=True, kw_only=True)
class Verification:
    """`score` is the cosine between the two photos."""

    same: bool
    score: float
    threshold: Threshold
    trade_off: tuple[Threshold, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Identity:
    """`group` is `nearest` if `score` is above `threshold`, and None for an unknown photo."""

    path: Path
    id: int | None
    group: str | None
    nearest: str
    score: float
    threshold: Threshold


@dataclass(frozen=True)
class Recognising:
    models: Models
    vectors: PhotoVectors
    labelling: Labelling
    enrolling: Enrolling

    def verify(
        self,
        first: PhotoTerm,
        second: PhotoTerm,
        *,
        false_accepts: float = FALSE_ACCEPTS,
        among: str = GROUPS,
        progress: OnProgress = silent,
    ) -> Verification:
        """Whether two files or ids show the same thing.

        About the share `false_accepts` of pairs of different things pass. A head brings held-out
        pairs to set that by; without one, the groups enrolled in the set `among` give them.
        """
        checked_rate(false_accepts)
        embedder = self.models.embedder(progress)
        if embedder.head:
            calibration = embedder.head.calibration
        else:
            _, gallery = self._gallery(among, embedder)
            _, once = np.unique(gallery.photos, return_index=True)
            calibration = Calibration.of_pairs(gallery.vectors[once], gallery.groups[once])
        if not len(calibration.different):
            raise InputError(
                "Nothing shows yet how alike different things look: enrol a few photos each of "
                "two or more groups, or use a head made by `picsift finetune`."
            )
        one, other = (
            embedder.project(self.vectors.of_photo(photo, embedder, progress))
            for photo in (first, second)
        )
        score, threshold = min(float(one @ other), 1.0), calibration.threshold(false_accepts)
        return Verification(
            same=score > threshold.score,
            score=score,
            threshold=threshold,
            trade_off=calibration.trade_off(),
            notes=(*_shortfall(threshold, false_accepts, "held-out pairs"), *embedder.notes),
        )

    def identify(
        self,
        paths: Paths | None = None,
        *,
        false_accepts: float = FALSE_ACCEPTS,
        among: str = GROUPS,
        progress: OnProgress = silent,
    ) -> Results[Identity]:
        """The group of each photo at `paths`, which are not added, or else of the library's.

        About the share `false_accepts` of the photos that belong to no group are given one.
        """
        checked_rate(false_accepts)
        embedder = self.models.embedder(progress)
        names, gallery = self._gallery(among, embedder)
        if not len(gallery.groups):
            raise InputError(f"No photos are enrolled in “{among}”: enrol a few of each group.")
        headed = replace(gallery, vectors=embedder.project(gallery.vectors))
        # A head holds the groups that it was taught further apart than any stranger from them, so
        # on the fashion set a threshold set among them let in up to six times too many.
        taught = bool(embedder.head and embedder.head.was_taught(names))
        threshold = _threshold(gallery if taught else headed, embedder, false_accepts, taught)

        files, vectors, skipped = self.labelling.targets(paths, progress)
        nearest, scores = headed.nearest(embedder.project(vectors))
        if taught:
            _, scores = gallery.nearest(vectors)
        found = (
            Identity(
                path=path,
                id=photo_id,
                group=names[nearest[row]] if scores[row] > threshold.score else None,
                nearest=names[nearest[row]],
                score=min(float(scores[row]), 1.0),
                threshold=threshold,
            )
            for path, photo_id, row in files
        )
        notes = [f"Skipped {each.path}: {each.reason}." for each in skipped]
        notes += _shortfall(threshold, false_accepts, "enrolled photos")
        return Results(found, notes + embedder.notes)

    def _gallery(self, name: str, embedder: Embedder) -> tuple[list[str], Gallery]:
        """Photos whose files are missing count too: their vectors are still there."""
        groups = self.enrolling.groups(name)
        ids, vectors = self.models.images(embedder).vectors(
            sorted({i for g in groups for i in g.photo_ids})
        )
        if groups and not ids:
            raise InputError(
                f"No photo enrolled in “{name}” has been embedded with {embedder.info.name}: "
                "index with that model first, or switch the library to it."
            )
        row = {photo_id: at for at, photo_id in enumerate(ids)}
        links = [(row[i], at) for at, g in enumerate(groups) for i in g.photo_ids if i in row]
        photos, places = np.array(links, np.intp).reshape(-1, 2).T
        return [group.name for group in groups], Gallery(vectors[photos], places, photos)


def _threshold(gallery: Gallery, embedder: Embedder, rate: float, taught: bool) -> Threshold:
    calibration, tries = gallery.calibration(), len(gallery.groups)
    if embedder.head and not taught and calibration.lowest_rate > rate:
        # The head's own pairs can stand in for strangers, at one try for each enrolled photo.
        pairs = replace(embedder.head.calibration, same=calibration.same).threshold(rate / tries)
        if pairs.false_accepts * tries < calibration.lowest_rate:
            return replace(pairs, false_accepts=max(rate, round(pairs.false_accepts * tries, 12)))
    if not len(calibration.different):
        raise InputError(
            "With one group, nothing shows how close a stranger comes: enrol a second one, even "
            "if only of look-alikes."
        )
    return calibration.threshold(rate)


def _shortfall(threshold: Threshold, asked: float, evidence: str) -> Sequence[str]:
    if threshold.false_accepts <= asked:
        return []
    return [
        f"There are too few {evidence} to promise {100 * asked:g}% false accepts: up to about "
        f"{100 * threshold.false_accepts:.2g}% may pass."
    ]
