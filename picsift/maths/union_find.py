"""A union-find structure over row numbers."""


class RowSets:
    """Disjoint sets of rows, each represented by its lowest row, which SciPy's cannot promise."""

    def __init__(self, count: int) -> None:
        self._parents = list(range(count))

    def first(self, row: int) -> int:
        parents = self._parents
        while parents[row] != row:
            parents[row] = parents[parents[row]]  # shorten the path for next time
            row = parents[row]
        return row

    def join(self, one: int, other: int) -> None:
        low, high = sorted((self.first(one), self.first(other)))
        self._parents[high] = low

    def groups(self) -> list[list[int]]:
        """Return the sets of two or more rows, all in ascending order."""
        found: dict[int, list[int]] = {}
        for row, parent in enumerate(self._parents):
            if row != parent:
                first = self.first(row)
                found.setdefault(first, [first]).append(row)
        return sorted(found.values())
