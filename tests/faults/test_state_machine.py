"""Random histories, after each step of which the catalogue and Qdrant must equal a simple model."""

import itertools
import os
import shutil
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from PIL import Image

from picsift import Filter, Library
from picsift.embedder import Embedder
from tests.pictures import write_photos

NAMES = st.sampled_from(["a.jpg", "b.jpg", "sub/a.jpg", "sub/c.jpg"])
CONTENTS = 5


class Machine(RuleBasedStateMachine):
    def __init__(self, scratch, sources, vectors):
        super().__init__()
        self.home, self.sources, self.vectors = (
            Path(tempfile.mkdtemp(dir=scratch)),
            sources,
            vectors,
        )
        self.disk, self.model = self.home / "disk", next(iter(vectors))
        (self.disk / "sub").mkdir(parents=True)
        self.library = Library(self.home / "library")
        self.clock = itertools.count(10**9)
        self.files = {}  # name: content, on the disk
        self.seen = {}  # the same, as of the last scan
        self.confirmed = {}  # content: label

    @initialize()
    def start(self):
        self.write("a.jpg", 0, scan=False)
        self.library.use_model(self.model)
        self.scan()
        self.library.save_labels("pets", ["cat", "dog"])

    def teardown(self):
        self.library.close()

    @rule()
    def scan(self):
        assert not self.library.index(self.disk).skipped
        self.seen = dict(self.files) if self.disk.exists() else {}

    @precondition(lambda self: self.disk.exists())
    @rule(name=NAMES, content=st.integers(0, CONTENTS - 1), scan=st.booleans())
    def write(self, name, content, scan):
        """Adds a file, or edits one."""
        shutil.copy(self.sources[content], self.disk / name)
        os.utime(self.disk / name, (next(self.clock),) * 2)
        self.files[name] = content
        if scan:
            self.scan()

    @precondition(lambda self: self.disk.exists() and self.files)
    @rule(data=st.data(), to=st.none() | NAMES, scan=st.booleans())
    def move_or_delete(self, data, to, scan):
        name = data.draw(st.sampled_from(sorted(self.files)))
        content = self.files.pop(name)
        if to is None:
            (self.disk / name).unlink()
        else:
            (self.disk / name).replace(self.disk / to)
            self.files[to] = content
        if scan:
            self.scan()

    @rule()
    def unmount_or_mount(self):
        here, away = self.disk, self.home / "away"
        here.rename(away) if here.exists() else away.rename(here)
        self.scan()

    @precondition(lambda self: self.seen)
    @rule(data=st.data(), label=st.sampled_from(["cat", "dog"]))
    def label(self, data, label):
        name = data.draw(st.sampled_from(sorted(self.seen)))
        self.library.confirm("pets", [self.disk / name], label)
        self.confirmed[self.seen[name]] = label

    @rule()
    def switch_model(self):
        [self.model] = self.vectors.keys() - {self.model}
        self.library.use_model(self.model)
        self.seen = dict(self.files) if self.disk.exists() else {}

    @rule()
    def reopen(self):
        self.library.close()
        self.library = Library(self.home / "library")

    def content(self, path):
        return self.seen[path.relative_to(self.disk).as_posix()]

    @invariant()
    def the_catalogue_lists_what_was_seen_with_its_labels(self):
        assert {p.path for p in self.library.photos()} == {self.disk / name for name in self.seen}
        labelled = self.library.labelled("pets")
        assert len(labelled) == len(self.seen)
        for each in labelled:
            expected = self.confirmed.get(self.content(each.path))
            assert (each.label if each.confirmed else None) == expected

    @invariant()
    def qdrant_has_this_models_vectors_and_the_labels(self):
        if not self.seen:
            return
        vectors, query = self.vectors[self.model], self.library.photos()[0]
        hits = self.library.search(like=query.id)
        assert sorted(self.content(hit.path) for hit in hits) == sorted(set(self.seen.values()))
        for hit in hits:
            cosine = vectors[self.content(hit.path)] @ vectors[self.content(query.path)]
            assert abs(hit.score - cosine) < 0.005
        dogs = self.library.search(like=query.id, where=Filter(label="dog"))
        expected = {each.id for each in self.library.labelled("pets") if each.label == "dog"}
        assert {hit.photo.id for hit in dogs} == expected


def test_any_history_leaves_the_library_equal_to_the_model(tmp_path, tiny_model, other_model):
    sources = write_photos(tmp_path / "sources", CONTENTS)
    vectors = {
        model: Embedder(model).embed_images([Image.open(path) for path in sources])
        for model in (tiny_model, other_model)
    }
    examples = int(os.environ.get("PICSIFT_TEST_HISTORIES", 8))
    run_state_machine_as_test(
        lambda: Machine(tmp_path, sources, vectors),
        settings=settings(
            max_examples=examples,
            stateful_step_count=20,
            derandomize=True,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
