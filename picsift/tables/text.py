"""A user's file becomes text."""

import io
from pathlib import Path

from picsift.errors import InputError

MAX_TABLE_BYTES = 512 * 2**20
# What Excel's "CSV" and "Unicode text" are in each country, and on an old Mac. Offered every code
# page there is, the detector takes the "½" of a short table for "œ".
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp1250", "cp1251"),
    *("cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "cp932", "gb18030", "cp949"),
    *("big5hkscs", "mac-roman"),
)
# Below this, its choice among Windows' code pages is more often wrong than the commonest one is.
_SURE_ENOUGH = 0.06


def read_bytes(path: Path, limit: int = MAX_TABLE_BYTES) -> bytes:
    try:
        if path.stat().st_size <= limit:
            with path.open("rb") as file:
                data = file.read(limit + 1)  # a pipe has no size
            if len(data) <= limit:
                return data
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    raise InputError(f"{path} is larger than {limit >> 20} MB: use a part of it.")


def read_text(path: Path, limit: int = MAX_TABLE_BYTES) -> str:
    """Every line ends in a line feed alone."""
    from chardet import detect

    data = read_bytes(path, limit)
    found = detect(data, max_bytes=len(data) or 1, include_encodings=_ENCODINGS)
    encoding = found["encoding"] or "utf-8"
    if encoding.startswith("Windows-125") and found["confidence"] < _SURE_ENOUGH:
        encoding = "cp1252"
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding).read()
    except UnicodeError:
        raise InputError(f'{path} cannot be read as text: save it again as "CSV UTF-8".') from None
