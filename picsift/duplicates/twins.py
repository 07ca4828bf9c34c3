"""Find twins: files that differ only in their tags, and so are copies without any comparing."""

import hashlib
import io
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence

from PIL import Image

from picsift.catalogue.media.files import File
from picsift.indexer.thumbnails import Thumbnails
from picsift.maths.pixel_comparison import is_page
from picsift.photos.formats.jpeg import without_metadata


def find_twins(
    stills: Sequence[File], signatures: Mapping[int, bytes], thumbnails: Thumbnails
) -> dict[int, int]:
    """Map each photo's id to the first one with the same size, time and thumbnail, if any."""

    def known_facts(file: File) -> Hashable:
        return signatures[file.id], file.width, file.height, file.taken_at

    def thumbnail_digest(file: File) -> bytes | None:
        jpeg = thumbnails.get(file.digest)
        return jpeg and hashlib.sha256(jpeg).digest()

    counts, twins = Counter(signatures.values()), dict[int, int]()
    repeated = (file for file in stills if counts[signatures[file.id]] > 1)
    for suspects in _sharing(known_facts, repeated):
        for same in _sharing(thumbnail_digest, suspects):
            # A page's thumbnail is the same whatever is written on it.
            jpeg = thumbnails.get(same[0].digest)
            is_enough = jpeg and not is_page(Image.open(io.BytesIO(jpeg)))
            for first, *others in [same] if is_enough else _sharing(_jpeg_digest, same):
                twins |= {file.id: first.id for file in others}
    return twins


def _sharing(key: Callable[[File], Hashable], files: Iterable[File]) -> list[list[File]]:
    """Return the groups of two or more files that have the same key, other than None."""
    groups = defaultdict(list)
    for file in files:
        groups[key(file)].append(file)
    return [same for value, same in groups.items() if value is not None and len(same) > 1]


def _jpeg_digest(file: File) -> bytes | None:
    """Return the hash of a JPEG without its tags, or None for any other file."""
    if file.path.suffix.lower() not in (".jpg", ".jpeg") or not file.path.is_file():
        return None
    try:
        return hashlib.sha256(without_metadata(file.path.read_bytes())[0]).digest()
    except OSError:
        return None
