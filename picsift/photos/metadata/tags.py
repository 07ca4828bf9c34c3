"""A photo file's own tags, read without decoding a pixel."""

from contextlib import suppress
from pathlib import Path

from PIL.JpegImagePlugin import JpegImageFile

from picsift.photos.formats.detection import tags_of
from picsift.photos.formats.quiet import quietly
from picsift.photos.limits import check_file_size
from picsift.photos.metadata.embedded import metadata_of
from picsift.photos.metadata.record import Metadata


def read_tags(path: Path) -> Metadata:
    """Return a file's own tags, without sidecars. They are empty if the file cannot be read."""
    with quietly(), suppress(Exception):  # the codecs raise every built-in type on damaged files
        if path.is_file():  # reading a pipe would never end
            check_file_size(path.stat().st_size)
            with path.open("rb") as file, suppress(Exception):
                return metadata_of(JpegImageFile(file))  # most files, from their first few pages
            return tags_of(path.read_bytes())
    return Metadata()
