"""Photos copied into a folder or a zip, as they are or made fit for sharing."""

import filecmp
import io
import itertools
import os
import shutil
import time
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from picsift.catalogue.media.files import File
from picsift.catalogue.paths import normal
from picsift.errors import UnreadablePhoto
from picsift.exports.corrections import NO_CORRECTIONS, CorrectedFiles
from picsift.exports.new_files import require_unmanaged
from picsift.exports.xmp_document import NOT_XMP, XmpDocument
from picsift.partial_files import scratch_folder
from picsift.photos.converting import write_jpeg
from picsift.photos.kinds import RAW_SUFFIXES
from picsift.photos.media import Decoders
from picsift.photos.metadata.sidecars import FolderSidecars
from picsift.progress import OnProgress, Progress
from picsift.store.file_names import free_name, numbered, safe_name

_CHUNK = 1 << 20


@dataclass(frozen=True)
class ReadyFile:
    """A file to copy. `content` may be temporary, and lasts until the next one is asked for.

    `sidecars` may hold its only date and place, so they are copied with it.
    """

    name: str
    content: Path
    sidecars: Sequence[Path] = ()

    def sidecars_named_for(self, name: str) -> dict[str, Path]:
        """Return each sidecar by its new name, for when the file is copied under `name`."""
        stem, suffix = os.path.splitext(name)
        # Lightroom reads only IMG.xmp, and for RAW alone. IMG.jpg.xmp cannot be another file's.
        starts = [name, stem] if suffix.lower() not in RAW_SUFFIXES else [stem, name]
        named: dict[str, Path] = {}
        for kind in (".xmp", ".json"):
            found = [each for each in self.sidecars if each.suffix.lower() == kind]
            order = starts if kind == ".xmp" and len(found) == 1 else [name, stem]
            named |= {start + kind: each for start, each in zip(order, found, strict=False)}
        return named


class Copier:
    """Prepares copies. `jpeg` converts other formats. Without `places`, all are rewritten.

    `notes` gains a line for each file that is left out. So does `left_out`, which is for the
    recipient and names no folder.
    """

    def __init__(
        self,
        decoders: Decoders,
        *,
        jpeg: bool = False,
        places: bool = True,
        corrected: CorrectedFiles = NO_CORRECTIONS,
    ) -> None:
        self._decoders, self._corrected = decoders, corrected
        self._jpeg, self._places = jpeg, places
        self.notes: list[str] = []
        self.left_out: list[str] = []

    def ready(self, files: Sequence[File], progress: OnProgress) -> Iterator[ReadyFile]:
        with scratch_folder() as scratch:
            for done, file in enumerate(files):
                progress(Progress("Copying photos", done, len(files)))
                with suppress(UnreadablePhoto):
                    yield self.one(file, scratch)

    def one(self, file: File, scratch: Path) -> ReadyFile:
        try:
            if not _is_readable(file.path):
                raise UnreadablePhoto("The file is missing, or cannot be read.")
            ready = self._converted(file, scratch)
            is_corrected = self._places and file.path in self._corrected.values
            return self._with_corrections(ready, file, scratch) if is_corrected else ready
        except UnreadablePhoto as error:
            self.notes.append(f"Skipped {file.path}: {error}")
            self.left_out.append(f"{file.path.name}: {error}")
            raise

    def _with_corrections(self, ready: ReadyFile, file: File, scratch: Path) -> ReadyFile:
        """Write the corrections into each XMP sidecar of the copy, or else into a new one."""
        packets = [each for each in ready.sidecars if each.suffix.lower() == ".xmp"]
        sidecars = [each for each in ready.sidecars if each not in packets]
        for number, packet in enumerate([each.read_bytes() for each in packets] or [b""]):
            try:
                xmp = XmpDocument(packet)
            except NOT_XMP:
                xmp = XmpDocument()
            self._corrected.edit(xmp, file.path)
            sidecars.append(scratch / f"corrected {number}.xmp")
            sidecars[-1].write_bytes(xmp.packet())
        return replace(ready, sidecars=sidecars)

    def _converted(self, file: File, scratch: Path) -> ReadyFile:
        path, is_video = file.path, file.kind == "video"
        is_jpeg = path.suffix.lower() in (".jpg", ".jpeg")
        if self._places and (is_video or is_jpeg or not self._jpeg):
            return ReadyFile(safe_name(path.name), path, _sidecars(file, scratch))
        suffix = path.suffix if is_video or is_jpeg else ".jpg"
        content = scratch / f"copy{suffix}"
        with self._decoders.opened(path) as media:
            if is_video:
                from picsift.photos.video.strip_location import write_placeless_video

                media.read(write_placeless_video, content, file.taken_at)
            else:
                known = self._places and file.lat is not None
                media.read(
                    write_jpeg, content, file.taken_at, (file.lat, file.lon) if known else None
                )
        changed = path.stat().st_mtime
        with suppress(OverflowError, ValueError, OSError):  # Windows has no times before 1970
            changed = file.taken_at.timestamp() if file.taken_at else changed
        os.utime(content, (changed, changed))
        return ReadyFile(safe_name(path.stem + suffix), content)


def _sidecars(file: File, scratch: Path) -> list[Path]:
    """Return a file's sidecars, or a new one if its date came from iCloud's table."""
    beside = FolderSidecars(file.path.parent)
    found = list(filter(_is_readable, beside.of(file.path.name)))
    if found or not (file.taken_at and beside.details(file.path.name).taken_at):
        return found
    xmp, written = XmpDocument(), scratch / "date.xmp"
    xmp.set_value("exif:DateTimeOriginal", file.taken_at.isoformat(timespec="seconds"))
    written.write_bytes(xmp.packet())
    return [written]


def _is_readable(path: Path) -> bool:
    return path.is_file() and os.access(path, os.R_OK)


def into_folder(files: Iterable[ReadyFile], folder: Path) -> list[Path]:
    """Copy files into a folder. Nothing is replaced, and identical files are not copied again."""
    require_unmanaged(folder)
    folder.mkdir(parents=True, exist_ok=True)
    written = []
    with scratch_folder(folder) as scratch:
        for file in files:
            name = _free_or_same_name(file, folder)
            for each, content in {name: file.content, **file.sidecars_named_for(name)}.items():
                if not os.path.lexists(folder / each):
                    Path(shutil.copy2(content, scratch / "partial")).rename(folder / each)
            written.append(folder / name)
    return written


def _free_or_same_name(file: ReadyFile, folder: Path) -> str:
    """Return the first name that holds this file already, or is free for it and its sidecars."""

    def fits(name: str) -> bool:
        wanted = {name: file.content, **file.sidecars_named_for(name)}
        taken = [each for each in wanted if os.path.lexists(folder / each)]
        same = [each for each in taken if _holds(folder / each, wanted[each])]
        return name in same or same == taken

    return next(filter(fits, (numbered(file.name, n) for n in itertools.count(1))))


def _holds(path: Path, content: Path) -> bool:
    filecmp.clear_cache()  # converted files share one path
    return path.is_file() and filecmp.cmp(content, path, shallow=False)


def as_zip(files: Iterable[ReadyFile], left_out: Sequence[str]) -> Iterator[bytes]:
    """Yield a zip in pieces. It ends with a text file of any lines that `left_out` has by then."""
    pipe, taken = _Pipe(), set[str]()
    with zipfile.ZipFile(pipe, "w") as archive:  # stored, since photos do not shrink
        for file in files:
            members = {(name := free_name(file.name, taken)): file.content}
            for each, sidecar in file.sidecars_named_for(name).items():
                if normal(each).casefold() not in taken:
                    members[free_name(each, taken)] = sidecar
            for name, content in members.items():
                info = zipfile.ZipInfo.from_file(content, name, strict_timestamps=False)
                with content.open("rb") as source, archive.open(info, "w") as member:
                    while chunk := source.read(_CHUNK):
                        member.write(chunk)
                        yield pipe.drained()
        if left_out:
            listing = zipfile.ZipInfo("Left out.txt", time.localtime()[:6])
            archive.writestr(listing, "\n".join(left_out).encode(errors="replace"))
    yield pipe.drained()


class _Pipe(io.RawIOBase):
    """A file that cannot seek, so that `zipfile` never goes back to what was sent."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._written += data
        return len(data)

    def drained(self) -> bytes:
        data, self._written = bytes(self._written), bytearray()
        return data
