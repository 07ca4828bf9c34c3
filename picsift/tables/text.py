"""A user's file becomes text."""

import io
from pathlib import Path

from picsift.errors import InputError

MAX_TABLE_BYTES = 512 * 2**20
# What spreadsheets write, surest first. Offered every code page, the detector takes "crème" and
# "señor" for Polish.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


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
    from charset_normalizer import from_bytes

    readings = from_bytes(
        read_bytes(path, limit), cp_isolation=_ENCODINGS, threshold=1, preemptive_behaviour=False
    )
    best = min(readings, key=lambda r: [*_ENCODINGS, r.encoding].index(r.encoding), default=None)
    if best is None:
        raise InputError(
            f'{path} is not UTF-8, UTF-16 or Windows-1252 text: save it again as "CSV UTF-8".'
        )
    return io.StringIO(str(best), newline=None).read()
