"""A trash folder of a test's own."""

import sys

import pytest


def own_trash(home, monkeypatch):
    """Returns the folder that trashed files go to, in this process and in its children."""
    if sys.platform != "linux":
        pytest.skip("only the freedesktop trash can be pointed at another folder")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "share"))
    # send2trash reads these on import, and prefers GIO, which may have read them earlier.
    monkeypatch.setitem(sys.modules, "gi", None)
    for name in [name for name in sys.modules if name.startswith("send2trash")]:
        monkeypatch.delitem(sys.modules, name)
    return home / "share/Trash/files"
