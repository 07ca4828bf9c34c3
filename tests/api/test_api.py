import io
import os
import sys
import tracemalloc

import anyio
import pytest
from PIL import Image

from picsift.photos import MAX_FILE_BYTES
from tests.pictures import write_photo, write_photos


def test_uploaded_photos_are_indexed_found_and_labelled(client, folder, indexed):
    assert "no photos yet" in client.get("/api/search?q=cat").json()["error"]
    files = write_photos(folder, 4)
    for file in files:
        assert client.post(f"/api/upload?name={file.name}", content=file.read_bytes()).is_success
    client.put("/api/upload?name=broken.jpg", content=b"not a photo")
    indexed()
    status = client.get("/api/status").json()
    assert status["photos"] == 4
    assert [os.path.basename(each["path"]) for each in status["skipped"]] == ["broken.jpg"]

    ranked = client.get("/api/search?q=a+cat").json()["results"]
    assert client.get("/api/search?q=a+cat&limit=2&offset=1").json()["results"] == ranked[1:3]
    best = client.post("/api/search", content=files[2].read_bytes()).json()["results"][0]
    assert best["path"].endswith(files[2].name)
    assert client.get(f"/api/search?like={best['id']}").json()["results"][0]["id"] == best["id"]

    labels = "/api/classify?label=red&label=green,+or+blue"
    stored = {each["id"]: each for each in client.get(labels).json()["results"]}
    [sent] = client.post(labels, content=files[2].read_bytes()).json()["results"]
    assert {each["label"] for each in sent["top"]} == {"red", "green, or blue"}
    assert (sent["label"], sent["path"]) == (stored[best["id"]]["label"], None)


@pytest.mark.parametrize(
    ("address", "status", "message"),
    [
        ("/api/search", 400, "The search is empty"),
        ("/api/search?query=cat", 400, "no parameter “query”"),
        ("/api/search?q=cat&limit=0", 400, "“limit”: Input should be greater than or equal to 1"),
        ("/api/search?q=cat&offset=-1", 400, "“offset”"),
        ("/api/search?q=cat&matches=maybe", 400, "“matches”: Input should be a valid boolean"),
        ("/api/search?like=/some/photo.jpg", 400, "“like”: Input should be a valid integer"),
        ("/api/classify?label=cat", 400, "With one label"),
        ("/api/nothing", 404, "The API has"),
        ("/api", 404, "/api/docs"),
        ("/photos/7/thumbnail", 404, "no photo number 7"),
        (f"/photos/{10**30}/original", 404, "no photo number"),
        ("/page/reports/%2E%2E", 404, "no such model"),
    ],
)
def test_a_mistake_gets_a_sentence(client, address, status, message):
    response = client.get(address)
    assert response.status_code == status
    assert message in response.json()["error"]


def test_a_wrong_method_is_told_the_right_ones(client):
    reply = client.options("/api/search")
    assert reply.status_code == 405 and "no OPTIONS" in reply.json()["error"]
    assert {"GET", "POST"} <= set(reply.headers["allow"].split(", "))


def test_an_uploads_name_cannot_leave_the_folder_or_replace_a_file(client, library, tmp_path):
    names = ["a.jpg", "a.jpg", "../../a.jpg", "..\\a.jpg", str(tmp_path / "a.jpg"), "a\0.jpg"]
    paths = [
        client.post("/api/upload", params={"name": name}, content=bytes([n])).json()["path"]
        for n, name in enumerate(names)
    ]
    kept = {str(path): path.read_bytes() for path in library.dropped_folder.rglob("*.jpg")}
    assert kept == {path: bytes([n]) for n, path in enumerate(paths)}


def test_uploads_that_are_no_photo_are_refused_and_leave_nothing(client, library):
    too_long = {"content-length": str(MAX_FILE_BYTES + 1)}
    for options, message in [
        ({"params": {"name": "run.sh"}, "content": b"x"}, "not named like a photo"),
        ({"content": b"x"}, "file name"),
        ({"params": {"name": "a.jpg"}, "files": {"note": (None, "x")}}, "no parameter"),
        ({"params": {"name": "a.jpg"}, "content": b"x", "headers": too_long}, "at most"),
    ]:
        assert message in client.post("/api/upload", **options).json()["error"]
    assert not list(library.dropped_folder.glob("*"))


@pytest.mark.parametrize("last", ["http.request", "http.disconnect"])
def test_an_upload_streams_to_disk_and_is_kept_only_if_whole(client, app_state, library, last):
    app_state.indexer.rescan = lambda *_, **__: None  # indexing would read the file into memory
    megabytes, chunk = 40, bytes(1 << 20)
    coming = [{"type": "http.request", "more_body": True}] * megabytes + [{"type": last}]
    scope = {"type": "http", "method": "POST", "path": "/api/upload", "headers": []}

    async def receive():
        message = coming.pop(0)
        return message | {"body": bytes(bytearray(chunk))} if coming else message

    async def send(message):
        pass

    tracemalloc.start()
    anyio.run(client.app, scope | {"query_string": b"name=big.tif"}, receive, send)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < megabytes * len(chunk) / 4
    sizes = [path.stat().st_size for path in library.dropped_folder.rglob("[!.]*")]
    assert sizes == ([megabytes << 20] if last == "http.request" else [])


def test_photos_are_served_by_id_and_cached_by_content(client, library, folder):
    odd = os.fsdecode(b'\xff"\r\nx: y.jpg') if sys.platform == "linux" else "é.jpg"
    file = write_photo(folder / odd, 1, size=(900, 600), taken="2020:01:02 03:04:05")
    library.index(folder)
    [photo] = library.photos()
    address = f"/photos/{photo.id}"

    small = client.get(f"{address}/thumbnail?v={photo.digest[:12]}")
    assert "immutable" in small.headers["cache-control"]
    assert client.get(f"{address}/thumbnail?v=other").headers["cache-control"] == "no-store"
    assert Image.open(io.BytesIO(client.get(f"{address}/large").content)).size == (900, 600)
    original = client.get(f"{address}/original")
    assert original.content == file.read_bytes()
    assert not {"\n", '"'} & set(original.headers["content-disposition"])
    assert client.get(address).json()["taken_at"] == "2020-01-02T03:04:05"
    assert client.get("/api/search?q=cat").json()["results"][0]["path"] == str(file)

    file.unlink()
    assert client.get(f"{address}/original").status_code == 404
    assert client.get(f"{address}/thumbnail").content == small.content
