"""Tell from a file's name and folder whether it is an edit, in an album or in a backup."""

import re
from pathlib import Path

from picsift.catalogue.paths import normal
from picsift.photos.metadata.takeout_albums import is_from_takeout, is_in_export, is_year_folder

# How Apple, Google, Samsung, Lightroom, Snapseed and users name edits, in several languages.
_EDIT = re.compile(
    r"^img_e\d|^fullsizerender|~\d+$|(?<![^\W\d_])(edit(ed)?|adjusted|enhanced|retouched|effects"
    r"|bearbeitet|modifiée?|modificat[oa]|editad[oa]|editat|bewerkt|edytowane|rediger[a-z]+"
    r"|muokattu|upraveno|измен[а-яё]+)(?![^\W\d_])|編集済み|수정됨|已修改|已编辑|已編輯"
)
_ADDED_WORDS = re.compile(r"-[^\W\d_][^\d(]*(\(\d+\))?")
_BACKUP = re.compile(
    r"back.?up|sicherung|sauvegarde|respaldo|резерв|バックアップ|备份|備份|백업|(?<![^\W\d_])"
    r"(bak|bkp|cop(y|ies|ie|ia)|cópia|kopi[ae]?|копия|dup(e|licate)s?|old|te?mp|downloads?)"
    r"(?![^\W\d_])"
)


def is_edit(path: Path) -> bool:
    return bool(_EDIT.search(_folded(path.stem)))


def is_edit_of(path: Path, original: Path) -> bool:
    """Return whether the name of `path` marks it as an edit of `original`.

    Takeout adds a word in the account's language to an edit, and gives it no JSON file.
    """
    name, start = _folded(path.stem), _folded(original.stem)
    return (is_edit(path) and not is_edit(original)) or bool(
        name.startswith(start)
        and _ADDED_WORDS.fullmatch(name[len(start) :])
        and is_from_takeout(original)
        and path.parent.name == original.parent.name
    )


def is_in_takeout_album(path: Path) -> bool:
    """Return whether `path` is in a Takeout album folder, which repeats a year folder's photos."""
    return not is_year_folder(path.parent) and is_from_takeout(path) and is_in_export(path.parent)


def backup_marks(folder: Path) -> int:
    """Count the parts of a path that suggest a backup. Parts that two files share cancel out."""
    marked = sum(bool(_BACKUP.search(_folded(name))) for name in folder.parts)
    return marked + is_year_folder(folder)


def _folded(name: str) -> str:
    return normal(name).lower()
