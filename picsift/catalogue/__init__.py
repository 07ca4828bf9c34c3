"""The SQLite file that is a library's truth, and all the SQL that reads and writes it."""

from picsift.catalogue.database import Catalogue, Db

__all__ = ["Catalogue", "Db"]
