"""Name, merge, correct and hide people, and undo any of it.

A decision changes the people and faces that it names, and nobody else.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from picsift.albums import name_changes
from picsift.catalogue import Db, undo
from picsift.catalogue.people import decisions, listing, names
from picsift.catalogue.people.decisions import Changes, Decision
from picsift.catalogue.people.listing import Person
from picsift.errors import InputError
from picsift.people.directory import Who, faces_by_id, person_of
from picsift.people.face_pass import require_on
from picsift.people.group_updates import place
from picsift.photos.metadata.face_regions import MAX_NAME, tidy_name
from picsift.store.storage import Storage


@dataclass(frozen=True)
class PeopleEditor:
    """The user's edits to people. Each method returns its decision, for `undo_people`."""

    storage: Storage

    def name(self, person: Who, name: str) -> Decision:
        """Name a person, given by id or name, and return the decision.

        If someone has that name already, the two are merged.
        """
        name = _checked(name)
        with self._decision_transaction() as db:
            found, name_owner = person_of(db, person), names.person_named(db, name)
            if found.name == name:
                return _unchanged(f"this person is called {name} already", found)
            if name_owner is None or name_owner == found.id:
                changes = Changes(db, f"Named {name}.")
                changes.describe(found.id, name=name)
                return changes.made(found.id)
            changes = Changes(db, f"Merged with {names.named(db)[name_owner]}.")
            return _merged(changes, [found.id], name_owner)

    def remove_name(self, person: Who) -> Decision:
        """Remove the name of a person, given by id or name, and return the decision.

        Their faces stay together.
        """
        with self._decision_transaction() as db:
            found = person_of(db, person)
            if not found.name:
                return _unchanged("this person has no name", found)
            changes = Changes(db, f"Removed the name {found.name}.")
            changes.describe(found.id, name=None)
            return changes.made(found.id)

    def merge(self, people: Sequence[Who]) -> Decision:
        """Make one person of `people`, given by id or name, and return the decision.

        The first that has a name, or else the first, remains.
        """
        with self._decision_transaction() as db:
            found = _people_of(db, people)
            if len(found) < 2:
                raise InputError("It takes two different people to merge.")
            kept = next((each for each in found if each.name), found[0])
            changes = Changes(db, f"Merged {len(found)} people into {kept.name or 'one'}.")
            return _merged(changes, [each.id for each in found if each != kept], kept.id)

    def distinguish(self, person: Who, other: Who) -> Decision:
        """Stop suggesting that two people, given by id or name, are one. Returns the decision."""
        with self._decision_transaction() as db:
            one, another = person_of(db, person), person_of(db, other)
            if one == another:
                raise InputError("It takes two different people to tell apart.")
            if {one.id, another.id} in decisions.distinctions(db):
                return _unchanged("these two are kept apart already", one)
            changes = Changes(db, "Kept two people apart.")
            changes.distinguish(one.id, another.id)
            return changes.made(one.id)

    def hide(self, people: Sequence[Who], hidden: bool = True) -> Decision:
        """Leave `people` out of lists and exports, or bring them back. Returns the decision.

        Their photos stay. `hidden=False` brings them back.
        """
        with self._decision_transaction() as db:
            given = _people_of(db, people)
            found = [each for each in given if each.hidden != hidden]
            if not found:
                state = "are hidden already" if hidden else "are not hidden"
                return _unchanged(f"they {state}", given[0])
            whom = f"{len(found):,} people" if len(found) > 1 else found[0].name or "a person"
            changes = Changes(db, f"{'Hid' if hidden else 'Brought back'} {whom}.")
            for each in found:
                changes.describe(each.id, hidden=hidden)
            return changes.made(found[0].id)

    def name_faces(
        self, faces: Sequence[int], name: str, *, instead_of: Who | None = None
    ) -> Decision:
        """Assign faces, given by id, to the person called `name`, and return the decision.

        Similar faces follow, except those of the person given as `instead_of`.
        """
        name = _checked(name)
        with self._decision_transaction() as db:
            ids, name_owner = (
                [face.id for face in faces_by_id(db, faces)],
                names.person_named(db, name),
            )
            name = names.named(db)[name_owner] if name_owner else name
            changes = Changes(db, f"Named {_faces(len(ids))} {name}.")
            if instead_of is not None:
                changes.refuse(ids, person_of(db, instead_of).id)
            if name_owner is None:
                name_owner = names.add(db)
                changes.describe(name_owner, name=name)
            changes.give(ids, name_owner)
            place(db, ids, changes, given_to=name_owner)
            return changes.made(name_owner)

    def reject(self, person: Who, faces: Sequence[int]) -> Decision:
        """Take faces, given by id, from a person for good, and return the decision."""
        with self._decision_transaction() as db:
            found = person_of(db, person)
            ids = [face.id for face in faces_by_id(db, faces) if face.person == found.id]
            whose = found.name or "this person"
            if not ids:
                raise InputError(f"None of those faces is with {whose}.")
            changes = Changes(db, f"Took {_faces(len(ids))} from {whose}.")
            changes.refuse(ids, found.id)
            place(db, ids, changes)
            return changes.made(found.id)

    def latest(self) -> Decision | None:
        """Return the decision that `undo_people` would take back, if there is one."""
        with self.storage.catalogue.reading() as db:
            return decisions.latest(db) if listing.is_on(db) else None

    def undo(self, decision: int | None = None) -> Decision:
        """Take back the latest decision about people, and return it.

        Given a decision's id, this fails unless that one is still the latest.
        """
        if decision == 0:
            return Decision(0, "Nothing changed.")
        with self.storage.catalogue.writing() as db:
            require_on(db)
            latest = decisions.latest(db)
            if latest is None:
                raise InputError("There is no decision about people to undo.")
            if decision is not None and decision > latest.id:
                raise InputError("That has been undone already.")
            _require_latest(db, decision or latest.id)
            undo.take_back(db, latest.id, reverse)
            return latest

    @contextmanager
    def _decision_transaction(self) -> Iterator[Db]:
        """Open the transaction for a decision, in which albums follow any change of name."""
        with self.storage.catalogue.writing() as db:
            require_on(db)
            with name_changes.following(db) as rewritten:
                yield db
            if rewritten and (made := decisions.latest(db)):
                undo.amend(db, made.id, albums=rewritten)


def reverse(db: Db, step: undo.Recorded) -> None:
    """Undo a decision about people."""
    _require_latest(db, step.id)
    with name_changes.restoring(db, step.data.get("albums", {})):
        place(db, decisions.restore(db, step))


def _require_latest(db: Db, decision: int) -> None:
    if (latest := decisions.latest(db)) and latest.id != decision:
        raise InputError(f"Undo the later decision first: {latest.summary}")


def _unchanged(reason: str, person: Person) -> Decision:
    return Decision(0, f"Nothing changed: {reason}.", person.id)


def _people_of(db: Db, people: Sequence[Who]) -> list[Person]:
    given = [people] if isinstance(people, str | int) else people
    if not given:
        raise InputError("No person is given.")
    return list(dict.fromkeys(person_of(db, each) for each in given))


def _merged(changes: Changes, people: Sequence[int], into: int) -> Decision:
    changes.describe(into)
    for person in people:
        changes.merge(person, into)
    return changes.made(into)


def _faces(count: int) -> str:
    return "a face" if count == 1 else f"{count:,} faces"


def _checked(name: str) -> str:
    name = tidy_name(name)
    if not name:
        raise InputError("The name is empty.")
    if len(name) > MAX_NAME:
        raise InputError(f"A name has at most {MAX_NAME} characters.")
    if name.isdecimal():
        raise InputError("A name cannot be a number, since numbers are people's ids.")
    return name
