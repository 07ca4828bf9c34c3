import re

from playwright.sync_api import expect

from tests.browser.driving import drop, enter, go, photos, press, shows
from tests.pictures import write_photo, write_photos
from tests.running_app import until


def test_a_dropped_folder_is_added_and_what_was_not_is_explained(app, visit, folder, heic):
    write_photo(folder / "day 1" / "inner.jpg", 901)
    (folder / "broken.jpg").write_text("not a photo")
    (folder / "clip.mov").write_text("a video")
    (folder / ".DS_Store").write_text("litter")
    page = visit(app, "/library")
    drop(page, [folder, heic])
    shows(page, "1 file not copied.")
    page.reload()  # the server's work and its outcome outlive the page
    outcome = page.locator(".ps-job", has_text="Skipped 1 file.")
    outcome.get_by_text("Details").click()
    expect(outcome).to_contain_text(re.compile("broken.jpg: .*not a photo"))
    outcome.get_by_role("button", name="Dismiss").click()
    app.settle()

    go(page, "Search")
    expect(page.get_by_alt_text("inner.jpg")).to_be_visible()
    page.get_by_alt_text("phone.heic").click()
    large = page.get_by_role("dialog").get_by_alt_text("phone.heic")
    until(lambda: large.evaluate("(image) => image.naturalWidth") == 640)


def test_a_named_folder_is_indexed_in_place_and_can_be_forgotten(app, visit, folder):
    kept, lost, _ = write_photos(folder / "trip", 3, first=910)
    page = visit(app, "/library")
    press(page, "Add a folder")
    field = page.get_by_role("textbox", name="Folder", exact=True)
    enter(field, str(folder / "nowhere"))
    press(page, "Add this folder")
    shows(page, "There is no folder at")
    enter(field, f'"{folder}"')
    press(page, "trip")
    expect(field).to_have_value(str(folder / "trip"))
    page.get_by_label("Leave out").fill("p912.*")
    press(page, "Add this folder")
    shows(page, "Added 2 photos.")

    lost.unlink()
    page.get_by_text(re.compile(r"\d files? missing")).click()
    shows(page, lost.name)
    rows = page.locator('[data-testid="stHorizontalBlock"]', has_text=str(kept.parent))
    rows.get_by_role("button", name="Forget", exact=True).last.click()
    page.get_by_role("dialog").get_by_role("button", name="Forget").click()
    shows(page, "Forgot 2 files.")
    assert kept.exists()
    go(page, "Search")
    expect(photos(page).first).to_be_visible()
    expect(page.get_by_alt_text(kept.name)).to_have_count(0)
