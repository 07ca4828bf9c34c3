"""A Qdrant server or cluster, through `qdrant-client`."""

import json
import math
import os
import re
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import numpy as np
from filelock import FileLock
from qdrant_client import QdrantClient, models
from qdrant_client.common.client_exceptions import QdrantException, ResourceExhaustedResponse
from qdrant_client.http.exceptions import ResponseHandlingException, UnexpectedResponse

from picsift.catalogue.filters.selection import Conditions
from picsift.errors import InputError, LibraryError
from picsift.indexer.qdrant.protocol import FIELDS, VECTOR, Point
from picsift.vectors import Vectors

RETRY_PAUSES = (0.25, 1.0, 3.0)
LONGEST_PAUSE = 30.0  # a server that asks for more is not waited for
LEAST_VERSION = (1, 19)  # for the memory tiers that a collection is made with
# By default a server refuses a request of over 32 MiB. Half of that leaves room for the rest of it.
REQUEST_BYTES = 16 * 2**20
_NUMBER_BYTES = 24  # the most that a float32 or an id takes in JSON, with its comma
_Result = TypeVar("_Result")


def connect(url: str) -> QdrantClient:
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError(url)
    except ValueError:
        raise InputError("The Qdrant URL must look like http://localhost:6333.") from None
    key = os.environ.get("QDRANT_API_KEY", "").strip()
    if not (key.isascii() and key.isprintable()):  # the HTTP library's own error would quote it
        raise InputError("QDRANT_API_KEY holds characters that a key cannot have.")
    with warnings.catch_warnings():
        if parts.hostname in ("localhost", "127.0.0.1", "::1"):
            warnings.filterwarnings("ignore", "Api key is used with an insecure connection")
        # Without a port in the URL, the client would take 6333 even behind a proxy.
        port = 443 if parts.scheme == "https" else 6333
        return QdrantClient(
            url=url, port=port, api_key=key or None, timeout=60, check_compatibility=False
        )


class ServerIndex:
    def __init__(
        self, client: QdrantClient, collection: str, width: int, lock: Path, *, parts: bool = False
    ) -> None:
        self._client, self._collection, self._width = client, collection, width
        self._parts = parts
        self._lock = FileLock(lock)

    def exclusive(self) -> AbstractContextManager[object]:
        return self._lock

    def cursor(self) -> str | None:
        if not retried(lambda: self._client.collection_exists(self._collection)):
            return None
        metadata = retried(lambda: self._client.get_collection(self._collection)).config.metadata
        return (metadata or {}).get("cursor")

    def reset(self, version: int) -> None:
        found = retried(self._client.info).version
        if tuple(map(int, re.findall(r"\d+", found)[:2])) < LEAST_VERSION:
            least = ".".join(map(str, LEAST_VERSION))
            raise LibraryError(f"The Qdrant server is version {found}; picsift needs {least}.")
        retried(self._recreate)

    def _recreate(self) -> None:
        if self._client.collection_exists(self._collection):
            self._client.delete_collection(self._collection)
        best_part = models.MultiVectorConfig(comparator=models.MultiVectorComparator.MAX_SIM)
        params = models.VectorParams(
            size=self._width,
            multivector_config=best_part if self._parts else None,
            distance=models.Distance.DOT,
            datatype=models.Datatype.FLOAT16,
            memory=models.Memory.COLD,  # read only to rescore
        )
        int8 = models.ScalarQuantizationConfig(
            type=models.ScalarType.INT8, memory=models.Memory.PINNED
        )
        replicas = _count_in("PICSIFT_QDRANT_REPLICAS")
        self._client.create_collection(
            self._collection,
            vectors_config={VECTOR: params},
            hnsw_config=models.HnswConfigDiff(m=16, ef_construct=200),
            quantization_config=models.ScalarQuantization(scalar=int8),
            shard_number=_count_in("PICSIFT_QDRANT_SHARDS"),
            replication_factor=replicas,
            write_consistency_factor=replicas // 2 + 1 if replicas else None,
        )
        # Before any point, so that the graph is built with links for these filters.
        for field, kind in FIELDS.items():
            schema = models.PayloadSchemaType(kind)
            self._client.create_payload_index(self._collection, field, schema)

    def write(self, points: Sequence[Point], removed: Sequence[int]) -> None:
        for batch in _point_batches(points):
            retried(partial(self._client.upsert, self._collection, batch, wait=True))
        _delete(self._client, self._collection, removed)

    def commit(self, cursor: str) -> None:
        metadata = {"cursor": cursor}
        retried(lambda: self._client.update_collection(self._collection, metadata=metadata))

    def save(self) -> None:
        """Do nothing: a server has saved what it has confirmed."""

    def erase_traces(self, version: int) -> None:
        """Do nothing: a server frees the space of deleted points in its own time."""

    def query(self, vector: Vectors, limit: int, where: Conditions) -> list[tuple[int, float]]:
        """Search the collection. An id filter too long for one request is split over several."""
        if where.ids is None:
            return self._query(vector, limit, where)
        found = [
            hit
            for ids in _id_batches(list(dict.fromkeys(where.ids)))
            for hit in self._query(vector, min(limit, len(ids)), replace(where, ids=ids))
        ]
        return sorted(found, key=lambda hit: -hit[1])[:limit]

    def _query(self, vector: Vectors, limit: int, where: Conditions) -> list[tuple[int, float]]:
        params = models.SearchParams(
            hnsw_ef=max(limit, 256),
            exact=where.ids is not None,  # every one of them must come back
            quantization=models.QuantizationSearchParams(rescore=True, oversampling=4),
        )
        response = retried(
            lambda: self._client.query_points(
                self._collection,
                query=(np.atleast_2d(vector) if self._parts else vector).tolist(),
                using=VECTOR,
                query_filter=_filter(where),
                search_params=params,
                limit=limit,
                with_payload=False,
            )
        )
        return [(int(point.id), point.score) for point in response.points]

    def close(self) -> None:
        self._client.close()


def remove_everywhere(client: QdrantClient, prefix: str, ids: Sequence[int]) -> None:
    """Delete from all of a library's collections: another model's may never be updated again."""
    for each in retried(client.get_collections).collections:
        if each.name.startswith(prefix):
            _delete(client, each.name, ids)


def _delete(client: QdrantClient, collection: str, ids: Sequence[int]) -> None:
    for batch in _id_batches(ids):
        selector = models.PointIdsList(points=list(batch))
        retried(partial(client.delete, collection, selector, wait=True))


def _id_batches(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    count = REQUEST_BYTES // _NUMBER_BYTES
    return (ids[start : start + count] for start in range(0, len(ids), count))


def _point_batches(points: Sequence[Point]) -> Iterator[list[models.PointStruct]]:
    return request_batches(
        (
            models.PointStruct(id=p.id, vector={VECTOR: p.vector.tolist()}, payload=p.payload),
            p.vector.size,
        )
        for p in points
    )


def request_batches(
    points: Iterable[tuple[models.PointStruct, int]],
) -> Iterator[list[models.PointStruct]]:
    """Split points, each given with its count of numbers, into requests by their size in JSON.

    A larger point goes alone. The largest, a video of a million numbers, has at most 24 MB.
    """
    batch: list[models.PointStruct] = []
    room = REQUEST_BYTES
    for point, numbers in points:
        size = numbers * _NUMBER_BYTES + len(json.dumps(point.payload))
        if batch and size > room:
            yield batch
            batch, room = [], REQUEST_BYTES
        batch.append(point)
        room -= size
    if batch:
        yield batch


def _count_in(variable: str) -> int | None:
    """Read a positive number from an environment variable. None leaves it to the server."""
    text = os.environ.get(variable, "").strip()
    if text and not (text.isdecimal() and int(text) > 0):
        raise InputError(f"{variable} must be a whole number above 0.")
    return int(text) if text else None


def retried(call: Callable[[], _Result]) -> _Result:
    """Call an idempotent request with retries. Errors omit the URL, which may hold a secret."""
    for pause in (*RETRY_PAUSES, math.inf):
        asked = 0.0
        try:
            return call()
        except ResponseHandlingException as error:
            problem = f"cannot be reached ({error.source})"
        except ResourceExhaustedResponse as error:
            problem, asked = f"is overloaded ({error.message})", error.retry_after_s
        except QdrantException:  # the client cannot read a Retry-After that is a date
            problem = "is overloaded"
        except UnexpectedResponse as error:
            status = error.status_code or 0
            problem = f"answered {status} {error.reason_phrase}{_reason(error)}"
            if status in (401, 403):
                problem += " (check QDRANT_API_KEY)"
            if status < 500 and status not in (408, 429):
                break
            with suppress(ValueError):
                asked = float(error.headers.get("retry-after", 0))
        if max(pause, asked) > LONGEST_PAUSE:
            break
        time.sleep(max(pause, asked))
    if key := os.environ.get("QDRANT_API_KEY", "").strip():
        problem = problem.replace(key, "the key")
    raise LibraryError(f"The Qdrant server {problem}; the library itself is unharmed.")


def _reason(error: UnexpectedResponse) -> str:
    with suppress(ValueError, LookupError, TypeError):
        return f": {json.loads(error.content)['status']['error'][:300]}"
    return ""


def _filter(where: Conditions) -> models.Filter | None:
    must: list[models.Condition] = [
        models.FieldCondition(key="keys", match=models.MatchAny(any=keys)) for keys in where.any_of
    ]
    if where.taken:
        start, end = where.taken
        must.append(models.FieldCondition(key="taken", range=models.Range(gte=start, lt=end)))
    if where.ids is not None:
        must.append(models.HasIdCondition(has_id=list(where.ids)))
    must_not: list[models.Condition] = [
        models.FieldCondition(key="keys", match=models.MatchValue(value=key))
        for key in where.none_of
    ]
    return models.Filter(must=must or None, must_not=must_not or None) if must or must_not else None
