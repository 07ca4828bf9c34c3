"""The catalogue's numbered versions, by which indexes and pages find out what has changed."""

from picsift.catalogue.database import Db, set_setting, setting


def latest(db: Db) -> tuple[int, str]:
    """Return the latest version and its random token, which differs in a diverged copy."""
    version, token = db.execute("SELECT * FROM history ORDER BY version DESC").fetchone()
    return version, token


def holds(db: Db, version: str, token: str) -> bool:
    return db.exists("SELECT 1 FROM history WHERE version = ? AND token = ?", [version, token])


def changed_since(db: Db, version: int) -> list[int]:
    """Return the photos that were deleted or whose files, facts or vectors have changed."""
    return db.column("SELECT photo_id FROM changes WHERE version > ?", [version])


def last_change(db: Db) -> int:
    return db.number("SELECT max(version) FROM changes")


def note_purge(db: Db) -> None:
    """Record that this version deletes something of which no trace may stay on disk."""
    set_setting(db, "purged", str(latest(db)[0]))


def last_purge(db: Db) -> int:
    return int(setting(db, "purged") or 0)
