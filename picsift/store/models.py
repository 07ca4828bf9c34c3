"""The model that a library uses, and the spaces of its vectors."""

import threading
import weakref
from dataclasses import dataclass

from picsift.catalogue import models
from picsift.catalogue.indexing import stored_vectors
from picsift.catalogue.media import files
from picsift.embedder import Embedder
from picsift.embedder.head import Projection
from picsift.embedder.locate import loadable_name
from picsift.errors import InputError
from picsift.extractors.moments import moments_fingerprint
from picsift.indexer.space import Space
from picsift.maths.concept_bank import ConceptBank, bank_texts
from picsift.maths.region_codec import RegionCodec
from picsift.progress import OnProgress, silent
from picsift.store.codecs import stored_codec
from picsift.store.search_spaces import SearchSpaces
from picsift.store.storage import Storage


@dataclass(frozen=True)
class KnownModel:
    """A model that the library has used. `photos` counts the photos that it has embedded."""

    name: str
    current: bool
    photos: int


class Models:
    """Opens the model. `override` is used instead of the library's own until one is adopted."""

    def __init__(self, storage: Storage, override: str | None, *, exact: bool) -> None:
        self._catalogue, self._spaces = storage.catalogue, storage.spaces
        self._override, self.exact = override, exact
        self._opened: tuple[str, Embedder] | None = None
        self._opening = threading.Lock()
        self._codecs: dict[Space, RegionCodec] = {}
        self._banks = weakref.WeakKeyDictionary[Embedder, ConceptBank]()

    def name(self) -> str:
        with self._catalogue.reading() as db:
            return self._override or models.current(db)

    def known(self) -> list[KnownModel]:
        """Return the model that the library uses, and every other that it has used."""
        with self._catalogue.reading() as db:
            current = models.current(db)
            return [
                KnownModel(name, name == current, stored_vectors.count(db, space))
                for name, space in ({current: ""} | models.known(db)).items()
            ]

    def embedder(self, progress: OnProgress = silent) -> Embedder:
        """Return the `Embedder` of the model in use, downloading it on first use."""
        name = self.name()
        with self._opening:
            if self._opened is None or self._opened[0] != name:
                self._opened = (
                    name,
                    Embedder(self.loadable(name), exact=self.exact, progress=progress),
                )
            return self._opened[1]

    def loadable(self, name: str) -> str:
        """Return the name to open a model by. A stored name is no typo, so it may reach the Hub."""
        with self._catalogue.reading() as db:
            return loadable_name(name) if name in models.known(db) else name

    def adopt(self, embedder: Embedder) -> None:
        with self._catalogue.writing() as db:
            models.remember(db, embedder.info, adopt=True)
        self._override, self._opened = None, (embedder.info.name, embedder)

    def ready(self, progress: OnProgress, *, missing: bool = False) -> Embedder:
        """Return the model, or raise `InputError` if the library has no photos embedded with it."""
        with self._catalogue.reading() as db:
            _, there, away = files.counts(db)
        if not there and not away:
            raise InputError("The library has no photos yet: index a folder first.")
        if not there and not missing:
            raise InputError(
                "All the library's files are missing: connect their disk and index again."
            )
        embedder = self.embedder(progress)
        if not missing and not self.images(embedder).present(limit=1):
            raise InputError(
                f"No photo has been embedded with {embedder.info.name} yet: "
                "index with that model first, or switch the library to it."
            )
        return embedder

    def photo_count(self) -> int:
        """Count the photos whose files are present."""
        with self._catalogue.reading() as db:
            return files.counts(db)[0]

    def images(self, embedder: Embedder) -> Space:
        """Return the space of the image tower's vectors, which texts are compared with."""
        return self._spaces.get(embedder.info.image_fingerprint, embedder.info.dim)

    def similarity_space(self, embedder: Embedder) -> Space:
        """Return the space for comparing photos with each other: the head's, if there is one."""
        head = embedder.head.project if embedder.head else None
        return self._spaces.get(embedder.info.image_fingerprint, embedder.info.dim, through=head)

    def searched(self, embedder: Embedder) -> list[Space]:
        """Return the spaces whose indexes a search may need."""
        views = self.spaces_for_text(embedder), self.spaces_for_pictures(embedder)
        spaces = [space for view in views for space in (view.wholes, view.regions, view.moments)]
        return [space for space in dict.fromkeys(spaces) if space]

    def spaces_for_text(self, embedder: Embedder) -> SearchSpaces:
        """Return the spaces for text queries: whole photos, and any regions and video frames."""
        wholes, moments = self.images(embedder), self._moments(embedder)
        codec = self._codecs.get(wholes) or stored_codec(self._catalogue, embedder)
        if codec is None:
            return SearchSpaces(self._catalogue, wholes, moments=moments)
        self._codecs[wholes] = codec
        name, width = codec.space(wholes.fingerprint), codec.axes.shape[1]
        regions = self._spaces.get(name, width, parts=True, coarse=True)
        return SearchSpaces(self._catalogue, wholes, regions, codec, moments)

    def spaces_for_pictures(self, embedder: Embedder) -> SearchSpaces:
        """Return the spaces for a query by picture alone."""
        head = embedder.head.project if embedder.head else None
        return SearchSpaces(
            self._catalogue, self.similarity_space(embedder), moments=self._moments(embedder, head)
        )

    def bank(self, embedder: Embedder, progress: OnProgress) -> ConceptBank:
        """Return the embeddings of everyday concepts. Only the default model's are shipped."""
        if embedder not in self._banks:
            self._banks[embedder] = ConceptBank.of(embedder.embed_concepts(bank_texts(), progress))
        return self._banks[embedder]

    def _moments(self, embedder: Embedder, through: Projection | None = None) -> Space | None:
        name = moments_fingerprint(embedder)
        with self._catalogue.reading() as db:
            if not stored_vectors.any_video_has_parts(db, name):
                return None
        return self._spaces.get(name, embedder.info.dim, parts=True, through=through)
