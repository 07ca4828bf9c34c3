"""The page that a library without photos shows."""

from picsift.adding.samples import sample_files
from picsift.web.parts.text import notice
from picsift.web.parts.views import view
from picsift.web.parts.waiting import change
from picsift.web.state.app_state import AppState


def show(app: AppState) -> None:
    if app.library.status().missing:
        notice("All the library's files are missing. They come back when their disk is connected.")
    if view("welcome"):
        change(app, "Copying the samples", lambda _: _add_samples(app))


def _add_samples(app: AppState) -> None:
    """Add the sample photos as if they had been dropped on the page."""
    files = sample_files().items()
    app.indexer.rescan([app.library.receive(name, [path.read_bytes()]) for name, path in files])
