"""One kind of vector: its fingerprint and width, the stored vectors, and their Qdrant index."""

import threading
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from picsift.catalogue import Catalogue, Db
from picsift.catalogue.database import setting
from picsift.catalogue.filters.selection import Conditions
from picsift.catalogue.indexing import stored_vectors
from picsift.catalogue.indexing.stored_vectors import Parts
from picsift.embedder.head import Projection
from picsift.errors import LibraryError, disk_errors
from picsift.indexer.qdrant import slots
from picsift.indexer.qdrant.replica import Replica, erase_unopened
from picsift.indexer.qdrant.sharing import HolderUnavailable, RemoteReplica, SharedReplica
from picsift.indexer.qdrant.slots import Slot, SlotInUse
from picsift.progress import OnProgress, silent
from picsift.vectors import Vectors


class Space:
    """An embedding space, in which a photo has one vector or, with `has_parts`, several.

    The parts may be `coarse`. A head's space is not stored: its vectors are those of another
    space, projected `through` the head.
    """

    def __init__(
        self,
        catalogue: Catalogue,
        open_index: Callable[["Space"], Replica | SharedReplica],
        fingerprint: str,
        width: int,
        *,
        has_parts: bool,
        coarse: bool,
        through: Projection | None,
    ) -> None:
        self.fingerprint, self.width, self.has_parts = fingerprint, width, has_parts
        self.coarse = coarse
        self.name = fingerprint[:16] + (f"-{through.fingerprint[:16]}" if through else "")
        self._catalogue, self._open_index, self._through = catalogue, open_index, through
        self._replica: Replica | SharedReplica | None = None
        self._opening = threading.Lock()

    def present(self, limit: int = -1) -> list[int]:
        """Return the ids of this space's present photos. The first `limit` are a fair sample."""
        with self._catalogue.reading() as db:
            return stored_vectors.present_ids(db, self.fingerprint, limit, parts=self.has_parts)

    def vectors(self, ids: Sequence[int] | None = None) -> tuple[list[int], Vectors]:
        """Return the `ids` that have a vector (by default all present photos), and the vectors."""
        with self._catalogue.reading() as db:
            return self._whole_vectors(db, self.present() if ids is None else ids)

    def parts(self, ids: Sequence[int]) -> dict[int, Parts]:
        with self._catalogue.reading() as db:
            return self._parts(db, ids)

    @disk_errors()
    def index(self, progress: OnProgress = silent) -> None:
        """Bring the search index up to date with the catalogue."""
        self._opened().catch_up(progress)

    @disk_errors()
    def nearest(
        self, vector: Vectors, limit: int, where: Conditions, progress: OnProgress = silent
    ) -> list[tuple[int, float]]:
        """Return the top `limit` (photo id, score) pairs, scored by dot product or best part.

        Parts can be asked for by several vectors (t, width), whose products are summed.
        """
        return self._opened().nearest(vector, limit, where, progress)

    def erase_traces(self, version: int) -> None:
        if self._replica:
            self._replica.erase_traces(version)

    def close(self) -> None:
        if self._replica:
            self._replica.close()

    def indexed_vectors(self, db: Db, ids: Sequence[int]) -> dict[int, Vectors]:
        """Return what the search index holds of each photo: its vector, or those of its parts."""
        if not self.has_parts:
            return dict(zip(*self._whole_vectors(db, ids), strict=True))
        return {photo_id: each.vectors for photo_id, each in self._parts(db, ids).items()}

    def _opened(self) -> Replica | SharedReplica:
        with self._opening:
            self._replica = self._replica or self._open_index(self)
            return self._replica

    def _whole_vectors(self, db: Db, ids: Sequence[int]) -> tuple[list[int], Vectors]:
        found, vectors = stored_vectors.of_photos(db, ids, self.fingerprint, self.width)
        return found, self._through(vectors) if self._through else vectors

    def _parts(self, db: Db, ids: Sequence[int]) -> dict[int, Parts]:
        found = stored_vectors.parts_of(db, ids, self.fingerprint, self.width, coarse=self.coarse)
        if not self._through:
            return found
        return {i: replace(each, vectors=self._through(each.vectors)) for i, each in found.items()}


class Spaces:
    """A library's spaces. Their indexes are in `folder`, or else on the Qdrant `server`."""

    def __init__(self, catalogue: Catalogue, folder: Path, server: str | None) -> None:
        self._catalogue, self._folder, self.server = catalogue, folder, server
        self._open: dict[str, Space] = {}

    def get(
        self,
        fingerprint: str,
        width: int,
        *,
        parts: bool = False,
        coarse: bool = False,
        through: Projection | None = None,
    ) -> Space:
        """Return a space. The first 16 characters of `fingerprint`, all alphanumeric, name it."""
        space = Space(
            self._catalogue,
            self._index,
            fingerprint,
            width,
            has_parts=parts,
            coarse=coarse,
            through=through,
        )
        return self._open.setdefault(space.name, space)

    def discard_heads(self, but: Space) -> None:
        """Delete the indexes of all other heads, which would otherwise pile up."""
        for folder in self._folder.glob("*-*"):
            if folder.name.partition("-")[2] != but.name.partition("-")[2]:
                for slot in slots.in_folder(folder):
                    slot.discard()

    def close(self, purged: int) -> None:
        """Close all indexes, and erase the vectors that were purged up to version `purged`."""
        while self._open:
            self._open.popitem()[1].close()
        # A holder that is busy must not delay this process. It erases its index when it closes.
        for slot in self._unerased(purged):
            with suppress(SlotInUse):
                self._erase_slot(slot, purged)

    def erase_traces(self, purged: int) -> bool:
        """Erase purged vectors from the embedded indexes, whichever process has them open.

        Returns False if one of those processes could not do it now.
        """
        complete = True
        for space in [] if self.server else list(self._open.values()):
            with suppress(LibraryError):  # the index is then unsealed, and is deleted at `close`
                space.erase_traces(purged)
        for slot in self._unerased(purged):
            try:
                self._erase_slot(slot, purged)
            except SlotInUse:
                try:
                    RemoteReplica(slot).erase_traces(purged)
                except (HolderUnavailable, LibraryError):
                    complete = False
        return complete

    def _unerased(self, purged: int) -> list[Slot]:
        found = (slot for folder in self._folder.glob("*") for slot in slots.in_folder(folder))
        return [slot for slot in found if slot.erased_version() < purged] if purged else []

    def _erase_slot(self, slot: Slot, purged: int) -> None:
        """Erase an index that is not open, or else delete it."""
        from picsift.indexer.qdrant.embedded import EmbeddedIndex

        try:
            with closing(EmbeddedIndex(slot, width=0)) as index:
                if erase_unopened(self._catalogue, index, purged):
                    return
        except SlotInUse:
            raise
        except (OSError, LibraryError):
            pass
        slot.discard()

    def remove_from_server(self, ids: Sequence[int]) -> None:
        """Delete photos from the Qdrant server. If it is unreachable, the next sync does this."""
        if self.server and ids:
            from picsift.indexer.qdrant.server import connect, remove_everywhere

            with suppress(LibraryError), closing(connect(self.server)) as client:
                remove_everywhere(client, self._prefix(), ids)

    def _prefix(self) -> str:
        with self._catalogue.reading() as db:
            return f"picsift-{setting(db, 'id')}-"

    def _index(self, space: Space) -> Replica | SharedReplica:
        if self.server is None:
            return SharedReplica(self._folder / space.name, partial(self._open_slot, space))
        from picsift.indexer.qdrant.server import ServerIndex, connect

        collection, lock = self._prefix() + space.name, self._folder.with_name("server.lock")
        client = connect(self.server)
        index = ServerIndex(client, collection, space.width, lock, parts=space.has_parts)
        return Replica(self._catalogue, index, space.indexed_vectors)

    def _open_slot(self, space: Space, slot: Slot) -> Replica:
        from picsift.indexer.qdrant.embedded import EmbeddedIndex

        index = EmbeddedIndex(slot, space.width, parts=space.has_parts, coarse=space.coarse)
        return Replica(self._catalogue, index, space.indexed_vectors)
