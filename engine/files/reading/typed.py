"""Grids of cells that have types, as a sheet's do: a number stays the number that it is."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import chain

import polars as pl

from ... import progress
from ...messages import Notes
from .cells import EMPTY_ROW, PADDING, less_padding
from .grid import Block, Grid
from .layout import LINES_TO_STUDY, Layout

BLOCK = 500_000  # Cells converted at a time.
LARGE = 5_000_000  # Cells.


def typed_grid(rows: Sequence[Sequence[object]], layout: Layout, notes: Notes = ()) -> Grid:
    """The rows are equally long, and an empty cell is an empty string."""

    def blocks(start: int, width: int, marks_empty: bool) -> Iterator[Block]:
        body, step = rows[start:], max(BLOCK // width, LINES_TO_STUDY)
        if marks_empty:
            is_empty = pl.Series([row.count("") == width for row in body], dtype=pl.Boolean)
            marked, mark = less_padding(is_empty), [EMPTY_ROW] + [""] * (width - 1)
            body = [mark if is_marked else row for row, is_marked in zip(body, marked, strict=True)]
        for done in range(0, len(body) or 1, step):
            progress.report(done / len(rows))
            yield _block(body[done : done + step] or [[""] * width])

    first_rows = [list(map(_shown, row)) for row in rows[:LINES_TO_STUDY]]
    return Grid(layout, first_rows, blocks, sum(map(len, rows)) > LARGE, notes)


def _block(rows: Sequence[Sequence[object]]) -> Block:
    cells, height = list(chain.from_iterable(zip(*rows, strict=True))), len(rows)
    numbers = pl.Series([c if isinstance(c, float) else None for c in cells], dtype=pl.Float64)
    # Polars writes a number of ordinary size just as `_shown` does, and far more quickly.
    others = (~numbers.abs().is_between(1e-4, 1e9)).fill_null(True).arg_true()
    shown = pl.Series([_shown(cells[at]) or None for at in others.to_list()], dtype=pl.String)

    def as_columns(stacked: pl.Series) -> pl.DataFrame:
        places = range(len(rows[0]))
        return pl.DataFrame({str(at): stacked.slice(at * height, height) for at in places})

    text = numbers.cast(pl.String).str.strip_suffix(".0").scatter(others, shown)
    return Block(as_columns(text), as_columns(numbers.is_not_null()))


def _shown(cell: object) -> str:
    """As a table holds it. A number has all its digits, and a whole one has no decimal point."""
    if isinstance(cell, float):
        return str(int(Decimal(str(cell)))) if cell.is_integer() and abs(cell) < 1e21 else str(cell)
    text = str(getattr(cell, "value", cell))  # An error's value is its text: #N/A.
    return text.strip(PADDING).replace("\r\n", "\n").replace("\r", "\n")
