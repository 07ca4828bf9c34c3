"""The MCP server, through the SDK's own client."""

import base64
import os
import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters

from picsift.api.assistant import server
from picsift.library import Filter, Search
from tests.pictures import write_photo, write_photos
from tests.running_app import ROOT
from tests.toy_faces import make_face_model, write_family


def call(target, *requests):
    """The result of each (tool, arguments), in one session."""

    async def session():
        async with Client(target) as client:
            return [await client.call_tool(*request) for request in requests]

    return anyio.run(session)


@pytest.fixture
def ids(library, folder):
    write_photos(folder, 2)
    write_photo(folder / (os.fsdecode(b"z\xff.jpg") if sys.platform == "linux" else "z.jpg"), 5)
    library.index(folder)
    return [file.id for file in library.photos()]


def test_an_assistant_searches_looks_reads_and_classifies_and_changes_nothing(library, ids):
    library.create_album("Two", ids[1:])
    before = library.revision()
    results = call(
        server(library),
        ("search", {"like": [ids[2]]}),
        ("search", {"filters": {"album": "Two"}}),
        ("photo_details", {"id": ids[0]}),
        ("classify", {"labels": ["red", "green"], "ids": [ids[1]]}),
        ("list_albums", {}),
        ("list_people", {}),
        ("list_trips", {}),
        ("thumbnail", {"id": ids[0]}),
    )
    assert not [each.content for each in results if each.is_error]
    like, in_album, details, labelled, albums, *_ = (each.structured_content for each in results)
    assert like["results"][0]["id"] == ids[2]
    assert {each["id"] for each in in_album["results"]} == set(ids[1:])
    assert (details["size"], details["text"]) == (library.photo(ids[0]).size, [])
    label = library.classify(["red", "green"])[1].label
    assert [(each["id"], each["label"]) for each in labelled["results"]] == [(ids[1], label)]
    assert [(each["name"], each["count"]) for each in albums["results"]] == [("Two", 2)]
    [picture] = results[-1].content
    assert base64.b64decode(picture.data) == library.thumbnail(ids[0])
    assert library.revision() == before


def test_hidden_photos_and_other_files_are_out_of_reach(library, ids, tmp_path):
    secret, outside = ids[0], write_photo(tmp_path / "private" / "a.jpg", 9)
    library.create_album("Secret", [secret])
    library.save_search("Hidden", Search(where=Filter(hidden="only")))
    library.hide(secret)
    refused = call(
        server(library),
        ("thumbnail", {"id": secret}),
        ("photo_details", {"id": secret}),
        ("search", {"like": [secret]}),
        ("classify", {"labels": ["a", "b"], "ids": [secret]}),
        ("search", {"query": "cat", "filters": {"hidden": "include"}}),
        ("search", {"query": "cat", "filters": {"folder": str(outside.parent)}}),
        ("search", {"like": [str(outside)]}),
        ("thumbnail", {"id": str(outside)}),
    )
    assert all(each.is_error for each in refused)
    assert all(f"no photo number {secret}" in each.content[0].text for each in refused[:4])

    *lists, albums = call(
        server(library),
        ("search", {"query": "p0"}),
        ("search", {"query": "hidden photos"}),
        ("search", {"filters": {"album": "Hidden"}}),
        ("search", {"filters": {"album": "Secret"}}),
        ("classify", {"labels": ["a", "b"]}),
        ("list_albums", {}),
    )
    assert {r["id"] for each in lists for r in each.structured_content["results"]} == set(ids[1:])
    assert not [r for r in albums.structured_content["results"] if r["count"] or r["cover"]]


def test_an_unknown_argument_is_refused_and_not_ignored(library, ids):
    search, classify = call(
        server(library),
        ("search", {"query": "cat", "since": "2030"}),
        ("classify", {"labels": ["a", "b"], "id": ids[0]}),
    )
    assert search.is_error and "since" in search.content[0].text
    assert classify.is_error


def test_people_come_in_pages_with_the_named_ones_first(library, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("PICSIFT_FACE_MODEL", str(make_face_model(tmp_path / "face-model")))
    library.turn("text", False)
    write_family(folder)
    library.index(folder)
    library.find_people()
    *others, last = library.people()
    library.name_person(last.id, "Zoe")
    [listed] = call(server(library), ("list_people", {"limit": 1}))
    zoe = {"id": last.id, "name": "Zoe", "photos": last.photos}
    assert others and listed.structured_content == {"results": [zoe], "total": len(others) + 1}


@pytest.mark.slow
def test_the_command_serves_on_standard_input_and_output(library, ids, tiny_model):
    options = ["--library", str(library.folder), "--model", str(tiny_model)]
    command = StdioServerParameters(
        command=sys.executable,
        args=["-m", "picsift", "mcp", *options],
        env={**os.environ},
        cwd=ROOT,
    )
    [found] = call(command, ("search", {"query": "a cat"}))
    assert {each["id"] for each in found.structured_content["results"]} == set(ids)
