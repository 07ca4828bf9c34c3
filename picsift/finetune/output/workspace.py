"""The output folder appears whole or not at all, and never replaces anything of the user's."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from picsift.errors import InputError


class Workspace:
    """A hidden folder beside `out`, for checkpoints and for the result until it is complete."""

    def __init__(self, out: Path) -> None:
        self.out = Path(os.path.realpath(out))
        self.illustrated = Path(f"{self.out}.report.html")
        self._check_free()
        self.folder = self.out.with_name(f".{self.out.name}.picsift-partial")
        self.draft = self.folder / "result"
        self.illustrated_draft = self.folder / "report.html"
        self._keep_draft = False

    def checkpoint(self, run: str) -> Path:
        """Each combination of data and settings has its own, so a mistyped option loses no work."""
        return self.folder / f"checkpoint-{run}.pt"

    @contextmanager
    def claim(self, size: int) -> Iterator[None]:
        """Lock the workspace, and fail before training if it has no room for `size` bytes."""
        lock = FileLock(self.folder / "lock", timeout=0)
        with writing(self.out):
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            try:
                lock.acquire()
            except Timeout:
                raise InputError(f"Another fine-tuning is already writing {self.out}.") from None
        try:
            shutil.rmtree(self.draft, ignore_errors=True)
            if shutil.disk_usage(self.folder).free < size:
                raise InputError(f"{self.out} needs {size / 1e9:.1f} GB of free disk space.")
            self.draft.mkdir()
            yield
        finally:
            lock.release()
            if not any(self.folder.glob("checkpoint-*.pt")) and not self._keep_draft:
                shutil.rmtree(self.folder, ignore_errors=True)

    def discard(self) -> None:
        """Delete what an unfinished run has left, unless it is still running."""
        with self.claim(0), writing(self.out):
            self._drop_checkpoints()

    def publish(self) -> None:
        """Move the finished result into place, and delete the checkpoints."""
        with writing(self.out):
            for path in self.draft.iterdir():
                with path.open("r+b") as file:
                    os.fsync(file.fileno())
        try:
            with suppress(FileNotFoundError):
                self.out.rmdir()  # fails unless it is still empty
            self.draft.rename(self.out)
        except OSError as error:
            self._keep_draft = True
            raise InputError(
                f"{self.out} cannot be made ({error.strerror}), so the result is in {self.draft}."
            ) from None
        with writing(self.illustrated):
            self.illustrated_draft.replace(self.illustrated)
        self._drop_checkpoints()

    def _drop_checkpoints(self) -> None:
        for checkpoint in self.folder.glob("checkpoint-*"):
            checkpoint.unlink()

    def _check_free(self) -> None:
        with writing(self.out):
            if self.out.exists() and (not self.out.is_dir() or any(self.out.iterdir())):
                raise InputError(f"{self.out} is already in use: name a new or an empty folder.")
            if self.illustrated.exists() and not has_title(self.illustrated, "Fine-tuning report"):
                raise InputError(f"{self.illustrated} is in the report's way: name another folder.")
        if os.path.ismount(self.out) or self.out == Path.cwd():
            raise InputError(f"{self.out} cannot be replaced in one step: name a folder inside it.")


def has_title(path: Path, title: str) -> bool:
    """Whether `path` is a page with this title, and so an earlier result that may be replaced."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return f"<title>{title}</title>".encode() in file.read(4096)


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Turn a failure to write into a message that names `folder`."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror or error}.") from None
