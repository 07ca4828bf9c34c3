from playwright.sync_api import expect

from picsift import Library
from tests.browser.driving import photos, press, shows
from tests.running_app import serving
from tests.timeline.shots import write_burst


def test_the_scrubber_jumps_to_a_month_and_back_returns_there(app, album, visit):
    page = visit(app, f"/?folder={album}")
    rail, months = page.get_by_role("slider", name="Month"), page.locator("[data-month]")
    expect(rail).to_have_attribute("aria-valuetext", "Oct 2020")
    rail.press("End")
    rail.press("PageUp")
    expect(months.first).to_have_attribute("data-month", "2011-01")
    expect(page.get_by_role("heading", name="January 2011")).to_be_in_viewport()

    page.get_by_role("button", name="p12.jpg", exact=True).click()
    press(page, "The rest of this day")
    shows(page, "1 photo")
    page.go_back()
    expect(page.get_by_role("heading", name="December 2010")).to_be_in_viewport()
    expect(page.get_by_role("heading", name="January 2011")).to_be_in_viewport()

    page.get_by_role("button", name="p12.jpg", exact=True).click(modifiers=["Shift"])
    page.mouse.move(600, 400)
    page.mouse.wheel(0, -600)
    expect(page.get_by_alt_text("p14.jpg")).to_be_attached()
    expect(page.locator(".ps-selected img")).to_have_attribute("alt", "p12.jpg")
    page.get_by_role("button", name="Clear the selection").click()
    page.get_by_role("button", name="p13.jpg", exact=True).click()
    expect(page.get_by_role("dialog")).to_contain_text("15 February 2011")


def test_a_slideshow_goes_on_until_it_is_stopped(app, album, visit):
    page = visit(app, f"/?folder={album}")
    page.clock.install()
    photos(page).first.click()
    press(page, "Slideshow")
    shown = page.locator(".ps-picture > img")
    page.clock.fast_forward(4000)
    expect(shown).to_have_attribute("alt", "p128.jpg")
    press(page, "Stop the slideshow")
    last = shown.get_attribute("alt")
    page.clock.fast_forward(20_000)
    expect(page.get_by_role("heading", name=last)).to_be_visible()


def test_a_stack_is_one_tile_whose_top_can_be_chosen(tmp_path, folder, tiny_model, visit):
    write_burst(folder, "coffee", "2024:06:01 12:00")
    with Library(tmp_path / "library") as library:
        library.use_model(tiny_model)
        library.turn("text", False)
        library.index(folder)
        with serving(library.folder) as app:
            page = visit(app)
            expect(page.get_by_title("3 photos")).to_be_visible()
            expect(photos(page)).to_have_attribute("alt", "coffee sharp.jpg")
            photos(page).click()
            page.get_by_role("group", name="Stack").get_by_alt_text("coffee shaken.jpg").click()
            press(page, "Put on top")
            expect(photos(page)).to_have_attribute("alt", "coffee shaken.jpg")
            assert library.timeline()[0].top.path.name == "coffee shaken.jpg"
            page.keyboard.press("Escape")
            press(page, "Undo")
            expect(photos(page)).to_have_attribute("alt", "coffee sharp.jpg")
            photos(page).click(modifiers=["Shift"])
            shows(page, "3 selected")


def test_months_that_arrive_after_the_grid_has_gone_are_ignored(app, visit):
    page, held = visit(app, "/library"), []
    page.route("**/months", lambda route: held.append(route))
    with page.expect_request("**/months"):
        page.get_by_role("link", name="Search").click()
    expect(photos(page).first).to_be_visible()
    page.go_back()
    expect(photos(page)).to_have_count(0)
    with page.expect_response("**/months") as answer:
        held[0].continue_()
    answer.value.finished()
    page.evaluate("new Promise((done) => setTimeout(done, 300))")  # `visit` fails on a script error
