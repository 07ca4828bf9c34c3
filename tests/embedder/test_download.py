"""Against a Hub on loopback that offers Xet, as the real one does, and can cut a file midway."""

import hashlib
import json
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from picsift.embedder import Embedder
from tests.embedder.conftest import start_python

COMMIT = "c0ffee" + "0" * 34
WEIGHTS = "open_clip_model.safetensors"
OPEN = """
import json, os, sys
from picsift.embedder import Embedder
from picsift.embedder.download import fetch
from picsift.errors import Cancelled, PicsiftError
name, options = sys.argv[1], json.loads(sys.argv[2])
received = []
def progress(step):
    if step.unit == "bytes" and step.total:
        received.append([step.done, step.total])
        if step.done > options.get("stop", step.total):
            raise Cancelled("Stopped.")
try:
    if "files" in options:
        said = sorted(os.listdir(fetch(name, progress, files=options["files"])))
    else:
        said = Embedder(name, progress=progress).info.image_fingerprint
except PicsiftError as error:
    said = str(error)
print(json.dumps({"said": said, "bytes": received, "client": "huggingface_hub" in sys.modules}))
"""


class Hub(BaseHTTPRequestHandler):
    """The two routes that a download uses, for the repository some/model."""

    def do_GET(self):
        server, path = self.server, self.path.split("?")[0]
        name, status, body, start = path.split("/")[-1], 200, b"", 0
        server.asked.append(path)
        server.agents.add(self.headers["User-Agent"])
        if path == "/api/models/some/model":
            listing = [{"rfilename": name} for name in server.files]
            body = json.dumps({"id": "some/model", "sha": COMMIT, "siblings": listing}).encode()
        elif path.startswith("/some/model/resolve/"):
            body = server.files[name]
            if self.headers["Range"] and server.ranges:
                status, start = 206, int(self.headers["Range"][len("bytes=") : -1])
        self.send_response(status if body else 404)
        self.send_header("X-Error-Code", "" if body else "RepoNotFound")
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("X-Xet-Hash", "0" * 64)
        self.send_header("X-Xet-Refresh-Route", f"http://127.0.0.1:{server.server_port}/xet")
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("Content-Length", len(body) - start)
        self.end_headers()
        if self.command == "GET":
            sent = server.deliver(body, start) if name == WEIGHTS else body[start:]
            server.sent += len(sent) * (name == WEIGHTS)
            self.wfile.write(sent)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


def whole(body, start):
    return body[start:]


def first_half(body, start):
    return body[start : len(body) // 2]


@pytest.fixture
def hub(tiny_model):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files = {path.name: path.read_bytes() for path in tiny_model.iterdir()}
        server.asked, server.agents, server.sent = [], set(), 0
        server.deliver, server.ranges = whole, True
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def open_model(hub, tmp_path, own_cache):
    def run(name="hf:some/model", port=hub.server_port, **options):
        process = start_python(
            *("-c", OPEN, name, json.dumps(options)),
            HF_HOME=str(tmp_path / "hf"),
            HF_HUB_CACHE=str(tmp_path / "hf" / "hub"),
            HF_ENDPOINT=f"http://127.0.0.1:{port}",
            HF_HUB_OFFLINE="0",
            HF_HUB_DISABLE_XET="0",
            HF_HUB_DISABLE_TELEMETRY="0",
            no_proxy="127.0.0.1",
        )
        return json.loads(process.communicate()[0])

    return run


@pytest.fixture
def fingerprint(tiny_model):
    return Embedder(tiny_model).info.image_fingerprint


def test_a_model_is_downloaded_once_under_one_bar(hub, open_model, fingerprint, own_cache):
    first = open_model()
    assert first["said"] == fingerprint
    total = sum(map(len, hub.files.values()))
    assert first["bytes"] == sorted([done, total] for done, _ in first["bytes"])
    assert first["bytes"][-1] == [total, total]
    assert "/xet" not in hub.asked
    assert not [agent for agent in hub.agents if "torch" in agent]  # which telemetry would add

    hub.asked.clear()
    assert open_model("some/model") == {"said": fingerprint, "bytes": [], "client": False}
    shutil.rmtree(own_cache)
    assert open_model("hf-hub:some/model")["said"] == fingerprint
    assert hub.asked == []


@pytest.mark.parametrize("ranges", [True, False], ids=["ranges", "a proxy that ignores them"])
def test_a_cut_download_carries_on_and_leaves_nothing(
    hub, open_model, fingerprint, tmp_path, ranges
):
    hub.deliver = first_half
    assert "carries on" in open_model()["said"]
    [part] = tmp_path.glob("hf/hub/*/blobs/*.part")
    part.with_suffix(".1a2b3c4d.incomplete").write_text("what a killed client leaves")

    hub.deliver, hub.ranges, size = whole, ranges, len(hub.files[WEIGHTS])
    second = open_model()
    assert second["said"] == fingerprint
    assert second["bytes"] == sorted(second["bytes"]) and second["bytes"][0][0] >= size // 2
    assert hub.sent == (size if ranges else size + size // 2)
    assert [path for path in part.parent.iterdir() if path.suffix] == []


def test_a_connection_that_keeps_dropping_still_brings_the_model(hub, open_model, fingerprint):
    hub.deliver = lambda body, start: body[start : start + len(body) // 8]
    assert open_model()["said"] == fingerprint


def test_stop_is_heeded_in_the_middle_of_a_file(hub, open_model, fingerprint):
    stopped = open_model(stop=200_000)
    done, total = stopped["bytes"][-1]
    assert stopped["said"] == "Stopped." and done < total
    resumed = open_model()
    assert resumed["said"] == fingerprint and resumed["bytes"][0][0] >= done


def test_damaged_bytes_are_not_kept(hub, open_model, fingerprint):
    hub.deliver = lambda body, start: body[start:][::-1]
    assert "damaged" in open_model()["said"]
    hub.deliver = whole
    assert open_model()["said"] == fingerprint


def test_chosen_files_must_have_their_checksums(hub, open_model):
    assert "no longer" in open_model("some/model", files={WEIGHTS: "0" * 64})["said"]
    files = {WEIGHTS: hashlib.sha256(hub.files[WEIGHTS]).hexdigest()}
    assert open_model("some/model", files=files)["said"] == [WEIGHTS]


def test_a_mistyped_folder_is_not_sent_to_the_hub(hub, open_model):
    assert "write hf:Pictures/birthday" in open_model("Pictures/birthday")["said"]
    assert hub.asked == []


@pytest.mark.parametrize("name", ["hf:no/such", "timm/no-such"])
def test_an_unknown_repository_is_named(open_model, name):
    assert f"model named {name.removeprefix('hf:')}" in open_model(name)["said"]


def test_no_network_on_first_start_is_explained(open_model):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "check the network" in open_model(port=deaf.getsockname()[1])["said"]
