"""Fill a Qdrant collection that belongs to the user, and that picsift never searches."""

import os
import uuid
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from urllib.parse import quote

from qdrant_client import QdrantClient, models

from picsift.errors import InputError
from picsift.indexer.qdrant.server import connect, request_batches, retried
from picsift.progress import OnProgress, Progress
from picsift.vectors import Vectors

_PER_STEP = 256  # points between two reports of progress


def fill(
    url: str,
    collection: str,
    payloads: Mapping[Path, Mapping[str, object]],
    vectors: Vectors,
    *,
    model: Mapping[str, str],
    progress: OnProgress,
) -> None:
    """Write a point for each file in `payloads`, with its row of `vectors` (n, d).

    `model` has the "model" and "fingerprint" for the collection's metadata. A point's id comes from
    its file's path, so a second run updates the same points, and never another program's.
    """
    if not collection.strip(" .") or {*collection} & {*'<>:"/\\|?*#%\0'}:
        raise InputError('A collection needs a name without any of < > : " / \\ | ? * # %.')
    paths = list(payloads)
    with closing(connect(url)) as client:
        _prepare(client, collection, vectors.shape[1], model)
        for start in range(0, len(payloads), _PER_STEP):
            rows = slice(start, start + _PER_STEP)
            points = [
                models.PointStruct(
                    id=_point_id(path), vector=vector.tolist(), payload=dict(payloads[path])
                )
                for path, vector in zip(paths[rows], vectors[rows], strict=True)
            ]
            for batch in request_batches((point, vectors.shape[1]) for point in points):
                retried(partial(client.upsert, collection, batch, wait=True))
            progress(Progress("Sending vectors", start + len(points), len(payloads)))


def _point_id(path: Path) -> str:
    """Hash the path's bytes, since two names that are not UTF-8 can look the same as text."""
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"picsift:{quote(os.fsencode(path))}"))


def _prepare(client: QdrantClient, collection: str, width: int, model: Mapping[str, str]) -> None:
    """Create the collection, or check that it can take this model's vectors."""
    if not retried(partial(client.collection_exists, collection)):
        shape = models.VectorParams(size=width, distance=models.Distance.COSINE)
        retried(partial(client.create_collection, collection, shape, metadata=dict(model)))
        return
    config = retried(partial(client.get_collection, collection)).config
    params, metadata = config.params.vectors, config.metadata or {}
    if not isinstance(params, models.VectorParams) or params.size != width:
        raise InputError(
            f"The collection “{collection}” must have one unnamed vector of {width} numbers: "
            "name a new one."
        )
    if metadata.get("fingerprint", model["fingerprint"]) != model["fingerprint"]:
        raise InputError(f"The collection “{collection}” has another model's vectors.")
    retried(partial(client.update_collection, collection, metadata={**metadata, **model}))
