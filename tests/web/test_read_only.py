"""The read-only token, on the routes and on the objects that pages are given."""

import io
import os
import re
import zipfile

import pytest
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.responses import PlainTextResponse
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect
from streamlit.proto.BackMsg_pb2 import BackMsg

from picsift.api.app import routes
from picsift.library import Filter, Library, Search
from picsift.web import permissions
from picsift.web.permissions import NotAllowed
from picsift.web.server.access import Access
from picsift.web.server.guard import Guard
from picsift.web.state.read_only import read_only
from tests.pictures import write_photo, write_photos
from tests.videos import write_video

READER = {"authorization": "Bearer family"}


def client_of(routes, headers=READER):
    guard = Middleware(Guard, Access(token="secret", read_token="family"))
    app = Starlette(routes=routes, middleware=[guard])
    return TestClient(app, "http://localhost", headers=headers, follow_redirects=False)


@pytest.fixture
def private(tmp_path, library, folder):
    """A photo outside the library, which has three of its own and excludes a fourth."""
    write_photos(folder, 2)
    write_photo(folder / "inner" / "p2.jpg", 2)
    write_photo(folder / "excluded.jpg", 3)
    library.index(folder, exclude=["excluded.jpg"])
    return write_photo(tmp_path / "private" / "secret.jpg", 9)


def test_a_reader_searches_views_and_downloads_and_nothing_stored_changes(
    app_state, folder, private
):
    reader, library = client_of(routes(app_state)), app_state.library
    library.save_search("Inner", Search(where=Filter(folder=folder / "inner")))
    before = library.revision()

    def found(**parameters):
        return reader.get("/api/search", params=parameters).json()["results"]

    first = found(q="cat")[0]["id"]
    assert len(found(q="cat", folder=str(folder / "inner"))) == 1
    assert found(like=first, crop="0,0,0.5,0.5")
    assert len(reader.post("/api/search", content=private.read_bytes()).json()["results"]) == 3
    picture = reader.post("/page/pictures", content=private.read_bytes()).json()["id"]
    viewed = [f"/photos/{first}{end}" for end in ("?q=cat", "/thumbnail", "/large", "/original")]
    viewed += [f"/page/pictures/{picture}/large", f"/page/filters?folder={folder / 'inner'}"]
    for path in [*viewed, "/page/activity", "/assets/frame.js"]:
        assert reader.get(path).status_code == 200, path
    for query in ("album=Inner", f"photo={first}", f"folder={folder / 'inner'}"):
        archive = zipfile.ZipFile(io.BytesIO(reader.get(f"/api/download?{query}").content))
        assert len(archive.namelist()) == 1
    assert library.revision() == before


def test_a_reader_plays_a_video(app_state, folder):
    write_video(folder / "clip.mp4")
    app_state.library.index(folder)
    reader, [video] = client_of(routes(app_state)), app_state.library.photos()
    for end in ("", "/thumbnail?at=0", "/playback", "/video", "/video/0"):
        assert reader.get(f"/photos/{video.id}{end}").status_code == 200, end


def test_every_route_that_is_not_listed_is_refused_and_so_is_one_added_later(app_state):
    def reached(request):
        return PlainTextResponse("in")

    later = [
        Route("/later", reached),
        Route("/photos/{id:int}", reached, methods=["DELETE"]),
        Mount("/mounted", routes=[Route("/", reached)]),
    ]
    declared = {
        f"{method} {route.path}"
        for route in routes(app_state) + later[:2]
        for method in getattr(route, "methods", {"GET"}) - {"HEAD"}
    }
    streamlits = {"GET /", "GET /_stcore/host-config", "GET /_stcore/stream"}
    assert permissions.READER_ROUTES - declared == streamlits
    closed = declared - permissions.READER_ROUTES | {"GET /mounted/"}
    assert {"POST /api/upload", "GET /api/status", "GET /later"} < closed

    reader = client_of(routes(app_state) + later, READER | {permissions.ROLE_HEADER: "owner"})
    for each in closed:
        method, path = re.sub(r"\{.*?\}", "1", each.replace("{rest:path}", "other")).split()
        assert reader.request(method, path).status_code == 403, each
    assert reader.get("/later", headers={"authorization": "Bearer secret"}).text == "in"


def test_a_reader_reaches_no_other_path_and_learns_nothing_of_one(app_state, folder, private):
    reader, library = client_of(routes(app_state)), read_only(app_state).library
    outside = private.parent, private.parent / "absent", folder / ".." / "private", "~", ".", "/"
    for route in ("/api/search", "/api/download"):
        replies = [reader.get(route, params={"q": "cat", "folder": str(f)}) for f in outside]
        assert {(r.status_code, r.text) for r in replies} == {(403, replies[0].text)}
        assert reader.get(route, params={"like": str(private)}).status_code == 400

    for path in (private, str(private), folder / "excluded.jpg", os.fsencode(private)):
        for ask in (
            lambda path=path: library.search(like=[path]),
            lambda path=path: library.search("cat", unlike={path: 1.0}),
            lambda path=path: library.album(Search(like=(path,))),
            lambda path=path: library.picture(path),
            lambda path=path: library.zipped(iter([path])),
        ):
            with pytest.raises(NotAllowed):
                ask()


def test_a_readers_page_gets_only_what_is_listed(app_state):
    restricted = read_only(app_state)
    offered = {name for name in dir(app_state.library) if not name.startswith("_")}
    assert offered >= permissions.READER_LIBRARY
    assert all(hasattr(app_state, name) for name in permissions.READER_APP_STATE)
    assert {"forget", "copy", "export", "index"} <= set(dir(Library)) - permissions.READER_LIBRARY
    closed = [(restricted.library, name) for name in offered - permissions.READER_LIBRARY]
    closed += [(restricted, name) for name in ("change", "training", "use_model", "added_later")]
    for target, name in [*closed, (restricted.indexer, "add")]:
        with pytest.raises(NotAllowed):
            getattr(target, name)


def test_the_owners_jobs_are_hidden_from_a_reader(app_state):
    app_state.change("Copying", lambda _: "Copied to /home/owner/private.").wait()
    client = client_of(routes(app_state), READER | {permissions.ROLE_HEADER: "owner"})
    assert client.get("/page/activity").json()["jobs"] == []
    assert client.get("/page/activity", headers={"authorization": "Bearer secret"}).json()["jobs"]


def test_a_readers_websocket_carries_its_role_and_only_the_listed_messages():
    async def echo(websocket):
        await websocket.accept()
        kind = BackMsg.FromString(await websocket.receive_bytes()).WhichOneof("type")
        await websocket.send_json([websocket.headers.getlist(permissions.ROLE_HEADER), kind])

    sockets = [WebSocketRoute("/_stcore/stream", echo), WebSocketRoute("/later", echo)]
    reader = client_of(sockets, READER | {permissions.ROLE_HEADER: "owner"})
    with reader.websocket_connect("ws://localhost/_stcore/stream") as socket:
        socket.send_bytes(BackMsg(load_git_info=True).SerializeToString())
        socket.send_bytes(BackMsg(app_heartbeat=True).SerializeToString())
        assert socket.receive_json() == [["reader"], "app_heartbeat"]
    with pytest.raises(WebSocketDisconnect), reader.websocket_connect("ws://localhost/later"):
        pass


def test_signing_in_with_the_other_token_changes_the_role():
    client = client_of([Route("/later", lambda _: PlainTextResponse("in"))], {})
    for token, status in (("family", 403), ("secret", 200), ("family", 403)):
        client.post("/sign-in", data={"token": token})
        assert client.get("/later").status_code == status
