"""Copies and bursts side by side, the best of each first."""

from collections.abc import Iterator, Sequence

from picsift.library import Duplicates
from picsift.web.feeds import Feed, Tile, tile
from picsift.web.parts.grid import SIMILAR, grid
from picsift.web.parts.text import heading, nothing_yet
from picsift.web.parts.waiting import computed, remembered
from picsift.web.wording import counted, legible, size
from picsift.web.workbench import Workbench

_KINDS = {"exact": "The same file", "copy": "Resized or saved again", "similar": "Almost the same"}


def show(bench: Workbench) -> None:
    key = bench.contents()
    groups = computed(
        bench, "Comparing photos", key, lambda told: bench.library.duplicates(progress=told)
    )
    if not groups:
        nothing_yet("done_all", "No duplicates", "Every photo here is one of a kind.")
        return
    spare = sum(
        photo.size for each in groups if each.kind != "similar" for photo in each.photos[1:]
    )
    hint = f"Spare copies take up about {size(spare)}. " if spare else ""
    heading(counted(len(groups), "group"), f"{hint}picsift never deletes a photo.")
    feed = remembered("duplicates", key, lambda: Feed(_tiles(groups)))
    grid(bench, feed, place="duplicates", actions=[SIMILAR], style="groups")


def _tiles(groups: Sequence[Duplicates]) -> Iterator[Tile]:
    for number, group in enumerate(groups):
        section = {"key": number, "title": _KINDS[group.kind]}
        for at, photo in enumerate(group.photos):
            facts = f"{photo.width} × {photo.height} · {size(photo.size)}"
            yield tile(
                photo,
                section=section,
                lines=[legible(photo.path.name), facts, legible(photo.path.parent)],
                badge="Best" if at == 0 and group.kind == "copy" else None,
            )
