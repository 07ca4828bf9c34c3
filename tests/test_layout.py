"""Rules of the package's shape that import-linter cannot hold."""

import re
from collections import Counter
from pathlib import Path

import picsift

PACKAGE = Path(picsift.__file__).parent
SOURCES = {path: path.read_text("utf-8") for path in PACKAGE.rglob("*.py")}


def test_a_class_name_means_one_thing():
    names = Counter(n for text in SOURCES.values() for n in re.findall(r"^class (\w+)", text, re.M))
    assert [name for name, count in names.items() if count > 1] == []


def test_there_is_one_way_to_run_a_child_process():
    # multiprocessing.connection only talks to a process, and cannot start one.
    module = r"(subprocess|multiprocessing(?!\.connection| import AuthenticationError$))"
    importing = re.compile(rf"^\s*(import|from) {module}\b", re.M)
    assert [path for path, text in SOURCES.items() if importing.search(text)] == [
        PACKAGE / "child.py"
    ]


OLDER_THAN_THE_CHECKS = """
activity address cards chips controls curve dom download faces folder_tree folders frame grid idle
map menu mount outbox parts people people_menu person picture_text pieces player report
same_person search_bar selection slips tally uploads viewer welcome who_is
"""


def test_new_scripts_are_linted_and_type_checked():
    """`make lint-js` checks the scripts that begin with this comment."""
    scripts = PACKAGE.rglob("*.js")
    unchecked = {p.stem for p in scripts if not p.read_text("utf-8").startswith("// @ts-check")}
    assert unchecked <= set(OLDER_THAN_THE_CHECKS.split())
