"""The catalogues that were kept from each released format."""

import gzip
from pathlib import Path


def unpack_catalogue(number, folder):
    """Makes `folder` a library in that format, and gives its catalogue's path."""
    packed = Path(__file__).parent / "catalogue" / f"format-{number}.sqlite.gz"
    folder.mkdir(exist_ok=True)
    (folder / "catalogue.sqlite").write_bytes(gzip.decompress(packed.read_bytes()))
    return folder / "catalogue.sqlite"
