"""Grids of cells that have types, as a sheet's do: a number stays the number that it is."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

import polars as pl

from engine import progress
from engine.files.reading.cells import EMPTY_ROW, PADDING, less_padding
from engine.files.reading.grid import Block, Grid
from engine.files.reading.layout import LINES_TO_STUDY, Layout
from engine.messages import Notes

BLOCK = 500_000  # Cells converted at a time.
LARGE = 5_000_000  # Cells.

_NUMBERS = {float, int}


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
    cells, is_number = [], []
    for place, column in enumerate(zip(*rows, strict=True)):
        # Most cells are fractions, which are quicker without the call.
        shown = [repr(c) if type(c) is float and c % 1 else _shown(c) or None for c in column]
        cells.append(pl.Series(str(place), shown, pl.String))
        is_number.append(pl.Series(str(place), [type(c) in _NUMBERS for c in column], pl.Boolean))
    return Block(pl.DataFrame(cells), pl.DataFrame(is_number))


def _shown(cell: object) -> str:
    """As a table holds it. A number has all its digits, and a whole one has no decimal point."""
    if isinstance(cell, float):
        return str(int(Decimal(str(cell)))) if cell.is_integer() and abs(cell) < 1e21 else str(cell)
    text = str(getattr(cell, "value", cell))  # An error's value is its text: #N/A.
    return text.strip(PADDING).replace("\r\n", "\n").replace("\r", "\n")
