"""List and undo the steps of the undo log, whichever feature recorded them."""

from dataclasses import dataclass

from picsift.catalogue import albums, undo
from picsift.catalogue.media import overrides
from picsift.catalogue.timeline import stack_members
from picsift.catalogue.undo import Reversal, Undoable
from picsift.errors import InputError
from picsift.labels import corrections
from picsift.people import decisions
from picsift.store.storage import Storage
from picsift.timeline.trips import undo_renaming

REVERSALS: dict[str, Reversal] = {
    undo.LABELS: corrections.reverse,
    undo.ALBUM_REMOVAL: albums.restore,
    undo.ALBUM_PICKS: albums.unpick,
    undo.OVERRIDES: overrides.reverse,
    undo.PEOPLE: decisions.reverse,
    undo.TRIP_NAME: undo_renaming,
    undo.STACK_TOP: stack_members.restore_top,
}


@dataclass(frozen=True)
class UndoHistory:
    storage: Storage

    def undoable(self) -> list[Undoable]:
        """Return the changes that `undo` can take back, the latest first."""
        with self.storage.catalogue.reading() as db:
            return undo.steps(db)

    def undo(self, step: Undoable | None = None) -> Undoable:
        """Take back `step`, or else the latest change, and return the step that was undone.

        Decisions about people can only be undone in turn, the latest first.
        """
        if step and not step.id:
            return step
        with self.storage.catalogue.writing() as db:
            found = next((each for each in undo.steps(db) if step in (None, each)), None)
            if found is None:
                raise InputError(
                    "That cannot be undone any more." if step else "There is nothing to undo."
                )
            undo.take_back(db, found.id, REVERSALS[found.kind])
        return found
