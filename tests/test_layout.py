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
    importing = re.compile(r"^\s*(import|from) (subprocess|multiprocessing)\b", re.M)
    assert [path for path, text in SOURCES.items() if importing.search(text)] == [
        PACKAGE / "child.py"
    ]
