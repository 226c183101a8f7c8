"""Scored rows as an Excel workbook: numbers as numbers, and all else as it was written."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from ... import progress
from ...data.table import Column
from ...messages import InputError, counted
from ..reading.workbooks import MOST_SHEET_CELLS
from .workbook import HEADER, LONGEST_TEXT, PROBABILITY, new_workbook, put, width_for

MOST_ROWS, MOST_COLUMNS = 1_048_575, 16_384  # Excel's, below a header.
CELLS_AT_A_TIME = 50_000
_IDENTIFIER = r"^(?:[-+]?0[0-9]|[-+]?[0-9]{16,}$)"  # Excel would drop its zeros or last digits.
_PLAIN_NUMBER = r"^-?[0-9.,]+(?:[eE][-+]?[0-9]+)?$"


def require_size(rows: int, columns: int) -> None:
    for size, most, noun in (
        (rows, MOST_ROWS, "row"),
        (columns, MOST_COLUMNS, "column"),
        (rows * columns, MOST_SHEET_CELLS, "cell"),
    ):
        if size > most:
            raise InputError(
                f"A workbook can hold {counted(most, noun)}, not {size:,}. Write a .csv instead."
            )


def write_rows(
    path: Path, own: Sequence[Column], added: Sequence[Column], measured: Collection[int]
) -> None:
    """`measured` has the places of the columns that the model reads as numbers."""
    columns = [*own, *added]
    parts = [_split(column, place in measured) for place, column in enumerate(columns)]
    rows, step = len(columns[0].cells), max(CELLS_AT_A_TIME // len(columns), 1)
    with new_workbook(path, row_by_row=True) as book:
        sheet, header = book.add_worksheet("Scored rows"), book.add_format(HEADER)
        decimals = book.add_format(PROBABILITY)
        styles = [None] * len(own) + [decimals if c.cells.dtype.is_float() else None for c in added]
        for place, (column, (_, text)) in enumerate(zip(columns, parts, strict=True)):
            sheet.set_column(place, place, width_for(column.name, *text.head(100).drop_nulls()) + 1)
            put(sheet, 0, place, column.name, header)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, rows, len(columns) - 1)
        for start in range(0, rows, step):
            progress.report(start / rows)
            block = [_cells(*(half.slice(start, step) for half in part)) for part in parts]
            for row, cells in enumerate(zip(*block, strict=True), start + 1):
                for place, cell in enumerate(cells):
                    if cell is not None:
                        put(sheet, row, place, cell, styles[place])


def _cells(values: pl.Series, text: pl.Series) -> list[str | float | None]:
    pairs = zip(values.to_list(), text.to_list(), strict=True)
    return [written if value is None else value for value, written in pairs]


def _split(column: Column, is_measured: bool) -> tuple[pl.Series, pl.Series]:
    """The cells that are values, and the text of the rest."""
    if column.cells.dtype == pl.Boolean:
        return column.cells, pl.Series(dtype=pl.String).clear(len(column.cells))
    text = column.spelling.applied(column.cells)
    if len(long := (text.str.len_chars() > LONGEST_TEXT).arg_true()):
        raise InputError(
            f"Row {long[0] + 1:,} has a cell longer than Excel's {LONGEST_TEXT:,} characters. "
            "Write a .csv instead."
        )
    numbers = column.numbers
    if not is_measured:
        is_text = not column.is_numeric or text.str.contains(_IDENTIFIER).any()
        # Such as (12) or +44 20 7946, which only a measurement's column is sure to mean as numbers.
        is_plain = text.str.contains(_PLAIN_NUMBER).fill_null(False).to_numpy()
        numbers = np.where(is_plain & (not is_text), numbers, np.nan)
    values = pl.Series(numbers, nan_to_null=True)
    return values, text.zip_with(values.is_null(), text.clear(len(text)))
