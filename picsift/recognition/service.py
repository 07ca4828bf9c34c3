"""Verify and identify: pets and things by their appearance, and people by their faces."""

import math
from dataclasses import dataclass

from picsift.embedder.calibration import FALSE_ACCEPTS, checked_rate
from picsift.labels.labeller import Paths
from picsift.progress import OnProgress, silent
from picsift.recognition.enrolment import GROUPS
from picsift.recognition.face_matcher import FaceMatcher
from picsift.recognition.group_matcher import GroupMatcher
from picsift.recognition.results import Comparison, Identity, Matches, Verification
from picsift.store.queries import PhotoTerm
from picsift.store.results import Results


@dataclass(frozen=True)
class RecognitionService:
    groups: GroupMatcher
    faces: FaceMatcher

    def verify(
        self,
        first: PhotoTerm,
        second: PhotoTerm,
        *,
        false_accepts: float = FALSE_ACCEPTS,
        among: str = GROUPS,
        progress: OnProgress = silent,
    ) -> Verification:
        """Return whether two photos, given as paths or ids, show the same thing.

        `false_accepts` is the share of pairs of different things that may pass. The threshold for
        it comes from a head's held-out pairs, from many groups in the set `among`, or else from
        the library's photos.
        """
        rate = checked_rate(false_accepts)
        return _verification(self.groups.compare(first, second, rate, among, progress), rate)

    def verify_faces(
        self,
        first: PhotoTerm,
        second: PhotoTerm,
        *,
        false_accepts: float = FALSE_ACCEPTS,
        progress: OnProgress = silent,
    ) -> Verification:
        """Return whether someone is in both of two photos, given as paths or ids.

        The score is that of their two most similar faces. `false_accepts` is the share of pairs of
        different people that may pass.
        """
        rate = checked_rate(false_accepts)
        return _verification(self.faces.compare(first, second, rate, progress), rate)

    def identify(
        self,
        paths: Paths | None = None,
        *,
        false_accepts: float = FALSE_ACCEPTS,
        among: str = GROUPS,
        limit: int | None = None,
        offset: int = 0,
        progress: OnProgress = silent,
    ) -> Results[Identity]:
        """Return the enrolled group of each photo at `paths`, or else of each in the library.

        The photos are not added. `among` names the label set of the groups. `false_accepts` is the
        share of strangers to aim for, and each result's threshold says how many may pass.
        """
        rate = checked_rate(false_accepts)
        return _identities(self.groups.match(paths, rate, among, limit, offset, progress), rate)

    def identify_faces(
        self,
        paths: Paths | None = None,
        *,
        false_accepts: float = FALSE_ACCEPTS,
        limit: int | None = None,
        offset: int = 0,
        progress: OnProgress = silent,
    ) -> Results[Identity]:
        """Return the named person for each face in the photos at `paths`, or else the library's.

        `false_accepts` is the share of strangers that may be given a name.
        """
        rate = checked_rate(false_accepts)
        return _identities(self.faces.match(paths, rate, limit, offset, progress), rate)


def _verification(found: Comparison, rate: float) -> Verification:
    score, passing, notes = min(found.score, 1.0), found.threshold.false_accepts, [*found.notes]
    if passing > rate and not found.groups:
        notes.append(
            "There is too little to go by to promise how often different things pass."
            if passing > 0.5
            else f"Up to {math.ceil(100 * passing)}% of different things may pass."
        )
    return Verification(
        same=len({*found.groups}) == 1 if found.groups else score > found.threshold.score,
        score=score,
        threshold=found.threshold,
        trade_off=found.trade_off,
        groups=found.groups,
        notes=tuple(notes),
    )


def _identities(found: Matches, rate: float) -> Results[Identity]:
    identities = [
        Identity(
            path=path,
            id=photo_id,
            box=box,
            at=at,
            group=found.names[found.nearest[row]] if found.accepted[row] else None,
            nearest=found.names[found.nearest[row]],
            score=min(float(found.scores[row]), 1.0),
            threshold=found.thresholds[found.nearest[row]],
        )
        for path, photo_id, row, box, at in found.subjects
    ]
    notes = [*found.notes]
    if identities and found.thresholds[0].false_accepts > rate:
        notes.append(
            "There is too little to go by to promise how many strangers pass. "
            "Reject any that do, and others like them stay out."
        )
    return Results(identities, notes, found.total)
