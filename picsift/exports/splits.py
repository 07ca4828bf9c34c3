"""Which split of a data set each file is in."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import takewhile
from pathlib import Path


def splits_of(paths: Sequence[Path], written: Mapping[Path, str]) -> dict[Path, str]:
    """Return each file's split, as `written` in a table or else by a folder such as "train".

    It is empty unless there are two splits, since a lone folder named "test" is no data set.
    """
    from picsift.finetune.data.splits import split_named

    levels = zip(*(folder.parts for folder in {path.parent for path in paths}), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    splits, split_of = {}, cache(split_named)
    for path in paths:
        names = (written.get(path, ""), *path.parent.parts[shared:])
        if split := next(filter(None, map(split_of, names)), None):
            splits[path] = split
    return splits if len(set(splits.values())) > 1 else {}
