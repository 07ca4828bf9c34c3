"""Photos on a map of the world, gathered into as many clusters as a zoom level has room for.

Positions are projected by Web Mercator, and zoom levels are those of other web maps: the world is
256 pixels wide at level 0, and twice as wide at each level after it.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

import numpy as np
from numpy.typing import NDArray

from picsift.errors import InputError
from picsift.places.boxes import WORLD, Area, area_in

MAX_ZOOM = 18
MAX_CLUSTERS = 2000

_WORLD_PIXELS, _CELL_PIXELS = 256, 64
_MARKER_CELLS = 0.9  # the width of a cluster's marker, with a little room
_FINEST = _WORLD_PIXELS // _CELL_PIXELS << MAX_ZOOM  # cells around the world at `MAX_ZOOM`
_MERCATOR_LIMIT = 85.05
_DIGITS = Decimal("0.000001")
_SCREEN_PIXELS = 1024  # without a zoom level, the photos are fitted into this

_Floats = NDArray[np.float64]


@dataclass(frozen=True)
class PlaceCluster:
    """`Filter(area=area)` selects these `count` photos. `cover` is the id of the last added."""

    lat: float
    lon: float
    count: int
    area: str
    cover: int


class PlaceMap:
    """The positions of some photos, held in memory so that moving the map costs no query.

    `count` is their number. `bounds` is an area around them, or None without any.
    """

    def __init__(self, rows: Iterable[tuple[int, float, float]]) -> None:
        table = np.fromiter(rows, [("id", np.int64), ("lat", float), ("lon", float)])
        self._ids, self._lat, self._lon = (table[name].copy() for name in ("id", "lat", "lon"))
        self._column, self._row = _finest_cells(self._lat, self._lon)
        self.count = len(table)
        self.bounds = _bounds(self._lat, self._lon) if self.count else None

    def clusters(self, zoom: int | None = None, view: Area | str = WORLD) -> list[PlaceCluster]:
        """Return the clusters in and just around `view` at a zoom level, the largest first.

        `view` is "south,west,north,east". Without `zoom`, it is one at which all photos fit a
        screen.
        """
        view = area_in(str(view))
        zoom = self._fitting_zoom() if zoom is None else zoom
        if not 0 <= zoom <= MAX_ZOOM:
            raise InputError(f"The zoom level must be from 0 to {MAX_ZOOM}.")
        shift = MAX_ZOOM - zoom
        columns, rows = self._column >> shift, self._row >> shift
        # Whole cells are taken, so that a cluster stays the same while the map moves.
        (west, east), (south, north) = (
            edges >> shift for edges in _finest_cells(np.array(view[::2]), np.array(view[1::2]))
        )
        either = np.logical_and if view.west <= view.east else np.logical_or
        seen = np.flatnonzero(
            (rows >= north) & (rows <= south) & either(columns >= west, columns <= east)
        )
        keys = columns[seen].astype(np.int64) * _FINEST + rows[seen]
        cells = np.unique(keys)
        if len(cells) > MAX_CLUSTERS:
            raise InputError("That would be too many clusters: zoom out, or give a smaller view.")
        return self._joined(seen, np.searchsorted(cells, keys), len(cells), zoom)

    def _joined(
        self, seen: NDArray[np.intp], cell_of: NDArray[np.intp], cells: int, zoom: int
    ) -> list[PlaceCluster]:
        """Join the cells whose markers would overlap, as when a town lies on a cell's edge."""
        lat, lon = self._lat[seen], self._lon[seen]
        counts = np.bincount(cell_of, minlength=cells)
        centres = np.column_stack([np.bincount(cell_of, x, cells) / counts for x in (lat, lon)])
        low, high = np.full((2, cells), np.inf), np.full((2, cells), -np.inf)
        for axis, values in enumerate((lat, lon)):
            np.minimum.at(low[axis], cell_of, values)
            np.maximum.at(high[axis], cell_of, values)
        covers = np.zeros(cells, np.int64)
        np.maximum.at(covers, cell_of, self._ids[seen])

        x, y = (each / 2 ** (MAX_ZOOM - zoom) for each in _finest_cells(*centres.T))
        is_free, found = np.ones(cells, bool), []
        for seed in np.argsort(-counts, kind="stable"):
            if not is_free[seed]:
                continue
            apart = np.maximum(np.abs(x - x[seed]), np.abs(y - y[seed]))
            members = is_free & (apart < _MARKER_CELLS)
            least = low[:, members].min(1, keepdims=True)
            most = high[:, members].max(1, keepdims=True)
            # A cluster's area must hold no photo of another, or selecting it would show too many.
            if (~members & (low <= most).all(0) & (high >= least).all(0)).any():
                members = np.arange(cells) == seed
                least, most = low[:, [seed]], high[:, [seed]]
            is_free &= ~members
            low[:, members], high[:, members] = least, most
            area = _rounded_outwards(Area(*least.ravel(), *most.ravel()))
            north, east = centres[seed].round(6).tolist()
            count = int(counts[members].sum())
            found.append(PlaceCluster(north, east, count, str(area), int(covers[seed])))
        return sorted(found, key=lambda cluster: -cluster.count)

    def _fitting_zoom(self) -> int:
        if not self.count:
            return 0
        pixels = _CELL_PIXELS * max(int(np.ptp(self._column)), int(np.ptp(self._row)), 1)
        return int(np.clip(MAX_ZOOM + math.log2(_SCREEN_PIXELS / pixels), 0, MAX_ZOOM))


def _finest_cells(lat: _Floats, lon: _Floats) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Return each position's column from the west and row from the north, at `MAX_ZOOM`."""
    north = np.arcsinh(np.tan(np.radians(np.clip(lat, -_MERCATOR_LIMIT, _MERCATOR_LIMIT))))
    across = np.stack([lon / 360 + 0.5, 0.5 - north / (2 * np.pi)])
    columns, rows = np.clip(across * _FINEST, 0, _FINEST - 1).astype(np.int32)
    return columns, rows


def _bounds(lat: _Floats, lon: _Floats) -> Area:
    """Return the bounding area. It crosses the date line if that spans less than 180 degrees."""
    ordered = np.sort(lon)
    west, east = ordered[0], ordered[-1]
    for gap in np.flatnonzero(np.diff(ordered) > 180):
        west, east = ordered[gap + 1], ordered[gap]
    return _rounded_outwards(Area(lat.min(), west, lat.max(), east))


def _rounded_outwards(area: Area) -> Area:
    """Round an area outwards to about 10 cm, which keeps URLs short."""
    south, west = (float(Decimal(str(x)).quantize(_DIGITS, ROUND_FLOOR)) for x in area[:2])
    north, east = (float(Decimal(str(x)).quantize(_DIGITS, ROUND_CEILING)) for x in area[2:])
    return Area(south, west, north, east)
