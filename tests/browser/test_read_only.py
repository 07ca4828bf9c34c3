"""A family member's visit, with the read-only token."""

import zipfile

import httpx
from playwright.sync_api import expect

from picsift import Library
from picsift.library import Search
from tests.browser.driving import enter, go, photos, press, search, settled, shows
from tests.pictures import write_photo, write_photos
from tests.running_app import App, serving, until

TOKENS = {"PICSIFT_TOKEN": "owners-secret", "PICSIFT_READ_TOKEN": "familys-secret"}


def test_a_reader_signs_in_searches_and_downloads_and_can_change_nothing(
    visit, tmp_path, tiny_model, folder
):
    write_photos(folder, 4)
    with Library(tmp_path / "library") as library:
        library.use_model(tiny_model)
        write_photo(folder / "private.jpg", 8)
        library.index(folder)
        library.correct(library.photos(), place="Lisbon")
        library.hide(folder / "private.jpg")
        library.save_search("Cats", Search(text="cat"))

    with serving(tmp_path / "library", **TOKENS) as app, Library(tmp_path / "library") as library:
        owner = App(app.url, app.process, app.log, TOKENS["PICSIFT_TOKEN"])
        owner.settle(4)
        until(lambda: not owner.get("/api/status")["catching_up"])
        before = library.revision()
        assert httpx.get(f"{app.url}/_stcore/health", trust_env=False).text == "ok"

        page = visit(app, "/albums")
        enter(page.get_by_label("Access token"), "a guess")
        expect(page.get_by_role("alert")).to_contain_text("not right")
        enter(page.get_by_label("Access token"), TOKENS["PICSIFT_READ_TOKEN"])
        press(page, "Cats")
        expect(photos(page)).to_have_count(4)
        shows(page, "View only")
        expect(page.get_by_test_id("stTopNavLink")).to_have_count(3)
        search(page, "a dog")
        page.wait_for_url("**q=a+dog*")
        settled(page)
        page.locator(".ps-photo").first.hover()
        page.locator(".ps-tick").first.click()
        expect(page.get_by_role("button", name="More like this")).to_be_visible()
        for name in ("Add photos", "Save as album", "Rename", "Remove album", "Cluster", "Forget"):
            expect(page.get_by_role("button", name=name)).to_have_count(0)

        # The page takes no action of the owner's, even if its script sends one.
        for action in ({"kind": "folder"}, {"kind": "forget", "ids": [1]}):
            page.evaluate("(detail) => dispatchEvent(new CustomEvent('picsift', {detail}))", action)
        page.get_by_role("toolbar").get_by_role("button", name="Download").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download as zip").click()
        photo, sidecar = zipfile.ZipFile(download.value.path()).namelist()
        assert sidecar == f"{photo}.xmp"  # with the corrected place
        expect(page.get_by_role("dialog").get_by_role("textbox")).to_have_count(0)
        page.keyboard.press("Escape")

        photos(page).first.click()
        shows(page, "Find similar")
        page.keyboard.press("Escape")
        page.locator(".ps-frame input[type=file]").last.set_input_files(
            write_photo(tmp_path / "q.jpg", 9)
        )
        shows(page, "Similar photos")
        expect(page.locator(".ps-error")).to_have_count(0)

        page.goto(app.url)
        expect(photos(page)).to_have_count(4)
        go(page, "Places")
        expect(page.get_by_role("button", name="4 photos around Lisbon")).to_be_visible()
        page.goto(f"{app.url}/places?view=trips")
        shows(page, "No trips yet")

        page.goto(f"{app.url}/?q=cat&folder={tmp_path}")
        shows(page, "only the library's own folders")
        page.goto(f"{app.url}/library")
        shows(page, "Page not found")
        assert library.revision() == before

        page.goto(f"{app.url}/sign-in")
        enter(page.get_by_label("Access token"), TOKENS["PICSIFT_TOKEN"])
        go(page, "Library")
        expect(page.get_by_role("button", name="Add photos")).to_be_visible()
        log = app.log.read_text("utf-8")
        assert "secret" not in log
        assert "Traceback" not in log
