"""Order a stack's photos: the user's choice, then the edits, then the sharpest."""

import io
from collections.abc import Mapping, Sequence
from functools import lru_cache

from PIL import Image

from picsift.catalogue import Db
from picsift.catalogue.indexing import stored_findings
from picsift.catalogue.media.files import File
from picsift.catalogue.timeline import stack_members
from picsift.duplicates.names import is_edit
from picsift.maths.picture_quality import sharpness
from picsift.photos.sizing import cropped

_JUDGED_FACES = 3  # the largest in each photo
_FACE_IN_PORTRAIT = 0.27, 0.25, 0.73, 0.8  # without the hair and the background


def best_first(db: Db, members: Sequence[File]) -> list[File]:
    """Sort a stack's photos, best first. Ties go to the larger file, which has more detail."""
    if len(members) == 1:
        return [*members]
    ids = [member.id for member in members]
    chosen = stack_members.top_turns(db, ids)
    faces = _mean_face_sharpness(stack_members.portraits(db, ids))
    whole = stored_findings.facts(db, ids, "sharpness")

    def sort_key(file: File) -> tuple[object, ...]:
        overall = whole[file.id][0].value if file.id in whole else 0
        return chosen.get(file.id, 0), is_edit(file.path), faces.get(file.id, 0), overall, file.size

    return sorted(members, key=sort_key, reverse=True)


def _mean_face_sharpness(portraits: Mapping[int, Sequence[tuple[bool, bytes]]]) -> dict[int, float]:
    """Return each photo's mean face sharpness, or nothing if no photo has a clear face."""
    count = max((sum(clear for clear, _ in faces) for faces in portraits.values()), default=0)
    count = min(count, _JUDGED_FACES)
    # A face that is too blurred to be found counts as 0.
    return {
        photo_id: sum(_face_sharpness(webp) for _, webp in faces[:count]) / count
        for photo_id, faces in portraits.items()
        if count
    }


@lru_cache(maxsize=1024)
def _face_sharpness(portrait: bytes) -> float:
    return sharpness(cropped(Image.open(io.BytesIO(portrait)), _FACE_IN_PORTRAIT)) or 0.0
