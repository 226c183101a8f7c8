"""Small changes to a long series that share its memory, so that a step of undo costs little."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ..stats.arrays import Flags

FEWEST_CELLS = 10_000  # A shorter series is simply copied.
MOST_PIECES = 400  # More would slow everything that reads the series.


def _is_worth_sharing(cells: pl.Series, pieces: int) -> bool:
    return len(cells) >= FEWEST_CELLS and cells.n_chunks() + pieces <= MOST_PIECES


def kept(cells: pl.Series, wanted: Flags) -> pl.Series:
    edges = np.flatnonzero(np.diff(wanted, prepend=False, append=False))
    if not len(edges) or not _is_worth_sharing(cells, len(edges) // 2):
        return cells.filter(pl.Series(wanted)).rechunk()
    runs = edges.reshape(-1, 2).tolist()
    return pl.concat([cells[start:stop] for start, stop in runs], rechunk=False)


def written(cells: pl.Series, rows: Sequence[int], values: pl.Series) -> pl.Series:
    """With these values in these rows."""
    if not _is_worth_sharing(cells, 2 * len(rows)):
        return cells.rechunk().clone().scatter(list(rows), values)
    pieces, start = [], 0
    for row, place in sorted({row: place for place, row in enumerate(rows)}.items()):
        pieces += [cells[start:row], values[place : place + 1]]
        start = row + 1
    return pl.concat([*pieces, cells[start:]], rechunk=False).alias(cells.name)
