"""An export replaces nothing, and appears whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from picsift.errors import InputError


@contextmanager
def appearing(target: Path, *, folder: bool = False) -> Iterator[Path]:
    """Where to write the file or `folder`, which becomes `target` if all goes well."""
    if os.path.lexists(target) and not (folder and target.is_dir() and not any(target.iterdir())):
        raise InputError(f"{target} exists already, and an export replaces nothing.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as scratch:
        partial = Path(scratch, target.name)
        if folder:
            partial.mkdir()
        yield partial
        if folder and target.exists():
            target.rmdir()
        partial.rename(target)
