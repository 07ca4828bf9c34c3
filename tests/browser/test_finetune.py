import json
import shutil
from pathlib import Path

from playwright.sync_api import expect

from picsift import Library
from picsift.finetune import evaluate
from tests.browser.driving import enter, press, settled, shows
from tests.finetune.shapes import write_shapes
from tests.running_app import until


def test_a_model_is_trained_read_about_used_and_left(app, visit, folder, tmp_path):
    write_shapes(folder, 120)
    base = app.get("/api/status")["model"]
    page = visit(app, "/finetune")
    enter(page.get_by_role("textbox", name="Photos to learn from"), str(folder / "nowhere"))
    expect(page.get_by_role("alert")).to_contain_text("nowhere")
    enter(page.get_by_role("textbox", name="Photos to learn from"), str(folder))
    shows(page, "For the final test")
    page.get_by_text("Score the current model first").click()
    found = evaluate(folder, model=base).text_to_image.r1
    shows(page, f"{found:.0%} of captions find their photo first")
    page.get_by_label("Name for the new model").fill("Shapes")
    press(page, "Start training")
    shows(page, "Training “Shapes”")

    report = page.frame_locator('iframe[title="Before and after"]')
    expect(report.get_by_text("mean recall on held-out pairs")).to_be_visible(timeout=300_000)
    until(lambda: report.locator("img").first.evaluate("(image) => image.naturalWidth"))
    expect(report.get_by_role("img", name="Learning curve")).to_be_visible()
    press(page, "Convert")
    enter(page.get_by_role("textbox", name="New folder"), str(tmp_path / "converted"))
    press(page, "Convert and check")
    expect(page.get_by_text("Converted “Shapes”")).to_be_visible(timeout=300_000)
    assert (tmp_path / "converted" / "modules.json").exists()
    press(page, "Use this model")
    shows(page, "Your library uses this model.")
    assert app.get("/api/status")["model"].endswith("Shapes")
    models = Path(app.get("/api/status")["library"], "models")
    later = shutil.copytree(models / "Shapes", models / "Later", copy_function=shutil.copy)
    page.reload()
    shows(page, "Your library uses this model.")  # although it is not the latest
    shutil.rmtree(later)
    page.reload()
    press(page, "Switch back")
    until(lambda: app.get("/api/status")["model"] == base)
    app.settle()
    shows(page, f"Your library uses “{Path(base).name}”.")

    press(page, "Delete")
    shows(page, "MB, and cannot be undone")
    press(page, "Delete for good")
    shows(page, "Search that knows your words")


def test_only_the_folder_that_is_shown_is_audited_or_trained_on(app, visit, folder):
    write_shapes(folder / "first", 30)
    write_shapes(folder / "second", 40)
    page = visit(app, "/finetune")
    field = page.get_by_role("textbox", name="Photos to learn from")
    enter(field, str(folder / "first"))
    shows(page, "30 photos")
    field.fill(str(folder / "second"))
    press(page, "Start training")  # which was drawn for the first folder
    shows(page, "40 photos")
    settled(page)
    expect(page.get_by_text("My model 1")).to_have_count(0)
    assert all(job["state"] != "running" for job in app.get("/page/activity")["jobs"])

    press(page, "Audit")
    expect(page.frame_locator('iframe[title="Audit"]').get_by_text("in 40 photos")).to_be_visible()
    with page.expect_download() as download:
        press(page, "JSON")
    assert json.loads(download.value.path().read_bytes())["photos"] == 40


def test_the_librarys_captions_and_a_folder_browser_are_offered(app, visit, folder):
    write_shapes(folder / "added", 30)
    write_shapes(folder / "other", 40)
    page = visit(app, "/finetune")
    press(page, "Choose a folder or a table")
    enter(page.get_by_role("dialog").get_by_role("textbox", name="Folder"), str(folder))
    page.get_by_role("dialog").get_by_role("button", name="other").click()
    expect(page.get_by_role("button", name="metadata.csv")).to_be_visible()
    press(page, "Use this folder")
    shows(page, "40 photos")

    with Library(app.get("/api/status")["library"]) as library:
        count = library.count_captioned() + 30  # other tests may have added some
        library.index(folder / "added")
    page.reload()
    press(page, f"Use the library's {count} captioned photos")
    shows(page, f"{count} photos")


def test_a_stopped_run_is_offered_again_after_a_reload(app, visit, folder):
    write_shapes(folder, 40)
    page = visit(app, "/finetune")
    enter(page.get_by_role("textbox", name="Photos to learn from"), str(folder))
    page.get_by_label("Name for the new model").fill("Stopped")
    press(page, "Start training")
    shows(page, "You can leave this page meanwhile.")
    page.reload()
    shows(page, "You can leave this page meanwhile.")
    press(page, "Stop")
    shows(page, "Training “Stopped” did not finish")
    press(page, "Discard")
    expect(page.get_by_text("did not finish")).to_have_count(0)
    assert not list(Path(app.get("/api/status")["library"], "models").glob("*Stopped*"))
