"""Conditions on a column's cells, by which rows are filtered."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..messages import InputError, counted, listed, quoted
from ..stats.arrays import Flags
from .levels import ERRORS, MISSING, spelling_key
from .limits import bounds_in
from .table import MOST_LEVELS, Column

Test = Literal["<", "≤", "=", "≠", "≥", ">", "is one of", "contains", "is empty", "is not empty"]

COMPARISONS: dict[Test, np.ufunc] = {
    "<": np.less,
    "≤": np.less_equal,
    "=": np.equal,
    "≠": np.not_equal,
    "≥": np.greater_equal,
    ">": np.greater,
}
EMPTY = ""  # Among the values of "is one of".
MOST_TICKED = 200


@dataclass(frozen=True)
class Condition:
    """What a row's cell must be for the row to be used. An unknown value meets no comparison."""

    column: str
    test: Test
    number: float = 0.0  # To compare with.
    values: tuple[str, ...] = ()  # Those ticked, or the text to contain.
    codes: tuple[float, ...] = ()  # The numbers that mean "no answer", and so count as empty.

    def in_words(self, name: str) -> str:
        if self.test in COMPARISONS:
            return f"{name} {self.test} {self.number:.15g}"
        if self.test == "is one of":
            shown = [value or "empty" for value in self.values[:3]]
            more = [counted(len(self.values) - 3, "other")] * (len(self.values) > 3)
            return f"{name} is {' or '.join(shown + more)}"
        return f"{name} {self.test} {listed(self.values)}".strip()

    def met_by(self, column: Column) -> Flags:
        if self.test in COMPARISONS:
            return self._compared(column)
        if self.test == "is one of":
            return self._among(column)
        if self.test == "contains":
            text = column.text.str.to_lowercase()
            found = text.str.contains("".join(self.values).lower(), literal=True)
            return np.asarray(found.fill_null(False).to_numpy())
        return np.asarray(self._empty(column) == (self.test == "is empty"))

    def _compared(self, column: Column) -> Flags:
        values = column.numbers
        met: Flags = COMPARISONS[self.test](values, self.number) & ~np.isnan(values)
        if self.codes and self.test != "=":
            met &= ~np.isin(values, self.codes)
        if len(column.strays):  # "<0.5" meets whatever every value below 0.5 would meet.
            bounds = bounds_in(column)
            ends = np.fmin.reduce(values), np.fmax.reduce(values)
            in_words = np.take(ends, bounds.sides > 0)
            limits = np.where(np.isnan(bounds.limits), in_words, bounds.limits)
            is_settled = bounds.sides * (limits - self.number) >= 0
            met[bounds.rows] = is_settled & COMPARISONS[self.test](bounds.sides, 0)
        return met

    def _among(self, column: Column) -> Flags:
        if (levels := column.levels) is None:
            raise InputError(f"{quoted(column.name)} has more than {MOST_LEVELS:,} values to tick.")
        keys = set(map(spelling_key, self.values))
        ticked = np.array([spelling_key(name) in keys for name in (*levels.names, EMPTY)])
        return ticked[levels.codes]

    def _empty(self, column: Column) -> Flags:
        if column.holds_text:
            return np.asarray(column.text.is_in(MISSING + ERRORS).fill_null(True).to_numpy())
        empty = np.isnan(column.numbers) | np.isin(column.numbers, self.codes)
        empty[bounds_in(column).rows] = False
        return empty


def values_to_tick(column: Column) -> tuple[str, ...]:
    """None, if they are too many for a list."""
    if column.values(MOST_TICKED) is None or column.levels is None:
        return ()
    return column.levels.names + (EMPTY,) * column.cells.has_nulls()


def tests_for(column: Column) -> tuple[Test, ...]:
    """Those that suit the column, with the likeliest first."""
    ticks: tuple[Test, ...] = ("is one of",) if values_to_tick(column) else ()
    if not column.is_numeric:
        return *ticks, "contains", "is empty", "is not empty"
    if column.is_whole and column.values(5):
        return *ticks, *COMPARISONS, "is empty", "is not empty"
    return *COMPARISONS, *ticks, "is empty", "is not empty"
