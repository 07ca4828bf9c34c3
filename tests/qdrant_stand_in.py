"""A stand-in for a Qdrant server, on loopback. Points live in `qdrant-client`'s local mode.

Each request body is validated strictly against the model that `qdrant-client` generates from the
server's OpenAPI description, and against the limits that the server documents. It has no HNSW
graph, quantisation, shards or replicas.
"""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.metadata import version
from urllib.parse import urlsplit

from pydantic import ValidationError
from pydantic_core import to_jsonable_python
from qdrant_client import QdrantClient, models

MAX_REQUEST_BYTES = 32 * 2**20  # the default of `service.max_request_size_mb`
MAX_MULTIVECTOR_NUMBERS = 1_048_576
MAX_DIMENSIONS = 65_536


class Refused(Exception):
    """Its arguments are the HTTP status and the message."""


class StandIn:
    """`sizes` lists the size of each request's body, in bytes."""

    def __init__(self, max_request_bytes):
        self.store, self.sizes, self.url = QdrantClient(":memory:"), [], ""
        self._max_request_bytes = max_request_bytes

    def answer(self, method, path, body):
        self.sizes.append(len(body))
        if len(body) > self._max_request_bytes:
            raise Refused(400, f"JSON payload ({len(body)} bytes) is larger than allowed")
        if (method, path) == ("GET", "/collections"):
            return self.store.get_collections()
        name, rest = re.fullmatch(r"/collections/([^/]+)(.*)", path).groups()
        operation, exists = f"{method} {rest}".strip(), self.store.collection_exists(name)
        if operation == "GET /exists":
            return {"exists": exists}
        if operation == "PUT" and exists:
            raise Refused(409, f"Collection `{name}` already exists")
        if operation != "PUT" and not exists:
            raise Refused(404, f"Collection `{name}` doesn't exist")
        model, carry_out = {
            "GET": (None, self.store.get_collection),
            "DELETE": (None, self.store.delete_collection),
            "PUT": (models.CreateCollection, self._create),
            "PATCH": (models.UpdateCollection, self._update),
            "PUT /index": (models.CreateFieldIndex, self._index),
            "PUT /points": (models.PointsList, self._upsert),
            "POST /points/delete": (models.PointIdsList, self._delete),
            "POST /points/query": (models.QueryRequest, self._query),
        }[operation]
        if model is None:
            return carry_out(name)
        try:
            request = model.model_validate_json(body, strict=True)
        except ValidationError as error:
            raise Refused(400, f"Format error in JSON body: {error}") from error
        return carry_out(name, request)

    def _create(self, name, request):
        if not all(1 <= each.size <= MAX_DIMENSIONS for each in _by_name(request.vectors).values()):
            raise Refused(422, f"size must be from 1 to {MAX_DIMENSIONS}")
        return self.store.create_collection(name, request.vectors, metadata=request.metadata)

    def _update(self, name, request):
        return self.store.update_collection(name, metadata=request.metadata)

    def _index(self, name, request):
        return models.UpdateResult(operation_id=0, status=models.UpdateStatus.COMPLETED)

    def _upsert(self, name, request):
        declared = _by_name(self.store.get_collection(name).config.params.vectors)
        for point in request.points:
            for using, vector in _by_name(point.vector).items():
                _check_vector(vector, declared[using])
        return self.store.upsert(name, request.points)

    def _delete(self, name, request):
        return self.store.delete(name, request)

    def _query(self, name, request):
        if request.limit < 1:
            raise Refused(422, "limit must be 1 or larger")
        declared = _by_name(self.store.get_collection(name).config.params.vectors)
        _check_vector(request.query.nearest, declared[request.using or ""])
        return self.store.query_batch_points(name, [request])[0]


def _by_name(vectors):
    """An unnamed vector has the empty name."""
    return vectors if isinstance(vectors, dict) else {"": vectors}


def _check_vector(vector, declared):
    is_multivector = bool(vector) and isinstance(vector[0], list)
    rows = vector if is_multivector else [vector]
    if is_multivector and not declared.multivector_config:
        raise Refused(400, "Conversion between multi and regular vectors failed")
    if any(len(row) != declared.size for row in rows):
        raise Refused(400, f"Vector dimension error: expected dim: {declared.size}")
    if len(rows) * declared.size >= MAX_MULTIVECTOR_NUMBERS:
        raise Refused(422, f"Total size of all vectors must be less than {MAX_MULTIVECTOR_NUMBERS}")


@contextmanager
def qdrant_stand_in(max_request_bytes=MAX_REQUEST_BYTES):
    stand_in = StandIn(max_request_bytes)

    class Handler(BaseHTTPRequestHandler):
        def handle_request(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            path = urlsplit(self.path).path
            status, reply = 200, {"title": "stand-in", "version": version("qdrant-client")}
            try:
                if path != "/":
                    reply = {"status": "ok", "result": stand_in.answer(self.command, path, body)}
            except Refused as refused:
                status, reply = refused.args[0], {"status": {"error": refused.args[1]}}
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(to_jsonable_python(reply)).encode())

        do_GET = do_PUT = do_POST = do_PATCH = do_DELETE = handle_request

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        stand_in.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield stand_in
        finally:
            server.shutdown()
