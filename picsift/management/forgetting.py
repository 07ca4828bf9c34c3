"""Remove photos from a library, and keep later scans from adding them again."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from picsift.albums import name_changes
from picsift.catalogue import Db, albums, history
from picsift.catalogue.indexing import folders, forgotten
from picsift.catalogue.media import captions, files, photos
from picsift.catalogue.paths import AnyPath, canonical, listed, spellings
from picsift.catalogue.people import decisions
from picsift.errors import InputError, disk_errors
from picsift.indexer.tables import release
from picsift.store.storage import Storage


@dataclass(frozen=True)
class PhotoForgetter:
    storage: Storage

    @disk_errors()
    def forget(self, paths: AnyPath | Iterable[AnyPath]) -> int:
        """Remove the files or folders at `paths`, with their labels. Return how many files.

        A table takes its columns along, and the photos that only it brought in. A still takes its
        Live Photo's video, and a JPEG its RAW file.

        Nothing is deleted from disk. Scans skip a forgotten path until it is indexed by name.
        """
        chosen = {canonical(path): spellings(path) for path in listed(paths)}
        count, digests = 0, list[str]()
        with (
            self.storage.catalogue.writing() as db,
            name_changes.following(db),
            decisions.forgetting(db),
        ):
            scope = folders.ScanScope(db)
            held = {
                path: [form for form in forms if _is_held(db, scope, form)]
                for path, forms in chosen.items()
            }
            tables = {
                t for forms in held.values() for f in forms for t in captions.tables_for(db, f)
            }
            for path, forms in held.items():
                if not forms:
                    raise InputError(f"{path} is not in the library.")
                for form in forms:
                    named = [p for t in captions.known(db, [form]) for p in captions.drop(db, t)]
                    others = photos.companion_files(db, form)
                    count += sum(_take_out(db, other, inner=True) for other in others)
                    count += _take_out(db, form, inner=scope.covers(os.path.dirname(form)))
                    loose = release(db, (file for file in named if files.id_at(db, file)))
                    count += len(loose)
                    for each in (form, *loose, *others):
                        digests += photos.remove_last_seen(db, each)
            for table in tables:
                captions.recount(db, table)
            digests += photos.remove_untraced(db)
            albums.drop_emptied_imports(db)
            history.note_purge(db)
            touched = history.changed_since(db, history.last_purge(db) - 1)
            gone = {*touched} - photos.digests(db, touched).keys()
            # After the commit, nothing says whose thumbnails a killed process has left.
            self._remove_thumbnails(digests)
        self._remove_thumbnails(digests)  # an open page may have had some made again
        self.storage.spaces.remove_from_server(sorted(gone))
        self.storage.erase_traces()
        return count

    def forgotten_files(self) -> list[Path]:
        """Return the files that were forgotten one by one, and are still where they were."""
        with self.storage.catalogue.reading() as db:
            return [Path(path) for path in forgotten.single_files(db)]

    @disk_errors()
    def bring_back(self, path: AnyPath, glob: str = "") -> None:
        """Stop leaving out one forgotten file or folder, or one `glob` of the folder `path`.

        `status().exclusions` and `forgotten_files()` list them. The next scan reads their photos.
        """
        forms = spellings(path)
        with self.storage.catalogue.writing() as db:
            rules = folders.exclusion_rules(db)
            known = [form for form in forms if (form, glob) in rules]
            if not (known := known or ([] if glob else [*forgotten.among(db, forms, ())])):
                raise InputError(f"{glob or os.fspath(path)} is not left out of the library.")
            for form in known:
                folders.remove_rule(db, (form, glob))
                if not glob:
                    forgotten.bring_back(db, form)
                    if os.path.exists(form):
                        folders.follow(db, form)

    def _remove_thumbnails(self, digests: Iterable[str]) -> None:
        for digest in digests:
            self.storage.thumbnails.remove(digest)


def _is_held(db: Db, scope: folders.ScanScope, path: str) -> bool:
    """Return whether the library knows this path, counting a folder with no photo indexed yet."""
    return (
        folders.holds_files(db, path)
        or folders.follows_within(db, path)
        or bool(captions.known(db, [path]))
        or photos.any_last_seen(db, path)
        or (os.path.isdir(path) and scope.covers(path))
    )


def _take_out(db: Db, path: str, *, inner: bool) -> int:
    """Forget a path and return its file count. `inner` says that a followed folder holds it."""
    below = files.below(db, path)
    digests = photos.digests(db, (seen.photo_id for seen in below.values()))
    is_file = path in below or os.path.isfile(path)
    if is_file:
        forgotten.add(db, path, digests[below[path].photo_id] if below else None, along_with=path)
    else:
        folders.exclude_folder(db, path)
        for file, seen in below.items() if inner else ():
            forgotten.add(db, file, digests[seen.photo_id], along_with=path)
    folders.unfollow(db, path)
    files.remove(db, below)
    return len(below)
