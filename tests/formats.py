"""The catalogues that were kept from each released format."""

import gzip
from pathlib import Path


def stored_catalogue(number):
    packed = Path(__file__).parent / "indexer" / f"format-{number}.sqlite.gz"
    return gzip.decompress(packed.read_bytes())
