"""Files that name their columns and give each a type, so that nothing has to be worked out."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from ... import progress
from ...data.spelling import AS_READ
from ...data.table import Table
from ...messages import InputError, listed
from .cells import PADDING
from .columns import name_columns
from .grid import Frame
from .header import tidy_name
from .layout import MOST_COLUMNS, MOST_ROWS
from .origins import TableOrigin
from .surveys import with_bookkeeping

MOST_CELLS = 500_000_000
SHORT = 100_000  # Rows.


def has_suffix(origin: TableOrigin, *suffixes: str) -> bool:
    return isinstance(origin, Path) and origin.suffix.lower() in suffixes


def check_shape(rows: int, columns: int) -> None:
    """A small file can unpack to any size, so this also comes before its rows are read."""
    for size, most, what in (
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (rows * columns, MOST_CELLS, "cells"),
    ):
        if size > most:
            raise InputError(f"It has more than the limit of {most:,} {what}.")


def table_from(name: str, frame: Frame) -> Table:
    usable = [one for one in frame.columns if not one.dtype.is_nested() and one.dtype != pl.Binary]
    if not usable or not len(usable[0]):
        raise InputError("It has no rows.")
    check_shape(len(usable[0]), len(usable))
    titles = [tidy_name(one.name) or f"Column {place + 1}" for place, one in enumerate(usable)]
    columns, notes = name_columns(list(map(_cells, usable)), [AS_READ] * len(usable), titles)
    renamed = {one.name: column.name for one, column in zip(usable, columns, strict=True)}
    if others := [one.name for one in frame.columns if one.name not in renamed]:
        notes += (f"Columns of lists, records or bytes are not read: {listed(others)}.",)
    dates = [one.name for one in usable if one.dtype in (pl.Date, pl.Datetime, pl.Time)]
    declared = replace(
        frame.declared,
        aside=frozenset(renamed[one] for one in (*frame.declared.aside, *dates) if one in renamed),
        categories=frozenset(renamed[one] for one in frame.declared.categories),
    )
    return with_bookkeeping(Table(name, columns, frame.notes + notes, declared=declared))


def _cells(values: pl.Series) -> pl.Series:
    """As a `Column` holds them. Whole numbers may be labels, so they have no decimal point."""
    progress.report()
    values = values.alias("cells")  # Polars takes a name such as ^a$ for a pattern.
    if values.dtype == pl.Duration:
        values = values.dt.total_seconds(fractional=True)
    elif values.dtype == pl.Datetime:
        values = values.dt.to_string("%F %T%.f")
    elif values.dtype == pl.Float32 and len(values) <= SHORT:
        values = values.cast(pl.String).cast(pl.Float64)  # 5.1, not 5.099999904632568.
    if not values.dtype.is_numeric():
        return values.cast(pl.String).str.strip_chars(PADDING).replace("", None)
    if values.dtype.is_integer():
        whole = values.cast(pl.Int64, strict=False)
        return whole if whole.null_count() == values.null_count() else values.cast(pl.String)
    values = values.cast(pl.Float64).fill_nan(None).rechunk()
    parts = (values.head(1_000), values)
    is_whole = all(((part == part.floor()) & (part.abs() < 2.0**53)).all() for part in parts)
    return values.cast(pl.Int64) if is_whole else values
