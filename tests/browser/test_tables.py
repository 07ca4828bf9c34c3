import shutil
import zipfile

import openpyxl
import pytest
from playwright.sync_api import expect

from picsift import Library
from tests.browser.driving import choose, drop, photos, press, search, shows
from tests.pictures import write_photos
from tests.running_app import serving
from tests.trash import own_trash


@pytest.fixture
def trash(tmp_path, monkeypatch):
    return own_trash(tmp_path, monkeypatch)


@pytest.fixture
def shop(tmp_path, tiny_model, folder, trash):
    """An app of its own, since files go to the trash. One of its six photos has a twin."""
    shutil.copy(write_photos(folder, 6)[0], folder / "twin of p0.jpg")
    with Library(tmp_path / "library") as library:
        library.use_model(tiny_model)
    with serving(tmp_path / "library", folder) as running:
        running.settle(6)
        yield running


def test_a_shop_drops_its_table_filters_downloads_and_tidies(shop, visit, folder, trash, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["SKU", "Image Src", "Colour"])
    for n in range(6):
        book.active.append(
            [f"<b>KX-70{n}", f"https://example.com/p{n}.jpg", ["Red", "Blue"][n % 2]]
        )
    book.save(tmp_path / "stock.xlsx")
    page = visit(shop)
    drop(page, [tmp_path / "stock.xlsx"])
    shows(page, "6 were in the library already")

    search(page, "KX-703")
    expect(photos(page).first).to_have_attribute("alt", "p3.jpg")
    photos(page).first.click()
    expect(page.get_by_role("group", name="Table")).to_contain_text("SKU <b>KX-703")

    page.goto(shop.url)
    press(page, "Filters")
    choose(page, "Colour", "Blue")
    shows(page, "3 photos")
    page.goto(page.url)
    press(page, "Download")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as zip").click()
    archive = zipfile.ZipFile(download.value.path())
    assert sorted(archive.namelist()) == ["p1.jpg", "p3.jpg", "p5.jpg"]
    assert archive.read("p1.jpg") == (folder / "p1.jpg").read_bytes()

    page.goto(f"{shop.url}/clusters?view=duplicates")
    press(page, "Free up space")
    page.get_by_role("button", name="Move 1 file").dblclick()
    shows(page, "No duplicates")
    assert [path.name for path in trash.iterdir()] == ["twin of p0.jpg"]
    assert (folder / "p0.jpg").exists()
