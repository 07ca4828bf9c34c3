"""What every job shares: the library's folder, catalogue, model and search index."""

import os
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self

import numpy as np
from platformdirs import user_data_path

from picsift.analysis.bank import Bank, bank_texts
from picsift.embedder import Embedder
from picsift.errors import InputError, LibraryError
from picsift.indexer import entries, folders, models, stored_vectors
from picsift.indexer.catalogue import Catalogue, set_setting, setting
from picsift.indexer.paths import AnyPath, canonical
from picsift.indexer.pipeline import counted, read_files
from picsift.indexer.qdrant.protocol import VectorIndex
from picsift.indexer.qdrant.replica import Replica
from picsift.indexer.scan import Skipped
from picsift.indexer.thumbnails import Thumbnails
from picsift.progress import OnProgress, silent
from picsift.vectors import Vectors

DROPPED = "dropped"


@contextmanager
def disk_errors() -> Iterator[None]:
    """A full or read-only disk is the user's to mend, so it gets a sentence."""
    try:
        yield
    except OSError as error:
        where = f" ({os.fsdecode(error.filename)})" if isinstance(error.filename, str) else ""
        raise LibraryError(f"The disk refused: {error.strerror or error}{where}.") from error


class Core:
    """Opens the library in `folder`, creating it if need be. No model loads until one is needed.

    `folder` defaults to $PICSIFT_LIBRARY, else to the user's data folder. `model` stands in for the
    library's own while this object is open. `exact` embeds in fp32. `qdrant` is a server's URL,
    for searching there and not in the embedded engine.
    """

    @disk_errors()
    def __init__(
        self,
        folder: AnyPath | None = None,
        *,
        model: AnyPath | None = None,
        exact: bool = False,
        qdrant: str | None = None,
    ) -> None:
        default = os.environ.get("PICSIFT_LIBRARY") or user_data_path("picsift", False) / "library"
        self.folder = Path(canonical(folder or default))
        if self.folder.is_file():
            raise LibraryError(f"{self.folder} is a file, but a library is a folder.")
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not os.access(self.folder, os.W_OK):
            raise LibraryError(f"The library {self.folder} is read-only: use a copy that is not.")
        self._model = os.fspath(model) if model else None
        self._exact, self._qdrant = exact, qdrant
        self._catalogue = Catalogue(self.folder / "catalogue.sqlite")
        self._thumbnails = Thumbnails(self.folder)
        self._opened: tuple[str, Embedder] | None = None
        self._replicas: dict[str, Replica] = {}
        self._model_lock, self._replica_lock = threading.Lock(), threading.Lock()
        self._close = weakref.finalize(self, _close, self._replicas, self._catalogue)
        self._note_location()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._close()

    def embedder(self, progress: OnProgress = silent) -> Embedder:
        """The model in use, downloaded if this is its first use."""
        name = self._model_name()
        with self._model_lock:
            if self._opened is None or self._opened[0] != name:
                self._opened = name, Embedder(name, exact=self._exact, progress=progress)
            return self._opened[1]

    def _model_name(self) -> str:
        with self._catalogue.reading() as db:
            return self._model or models.current(db)

    def _note_location(self) -> None:
        """Dropped photos live inside the library, so their paths follow when it is moved."""
        with self._catalogue.reading() as db:
            before = setting(db, "location")
        if before != str(self.folder):
            with self._catalogue.writing() as db:
                if before:
                    folders.relocate(db, os.path.join(before, DROPPED), str(self.folder / DROPPED))
                set_setting(db, "location", str(self.folder))

    def _ready(self, progress: OnProgress, *, missing: bool = False) -> Embedder:
        """The model, for a job that needs photos which it has embedded."""
        with self._catalogue.reading() as db:
            if not entries.any_file(db, missing=False):
                if not entries.any_file(db, missing=True):
                    raise InputError("The library has no photos yet: index a folder first.")
                if not missing:
                    raise InputError(
                        "All the library's files are missing: connect their disk and index again."
                    )
        embedder = self.embedder(progress)
        with self._catalogue.reading() as db:
            if not missing and not stored_vectors.present_ids(
                db, embedder.info.image_fingerprint, limit=1
            ):
                raise InputError(
                    f"No photo has been embedded with {embedder.info.name} yet: "
                    "index with that model first, or switch the library to it."
                )
        return embedder

    def _replica(self, embedder: Embedder, progress: OnProgress) -> Replica:
        """The model's search index, caught up with the catalogue."""
        space, head = embedder.info.image_fingerprint, embedder.head
        name = index_name(embedder)
        with disk_errors():
            with self._replica_lock:
                if name not in self._replicas:
                    index = self._open_index(name, embedder.info.dim, head=head is not None)
                    self._replicas[name] = Replica(
                        self._catalogue, index, space, head.project if head else None
                    )
            self._replicas[name].catch_up(progress)
        return self._replicas[name]

    def _open_index(self, name: str, dim: int, *, head: bool) -> VectorIndex:
        if self._qdrant is None:
            from picsift.indexer.qdrant.embedded import EmbeddedIndex

            return EmbeddedIndex(self.folder / "qdrant" / name, dim, head=head)
        from picsift.indexer.qdrant.server import ServerIndex, connect

        with self._catalogue.reading() as db:
            collection = f"picsift-{setting(db, 'id')}-{name}"
        lock = self.folder / "server.lock"
        return ServerIndex(connect(self._qdrant), collection, dim, lock, head=head)

    def _vectors(
        self, embedder: Embedder, ids: Sequence[int] | None = None
    ) -> tuple[list[int], Vectors]:
        """The stored vectors of `ids`, or of every photo that is there."""
        with self._catalogue.reading() as db:
            if ids is None:
                ids = stored_vectors.present_ids(db, embedder.info.image_fingerprint)
            return stored_vectors.of_photos(
                db, ids, embedder.info.image_fingerprint, embedder.info.dim
            )

    def _file_vectors(
        self, embedder: Embedder, paths: Sequence[str], progress: OnProgress
    ) -> tuple[list[str], Vectors, list[Skipped]]:
        """The readable `paths` in order, their vectors, and the rest. Nothing is added."""
        stored: dict[str, Vectors | None] = {}

        def is_known(digest: str) -> bool:
            with self._catalogue.reading() as db:
                stored[digest] = stored_vectors.of_digest(
                    db, digest, embedder.info.image_fingerprint
                )
            return stored[digest] is not None

        found, skipped = {}, []
        work = read_files(paths, embedder, is_known, progress)
        with closing(counted(work, len(paths), progress)) as outcomes:
            for outcome in outcomes:
                if isinstance(outcome, Skipped):
                    skipped.append(outcome)
                else:
                    fresh = outcome.vector
                    found[outcome.path] = stored[outcome.digest] if fresh is None else fresh
        read = [path for path in paths if path in found]
        vectors = np.array([found[path] for path in read], np.float32)
        return read, vectors.reshape(-1, embedder.info.dim), skipped

    def _bank(self, embedder: Embedder, progress: OnProgress) -> Bank:
        """The everyday concepts' vectors: slow once a model, then cached."""
        if embedder not in _BANKS:
            _BANKS[embedder] = Bank.of(embedder.embed_texts(bank_texts(), progress, cache=True))
        return _BANKS[embedder]


_BANKS: weakref.WeakKeyDictionary[Embedder, Bank] = weakref.WeakKeyDictionary()


def index_name(embedder: Embedder) -> str:
    """Each head has an index of its own, so that no process can ever read another's vectors."""
    space = embedder.info.image_fingerprint[:16]
    return f"{space}-{embedder.head.project.fingerprint[:16]}" if embedder.head else space


def _close(replicas: dict[str, Replica], catalogue: Catalogue) -> None:
    while replicas:
        replicas.popitem()[1].close()
    catalogue.close()
