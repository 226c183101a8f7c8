"""Columns of numbers that say which row this is, or when, and measure nothing.

A table is often sorted by class, so modelling one of them gives a falsely high accuracy.
"""

import re

import numpy as np

from ..stats.arrays import Floats
from .labels import in_words
from .table import GLANCE, Column, Table

ROWS_TO_STUDY = 100_000

_UNITS = "case|subject|patient|participant|respondent|record|sample|serial"
_ID_NAME = re.compile(
    r"(?i:unnamed: 0|#|x?\.\.\.1|no\.?|nr\.?|index|obs|row[ _.]?(names?|number|no\.?)?"
    rf"|({_UNITS})[ _.]?(number|num|no\.?|nr\.?|#|code|key)"
    r"|(.*[ _.])?id)|.*[a-z]I[dD]"
)
# These could name a measurement or a category too, so the numbers must rise as well.
_ID_HINT = re.compile(
    rf"({_UNITS}|person|customer|client|student|employee|animal|specimen|account|order|invoice"
    r"|ticket|entry)( (number|num))?|(.* )?(code|key|ref|reference|identifier|no|nr)|number|mrn"
)
_DATE_NAME = re.compile(r"\b(date|datetime|timestamp|datum|fecha|dob)\b")
_EVENT_NAME = re.compile(
    r"\b(day|when|visit|collected|created|recorded|sampled|enrolled|admitted|admission"
    r"|discharged?|born|diagnosed|registered|joined|hired|submitted|updated|opened|closed)\b"
)
_TIME_NAME = re.compile(r"\b(time|start|started|end|ended|seen|onset|zeit)\b")  # Or a duration.
_TIME_UNIT = re.compile(r"\b([mnuµ]?s|secs?|seconds|mins?|minutes|h|hrs?|hours)\b")
_MEASUREMENT_NAME = re.compile(
    r"\b(per|salary|wages?|income|pay|price|costs?|fees?|charges?|amount|revenue|sales|profit"
    r"|balance|spend|dose|dosage|concentration|steps|calories|age|weight|mass|height|length"
    r"|width|depth|distance|mileage|area|volume|speed|temperature|pressure|duration|score|rate"
    r"|population|mg|kg|ml|mm|cm|km|usd|eur|gbp)\b(?!.*\b(number|no|nr|code|rank|order)$)"
)
# From 1927 to 2064 as Excel counts days, as yyyymmdd, and in Unix seconds and milliseconds.
_DATE_RANGES = ((1e4, 6e4), (19_000_101, 21_001_231), (5e8, 4e9), (5e11, 4e12))
_RECENT_DAYS = 40_000, 48_000  # From 2009 to 2031.
_MODERN_DAYS = 29_000, 55_000  # From 1979 to 2050.


def identifies_rows(table: Table, column: Column) -> bool:
    """Whether the column holds IDs, case numbers or dates. A table's only numbers are data."""
    if len(table) < 3 or not column.is_numeric or len(table.columns) < 2:
        return False
    name = in_words(column.name)
    values = column.numbers[:ROWS_TO_STUDY]
    if column.is_whole and is_named_id(table, column) and _has_many_values(values):
        return True
    if _MEASUREMENT_NAME.search(name) and not _DATE_NAME.search(name):
        return False
    if not column.is_whole:
        return _is_named_date(name, values)
    values = values[~np.isnan(values)]
    if len(values) < 3 or not any(c.is_numeric for c in table.columns if c is not column):
        return False
    if _ID_HINT.fullmatch(name) and (np.diff(values) >= 0).all() and _has_many_values(values):
        return True
    return (
        _is_named_date(name, values)
        or _are_dates_in_order(values, _RECENT_DAYS)
        or _are_dealt_out(values)
    )


def is_named_id(table: Table, column: Column) -> bool:
    headless = column.name == "Column 1" and "Column 2" not in table
    return headless or bool(_ID_NAME.fullmatch(column.name))


def _has_many_values(values: Floats) -> bool:
    """With fewer it may be a category."""
    values = values[~np.isnan(values)]
    return len(np.unique(values)) > min(len(values) / 2, 20)


def _is_named_date(name: str, values: Floats) -> bool:
    says_date = _DATE_NAME.search(name) or _EVENT_NAME.search(name)
    if not (says_date or _TIME_NAME.search(name)) or not len(values := values[~np.isnan(values)]):
        return False
    low, high = np.quantile(values, [0.05, 0.95])
    # A duration is often as large as days, and a time with a unit is measured.
    ranges = _DATE_RANGES if says_date else () if _TIME_UNIT.search(name) else _DATE_RANGES[1:]
    is_in_range = any(first <= low and high <= last for first, last in ranges)
    return is_in_range or _are_dates_in_order(values, _MODERN_DAYS)


def _are_dates_in_order(values: Floats, days: tuple[int, int]) -> bool:
    """A sorted measurement of this size would vary by more than a few years' worth."""
    first, last = sorted((values[0], values[-1]))
    if len(values) < 10 or not days[0] <= first < last <= min(days[1], first + 1_500):
        return False
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())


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
