"""The running app against its own OpenAPI description."""

import re

import httpx
import hypothesis
import pytest
import schemathesis
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.pictures import write_photo, write_photos

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]
# Random parameters are mostly refused, so these make sure that each kind of answer is checked too.
ANSWERED = {
    "/api/search": {"q": "cat"},
    "/api/classify": {"set": "colours"},
    "/api/embed": {"text": "cat"},
    "/api/verify": {"photo": [1, 2]},
    "/api/identify": {"false_accepts": "50%"},
    **{f"/api/{name}": {} for name in ("photos", "albums", "labels", "people", "clusters")},
    **{f"/api/{name}": {} for name in ("duplicates", "timeline", "months", "home", "trips")},
    **{path: {} for path in ("/api/map", "/api/status", "/photos/{id}")},
}


@pytest.fixture
def description(listening, library, folder):
    files = write_photos(folder, 6)
    write_photo(folder / "dated.jpg", 9, taken="2020:01:02 03:04:05")
    (folder / "copy.jpg").write_bytes(files[0].read_bytes())
    library.index(folder)
    library.save_labels("colours", ["red", "green"])
    library.create_album("Some", files[:2])
    library.enrol("One", files[:3])
    library.enrol("Other", files[3:])
    url = f"http://127.0.0.1:{listening}"
    document = httpx.get(f"{url}/api/openapi.json", trust_env=False).json()
    for shape in document["components"]["schemas"].values():
        if shape.get("additionalProperties") is True:  # so that an undescribed field fails
            shape["additionalProperties"] = False
    schema = schemathesis.openapi.from_dict(document)
    schema.config.update(base_url=url)
    return schema


def test_answers_are_as_described(description):
    for path, query in ANSWERED.items():
        photo = {"id": 1} if "{id}" in path else {}
        case = description[path]["GET"].Case(query=query, path_parameters=photo)
        assert case.call_and_validate(checks=CHECKS).status_code == 200, path


@pytest.mark.slow
def test_generated_requests_get_a_described_answer(description, folder):
    operations = [each.ok() for each in description.get_all_operations()]
    assert len(operations) > 40
    for operation in operations:

        @hypothesis.seed(0)
        @hypothesis.settings(
            max_examples=4,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(operation.as_strategy())
        def check(case):
            # A scan of a generated path, such as "/", would index the computer that runs the test.
            for part in (case.query, case.body) if case.path == "/api/scan" else ():
                if isinstance(part, dict) and "folder" in part:
                    part["folder"] = [str(folder)]
            case.call_and_validate(checks=CHECKS)

        check()


def test_the_reference_lists_every_route_and_loads_nothing(client):
    page = client.get("/api/docs").text
    for path in client.get("/api/openapi.json").json()["paths"]:
        assert f"<code>{path}</code>" in page
    assert "The words to look for." in page
    assert not re.search(r"<script|src=|url\(|@import", page)
    links = set(re.findall(r'href="([^"]*)"', page)) - {"/api/openapi.json", "data:,"}
    assert links <= {f"#{name}" for name in re.findall(r'id="([^"]*)"', page)}
