"""Whether a file that was saved again still shows the same photo."""

from dataclasses import dataclass

import numpy as np

from picsift.photos.signatures import BRIGHTNESS_BYTES
from picsift.vectors import Vectors, unit

# Set by benchmarks/edits.py. A model cannot tell a turned photo from its look-alike, and pixels
# cannot tell a cropped one from a stranger, so the more alike by one, the less by the other.
SAME_BY_VECTOR = 0.97
LEAST_COSINE_BY_LAYOUT = ((0.998, 0.5), (0.97, 0.85))
SAME_MOMENT_COSINE = 0.7


@dataclass(frozen=True, eq=False)
class Look:
    """`vector` is None where the model in use has not seen the photo."""

    signature: bytes
    vector: Vectors | None
    taken_at: object


def same_photo(old: Look, new: Look) -> bool:
    """True after a retag, a turn or a retouch, and false for any other picture."""
    if not (old.signature and new.signature):
        return False
    layout = layout_likeness(old.signature, new.signature)
    if old.vector is None or new.vector is None:
        return old.signature == new.signature or layout >= LEAST_COSINE_BY_LAYOUT[0][0]
    cosine = float(old.vector @ new.vector)
    same_moment = old.taken_at is not None and old.taken_at == new.taken_at
    return cosine >= (SAME_MOMENT_COSINE if same_moment else SAME_BY_VECTOR) or any(
        layout >= alike and cosine >= least for alike, least in LEAST_COSINE_BY_LAYOUT
    )


def layout_likeness(first: bytes, second: bytes) -> float:
    """The correlation of two signatures' brightness, under the best turn or mirroring."""
    side = round(BRIGHTNESS_BYTES**0.5)
    one, other = (
        np.frombuffer(each, np.uint8, BRIGHTNESS_BYTES).reshape(side, side)
        for each in (first, second)
    )
    views = [np.rot90(each, turns).ravel() for each in (other, other.T) for turns in range(4)]
    return float((unit(views - other.mean()) @ unit(one.ravel() - one.mean())).max())
