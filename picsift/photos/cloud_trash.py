"""Photos that their owner deleted in Google Photos or iCloud, whose exports still hold them."""

import json
import re
import unicodedata
from contextlib import suppress
from pathlib import Path

from picsift.photos.metadata.sidecars import MAX_SIDECAR_BYTES, FolderSidecars

_RECENTLY_DELETED = re.compile(
    "recently deleted|zuletzt gelöscht|supprimés récemment|eliminados recientemente"
    "|eliminati di recente|recent verwijderd|apagados recentemente|ostatnio usunięte"
    "|senast raderade|nylig slettet|slettet for nylig|äskettäin poistetut|naposledy smazáno"
    "|son silinenler|недавно удаленные|最近削除した項目|最近删除|最近刪除|최근 삭제된 항목"
)
# These count only inside a Google export: a data set of litter has a folder "trash" too.
_TRASH = re.compile(
    "trash|bin|papierkorb|corbeille|papelera|paperera|cestino|prullenbak|lixeira|lixo|kosz|koš|kuka"
    "|papperskorg|papperskorgen|papirkurv|papirkurven|roskakori|çöp kutusu|корзина|кошик|sampah"
    "|ゴミ箱|回收站|垃圾桶|휴지통"
)


def is_deleted(path: Path, folder: FolderSidecars | None = None) -> bool:
    """Return whether Takeout's JSON, or else iCloud's table or the folder, marks it as deleted.

    A caller that asks about many files can pass the sidecars of their `folder`.
    """
    folder = folder or FolderSidecars(path.parent)
    for sidecar in folder.of(path.name):
        with suppress(OSError, ValueError, RecursionError):
            if sidecar.suffix.lower() == ".json" and sidecar.stat().st_size <= MAX_SIDECAR_BYTES:
                record = json.loads(sidecar.read_bytes()) if sidecar.is_file() else None
                if isinstance(record, dict) and "photoTakenTime" in record:
                    return record.get("trashed") is True or record.get("inTrash") is True
    return folder.details(path.name).deleted or is_trash_folder(path.parent)


def is_trash_folder(folder: Path) -> bool:
    *above, name = _folded_names(folder)
    in_takeout = any(each.startswith("takeout") for each in above[-2:]) or (
        bool(above) and "google" in above[-1] and "drive" not in above[-1]
    )
    in_icloud = any(map(_RECENTLY_DELETED.fullmatch, (*above, name)))  # some tools add subfolders
    return in_icloud or bool(in_takeout and _TRASH.fullmatch(name))


def trash_marks(folder: Path) -> int:
    """Count the parts of a path that are named like a trash, and so may be emptied one day."""
    return sum(bool(_TRASH.fullmatch(name)) for name in _folded_names(folder))


def _folded_names(folder: Path) -> list[str]:
    return unicodedata.normalize("NFC", folder.as_posix()).lower().split("/")
