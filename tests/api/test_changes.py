"""Albums, favourites, hiding and corrections over HTTP."""

import pytest

from picsift.api.app import routes
from picsift.library import Filter, Search
from tests.pictures import write_photos
from tests.web.test_read_only import client_of


@pytest.fixture
def ids(library, folder):
    write_photos(folder, 3)
    library.index(folder)
    return [file.id for file in library.photos()]


def test_a_program_changes_photos_and_albums_and_undoes_a_step(client, ids):
    def post(path, **body):
        reply = client.post(f"/api/{path}", json=body)
        assert reply.status_code == 200, reply.text
        return reply.json()

    post("albums/create", name="Rome", photos=ids[:1])
    post("albums/add", name="Rome", photos=ids[1:])
    post("albums/take-out", name="Rome", photos=ids[:1])
    post("albums/rename", name="Rome", new_name="Roma")
    post("photos/favourite", photos=[ids[1]])
    post("photos/correct", photos=[ids[1]], date="1987", description="a")
    hiding = post("photos/hide", photos=[ids[2]])
    [hit] = client.get("/api/search?q=cat&album=Roma").json()["results"]
    assert (hit["id"], hit["favourite"], hit["taken_at"]) == (ids[1], True, "1987-01-01T00:00:00")
    assert post("undo", step=hiding["step"]) == {"undone": "hiding 1 photo"}
    assert client.get("/api/albums").json()["results"] == [
        {"name": "Roma", "kind": "picked", "count": 2, "cover": ids[1]}
    ]


def test_a_bad_request_names_its_fault_and_changes_nothing(client, library, ids):
    before = library.revision()
    for body, fault in (
        ({}, "“photos”"),
        ({"photos": [str(ids[0])]}, "“photos”"),
        ({"photos": [2**70]}, "“photos”"),
        ({"photos": [ids[0], 99]}, "no photo number 99"),
        ({"photos": ids, "of": True}, "“of”"),
        ([], "The body"),
        ({"photos": [2**50] * 300_000}, "at most 4 MB"),
    ):
        reply = client.post("/api/photos/hide", json=body)
        assert reply.status_code == 400 and fault in reply.json()["error"], body
    reply = client.post("/api/photos/hide?on=false", json={"photos": ids})
    assert reply.status_code == 400 and "not in the URL" in reply.json()["error"]
    assert library.revision() == before


def test_a_reader_reaches_no_hidden_photo(app_state, library, ids):
    secret = ids[0]
    library.create_album("All", ids)
    library.save_search("Hidden", Search(where=Filter(hidden="only")))
    library.hide(secret)
    reader = client_of(routes(app_state))
    for album in ("All", "Hidden"):
        found = reader.get(f"/api/search?q=cat&album={album}").json()["results"]
        assert secret not in [each["id"] for each in found]
    for path in (
        *(f"/photos/{secret}{end}" for end in ("", "/thumbnail", "/large", "/original")),
        f"/api/search?like={secret}",
        f"/api/download?photo={secret}",
        "/api/download?album=Hidden",
        "/api/download?hidden=only",
        "/api/search?q=cat&hidden=include",
    ):
        assert reader.get(path).status_code in (400, 403, 404), path
        assert reader.get(path, headers={"authorization": "Bearer secret"}).status_code == 200
    assert "Hidden photos" not in reader.get("/page/filters").text
