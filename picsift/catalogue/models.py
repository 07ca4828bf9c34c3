"""The model that a library uses, and those it has used."""

import os

from picsift.catalogue.database import Db, set_setting, setting
from picsift.catalogue.paths import is_within
from picsift.embedder import DEFAULT_MODEL, ModelInfo


def current(db: Db) -> str:
    return setting(db, "model") or DEFAULT_MODEL


def known(db: Db) -> dict[str, str]:
    """Return each model's space, by name."""
    rows = db.execute("SELECT name, space FROM models ORDER BY name")
    return {os.fsdecode(name): space for name, space in rows}


def current_space(db: Db) -> str:
    """Return the fingerprint of the library's model, without opening the model."""
    return known(db).get(current(db), "")


def previous(db: Db) -> str:
    """Return the model that was in use before this one, or else the other one added last."""
    listed = db.paths("SELECT name FROM models ORDER BY rowid DESC")
    others = (name for name in listed if name != current(db))
    return setting(db, "previous model") or next(others, DEFAULT_MODEL)


def drop(db: Db, name: str) -> None:
    db.execute("DELETE FROM models WHERE name = ?", [os.fsencode(name)])
    if name == setting(db, "previous model"):
        set_setting(db, "previous model", "")


def remember(db: Db, model: ModelInfo, *, adopt: bool) -> None:
    """Record a model. It becomes current with `adopt`, or if the library has no vectors yet."""
    if adopt and model.name != current(db):
        set_setting(db, "previous model", current(db))
    if adopt or not db.exists("SELECT 1 FROM vectors LIMIT 1"):
        set_setting(db, "model", model.name)
    db.execute(
        "INSERT INTO models VALUES (?1, ?2)"
        " ON CONFLICT (name) DO UPDATE SET space = ?2 WHERE space != ?2",
        [os.fsencode(model.name), model.image_fingerprint],
    )


def relocate(db: Db, old: str, new: str) -> None:
    """Rename the models below the folder `old`, which has moved to `new`."""
    for name in known(db):
        if is_within(name, old):
            moved = new + name[len(old) :]
            query = "UPDATE OR REPLACE models SET name = ? WHERE name = ?"
            db.execute(query, [os.fsencode(moved), os.fsencode(name)])
            for role in ("model", "previous model"):
                if name == setting(db, role):
                    set_setting(db, role, moved)
