"""The four jobs as a new user meets them, on the default model and real photos."""

import shutil

from playwright.sync_api import expect

from tests.browser.driving import drop, enter, go, photos, press, search, shows, type_labels
from tests.conftest import SAMPLES
from tests.running_app import serving

FILES = {subject: name for subject, (_, name) in SAMPLES.items()}
LABELS = ["astronaut", "cat", "coffee", "rocket", "motorcycle", "galaxies", "bricks"]


def test_dropped_photos_are_found_labelled_and_clustered(visit, sample_photos, tmp_path):
    shutil.copytree(sample_photos, tmp_path / "photos")
    other_view = (tmp_path / "photos" / FILES["motorcycle again"]).rename(tmp_path / "query.png")
    with serving(tmp_path / "library") as app:
        page = visit(app)
        shows(page, "Drop your photos here")
        drop(page, sorted((tmp_path / "photos").iterdir()))
        app.settle(len(LABELS))
        expect(photos(page)).to_have_count(len(LABELS))

        search(page, "eine Tasse Kaffee")
        expect(photos(page).first).to_have_attribute("alt", FILES["coffee"])
        shows(page, "1 match")
        search(page, "a cat")
        expect(photos(page).first).to_have_attribute("alt", FILES["cat"])
        shows(page, "1 match")
        shows(page, "Nearest others")
        search(page, "a giraffe")
        shows(page, "Nothing matches")

        drop(page, [other_view], at=(640, 100))
        shows(page, "Similar photos")
        expect(photos(page).first).to_have_attribute("alt", FILES["motorcycle"])
        assert app.get("/api/status")["photos"] == len(LABELS)

        go(page, "Label")
        type_labels(page, *LABELS)
        for label in LABELS:
            expect(page.get_by_alt_text(f"{FILES[label]}: {label}", exact=True)).to_be_attached()

        drop(page, [other_view])
        app.settle(len(SAMPLES))
        go(page, "Clusters")
        enter(page.get_by_label("Number of clusters"), str(len(LABELS)))
        expect(page.locator(".ps-card")).to_have_count(len(LABELS))
        press(page, "2 photos")
        expect(photos(page)).to_have_count(2)
        together = {each.get_attribute("alt") for each in photos(page).all()}
        assert together == {FILES["motorcycle"], other_view.name}
