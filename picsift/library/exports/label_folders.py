"""Labels as one folder each, in a form that the `datasets` image folder loader reads whole."""

import itertools
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from picsift.errors import UnreadablePhoto
from picsift.library.file_names import numbered, safe_name
from picsift.library.labelling import Labelled
from picsift.library.results import Results
from picsift.photos import decode

# The loader ignores other formats, so those are written as JPEG.
_LOADED = {".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff"}
# It takes these words in a name for a split and drops all other files, unless they are capitalised.
_SPLIT_WORD = re.compile(
    r"(?<![A-Za-z])(train(ing)?|val(id|idation)?|dev|test(ing)?|eval(uation)?|data)(?![A-Za-z])"
)


def write_label_folders(photos: Sequence[Labelled], target: Path, *, links: bool) -> Results[Path]:
    """`target` appears whole or not at all."""
    taken: set[str] = set()
    labels = sorted({label for photo in photos for label in photo.labels})
    folders = {label: _free_name("", label, taken) for label in labels}
    written, notes = [], []
    with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as scratch:
        root = Path(scratch, "export")
        root.mkdir()
        for photo in photos:
            for label in photo.labels:
                try:
                    name = _place(photo.path, root, folders[label], taken, links=links)
                except UnreadablePhoto as error:
                    notes.append(f"Skipped {photo.path}: {error}.")
                else:
                    written.append(target / name)
        if target.exists():
            target.rmdir()
        root.rename(target)
    return Results(written, notes)


def _place(photo: Path, root: Path, folder: str, taken: set[str], *, links: bool) -> str:
    if not photo.is_file():
        raise UnreadablePhoto("the file is missing")
    converted = None if photo.suffix.lower() in _LOADED else decode(photo).image
    name = _free_name(f"{folder}/", photo.name + (".jpg" if converted else ""), taken)
    (root / folder).mkdir(exist_ok=True)
    if converted:
        converted.save(root / name, quality=95)
    elif links:
        (root / name).symlink_to(photo)
    else:
        shutil.copy2(photo, root / name)
    return name


def _free_name(prefix: str, text: str, taken: set[str]) -> str:
    name = _SPLIT_WORD.sub(lambda word: word[0].title(), safe_name(text))
    candidates = (prefix + numbered(name, number) for number in itertools.count(1))
    free = next(each for each in candidates if each.casefold() not in taken)
    taken.add(free.casefold())
    return free
