"""One request, whether its parameters come in the address, as JSON or in a form."""

import json

import numpy as np
import pytest

from picsift.api.app import routes
from tests.commands import runner
from tests.pictures import write_photo, write_photos
from tests.web.test_read_only import client_of


@pytest.fixture
def files(library, folder):
    written = [*write_photos(folder, 3), write_photo(folder / "inner" / "p3.jpg", 3)]
    library.index(folder)
    return written


def test_json_and_a_form_give_what_the_address_gives(client, folder, files):
    given = {"q": "a cat", "not": "a dog", "like": [1, 2], "limit": 2, "folder": str(folder)}
    expected = client.get("/api/search", params=given).json()
    assert len(expected["results"]) == 2
    assert client.post("/api/search", json=given | {"since": None}).json() == expected
    assert client.post("/api/search", data=given, files={"since": (None, "")}).json() == expected

    picture, labels = files[1].read_bytes(), {"label": ["red", "green"]}
    for path, fields in (("search", {"limit": 2}), ("classify", labels), ("embed", {"text": "a"})):
        expected = client.post(f"/api/{path}", params=fields, content=picture)
        form = client.post(f"/api/{path}", data=fields, files={"file": ("a.jpg", picture)})
        assert (form.status_code, form.json()) == (200, expected.json())

    uploaded = client.post("/api/upload", files={"file": ("../trip/new.jpg", b"bytes")}).json()
    assert uploaded["path"].endswith("new.jpg") and "dropped" in uploaded["path"]


def test_json_is_read_as_programs_write_it(client, files):
    expected = client.get("/api/search?like=1&crop=0,0,0.5,0.5&limit=2").json()
    assert len(expected["results"]) == 2
    body = {"like": 1, "crop": [0, 0, 0.5, 0.5], "limit": 2}
    with_bom = {"content": json.dumps(body).encode("utf-8-sig")}
    as_json = {"content-type": "application/json"}
    assert client.post("/api/search", headers=as_json, **with_bom).json() == expected
    # A generated client sends the defaults too, in the URL and in the body.
    reply = client.post("/api/search?limit=20&sort=fit", json=body | {"sort": "fit"})
    assert reply.json() == expected


def test_a_bad_body_gets_a_sentence(client, app_state):
    as_json = {"content-type": "application/json"}
    for options, message in [
        ({"json": {"query": "cat"}}, "no parameter “query”"),
        ({"json": {"like": "/some/photo.jpg"}}, "“like”"),
        ({"json": ["cat"]}, "JSON object"),
        ({"json": {"q": "cat"}, "params": {"q": "dog"}}, "both in the address and in the body"),
        ({"content": b"{", "headers": as_json}, "not JSON"),
        ({"content": bytes(4_000_001), "headers": as_json}, "at most 4 MB"),
        ({"files": [("a", b"1"), ("b", b"2")]}, "Too many files"),
        ({"files": {"file": b"not a photo"}}, "cannot be read"),
        ({"data": {"q": "cat"}}, "For parameters, send application/json"),
    ]:
        reply = client.post("/api/search", **options)
        assert reply.status_code == 400 and message in reply.json()["error"], message
    assert [path.name for path in app_state.pictures.folder.iterdir()] == ["in-use"]


def test_a_readers_limits_hold_in_every_kind_of_body(app_state, library, folder, files):
    library.hide(files[0])
    [secret] = {1, 2, 3, 4} - {file.id for file in library.photos()}
    reader = client_of(routes(app_state))
    for given, status in (
        ({"folder": str(folder / "inner")}, 200),
        ({"folder": str(folder.parent)}, 403),
        ({"hidden": "include"}, 403),
        ({"like": secret}, 400),
        ({"unlike": secret}, 400),
    ):
        for reply in (
            reader.get("/api/search", params={"q": "cat", **given}),
            reader.post("/api/search", json={"q": "cat", **given}),
            reader.post("/api/search", data=given, files={"q": (None, "cat")}),
        ):
            assert reply.status_code == status, given
    marked = reader.post("/api/search", json={"q": "cat", "right": secret, "matches": True})
    assert secret not in [each["id"] for each in marked.json()["results"]]
    assert len(reader.get("/api/photos").json()["results"]) == 3
    assert reader.get("/api/photos?hidden=only").status_code == 403


def test_filters_alone_make_a_search(client, folder, files):
    found = client.get("/api/search", params={"folder": folder / "inner"}).json()
    assert ([each["path"] for each in found["results"]], found["total"]) == ([str(files[3])], 1)


def test_embeddings_are_those_of_the_library(client, library, files):
    photo = library.photos()[0]
    reply = client.post(f"/api/embed?text=a+cat&photo={photo.id}", content=photo.path.read_bytes())
    stored = library.vectors([photo.id])[0]
    expected = [library.embedder().embed_texts(["a cat"])[0], stored, stored]
    np.testing.assert_allclose(reply.json()["vectors"], expected, atol=1e-3)
    assert client.get("/api/embed").status_code == 400


def test_a_blank_text_never_shifts_the_vectors_after_it(client, files):
    texts = {"text": ["a mug", " ", "a hat"]}
    for reply in (client.get("/api/embed", params=texts), client.post("/api/embed", json=texts)):
        assert reply.status_code == 400 and "number 2 is blank" in reply.json()["error"]
    form = client.post("/api/embed", data={"text": ""}, files={"file": files[0].read_bytes()})
    assert len(form.json()["vectors"]) == 1


def test_a_scan_adds_a_folder_and_later_finds_new_files(client, folder, indexed):
    write_photos(folder, 2)
    assert client.post("/api/scan", json={"folder": str(folder / "no")}).status_code == 400
    reply = client.post("/api/scan", json={"folder": str(folder), "exclude": "p0*"})
    assert reply.status_code == 202
    indexed()
    assert client.get("/api/status").json()["photos"] == 1
    write_photo(folder / "new.jpg", 7)
    client.post("/api/scan")
    indexed()
    assert client.get("/api/status").json()["photos"] == 2


def test_a_result_has_one_json_form(client, library, folder, files, tiny_model, capsys):
    (folder / "copy.jpg").write_bytes(files[0].read_bytes())
    library.index(folder)
    run = runner(library.folder, capsys)
    for path, command in (
        ("search?q=cat", ["search", "cat"]),
        ("classify?label=a&label=b", ["classify", "--label", "a", "--label", "b"]),
        ("clusters?k=2", ["cluster", "--k", 2]),
        ("duplicates", ["duplicates"]),
    ):
        answered = client.get(f"/api/{path}").json()["results"]
        for each in answered:
            each.pop("thumbnail", None)
        assert answered and answered == run(*command, "--json", "--model", tiny_model), path
    listed = client.get("/api/photos").json()["results"][0]
    assert listed == json.loads(json.dumps(library.photo(listed["id"]).record()))
    assert client.get(f"/photos/{listed['id']}").json().items() >= listed.items()
    assert client.get("/api/duplicates").json()["total"] == 1
