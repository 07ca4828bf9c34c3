"""Draw the photos as points on a 2-D similarity map, and show those inside a lasso."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import streamlit as st

from picsift.library import Cluster
from picsift.web.parts.grid import grid, tiles_of
from picsift.web.parts.text import heading, nothing_yet
from picsift.web.parts.views import view
from picsift.web.parts.waiting import session_cached
from picsift.web.state.app_state import AppState
from picsift.web.state.feeds import Feed
from picsift.wording import counted

Layout = Mapping[int, tuple[float, float]]  # each photo's position, from 0 to 1

_STEPS = 30_000  # positions are sent as whole numbers, which are shorter


def show(app: AppState, layout: Layout, clusters: Sequence[Cluster], *, key: Hashable) -> None:
    points = session_cached("points", key, lambda: _points(layout, clusters))
    selected: list[int] = session_cached("lasso", key, list)
    left, right = st.columns([3, 2], gap="medium")
    with left:
        names = [each.name for each in clusters]
        if lasso := view("map", map=hash(key) % 2**31, names=names, steps=_STEPS, **points):
            selected[:] = lasso["ids"]
    with right:
        if not selected:
            hint = "Similar photos lie close together. Circle some to see them, and scroll to zoom."
            nothing_yet("lasso_select", "Draw around some photos", hint)
            return
        heading(counted(len(selected), "photo"), level=2)
        ids = tuple(selected)
        tiles = tiles_of(app.library, ((photo_id, {}) for photo_id in ids))
        grid(app, session_cached("lassoed", ids, lambda: Feed(tiles)), place=ids, style="small")


def _points(layout: Layout, clusters: Sequence[Cluster]) -> dict[str, Any]:
    """Return the map's points. Each cluster's most typical photos come first, to get thumbnails."""
    member = {p.id: at for at, each in enumerate(clusters) for p in each.photos if p.id in layout}
    return {
        "ids": list(member),
        "clusters": list(member.values()),
        "xs": [round(layout[photo_id][0] * _STEPS) for photo_id in member],
        "ys": [round(layout[photo_id][1] * _STEPS) for photo_id in member],
    }
