"""Columns of numbers that say which row this is, or when, and measure nothing.

A table is often sorted by class, so modelling one of them gives a falsely high accuracy.
"""

import re

import numpy as np

from ..stats.arrays import Floats
from .labels import in_words
from .table import GLANCE, Column, Table

ROWS_TO_STUDY = 100_000

_ID_NAME = re.compile(
    r"(?i:unnamed: 0|#|x?\.\.\.1|no\.?|nr\.?|index|obs|row[ _.]?(names?|number|no\.?)?"
    r"|(case|subject|patient|participant|respondent|record|sample|serial)"
    r"[ _.]?(number|no\.?|nr\.?|#)"
    r"|(.*[ _.])?id)|.*[a-z]I[dD]"
)
_DATE_NAME = re.compile(
    r"\b(date|datetime|timestamp|datum|fecha|dob|day|when|visit|collected|created|recorded"
    r"|sampled|enrolled)\b"
)
# From 1927 to 2064 as Excel counts days, as yyyymmdd, and in Unix seconds and milliseconds.
_DATE_RANGES = ((1e4, 6e4), (19_000_101, 21_001_231), (5e8, 4e9), (5e11, 4e12))
_RECENT_DAYS = 40_000, 48_000  # From 2009 to 2031.


def identifies_rows(table: Table, column: Column) -> bool:
    """Whether the column holds IDs, case numbers or dates. A table's only numbers are data."""
    if len(table) < 3 or not column.is_numeric or len(table.columns) < 2:
        return False
    if not column.is_whole:
        return _is_named_date(column)
    values = column.numbers[:ROWS_TO_STUDY]
    values = values[~np.isnan(values)]
    if is_named_id(table, column):
        distinct = len(np.unique(values))
        if distinct > min(len(values) / 2, 20):  # With fewer it may be a category.
            return True
    if len(values) < 3 or not any(c.is_numeric for c in table.columns if c is not column):
        return False
    return _is_named_date(column) or _are_dates_in_order(values) or _are_dealt_out(values)


def is_named_id(table: Table, column: Column) -> bool:
    headless = column.name == "Column 1" and "Column 2" not in table
    return headless or bool(_ID_NAME.fullmatch(column.name))


def _is_named_date(column: Column) -> bool:
    if not _DATE_NAME.search(in_words(column.name)):
        return False
    low, high = np.nanquantile(column.numbers[:ROWS_TO_STUDY], [0.05, 0.95])
    return any(first <= low and high <= last for first, last in _DATE_RANGES)


def _are_dates_in_order(values: Floats) -> bool:
    """A sorted measurement of this size would vary by more than a few years' worth."""
    first, last = values[0], values[-1]
    is_recent = _RECENT_DAYS[0] <= first < last <= min(_RECENT_DAYS[1], first + 1_500)
    return bool(len(values) >= 10 and is_recent and (np.diff(values) >= 0).all())


def _are_dealt_out(values: Floats) -> bool:
    """Case numbers fill their range without ties. Measurements as dense as that would tie."""
    if values[0] in (0, 1) and (np.diff(values) == 1).all():
        return True
    if len(values) < 8 or len(np.unique(values[:GLANCE])) < 0.85 * len(values[:GLANCE]):
        return False
    steps = np.diff(np.sort(values))
    ties = np.count_nonzero(steps == 0)
    if np.mean(steps == np.median(steps)) >= 0.8:
        return True
    unit = np.gcd.reduce(np.minimum(steps, 2**53).astype(np.int64))
    places = steps.sum() / unit + 1
    # Draws from an even spread tie the least, so this is a floor for any measurement.
    expected_ties = len(values) + places * np.expm1(len(values) * np.log1p(-1 / places))
    return bool(len(values) >= 0.6 * places and 4 * ties <= expected_ties - 7)
