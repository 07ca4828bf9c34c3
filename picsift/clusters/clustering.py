"""Group photos by k-means, name the groups, and lay photos out on a map."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from picsift.catalogue.filters.facets import EVERYTHING, Filter
from picsift.catalogue.filters.selection import Selection, files_passing
from picsift.catalogue.indexing import stored_vectors
from picsift.catalogue.labels import assignments, label_store
from picsift.catalogue.labels.assignments import PhotoLabels
from picsift.catalogue.labels.label_store import Label, LabelSet, Rule
from picsift.clusters import k_means
from picsift.clusters.cluster_names import Cluster, ClusterNames, scope_of
from picsift.clusters.map_layout import map_2d
from picsift.clusters.name_suggestions import name_clusters
from picsift.embedder import Embedder
from picsift.errors import InputError
from picsift.labels.label_lists import parse_labels
from picsift.labels.label_sets import LabelSets, set_name
from picsift.labels.updater import LabelSetUpdater
from picsift.progress import OnProgress, Progress, silent
from picsift.search.hits import Hit
from picsift.store.models import Models
from picsift.store.results import Results
from picsift.store.storage import Storage
from picsift.text.concepts import concepts
from picsift.vectors import Vectors, unit
from picsift.wording import counted


@dataclass(frozen=True)
class PhotoClusterer:
    storage: Storage
    models: Models
    sets: LabelSets
    updater: LabelSetUpdater
    names: ClusterNames

    def cluster(
        self,
        k: int | None = None,
        *,
        where: Filter = EVERYTHING,
        hits: Iterable[Hit] | None = None,
        search: str = "",
        progress: OnProgress = silent,
    ) -> Results[Cluster]:
        """Cluster the photos that pass `where`, or a search's `hits`, and return named clusters.

        The largest comes first. `k` is chosen automatically when not given, and lowered if there
        are fewer photos. The same photos always give the same clusters. `search` is the text that
        gave the `hits`: names given to these clusters are stored for that text, and without it only
        for exactly these photos.
        """
        embedder = self.models.ready(progress)
        ids, vectors = self._selected_embeddings(embedder, where, hits)
        notes = []
        if k is not None and k < 1:
            raise InputError("The number of clusters must be at least 1.")
        if k is not None and k > len(ids):
            notes.append(f"Found only {counted(len(ids), 'photo')}, too few for {k:,} clusters.")
            k = len(ids)
        bank = self.models.bank(embedder, progress)
        progress(Progress("Clustering"))
        found = k_means.cluster(embedder.project(vectors), k)
        sizes = np.array([len(rows) for rows in found.members])
        # Use the unprojected embeddings here, since only they can be compared with texts.
        centres = unit([vectors[rows].mean(axis=0) for rows in found.members])
        names = name_clusters(centres, sizes, bank.concepts, concepts())
        with self.storage.catalogue.reading() as db:
            files = files_passing(db, where, ids)
        scope = scope_of(where, search or ("" if hits is None else str(sorted(ids))))
        clusters = [
            Cluster(name, tuple(f for row in rows for f in files.get(ids[row], ())), name, scope)
            for name, rows in zip(names, found.members, strict=True)
        ]
        return Results(self.names.named(clusters), notes)

    def save_clusters(self, name: str, clusters: Sequence[Cluster]) -> LabelSet:
        """Save `clusters` as a new label set `name`, and return the set.

        Photos that are added later join the nearest centre.
        """
        name, labels = set_name(name), parse_labels(Label(each.name) for each in clusters)
        if not labels or len(labels) < len(clusters):
            raise InputError("Each cluster needs a name of its own.")
        if any(each.name == name for each in self.sets.label_sets()):
            raise InputError(f"There is a label set “{name}” already: choose another name.")
        embedder = self.models.embedder()
        place = {photo.id: at for at, each in enumerate(clusters) for photo in each.photos}
        with self.storage.catalogue.writing() as db:
            saved = label_store.save(db, name, labels, Rule(by_centre=True))
            outside = stored_vectors.present_ids(db, embedder.info.image_fingerprint)
            origins = dict.fromkeys(outside, assignments.NO_CLUSTER)
            origins |= {photo_id: saved.label_ids[at] for photo_id, at in place.items()}
            assignments.write(
                db, saved.id, {i: PhotoLabels({}, origin=o) for i, o in origins.items()}
            )
        self.updater.relabel_all(saved.id, embedder, silent)
        return saved

    def map(
        self,
        *,
        where: Filter = EVERYTHING,
        hits: Iterable[Hit] | None = None,
        progress: OnProgress = silent,
    ) -> dict[int, tuple[float, float]]:
        """Return an (x, y) in the unit square by photo id, with similar photos close together.

        `where` and `hits` select the photos, as in `cluster`.
        """
        embedder = self.models.ready(progress)
        ids, vectors = self._selected_embeddings(embedder, where, hits)
        progress(Progress("Drawing the map"))
        places = map_2d(embedder.project(vectors)).tolist()
        return {i: (x, y) for i, (x, y) in zip(ids, places, strict=True)}

    def _selected_embeddings(
        self, embedder: Embedder, where: Filter, hits: Iterable[Hit] | None
    ) -> tuple[list[int], Vectors]:
        with self.storage.catalogue.reading() as db:
            wanted = {*Selection(db, where).page()}
        if hits is not None:
            wanted &= {hit.photo.id for hit in hits}
        ids = [i for i in self.models.images(embedder).present() if i in wanted]
        if not ids:
            raise InputError("That leaves no photos to group.")
        return self.models.images(embedder).vectors(ids)
