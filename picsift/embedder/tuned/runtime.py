"""Run exported towers on ONNX Runtime."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from picsift.child import THIS_PROCESS, Caller
from picsift.embedder.checkpoint import Checkpoint
from picsift.embedder.hardware import cores
from picsift.embedder.preprocess import Preprocess
from picsift.embedder.regions import SHARPNESS, group_patches
from picsift.embedder.towers import Array, ImageEmbedding, Reading
from picsift.embedder.tuned.tokenizer import QuickTokenizer
from picsift.vectors import Vectors, unit

GRAPH, POOLING = "tower.onnx", "pooling.onnx"
FIRST_LOOK = "hurried.npz"  # the name that it has in exports which users have cached

onnxruntime.disable_telemetry_events()  # in case the caller had imported it before we could


def open_graph(graph: Path, *, threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    # Waiting workers would otherwise spin, on cores that the indexer wants.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def run_graph(session: Any, inputs: Sequence[Array], **more: Array) -> Vectors:
    return unit(np.concatenate([session.run(None, {"input": one, **more})[0] for one in inputs]))


class OnnxPooling:
    """Runs a `pooling_graph`, which is opened on first use."""

    def __init__(self, graph: Path) -> None:
        self._graph = graph
        self._session: Any = None
        self._opening = threading.Lock()

    def __call__(self, tokens: Array, members: Array, sharpness: float) -> Array:
        """Return (g, d) for `tokens` (t, w). `members` (g, t) is True within a group."""
        with self._opening:
            self._session = self._session or open_graph(self._graph, threads=1)
        mask = np.where(members, np.float32(0), np.float32(-np.inf))
        inputs = {"tokens": tokens, "mask": mask, "sharpness": np.array([sharpness], np.float32)}
        pooled: Array = self._session.run(None, inputs)[0]
        return pooled


class OnnxRegions:
    """Embed pictures with their regions. `run` returns the outputs that `write_graph` lists."""

    def __init__(
        self,
        preprocess: Preprocess,
        run: Callable[[Array], Sequence[Array]],
        pool: Callable[[Array, Array, float], Array],
    ) -> None:
        self._size, self.placed = preprocess.size, preprocess.placed
        self.run, self.pool = run, pool

    def look(
        self, prepared: Sequence[Array], /, grouper: Caller = THIS_PROCESS
    ) -> list[ImageEmbedding]:
        found = []
        for vector, tokens, cosines in map(self.run, prepared):
            [groups] = grouper.call(group_patches, [cosines], self._size)
            if len(groups.boxes):
                regions = self.pool(tokens, groups.of_tokens(len(tokens)), SHARPNESS)
                found.append(ImageEmbedding(unit(vector[0]), unit(regions), groups.boxes))
            else:
                found.append(ImageEmbedding.whole_only(unit(vector[0])))
        return found


class OnnxImages:
    """Runs one single-threaded stream on each core, so that cores never wait for each other."""

    batch_size = 1

    def __init__(
        self, folder: Path, preprocess: Preprocess, like: "OnnxImages | None" = None, **more: Array
    ) -> None:
        """Open the graphs, or share those of the tower `like`. `more` are extra graph inputs."""
        self.streams, self.prepare = cores(), preprocess.resized
        self._folder, self._preprocess, self._more = folder, preprocess, more
        self._session: Any = like._session if like else open_graph(folder / GRAPH, threads=1)
        self._pooling: OnnxPooling = like._pooling if like else OnnxPooling(folder / POOLING)
        self.regions = OnnxRegions(preprocess, self._run, self._pooling)

    @cached_property
    def first_look(self) -> "OnnxImages | None":
        if not (self._folder / FIRST_LOOK).exists():
            return None
        with np.load(self._folder / FIRST_LOOK) as fewer:
            smaller = replace(self._preprocess, size=tuple(fewer["size"].tolist()))
            return OnnxImages(self._folder, smaller, self, positions=fewer["positions"])

    def embed(self, prepared: Sequence[Array]) -> Vectors:
        return unit(np.concatenate([self._run(pixels)[0] for pixels in prepared]))

    def _run(self, pixels: Array) -> Sequence[Array]:
        inputs = {"input": self._preprocess.normalised(pixels), **self._more}
        outputs: Sequence[Array] = self._session.run(None, inputs)
        return outputs


class WordRows:
    """Makes the graph's input for a text: its token embeddings, read from the checkpoint."""

    def __init__(self, folder: Path, checkpoint: Checkpoint, settings: dict[str, Any]) -> None:
        self.tokenizer = QuickTokenizer(folder, settings)
        self._checkpoint, self._end = checkpoint, settings["end"]
        self._table = next(n for n in checkpoint.tensors if n.endswith("token_embedding.weight"))

    def __call__(self, text: str) -> Array:
        ids = self.tokenizer.ids(text)
        if self._end == "argmax":  # attention is causal, so later tokens change nothing
            ids = ids[: ids.index(max(ids)) + 1]
        return self._checkpoint.rows(self._table, ids)


class OnnxTexts:
    """A text tower. In bulk it runs one text on each core, and otherwise one on all cores."""

    batch_size = 1

    def __init__(self, folder: Path, rows: WordRows, *, bulk: bool) -> None:
        self.streams = cores() if bulk else 1
        self._graph, self._rows = folder / GRAPH, rows
        self._session: Any = None
        self._lock = threading.Lock()

    def reading(self, text: str) -> Reading:
        return self._rows.tokenizer.reading(text)

    def embed(self, texts: Sequence[str]) -> Vectors:
        with self._lock:
            if self._session is None:
                self._session = open_graph(self._graph, threads=cores() // self.streams)
        return run_graph(self._session, [self._rows(text) for text in texts])
