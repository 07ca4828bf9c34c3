"""Store the user's choices for clusters: their names, and their number."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from picsift.catalogue import cluster_names
from picsift.catalogue.database import set_setting, setting
from picsift.catalogue.filters.facets import EVERYTHING, FACETS, Filter
from picsift.catalogue.media.files import File
from picsift.clusters.name_tracking import follow_names
from picsift.embedder.storage import digest
from picsift.store.queries import checked
from picsift.store.storage import Storage


@dataclass(frozen=True)
class Cluster:
    """A cluster's files, the most typical first. `suggested` is the model's name for it.

    `scope` identifies the search or filter whose photos were clustered.
    """

    name: str
    photos: tuple[File, ...]
    suggested: str = field(default="", compare=False)
    scope: str = field(default="", compare=False, repr=False)

    @property
    def paths(self) -> list[Path]:
        return [photo.path for photo in self.photos]

    def record(self) -> dict[str, Any]:
        """Return its JSON form."""
        ids = [photo.id for photo in self.photos]
        return {"name": self.name, "ids": ids, "paths": [*map(str, self.paths)]}


def scope_of(where: Filter, search: str) -> str:
    """Return the key under which a filter's and search's cluster names and k are stored.

    It is a hash, so that the name of a forgotten folder does not stay in the catalogue. The key of
    the whole library is empty.
    """
    filters = {name: sorted(map(str, where.values(name))) for name in FACETS if where.values(name)}
    return digest([filters, search.strip()]) if filters or search.strip() else ""


@dataclass(frozen=True)
class ClusterNames:
    storage: Storage

    def name_cluster(self, cluster: Cluster, name: str) -> None:
        """Give `name` to one of the clusters that `cluster` returned. An empty name removes it.

        The name follows these photos into later clusterings. One that is given to a cluster of a
        search or filter is used for that search or filter only.
        """
        ids = (photo.id for photo in cluster.photos)
        with self.storage.catalogue.writing() as db:
            cluster_names.give(db, cluster.scope, checked(name.strip()), ids)

    def named(self, clusters: Sequence[Cluster]) -> list[Cluster]:
        """Return the `clusters` of one clustering with their current names.

        A name from their own search or filter comes first, then one from the whole library.
        """
        members = [{photo.id for photo in each.photos} for each in clusters]
        given: dict[int, str] = {}
        taken: set[str] = set()
        for scope in dict.fromkeys([*(each.scope for each in clusters), ""]):
            with self.storage.catalogue.reading() as db:
                found = follow_names(members, *cluster_names.every(db, scope))
            given = {at: name for at, name in found.items() if name.casefold() not in taken} | given
            taken = {name.casefold() for name in given.values()}

        def name_of(at: int, cluster: Cluster) -> str:
            own = cluster.suggested or cluster.name
            return given.get(at) or (f"{own} (others)" if own.casefold() in taken else own)

        return [replace(each, name=name_of(at, each)) for at, each in enumerate(clusters)]

    def cluster_count(self, *, where: Filter = EVERYTHING, search: str = "") -> int | None:
        """Return the number of clusters last chosen for this filter and search, or None."""
        with self.storage.catalogue.reading() as db:
            return int(setting(db, _count_setting(where, search)) or 0) or None

    def keep_cluster_count(
        self, k: int | None, *, where: Filter = EVERYTHING, search: str = ""
    ) -> None:
        """Store `k` as the number of clusters for this filter and search. None clears it."""
        with self.storage.catalogue.writing() as db:
            set_setting(db, _count_setting(where, search), str(k or 0))


def _count_setting(where: Filter, search: str) -> str:
    return f"clusters {scope_of(where, search)}".strip()
