import pytest

from picsift.api.app import routes
from picsift.library import Search
from picsift.progress import silent
from picsift.web.state.search_feed import find, find_matches
from tests.pictures import write_photo
from tests.timeline.shots import write_burst
from tests.web.test_read_only import client_of


@pytest.fixture
def years(library, folder):
    write_burst(folder, "coffee", "2024:06:01 12:00")
    for n in range(6):
        write_photo(folder / f"walk {n}.jpg", n, taken=f"{2020 + n // 2}:01:0{n + 1} 12:00:00")
    library.index(folder, quick=True)


def test_the_api_lists_stacks_and_months_and_takes_a_choice(client, years):
    burst = client.get("/api/timeline?limit=1").json()["results"][0]["photos"]
    assert len(burst) == 3
    assert len(client.get("/api/timeline?start=2021&since=2021").json()["results"]) == 2
    assert client.get("/api/months?until=2020").json()["results"] == [
        {"month": "2020-01", "count": 2}
    ]
    assert client.post("/api/stacks/top", json={"photo": burst[2]["id"]}).status_code == 200
    assert client.get("/api/timeline").json()["results"][0]["photos"][0] == burst[2]
    for path in ("timeline?start=soon", "timeline?q=cat", "months?since=x", "home?day=1"):
        assert client.get(f"/api/{path}").status_code == 400
    for body in ({}, {"photo": "x"}, {"photo": 999}):
        assert client.post("/api/stacks/top", json=body).status_code == 400


@pytest.mark.parametrize("text", ["", "before 2023"])
def test_a_feed_by_date_can_be_entered_at_any_month(app_state, client, years, text):
    search = Search(text=text, sort="date")
    found = find_matches(app_state.library, search, progress=silent) if text else None
    feed = (found or find(app_state.library, search)).feed
    app_state.feeds[feed.id] = feed
    months = feed.page()["months"]
    assert [each["month"] for each in client.get(months).json()][-2:] == ["2021-01", "2020-01"]

    def shown(address):
        return [tile["name"] for tile in client.get(address).json()["tiles"]]

    assert shown(f"{months}/2021-01")[:4] == [f"walk {n}.jpg" for n in (3, 2, 1, 0)]
    assert shown(f"{months}/2021-01?only") == ["walk 3.jpg", "walk 2.jpg"]


def test_a_reader_gets_home_but_cannot_choose_a_top(app_state, years):
    reader, before = client_of(routes(app_state)), app_state.library.revision()
    for path in ("/api/timeline?start=2021-01", "/api/months", "/api/home", "/page/home"):
        assert reader.get(path).status_code == 200, path
    assert reader.post("/api/stacks/top", json={"photo": 1}).status_code == 403
    assert app_state.library.revision() == before
