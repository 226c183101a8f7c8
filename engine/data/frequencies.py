"""Telling a frequency table from a table with a measurement that is called "count"."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from .identifiers import is_named_id
from .labels import in_words
from .table import Column, Table

_FREQUENCY = (
    r"(abs(olute)? |observed )?(freq|frequency|frequencies|häufigkeit|effectifs?|frecuencia)"
)
_COUNT = rf"{_FREQUENCY}|counts?|cnt|n|f|number|num|cases|tally|total|anzahl|(number|no|n) of \w+"
_TIME = r"\b(time|date|hour|day|week|month|year|minute|second|plot|site|sample|trial)s?\b"


class CountColumn(NamedTuple):
    """A column that says how often each row occurs, plainly or only perhaps."""

    name: str
    is_plain: bool


def find_count_column(table: Table) -> CountColumn | None:
    """In a frequency table the other columns are a grid, and each cell of it comes up once."""
    for column in reversed(table.columns):
        name = in_words(column.name)
        if re.fullmatch(_COUNT, name) and column.is_whole and np.nanmin(column.numbers) >= 0:
            others = [c for c in table.columns if c is not column and not _follows(c, column)]
            is_frequency = bool(re.fullmatch(_FREQUENCY, name))
            if (is_plain := _is_a_grid(table, others, is_frequency)) is not None:
                return CountColumn(column.name, is_plain)
    return None


def derived_from_counts(table: Table, name: str) -> list[str]:
    return [c.name for c in table.columns if c.name != name and _follows(c, table[name])]


def _follows(column: Column, counts: Column) -> bool:
    """Whether it is the percentage, the share or the running total of the counts."""
    if not column.is_numeric or len(counts.cells) < 4:
        return False
    values, own = np.nan_to_num(column.numbers), np.nan_to_num(counts.numbers)
    return any(
        np.allclose(values, basis * values.max() / max(basis.max(), 1), rtol=0, atol=0.012 * top)
        for basis in (own, np.cumsum(own))
        if (top := values.max()) > 0 and np.ptp(own) > own.max() / 2
    )


def _is_a_grid(table: Table, others: Sequence[Column], is_frequency: bool) -> bool | None:
    """True if it plainly is, False if that is in doubt, and None if it is not."""
    rows = len(table)
    ids = [c for c in others if is_named_id(table, c) and c.cells.n_unique() == rows]
    keys = [column for column in others if column not in ids]
    if not keys or pl.DataFrame({c.name: c.cells for c in keys}).is_duplicated().any():
        return None
    sizes = [column.cells.n_unique() for column in keys]
    if any(size == rows > 2 and not c.is_numeric for c, size in zip(keys, sizes, strict=True)):
        return None  # The rows have names.
    filled = rows / math.prod(max(_places(c), size) for c, size in zip(keys, sizes, strict=True))
    names_time = any(re.search(_TIME, in_words(column.name)) for column in keys)
    if filled >= 0.5 and rows >= 4:
        return is_frequency or not names_time
    if max(sizes) > 0.6 * rows:
        return False if is_frequency and filled > 0.1 else None
    # Rows that were each observed on their own would sometimes be alike.
    alike = math.prod(float((c.cells.unique_counts() / rows).pow(2).sum()) for c in keys)
    expected_pairs = alike * rows * (rows - 1) / 2
    if is_frequency or expected_pairs >= 4:
        return is_frequency or not names_time
    return False if expected_pairs > 1 else None


def _places(column: Column) -> float:
    """How many values a column of numbers could take, in its range and at its finest step."""
    values = np.unique(column.numbers[~np.isnan(column.numbers)])
    if len(values) <= 10 or not column.is_numeric:
        return len(values)
    gaps = np.sort(np.diff(values))
    step = np.quantile(gaps, 0.1, method="lower")
    for place in (-2, -1):  # A code for no answer, or a wild value, is only one more place.
        if gaps[place] > gaps[:place].sum():
            gaps[place:] = step
    return round(float(gaps.sum() / step), 6) + 1
