from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect

from picsift import Library
from tests.pictures import picture, write_photo
from tests.running_app import chromium, serving

COUNT = 130  # more than two pages of the grid

expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def context():
    with chromium() as browser:
        opened = browser.new_context(viewport={"width": 1280, "height": 800}, locale="en-GB")
        opened.set_default_timeout(60_000)
        yield opened


@pytest.fixture(scope="package")
def album(tmp_path_factory):
    """Photos p0 to p129, one a month from 2010 on, every tenth upright. One has a twin."""
    folder = tmp_path_factory.mktemp("album")
    for n in range(COUNT):
        taken = f"{2010 + n // 12}:{1 + n % 12:02}:15 12:00:00"
        write_photo(folder / f"p{n}.jpg", n, taken=taken, size=(64, 48) if n % 10 else (48, 64))
    (folder / "twin of p1.jpg").write_bytes((folder / "p1.jpg").read_bytes())
    return folder


@pytest.fixture(scope="package")
def shared_app(tmp_path_factory, tiny_model, album):
    """One server for most tests. None may count on what another has added to it."""
    folder = tmp_path_factory.mktemp("library")
    with Library(folder) as library:
        library.use_model(tiny_model)
    with serving(folder, album) as running:
        running.settle(COUNT)
        yield running
        assert "Traceback" not in running.log.read_text("utf-8")


@pytest.fixture
def app(shared_app):
    yield shared_app
    shared_app.clear_cards()  # or the next test would take their words for its own
    with Library(shared_app.get("/api/status")["library"]) as library:
        for label_set in library.label_sets():
            library.remove_labels(label_set.name)
        for name in library.saved_searches():
            library.remove_search(name)
        library.keep_cluster_count(None)


@contextmanager
def _watched(context, app):
    """Every test also proves that no request leaves the app, and that no script fails."""
    page, faults = context.new_page(), []
    own = app.url + "/", f"blob:{app.url}/", app.url.replace("http", "ws") + "/", "data:"
    for event in ("request", "websocket"):
        page.on(event, lambda asked: asked.url.startswith(own) or faults.append(asked.url))
    # What the content policy stops never becomes a request, but it should not be tried either.
    page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
    page.on("pageerror", lambda error: faults.append(error.stack))
    with page:
        yield page
        expect(page.locator('[data-testid="stException"]')).to_have_count(0)
        expect(page.get_by_text("Something went wrong")).to_have_count(0)
    assert faults == []


@pytest.fixture
def visit(context):
    """Opens an address of an app in a new tab."""
    with ExitStack() as tabs:

        def open_tab(app, path="/"):
            page = tabs.enter_context(_watched(context, app))
            if app.token:
                page.request.get(f"{app.url}/?token={app.token}")
            page.goto(app.url + path)
            return page

        yield open_tab


@pytest.fixture
def heic(tmp_path):
    import pillow_heif

    pillow_heif.from_pillow(picture(900, (640, 480))).save(tmp_path / "phone.heic")
    return tmp_path / "phone.heic"
