import shutil
import threading

import pytest

from picsift.errors import InputError
from picsift.indexer import scan
from picsift.indexer.qdrant.embedded import EmbeddedIndex
from picsift.library import Library
from picsift.progress import Progress
from picsift.web.background.background_indexer import BackgroundIndexer
from picsift.web.background.jobs import FAULT, Done, Job, Jobs
from picsift.web.background.training import TrainingRequest
from tests.pictures import picture, write_photos
from tests.running_app import until
from tests.videos import live_still, write_video


def test_a_bug_in_a_job_is_logged_and_not_shown(caplog):
    job = Job("Dividing", lambda job: 1 / 0)
    job.wait()
    assert (job.state, job.message) == ("failed", FAULT)
    assert "ZeroDivisionError" in caplog.text


def test_a_quiet_job_shows_only_once_it_has_something_to_count():
    jobs, release = Jobs(), threading.Event()
    job = jobs.add(Job("Looking", lambda job: release.wait(), quiet=True))
    assert jobs.shown() == []
    job.report(Progress("Reading photos", 1, 4))
    assert jobs.shown() == [job]
    release.set()
    job.wait()
    assert jobs.shown() == []


def test_stopped_indexing_stays_stopped_until_someone_asks(app_state, library, folder, indexed):
    write_photos(folder, 3)
    app_state.indexer.add(folder)
    [job] = app_state.jobs.shown()
    app_state.jobs.dismiss(job.id)
    indexed()
    assert (job.state, library.status().photos) == ("stopped", 0)

    app_state.indexer.rescan(quiet=True)
    assert not app_state.indexer.busy
    app_state.indexer.rescan()
    indexed()
    assert library.status().photos == 3


def test_a_folder_that_is_gone_does_not_hold_up_the_others(app_state, library, folder, indexed):
    write_photos(folder, 2)
    app_state.indexer.add(folder.with_name("gone"))
    app_state.indexer.add(folder)
    indexed()
    [job] = app_state.jobs.shown()
    assert library.status().photos == 2
    assert "gone" in job.details[0]


def test_the_card_counts_a_live_photo_once(app_state, library, folder, indexed):
    write_photos(folder, 2)
    library.index(folder, quick=True)
    live_still(folder / "live.jpg", picture(9))
    write_video(folder / "live.mov", [("blue", 3)])
    write_video(folder / "film.mp4", [("red", 2)])
    app_state.indexer.add(folder)
    indexed()
    [job] = app_state.jobs.shown()
    assert (job.message, library.status().photos) == ("Added 1 photo and 1 video.", 4)


def test_a_folder_is_tried_again_once_its_model_can_be_had(tmp_path, tiny_model, folder):
    write_photos(folder, 1)
    with Library(tmp_path / "other", model=tmp_path / "model") as library:
        indexer = BackgroundIndexer(library, jobs := Jobs())
        indexer.add(folder)
        until(lambda: [job for job in jobs.shown() if job.state == "failed"])
        shutil.copytree(tiny_model, tmp_path / "model")
        indexer.rescan()
        until(lambda: not indexer.busy)
        assert library.status().photos == 1


def test_a_rescan_does_not_bring_back_a_forgotten_folder(app_state, library, folder, indexed):
    write_photos(folder, 1)
    library.index(folder)
    library.forget(folder)
    app_state.indexer.rescan([folder])
    indexed()
    assert library.folders() == []


@pytest.mark.parametrize("name", ["", "../elsewhere", "a/b", ".hidden"])
def test_a_models_name_cannot_be_a_path(app_state, name):
    with pytest.raises(InputError, match="Name the model"):
        app_state.training.start(TrainingRequest(name, {"source": "x"}, {}, "any"))


def test_the_trainers_error_reaches_the_page(app_state, folder):
    app_state.training.start(
        TrainingRequest("Mine", {"source": str(folder / "nowhere")}, {}, "any")
    )
    job = app_state.training.run.job
    until(lambda: not job.running)
    assert job.state == "failed"
    assert "nowhere" in job.message and not app_state.training.unfinished()


def said(app_state):
    return [job.message for job in app_state.jobs.shown()][-1]


def test_only_new_photos_are_said_to_be_added(
    app_state, client, library, folder, indexed, tmp_path
):
    old = write_photos(folder, 2)
    library.index(folder, quick=True)

    def drop(files):
        app_state.indexer.rescan(
            [library.receive(file.name, [file.read_bytes()]) for file in files]
        )
        indexed()
        return said(app_state)

    assert drop(old) == "No new photos. 2 were in the library already."
    new = write_photos(tmp_path / "new", 1, first=5)
    assert drop([*new, old[0]]) == "Added 1 photo. 1 was in the library already."


def test_an_empty_library_is_not_said_to_have_had_a_photo(app_state, folder, indexed):
    shutil.copy(write_photos(folder, 2)[0], folder / "twin.jpg")
    app_state.indexer.add(folder)
    indexed()
    assert said(app_state) == "Added 2 photos. 1 more file was a duplicate."


def test_a_folder_forgotten_while_it_is_being_added_stays_forgotten(
    app_state, library, folder, indexed
):
    write_photos(folder, 20)
    app_state.indexer.add(folder)
    until(library.folders)
    app_state.indexer.rescan()
    library.forget(folder)
    indexed()
    app_state.indexer.rescan()
    indexed()
    assert (library.folders(), library.status().photos) == ([], 0)

    app_state.indexer.clear_exclusions()
    indexed()
    assert (library.folders(), library.status().photos) == ([folder], 20)


def test_a_change_is_undone_once(app_state, client):
    undone = []
    job = app_state.change("Removing", lambda _: Done("Removed.", lambda: undone.append(1)))
    job.wait()
    for _ in range(2):
        jobs = client.post(f"/page/jobs/{job.id}/undo").json()["jobs"]
    assert undone == [1]
    assert [each["message"] for each in jobs if each["message"]] == ["Undone."]


def test_changes_are_made_in_the_order_of_asking(app_state):
    made, release = [], threading.Event()
    app_state.change("First", lambda _: release.wait() and made.append(1))
    second = app_state.change("Second", lambda _: made.append(2))
    assert not second.wait(0.1)
    release.set()
    second.wait()
    assert made == [1, 2]


def test_photos_in_the_cloud_are_fetched_only_on_request(app_state, folder, indexed, monkeypatch):
    away = write_photos(folder, 2)[0].stat().st_ino
    monkeypatch.setattr(scan, "is_placeholder", lambda status: status.st_ino == away)
    app_state.indexer.add(folder)
    indexed()
    assert said(app_state).startswith("Added 1 photo. Left 1 file in the cloud")
    assert app_state.indexer.in_cloud
    app_state.indexer.download()
    indexed()
    assert (said(app_state), app_state.indexer.in_cloud) == ("Added 1 photo.", False)


def test_only_the_last_change_offers_undo_and_undoing_goes_back_step_by_step(app_state, client):
    def offered():
        return [job.message for job in app_state.jobs.shown() if job.undo]

    jobs = [app_state.change("Confirming", lambda _, n=n: Done(n, list)) for n in "abc"]
    jobs[-1].wait()
    assert offered() == ["c"]
    client.post(f"/page/jobs/{jobs[-1].id}/undo")
    assert offered() == ["b"]
    client.delete(f"/page/jobs/{jobs[1].id}")
    assert offered() == []


def test_an_error_goes_away_after_the_next_success_that_the_user_asked_for():
    def refuse(job):
        raise InputError("No.")

    def ended(title, work=lambda job: None, *, quiet=False, **options):
        job = jobs.add(Job(title, work, quiet=quiet), **options)
        job.wait()
        return job

    jobs, release = Jobs(), threading.Event()
    begun_before = jobs.add(Job("Copying", lambda job: release.wait()))
    failed = [ended("Exporting", refuse), ended("Catching up", refuse, quiet=True)]
    release.set()
    begun_before.wait()
    ended("Adding photos", quiet=True)
    assert jobs.shown() == failed
    ended("Catching up", quiet=True)
    assert jobs.shown() == failed[:1]
    ended("Renaming", quiet=True, requested=True)
    assert jobs.shown() == []


def test_the_app_updates_the_search_index_before_anyone_searches(
    app_state, library, folder, indexed, monkeypatch
):
    files = write_photos(folder, 2)
    library.index(folder)
    monkeypatch.setattr("picsift.web.state.app_state._INDEX_UPDATE_SECONDS", 0.05)
    app_state.start()
    indexed()
    written, write = [], EmbeddedIndex.write

    def noting(index, points, removed):
        written.extend(point.id for point in points)
        write(index, points, removed)

    monkeypatch.setattr(EmbeddedIndex, "write", noting)
    photo = library.photos()[0]
    monkeypatch.setattr(app_state.scheduler, "paused", True)
    library.hide(files[0])
    until(lambda: photo.id in written)
