import re
import shutil
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from picsift import Library
from tests.browser.driving import drop, press, search, shows
from tests.conftest import SAMPLES
from tests.running_app import serving, until
from tests.videos import live_still, plain, tone, write_video

_STATE = """(video) => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  canvas.drawImage(video, 0, 0, 1, 1);
  const [red, green, blue] = canvas.getImageData(0, 0, 1, 1).data;
  const colour = red > 150 ? "red" : green > 150 ? "green" : blue > 150 ? "blue" : null;
  const { currentTime: now, ended, duration: length } = video;
  return { colour, now, ended, length, started: video.played.length > 0 };
}"""
# The time of each frame that is played. Chromium's own `played` counts the first seek too.
_NOTE_FRAMES = """() => document.addEventListener("loadstart", ({ target }) => {
  window.shown = [];
  const note = (_, frame) => {
    if (!target.seeking) shown.push(frame.mediaTime);
    target.requestVideoFrameCallback(note);
  };
  target.requestVideoFrameCallback(note);
}, true)"""


def playing(page, condition=lambda state: True):
    video = page.get_by_role("dialog").locator("video")

    def reached():
        state = video.evaluate(_STATE)
        return state["started"] and condition(state) and state

    return until(reached)


@pytest.fixture(scope="module")
def cinema(tmp_path_factory, tiny_model):
    folder, library = tmp_path_factory.mktemp("films"), tmp_path_factory.mktemp("library")
    shots = ("red", 50), ("green", 10), ("blue", 5)
    write_video(folder / "old.avi", shots, codec="mpeg4", sound=tone(65), sound_codec="ac3")
    write_video(folder / "phone.mov", [("green", 4)], codec="libx265", sound=tone(4))
    live_still(folder / "live.jpg", plain("red"))
    write_video(folder / "live.mov", [("blue", 3)])
    with Library(library) as opened:
        opened.use_model(tiny_model)
        opened.index(folder)
    with serving(library) as app:
        app.settle()
        yield app


def test_a_dropped_video_is_found_and_plays_from_the_moment(visit, tmp_path, sample_photos):
    order = "astronaut", "cat", "rocket", "coffee", "cat", "bricks"
    shots = [(Image.open(sample_photos / SAMPLES[name][1]).resize((320, 240)), 6) for name in order]
    film = write_video(tmp_path / "film.mp4", shots, keys=250)
    photo = shutil.copy(sample_photos / SAMPLES["motorcycle"][1], tmp_path)
    with serving(tmp_path / "library") as app:
        page = visit(app)
        drop(page, [film, photo])
        app.settle(2)
        until(lambda: app.get("/api/search?q=rocket")["results"][0]["at"], 600)
        search(page, "a rocket on its launch pad")
        first = page.locator(".ps-photo").first
        expect(first.locator("img")).to_have_attribute("src", re.compile(r"&at=1[2-7]"))
        expect(first).to_contain_text("0:36")
        page.evaluate(_NOTE_FRAMES)
        held, cover = [], page.locator(".ps-cover")
        page.route("**/video?*", lambda route: held.append(route), times=1)
        first.click()
        expect(cover).to_have_attribute("src", re.compile(r"&at=1[2-7]"))
        until(lambda: page.wait_for_timeout(10) or held)[0].continue_()
        expect(cover).to_have_count(0)
        shown = until(lambda: page.evaluate("window.shown?.length > 3 && shown"))
        assert 12 <= shown[1] < 18 and shown[-1] > shown[1]  # the first may be under the cover
        page.keyboard.press("Escape")

        search(page, "a cat")
        expect(first.locator("img")).to_have_attribute("src", re.compile(r"&at=(6|7|2[45])"))
        first.click()
        marks = page.get_by_role("group", name="Matching moments").get_by_role("button")
        expect(marks).to_have_count(2)
        marks.last.click()
        playing(page, lambda state: 24 <= state["now"] < 30)


def test_what_the_browser_cannot_play_is_converted_from_where_it_is_watched(visit, cinema):
    page, held = visit(cinema), []
    page.route("**/video/0?*", lambda route: held.append(route), times=1)
    page.get_by_alt_text("old.avi").click()
    expect(page.get_by_role("dialog").get_by_text("Converting the video")).to_be_visible()
    until(lambda: page.wait_for_timeout(10) or held)[0].continue_()
    state = playing(page, lambda state: state["now"] > 3.5)  # across a joint
    assert (state["colour"], state["length"]) == ("red", pytest.approx(65, abs=0.2))
    expect(page.get_by_text("Converting the video")).to_have_count(0)

    video = page.get_by_role("dialog").locator("video")
    video.evaluate("(video) => (video.currentTime = 63)")
    assert playing(page, lambda state: state["ended"])["colour"] == "blue"
    video.evaluate("(video) => { video.currentTime = 52; video.play() }")
    assert playing(page, lambda state: 52.2 < state["now"] < 60)["colour"] == "green"

    kept = video.element_handle()
    page.get_by_role("button", name="Close").click()
    until(lambda: kept.evaluate("(video) => video.paused"))
    page.get_by_alt_text("phone.mov").click()
    playing(page, lambda state: state["colour"] == "green")


def test_a_seek_does_not_wait_for_the_piece_that_was_asked_for_before(visit, cinema):
    page, held = visit(cinema), []
    page.route("**/video/1?*", lambda route: held.append(route))
    page.get_by_alt_text("old.avi").click()
    until(lambda: page.wait_for_timeout(10) or held)
    page.get_by_role("dialog").locator("video").evaluate("(video) => (video.currentTime = 52)")
    assert playing(page, lambda state: 52.2 < state["now"] < 60)["colour"] == "green"
    expect(page.get_by_text("did not answer")).to_have_count(0)


def test_a_converted_video_recovers_from_failed_requests(visit, cinema):
    page = visit(cinema)
    for address in ("**/playback?*", "**/video/1?*"):
        page.route(address, lambda route: route.abort(), times=1)
    page.get_by_alt_text("old.avi").click()
    trouble = page.get_by_role("dialog").get_by_text("did not answer")
    expect(trouble).to_be_visible()
    playing(page, lambda state: state["now"] > 3.5)  # in the piece that failed
    expect(trouble).to_have_count(0)


def test_one_large_file_shows_how_much_is_copied_and_can_be_stopped(visit, cinema, tmp_path):
    film = tmp_path / "film.mp4"
    film.write_bytes(bytes(900) * 100_000)
    page = visit(cinema)
    page.get_by_alt_text("old.avi").wait_for()
    slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 1e6}
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.emulateNetworkConditions", slow)
    drop(page, [film])
    shows(page, re.compile(r"0 of 1 file, [1-9]\d? of 90 MB, \d+ \w+ left"))
    press(page, "Stop")
    shows(page, "Stopped. What was copied is kept.")
    dropped = Path(cinema.get("/api/status")["library"], "dropped")
    until(lambda: not any(dropped.rglob("*.mp4")))


def test_a_live_photo_is_one_tile_that_can_play(visit, cinema):
    page = visit(cinema)
    page.get_by_alt_text("live.jpg").click()
    expect(page.get_by_alt_text("live.mov")).to_have_count(0)
    viewer = page.get_by_role("dialog")
    viewer.get_by_role("button", name="Play").click()
    playing(page, lambda state: state["colour"] == "blue")
    expect(viewer.get_by_alt_text("live.jpg")).to_be_visible()
    expect(viewer.locator("video")).to_have_count(0)
