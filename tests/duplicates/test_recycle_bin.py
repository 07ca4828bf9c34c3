"""The Recycle Bin check, against a simulation of the Windows calls and settings that it reads."""

import ctypes
import runpy
import shutil
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from picsift.duplicates import recycle_bin, remover
from tests.pictures import write_photo
from tests.trash import own_trash

MB = 2**20
GUID = "{26a21bda-a627-11d7-9931-806e6f6e6963}"
EXPLORER = r"Software\Microsoft\Windows\CurrentVersion"
VOLUME = "user", rf"{EXPLORER}\Explorer\BitBucket\Volume\{GUID}"
USER_POLICY, MACHINE_POLICY = ((hive, rf"{EXPLORER}\Policies\Explorer") for hive in ("user", "all"))


@pytest.fixture
def windows(monkeypatch):
    """Makes `RecycleBins` for a drive of 100 MB with a bin of 10 MB, unless told otherwise."""

    def simulate(*, kind=3, volume=rf"\\?\Volume{GUID}", used=0, settings=()):
        registry = {(VOLUME, "MaxCapacity"): 10, (VOLUME, "NukeOnDelete"): 0} | dict(settings)

        def query(key, name):
            if registry.get((key, name)) is None:
                raise FileNotFoundError
            return registry[key, name], 4

        def giving(text):
            return lambda _, buffer, size: setattr(buffer, "value", text) or bool(text)

        kernel = SimpleNamespace(
            GetVolumePathNameW=giving("E:\\"),
            GetVolumeNameForVolumeMountPointW=giving(volume),
            GetDriveTypeW=lambda root: kind,
        )
        shell = SimpleNamespace(
            SHQueryRecycleBinW=lambda root, info: setattr(info.contents, "bytes", used) or 0
        )
        winreg = SimpleNamespace(
            HKEY_CURRENT_USER="user",
            HKEY_LOCAL_MACHINE="all",
            OpenKey=lambda *key: nullcontext(key),
            QueryValueEx=query,
        )
        dlls = SimpleNamespace(kernel32=kernel, shell32=shell)
        monkeypatch.setattr(ctypes, "windll", dlls, raising=False)
        monkeypatch.setattr(shutil, "disk_usage", lambda root: SimpleNamespace(total=100 * MB))
        with monkeypatch.context() as loading:
            loading.setitem(sys.modules, "winreg", winreg)
            loading.setattr(sys, "platform", "win32")
            bins = runpy.run_path(recycle_bin.__file__)["RecycleBins"]()
        bins.reserve.__globals__["sys"] = SimpleNamespace(platform="win32")
        return bins

    return simulate


@pytest.fixture
def photo(tmp_path):
    (tmp_path / "photo.jpg").write_bytes(bytes(4 * MB))
    return tmp_path / "photo.jpg"


@pytest.mark.parametrize(
    ("drive", "reason"),
    [
        ({"kind": 2}, "USB stick or memory card"),
        ({"kind": 4}, "network drive"),
        ({"kind": 6}, "reports no Recycle Bin"),
        ({"volume": ""}, "reports no Recycle Bin"),
        ({"settings": {(VOLUME, "MaxCapacity"): None}}, "reports no Recycle Bin"),
        ({"settings": {(VOLUME, "NukeOnDelete"): 1}}, "turned off"),
        ({"settings": {(USER_POLICY, "NoRecycleFiles"): 1}}, "turned off"),
        ({"settings": {(VOLUME, "MaxCapacity"): 3}}, "does not fit"),
        ({"settings": {(MACHINE_POLICY, "RecycleBinSize"): 3}}, "does not fit"),
        ({"used": 7 * MB}, "does not fit"),
    ],
)
def test_a_file_that_windows_would_delete_for_good_is_refused(windows, photo, drive, reason):
    with pytest.raises(OSError, match=reason):
        windows(**drive).reserve(photo)


def test_files_are_taken_until_the_bin_would_drop_earlier_ones(windows, photo):
    bins = windows()
    bins.reserve(photo)
    bins.reserve(photo)
    with pytest.raises(OSError, match="does not fit"):
        bins.reserve(photo)


def test_a_duplicate_on_a_usb_stick_stays_with_the_reason(
    windows, library, folder, tmp_path, monkeypatch
):
    own_trash(tmp_path / "home", monkeypatch)
    shutil.copy(write_photo(folder / "a.jpg", 1), folder / "b.jpg")
    library.index(folder)
    monkeypatch.setattr(remover, "RecycleBins", lambda: windows(kind=2))
    gone = library.trash(library.spares())
    assert (list(gone), len(list(folder.iterdir())), len(library.photos())) == ([], 2, 2)
    assert "USB stick" in gone.notes[0]


def test_a_path_beyond_the_bins_limit_is_refused(windows, tmp_path):
    with pytest.raises(OSError, match="too long"):
        windows().reserve(tmp_path / ("a" * 130) / ("b" * 130))
