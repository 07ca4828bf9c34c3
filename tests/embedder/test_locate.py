import hashlib
import json
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from picsift.embedder import Embedder
from picsift.embedder.layout import needed_files
from picsift.embedder.open_clip_backend import repository_of
from picsift.errors import ModelError
from picsift.progress import silent
from tests.embedder.conftest import start_python

COMMIT = "c0ffee" + "0" * 34
OPEN = """
import json, sys
from picsift.embedder import Embedder
from picsift.errors import ModelError
steps = []
try:
    said = Embedder(sys.argv[1], progress=steps.append).info.image_fingerprint
except ModelError as error:
    said = str(error)
received = [[step.done, step.total] for step in steps if step.unit == "bytes"]
print(json.dumps({"said": said, "bytes": received, "client": "huggingface_hub" in sys.modules}))
"""


class Hub(BaseHTTPRequestHandler):
    """The two routes of the Hub that a download uses, for the repository some/model."""

    def do_GET(self):
        files, path = self.server.files, self.path.split("?")[0]
        self.server.asked.append(path)
        if path == "/api/models/some/model":
            listing = [{"rfilename": name} for name in files]
            body = json.dumps({"id": "some/model", "sha": COMMIT, "siblings": listing}).encode()
        elif (
            path.startswith("/some/model/resolve/")
            and (self.command, path.split("/")[-1]) not in self.server.off
        ):
            body = files[path.split("/")[-1]]
        else:
            body = b""
        self.send_response(200 if body else 403 if "/some/model/" in path else 404)
        self.send_header("X-Error-Code", "" if body or "/some/model/" in path else "RepoNotFound")
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("Content-Length", len(body))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tiny_model):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files = {path.name: path.read_bytes() for path in tiny_model.iterdir()}
        server.asked, server.off = [], set()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def open_model(tmp_path, own_cache):
    def run(port, name="some/model"):
        home = {"HF_HOME": str(tmp_path / "hf"), "HF_HUB_CACHE": str(tmp_path / "hf" / "hub")}
        network = {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "HF_HUB_OFFLINE": "0"}
        process = start_python("-c", OPEN, name, **home, **network, no_proxy="127.0.0.1")
        return json.loads(process.communicate()[0])

    return run


def test_a_model_is_downloaded_once_even_when_interrupted(hub, open_model, tiny_model, own_cache):
    hub.off = {("GET", "open_clip_model.safetensors")}
    assert "some/model" in open_model(hub.server_port)["said"]

    hub.off = set()
    first = open_model(hub.server_port)
    assert first["said"] == Embedder(tiny_model).info.image_fingerprint
    assert first["bytes"][-1] == [sum(map(len, hub.files.values()))] * 2
    assert first["bytes"] == sorted(first["bytes"], key=lambda step: step[0])

    hub.asked.clear()
    again = open_model(hub.server_port, "hf-hub:some/model")
    assert again == {"said": first["said"], "bytes": [], "client": False}
    shutil.rmtree(own_cache)
    assert open_model(hub.server_port)["said"] == first["said"]
    assert hub.asked == []


def test_an_unknown_repository_is_named(hub, open_model):
    assert (
        "no public Hugging Face model named no/such"
        in open_model(hub.server_port, "no/such")["said"]
    )


def test_no_network_on_first_start_is_explained(open_model):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "check the network" in open_model(deaf.getsockname()[1])["said"]


def test_a_folder_is_named_absolutely_however_it_was_typed(tiny_model, monkeypatch):
    monkeypatch.chdir(tiny_model.parent)
    for typed in (tiny_model.name, f"./{tiny_model.name}/", f"local-dir:{tiny_model}"):
        assert Embedder(typed).info.name == str(tiny_model.resolve())


def test_a_missing_folder_or_a_file_is_refused_without_the_network(tiny_model, tmp_path):
    for name in (tmp_path / "gone", str(tmp_path / "gone"), "./gone", "a/b/c"):
        with pytest.raises(ModelError, match="does not exist"):
            Embedder(name)
    with pytest.raises(ModelError, match="name the folder"):
        Embedder(tiny_model / "open_clip_model.safetensors")


def test_open_clip_names_become_repositories():
    assert repository_of("ViT-B-16-SigLIP2", silent) == "timm/ViT-B-16-SigLIP2"
    laion = repository_of("ViT-B-32:laion2b_s34b_b79k", silent)
    assert laion == "laion/CLIP-ViT-B-32-laion2B-s34B-b79K"
    with pytest.raises(ModelError, match=r"ViT-B-32:TAG.*laion2b_s34b_b79k"):
        repository_of("ViT-B-32", silent)
    with pytest.raises(ModelError, match="not a folder"):
        repository_of("nonsense", silent)


def test_only_one_copy_of_the_weights_is_fetched():
    copies = ["model.safetensors", "open_clip_pytorch_model.bin", "open_clip_model.safetensors"]
    wanted = needed_files("x", [*copies, "open_clip_config.json", "README.md"])
    assert wanted == ["open_clip_config.json", "open_clip_model.safetensors"]
