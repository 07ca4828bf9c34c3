"""The pipeline's decoding and embedding, spread over a Ray cluster.

This process reads and hashes the files and sends their bytes, so workers need no shared disk. Each
worker needs picsift and the model, under the same name.
"""

import logging
import os
import socket
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from picsift.embedder import Embedder, ImageTower
from picsift.errors import InputError, LibraryError, ModelError, PicsiftError
from picsift.indexer.decoder_process import DecoderProcess
from picsift.indexer.stages import Outcome, Reading, Unseen, decoded, embedded, identified
from picsift.progress import OnProgress, Progress

TASK_FILES = 8
TASK_BYTES = 32 << 20
RETRIES = 5


def read_files_on(
    address: str,
    paths: Sequence[str],
    embedder: Embedder,
    is_known: Callable[[str], bool],
    progress: OnProgress,
) -> Generator[Outcome, None, None]:
    """As `pipeline.read_files`, on the cluster whose head is at `address`."""
    if not paths:
        return
    progress(Progress("Joining the Ray cluster"))
    model = (embedder.info.name, embedder.info.image_fingerprint, embedder.exact)
    with _cluster(address) as ray:
        # Ray runs a task again elsewhere when its worker or node dies.
        task = ray.remote(num_cpus=1, max_retries=RETRIES)(_process)
        running: list[Any] = []
        batch: list[Unseen] = []
        for done, path in enumerate(paths, 1):
            found = identified(path, is_known)
            if isinstance(found, Unseen):
                batch.append(found)
            else:
                yield found
            last = done == len(paths)
            full = len(batch) >= TASK_FILES or sum(len(each.data) for each in batch) >= TASK_BYTES
            if batch and (full or last):
                running.append(task.remote(*model, batch))
                batch = []
            while running and (last or len(running) > 2 * ray.cluster_resources().get("CPU", 0)):
                finished, running = ray.wait(running, timeout=5)
                if finished:
                    yield from _result(ray, finished[0])
                elif not ray.cluster_resources().get("CPU"):
                    progress(Progress("Waiting for a Ray worker"))


@contextmanager
def _cluster(address: str) -> Iterator[Any]:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
    except ImportError:
        raise InputError("Indexing on Ray needs the extra: pip install '.[ray]'.") from None
    if ray.is_initialized():  # the caller's own connection
        yield ray
        return
    options = {}
    try:
        if address != "auto":
            # Ray itself would keep trying for minutes.
            parts = urlsplit(f"//{address}")
            with socket.create_connection((parts.hostname, parts.port or 0), timeout=10) as probe:
                # Otherwise Ray finds its own address by aiming a socket at a public DNS server.
                options["_node_ip_address"] = probe.getsockname()[0]
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
    except (OSError, ValueError) as error:
        raise InputError(f"No Ray cluster answers at {address}; give HOST:PORT or auto.") from error
    try:
        yield ray
    finally:
        ray.shutdown()


def _result(ray: Any, task: Any) -> list[Outcome]:
    try:
        outcomes: list[Outcome] = ray.get(task)
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", error)
        reason = cause if isinstance(cause, PicsiftError) else f"{type(cause).__name__}."
        raise LibraryError(f"A Ray worker failed, and what was done is kept: {reason}") from error
    return outcomes


def _process(model: str, fingerprint: str, exact: bool, files: list[Unseen]) -> list[Outcome]:
    tower, side, decoder = _worker(model, fingerprint, exact)
    outcomes = [decoded(each, decoder, side) for each in files]
    readings = [each for each in outcomes if isinstance(each, Reading)]
    return [each for each in outcomes if not isinstance(each, Reading)] + embedded(readings, tower)


@cache
def _worker(model: str, fingerprint: str, exact: bool) -> tuple[ImageTower, int, DecoderProcess]:
    embedder = Embedder(model, exact=exact)
    if embedder.info.image_fingerprint != fingerprint:
        raise ModelError(f"Its copy of {model} has other weights.")
    return embedder.image_tower(), embedder.info.image_size, DecoderProcess()
