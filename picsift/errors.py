"""What a user can cause and mend. Each message is one sentence, fit to show as it is."""


class PicsiftError(Exception):
    """The base of every error that is not a bug."""


class InputError(PicsiftError):
    """A query, path, table or option cannot be used."""


class UnreadablePhoto(InputError):
    """A file cannot be decoded. The message is the reason alone, without the path."""


class ModelError(PicsiftError):
    """A model cannot be found, downloaded or run."""


class LibraryError(PicsiftError):
    """A library cannot be opened, written or searched."""


class Cancelled(PicsiftError):
    """Raised by a progress callback to stop the work. What was stored stays stored."""
