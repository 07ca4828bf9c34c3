"""The photos of the Label page: a saved set's, read a page at a time, or a draft's preview."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from picsift.errors import InputError
from picsift.library import Filter, Labelled, Library
from picsift.web.state.feeds import PAGE


class SavedView:
    """A saved set's photos. `counts` has the number for each label, and for None the unlabelled."""

    def __init__(self, library: Library, name: str, folder: Path | None) -> None:
        self._library, self._name, self._where = library, name, Filter(folder=folder)
        counts = library.label_counts(name, where=self._where)
        self.counts, self.total, self.confirmed = counts.labels, counts.photos, counts.confirmed

    def with_label(self, label: str | None, step: int = PAGE) -> Iterator[Labelled]:
        return _paged(partial(self._library.with_label, self._name, label, where=self._where), step)

    def unsure(self) -> Iterator[Labelled]:
        return _paged(partial(self._library.review, self._name, where=self._where), PAGE)

    def of(self, photos: Sequence[int | Path]) -> list[Labelled]:
        return self._library.labelled_among(self._name, photos)


class Preview:
    """The photos as an unsaved draft labels them. It has the same interface as `SavedView`."""

    def __init__(
        self, library: Library, files: Sequence[Labelled], names: Sequence[str], folder: Path | None
    ) -> None:
        leading = library.leading(each.id for each in files if each.id)
        self._files = files = [each for each in files if each.id in leading]
        inside = (each for each in files if not folder or each.path.is_relative_to(folder))
        self._photos = sorted({each.id: each for each in inside}.values(), key=lambda e: -e.score)
        self._by_label = defaultdict[str | None, list[Labelled]](list)
        for photo in self._photos:
            for label in photo.labels or [None]:
                self._by_label[label].append(photo)
        self.counts = {label: len(self._by_label[label]) for label in [*names, None]}
        self.total, self.confirmed = len(self._photos), sum(e.confirmed for e in self._photos)

    def with_label(self, label: str | None, step: int = PAGE) -> Iterator[Labelled]:
        return iter(self._by_label[label])

    def unsure(self) -> Iterator[Labelled]:
        return iter(sorted((e for e in self._photos if not e.confirmed), key=lambda e: e.certainty))

    def of(self, photos: Sequence[int | Path]) -> list[Labelled]:
        order = {photo: at for at, photo in enumerate(photos)}
        found = {
            each.id: (at, each)
            for each in (self._files if photos else ())
            if (at := order.get(each.path, order.get(each.id or -1))) is not None
        }
        return [each for _, each in sorted(found.values(), key=lambda pair: pair[0])]


LabelView = SavedView | Preview


def _paged(page: Callable[..., list[Labelled]], step: int) -> Iterator[Labelled]:
    for offset in itertools.count(0, step):
        try:
            photos = page(limit=step, offset=offset)
        except InputError:  # the label was removed or renamed while someone scrolled
            return
        yield from photos
        if len(photos) < step:
            return
