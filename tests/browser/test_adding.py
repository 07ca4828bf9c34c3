import re

from playwright.sync_api import expect

from picsift import Library
from tests.browser.driving import choose, drop, enter, go, go_to_last_added, photos, press, shows
from tests.pictures import write_photo, write_photos
from tests.running_app import until


def test_a_dropped_folder_is_added_and_what_was_not_is_explained(app, visit, folder, heic):
    write_photo(folder / "day 1" / "inner.jpg", 901)
    (folder / "broken.jpg").write_text("not a photo")
    (folder / "notes.txt").write_text("no photo")
    (folder / ".DS_Store").write_text("litter")
    page = visit(app, "/library")
    drop(page, [folder, heic])
    shows(page, "1 file not copied.")
    drop(page, [folder / ".DS_Store"])
    shows(page, "There were no photos in that.")
    shows(page, "1 file not copied.")
    page.reload()  # the server's work and its outcome outlive the page
    outcome = page.locator(".ps-job", has_text="Skipped 1 file.")
    outcome.get_by_text("Details").click()
    expect(outcome).to_contain_text(re.compile("broken.jpg: .*not a photo"))
    outcome.get_by_role("button", name="Dismiss").click()
    app.settle()

    go_to_last_added(page)
    expect(page.get_by_alt_text("inner.jpg")).to_be_visible()
    page.get_by_alt_text("phone.heic").click()
    large = page.get_by_role("dialog").get_by_alt_text("phone.heic")
    until(lambda: large.evaluate("(image) => image.naturalWidth") == 640)


def test_a_dropped_takeout_folder_keeps_what_its_sidecars_say(app, visit, folder):
    write_photo(folder / "Takeout" / "IMG(1).jpg", 905)
    said = '{"geoData": {}, "description": "Harbour at dawn"}'
    (folder / "Takeout" / "IMG.jpg(1).json").write_text(said)
    (folder / "Takeout" / "metadata.json").write_text('{"title": "An album"}')
    page = visit(app, "/library")
    drop(page, [folder])
    shows(page, "Added 1 photo.")
    expect(page.get_by_text("not copied")).to_have_count(0)
    app.settle()
    go_to_last_added(page)
    page.get_by_alt_text("IMG(1).jpg").click()
    expect(page.get_by_role("dialog")).to_contain_text("Harbour at dawn")


def test_a_named_folder_is_indexed_in_place_and_can_be_forgotten(app, visit, folder):
    kept, lost, also_lost, _ = write_photos(folder / "trip", 4, first=910)
    page = visit(app, "/library")
    press(page, "Add a folder")
    field = page.get_by_role("textbox", name="Folder", exact=True)
    enter(field, str(folder / "nowhere"))
    press(page, "Add this folder")
    shows(page, "There is no folder at")
    enter(field, f'"{folder}"')
    press(page, "trip")
    expect(field).to_have_value(str(folder / "trip"))
    page.get_by_label("Leave out").fill("p913.*")
    press(page, "Add this folder")
    shows(page, "Added 3 photos.")

    lost.unlink()
    page.get_by_text("Missing files", exact=True).click()
    shows(page, lost.name)
    also_lost.unlink()
    shows(page, also_lost.name)  # the list stays open as it grows
    press(page, "Forget trip")
    page.get_by_role("dialog").get_by_role("button", name="Forget").click()
    shows(page, "Forgot 3 files.")
    assert kept.exists()
    go_to_last_added(page)
    expect(photos(page).first).to_be_visible()
    expect(page.get_by_alt_text(kept.name)).to_have_count(0)


def test_a_subfolder_can_be_chosen_and_forgotten_and_its_album_still_opens(app, visit, folder):
    write_photos(folder / "2019" / "June", 2, first=930)
    write_photos(folder / "2020", 1, first=935)
    with Library(app.get("/api/status")["library"]) as library:
        library.index(folder, quick=True)
    page = visit(app)
    press(page, "Filters")
    choose(page, "Folder", "2019")
    shows(page, "2 photos")
    choose(page, "Folder", "June")
    shows(page, "Folder: June")
    page.keyboard.press("Escape")
    press(page, "Save as album")
    enter(page.get_by_label("Album name"), "Summer")
    shows(page, "Album saved.")

    go(page, "Library")
    page.locator(".ps-opener", has_text=str(folder)).click()
    press(page, "Forget 2019")
    page.get_by_role("dialog").get_by_role("button", name="Forget").click()
    shows(page, "Forgot 2 files.")
    expect(page.locator(".ps-opener", has_text="2020")).to_be_visible()

    go(page, "Albums")
    press(page, "Summer")
    shows(page, "Nothing is left in this album")
    press(page, "Rename")
    enter(page.get_by_label("Album name"), "Gone")
    expect(page.get_by_role("heading", name="Gone")).to_be_visible()
    press(page, "Remove album")
    shows(page, "Album removed.")
    press(page, "Undo")
    expect(page.get_by_role("heading", name="Gone")).to_be_visible()


def test_a_later_pass_is_turned_off_and_on(app, visit):
    page = visit(app, "/library")
    row = page.get_by_test_id("stHorizontalBlock").filter(has=page.get_by_text(re.compile("^Text")))
    with Library(app.get("/api/status")["library"]) as library:
        for name, other, on in (("Turn off", "Turn on", False), ("Turn on", "Turn off", True)):
            row.last.get_by_role("button", name=name).click()
            if not on:
                press(page, "Turn it off")
            expect(row.last.get_by_role("button", name=other)).to_be_visible()
            assert {each.name: each.on for each in library.passes()}["text"] is on
