"""Searches that a person has named. Each is stored as JSON."""

import json
from typing import Any

from picsift.indexer.catalogue import Db


def every(db: Db) -> dict[str, dict[str, Any]]:
    rows = db.execute("SELECT name, terms FROM saved_searches ORDER BY name COLLATE NOCASE")
    return {name: json.loads(terms) for name, terms in rows}


def add(db: Db, name: str, terms: dict[str, Any]) -> bool:
    """False if the name is taken."""
    values = [name, json.dumps(terms, default=str)]
    return bool(db.execute("INSERT OR IGNORE INTO saved_searches VALUES (?, ?)", values).rowcount)


def remove(db: Db, name: str) -> bool:
    return bool(db.execute("DELETE FROM saved_searches WHERE name = ?", [name]).rowcount)
