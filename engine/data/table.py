"""Tables. Cells keep the text that they were given; numbers are read from it on demand."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np
import polars as pl

from ..cached import cached_property, forget
from ..messages import InputError, Notes, listed, quoted
from ..stats.arrays import Flags, Floats, Ints, spread_out
from . import splicing
from .levels import ERRORS, MISSING, Levels, find_levels
from .spelling import AS_READ, Spelling

LARGEST_NUMBER = 1e100  # Its square, summed over any table, still fits a float64.
MOST_LEVELS = 10_000
GLANCE = 2_000  # Rows that are enough to rule a guess out.

# Lower-cased. In a text column most of these could be real values, so they apply to numbers only.
MISSING_NUMBERS = (
    *("?", "na", "n/a", "n.a.", "nan", "null", "none", "nil", "missing", "unknown", "<na>"),
    *("n.a", "n.d.", "nd", "#na", "\\n", ".", "..", "-", "--", "---", "–", "—"),
    *(error.lower() for error in ERRORS),
)
# A measurement beyond an instrument's range: <0.5, <LOD or BDL.
BOUND = (
    r"(?i)^(?:[<>≤≥]=?\s*(?:[-+−]?[0-9.,]+(?:e[-+]?[0-9]+)?|[lu]?lo[dqr]|m?dl|ql|rl)"
    r"|b[dq]l|blo?[dq]|alo?q)$"
)
# Those that are never a real value beside numbered classes, or beside yes and no.
NOT_GIVEN = ("nan", "null", "n/a", "<na>", *(error.lower() for error in ERRORS))


@dataclass(frozen=True)
class Markers:
    """The cells that stand in for a value. A stored table keeps those that it was read with."""

    errors: tuple[str, ...] = ERRORS
    missing_numbers: tuple[str, ...] = MISSING_NUMBERS
    not_given: tuple[str, ...] = NOT_GIVEN
    bound: str = BOUND


def score_columns(names: Sequence[str]) -> tuple[str, ...]:
    """Those that Covary added, if this is a file that it scored. They give the label away."""
    if "predicted" not in names or "atypical" not in names:
        return ()
    last = names.index("atypical")
    functions = takewhile(lambda pair: pair[1] == f"LD{pair[0]}", enumerate(names[last + 1 :], 1))
    return (*names[names.index("predicted") : last + 1], *(name for _, name in functions))


@dataclass(frozen=True, eq=False)
class Column:
    """The cells under one name."""

    name: str
    cells: pl.Series  # Text, or Float64 or Int64 to save memory. Null is empty.
    spelling: Spelling = AS_READ
    markers: Markers = Markers()

    @property
    def text(self) -> pl.Series:
        return self.spelling.digits(self.cells)

    @cached_property
    def numbers(self) -> Floats:
        """NaN wherever a cell is not a usable number."""
        values: Floats = self.cells.cast(pl.Float64, strict=False).to_numpy()
        unusable = (values > LARGEST_NUMBER) | (values < -LARGEST_NUMBER)
        return np.where(unusable, np.nan, values) if unusable.any() else values

    @cached_property
    def gaps(self) -> Ints:
        return np.flatnonzero(np.isnan(self.numbers))

    @cached_property
    def strays(self) -> Ints:
        """The rows that hold neither a number nor a way of writing "missing"."""
        if not len(self.gaps):
            return self.gaps
        others = self.cells.gather(self.gaps).cast(pl.String).str.to_lowercase()
        is_stray = ~others.is_in(self.markers.missing_numbers)
        return np.asarray(self.gaps[is_stray.fill_null(False).to_numpy()])

    @cached_property
    def is_plainly_text(self) -> bool:
        """Seen from a sample, which spares reading every cell of a long column as a number."""
        if len(self.cells) <= GLANCE:
            return False
        rows = spread_out(len(self.cells), GLANCE)
        sample = Column(self.name, self.cells.gather(rows), markers=self.markers)
        cells = sample.text.gather(sample.strays)
        return len(cells) - cells.str.contains(self.markers.bound).sum() > 0.9 * GLANCE

    @property
    def holds_text(self) -> bool:
        """A column with nothing in it is neither text nor numeric."""
        return self.is_plainly_text or (not self.is_numeric and len(self.strays) > 0)

    @cached_property
    def is_numeric(self) -> bool:
        if self.is_plainly_text:
            return False
        numbers = len(self.cells) - len(self.gaps)
        if not numbers or numbers >= len(self.strays):
            return numbers > 0
        bounds = self.text.gather(self.strays).str.contains(self.markers.bound).sum()
        return numbers + bounds >= len(self.strays) - bounds

    @cached_property
    def is_whole(self) -> bool:
        return self.is_numeric and not any(
            (np.abs(part - np.rint(part)) > 0).any()
            for part in (self.numbers[:GLANCE], self.numbers)
        )

    @cached_property
    def levels(self) -> Levels | None:
        """The distinct values, with "?" and "NA" among them. None if there are too many."""
        if self.cells.head(2 * MOST_LEVELS).n_unique() > MOST_LEVELS:
            return None
        return find_levels(self.text, MOST_LEVELS)

    def values(self, most: int) -> tuple[str, ...] | None:
        """The distinct values that are not missing, or None if there are more than `most`."""
        if self.cells.head(GLANCE).n_unique() > 10 * most or self.levels is None:
            return None
        names = self.levels.names
        if self.is_numeric:
            parsed = Column(self.name, pl.Series(names, dtype=pl.String)).numbers
            found = tuple(
                name for name, number in zip(names, parsed, strict=True) if number == number
            )
        else:
            found = tuple(name for name in names if name not in MISSING + self.markers.errors)
        return found if len(found) <= most else None


@dataclass(frozen=True)
class Declared:
    """What a file says of its columns' roles. It only guides the first choice of settings."""

    label: str | None = None
    aside: frozenset[str] = frozenset()  # Dates, metadata and a survey's bookkeeping.
    categories: frozenset[str] = frozenset()  # Even if they are written as numbers.


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns of equal length."""

    name: str
    columns: tuple[Column, ...]
    notes: Notes = ()
    ids: pl.Series | None = None  # Ascending, and kept through edits. None counts from 0.
    declared: Declared = Declared()
    separator: str | None = None  # Between its cells, if it was read from text.

    @staticmethod
    def of(name: str, cells: Mapping[str, Sequence[str | None] | pl.Series]) -> "Table":
        def series(values: Sequence[str | None] | pl.Series) -> pl.Series:
            if isinstance(values, pl.Series):
                return values
            return pl.Series([value or None for value in values], dtype=pl.String)

        return Table(name, tuple(Column(key, series(values)) for key, values in cells.items()))

    def __len__(self) -> int:
        return len(self.columns[0].cells) if self.columns else 0

    def __contains__(self, name: object) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Column:
        self.require([name])
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def row_ids(self) -> Ints:
        return np.arange(len(self)) if self.ids is None else self.ids.to_numpy()

    def rows_with(self, ids: Ints) -> Ints:
        """Where those of these rows stand that the table still has."""
        if self.ids is None:
            return ids[ids < len(self)]
        return np.flatnonzero(np.isin(self.row_ids, ids, kind="table"))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._by_name)

    @cached_property
    def writes_missing_as_na(self) -> bool:
        return any(
            column.is_numeric and (column.cells.gather(column.gaps).cast(pl.String) == "NA").any()
            for column in self.columns
        )

    @cached_property
    def score_columns(self) -> tuple[str, ...]:
        return score_columns(self.names)

    def measures(self, name: str) -> bool:
        """Whether the column holds numbers that are not declared to be codes."""
        return name not in self.declared.categories and self[name].is_numeric

    def require(self, names: Sequence[str]) -> None:
        if absent := [name for name in names if name not in self]:
            raise InputError(
                f"{quoted(self.name)} has no column {listed(absent)}. "
                f"Its columns are {listed(self.names, 20)}."
            )

    def frame(self) -> pl.DataFrame:
        return pl.DataFrame({column.name: column.cells for column in self.columns})

    def with_cells(self, rows: Sequence[int], cells: Mapping[str, Sequence[str]]) -> "Table":
        """Write cells by column. Rows past the end are added."""
        added = max(max(rows, default=-1) + 1 - len(self), 0)

        def written(column: Column) -> Column:
            if column.name not in cells and not added:
                return column
            series = column.cells.extend_constant(None, added)
            spelling = column.spelling
            if column.name in cells:
                spelling = spelling.without(rows)
                new = pl.Series([cell or None for cell in cells[column.name]], dtype=pl.String)
                fitting = new.cast(series.dtype, strict=False)  # A column of floats may stay one.
                if fitting.null_count() > new.null_count():
                    series, fitting = column.text.extend_constant(None, added), new
                series = splicing.written(series, rows, fitting)
            return replace(column, cells=series, spelling=spelling)

        ids = self.ids
        if ids is not None and added:
            ids = pl.concat(
                [ids, pl.Series((ids[-1] + 1 if len(ids) else 0) + np.arange(added))], rechunk=False
            )
        return replace(self, columns=tuple(map(written, self.columns)), ids=ids)

    def keeping(self, rows: Flags) -> "Table":
        kept = (
            replace(c, cells=splicing.kept(c.cells, rows), spelling=c.spelling.keeping(rows))
            for c in self.columns
        )
        ids = pl.Series(self.row_ids) if self.ids is None else self.ids
        return replace(self, columns=tuple(kept), ids=splicing.kept(ids, rows))

    def forget_derived(self, in_use: Container[Column]) -> None:
        """Free what can be worked out again, for a table that is only kept for undo."""
        for part in (self, *(column for column in self.columns if column not in in_use)):
            forget(part)
