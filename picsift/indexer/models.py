"""The model that a library uses, and those it has used."""

import os

from picsift.embedder import DEFAULT_MODEL, ModelInfo
from picsift.indexer.catalogue import Db, set_setting, setting


def current(db: Db) -> str:
    return setting(db, "model") or DEFAULT_MODEL


def known(db: Db) -> dict[str, str]:
    """Each model's space, by name."""
    rows = db.execute("SELECT name, space FROM models ORDER BY name")
    return {os.fsdecode(name): space for name, space in rows}


def remember(db: Db, model: ModelInfo, *, adopt: bool) -> None:
    """A library adopts the model that embeds its first photos, too."""
    if adopt or not db.execute("SELECT 1 FROM vectors LIMIT 1").fetchone():
        set_setting(db, "model", model.name)
    row = [os.fsencode(model.name), model.image_fingerprint]
    db.execute("REPLACE INTO models VALUES (?, ?)", row)
