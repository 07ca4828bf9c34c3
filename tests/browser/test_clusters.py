from playwright.sync_api import expect

from picsift import Library
from tests.browser.conftest import COUNT
from tests.browser.driving import choose, enter, go, photos, press, shows


def test_clusters_are_counted_renamed_and_saved_as_labels(app, album, visit):
    page = visit(app, f"/clusters?folder={album}")
    enter(page.get_by_label("Number of clusters"), "5000")
    shows(page, f"Found only {COUNT} photos, too few for 5,000 clusters")
    enter(page.get_by_label("Number of clusters"), "3")
    cards = page.locator(".ps-card")
    expect(cards).to_have_count(3)
    size = int(cards.first.locator("small").inner_text().split()[0])

    cards.first.click()
    expect(photos(page).first).to_be_visible()
    press(page, "Rename")
    enter(page.get_by_label("Cluster name"), "Sun | sea")
    expect(page.get_by_role("heading", name="Sun | sea")).to_be_visible()
    page.reload()
    expect(page.get_by_role("heading", name="Sun | sea")).to_be_visible()
    expect(page.get_by_label("Number of clusters")).to_have_value("3")
    press(page, "All clusters")
    enter(page.get_by_label("Number of clusters"), "4")
    expect(cards).to_have_count(4)
    expect(cards.filter(has_text="Sun | sea")).to_have_count(1)
    enter(page.get_by_label("Number of clusters"), "3")
    expect(cards).to_have_count(3)
    press(page, "Save as labels")
    enter(page.get_by_label("Name of the set"), "Themes")
    shows(page, "Saved 3 labels.")
    found = app.get("/api/search?q=a+photo&label=Sun+|+sea&limit=500")["results"]
    assert len(found) == size

    go(page, "Label")
    expect(page.locator(".ps-tally button[style]", has_text="Sun")).to_have_count(1)
    photos(page).last.click(modifiers=["Shift"])
    choose(page, "Change label", "Sun | sea")
    shows(page, "Confirmed 1 photo")


def test_a_lasso_shows_its_photos_and_duplicates_stand_side_by_side(app, album, visit):
    page = visit(app, f"/clusters?view=map&folder={album}")
    shows(page, "Draw around some photos")
    page.locator(".ps-legend button").first.wait_for()
    box = page.locator("canvas").bounding_box()

    def lasso(right):
        page.mouse.move(box["x"] + 9, box["y"] + 9)
        page.mouse.down()
        for x, y in [(right, 9), (right, box["height"] - 9), (9, box["height"] - 9)]:
            page.mouse.move(box["x"] + x, box["y"] + y)
        page.mouse.up()

    lasso(box["width"] / 2)
    caught = int(
        page.get_by_role("heading", name="photos")
        .filter(has_not_text="Draw")
        .inner_text()
        .split()[0]
    )
    assert 0 < caught < COUNT
    lasso(box["width"] - 9)
    shows(page, f"{COUNT} photos")
    expect(photos(page).first).to_be_visible()

    page.get_by_text("Duplicates", exact=True).click()
    groups = page.locator(".ps-grid section", has_text="The same file")
    twins = groups.filter(has=page.get_by_alt_text("twin of p1.jpg")).locator("img")
    expect(twins).to_have_count(2)
    assert [each.get_attribute("alt") for each in twins.all()] == ["p1.jpg", "twin of p1.jpg"]
    assert twins.first.bounding_box()["y"] == twins.last.bounding_box()["y"]


def test_the_clusters_of_a_search_leave_those_of_the_library_alone(app, visit):
    with Library(app.get("/api/status")["library"]) as library:
        library.keep_cluster_count(4)
        names = [each.name for each in library.cluster(4)]
        page = visit(app, "/clusters?q=p77.jpg")
        cards, k = page.locator(".ps-card"), page.get_by_label("Number of clusters")
        expect(cards).to_have_count(1)
        enter(k, "3")
        shows(page, "Found only 1 photo, too few for 3 clusters")
        press(page, "Remove: Showing")
        expect(cards).to_have_count(4)
        expect(k).to_have_count(1)
        expect(k).to_have_value("4")
        sizes = [int(text.split()[0]) for text in cards.locator("small").all_inner_texts()]
        assert sum(sizes) == app.get("/api/status")["photos"]  # one of which has two files

        page.go_back()
        expect(cards).to_have_count(1)
        expect(k).to_have_count(1)
        expect(k).to_have_value("3")
        cards.first.click()
        press(page, "Rename")
        enter(page.get_by_label("Cluster name"), "Just this")
        expect(page.get_by_role("heading", name="Just this")).to_be_visible()
        assert library.cluster_count() == 4
        assert [each.name for each in library.cluster(4)] == names
