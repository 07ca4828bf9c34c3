from playwright.sync_api import expect

from tests.browser.driving import photos, press, search, shows


def test_a_date_is_a_chip_that_turns_back_into_words(app, album, visit):
    page = visit(app, f"/?folder={album}")
    search(page, "summer 2012")
    shows(page, "Jun 2012 to Aug 2012")
    expect(photos(page)).to_have_count(3)
    expect(page.get_by_text("Words in quotes")).to_have_count(0)

    press(page, "Search for the words “summer 2012”")
    expect(page.get_by_role("searchbox")).to_have_value('"summer 2012"')
    expect(page.get_by_text("Jun 2012 to Aug 2012")).to_have_count(0)


def test_a_mended_typo_is_said_and_a_hit_by_words_is_marked(app, visit):
    page = visit(app)
    search(page, "zebar")
    shows(page, "Showing results for “zebra”.")
    search(page, "twin")
    expect(page.locator(".ps-badge")).to_have_text(["In the name"])
