"""Which of a table's rows a fit rests on, and how often each counts."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

from ..cached import cached_property
from ..jobs import job
from ..messages import InputError, counted, quoted, require_among
from ..stats.arrays import Flags, Floats, Ints
from .conditions import Condition
from .table import Column, Table

# "complete" is what a project of version 1 did: a row with a gap is left out of a covariance
# matrix, but is used by naive Bayes, and is validated on.
Missing = Literal["use", "drop", "complete"]

MOST_COUNTED = 1e15  # Whole numbers add exactly up to about here.


@dataclass(frozen=True)
class RowIds:
    """A set of `Table.row_ids` as one bit each, which is quick to compare on every frame."""

    bits: bytes = b""

    def __len__(self) -> int:
        return int.from_bytes(self.bits, "big").bit_count()

    def holds(self, ids: Ints) -> Flags:
        flags = np.unpackbits(np.frombuffer(self.bits + b"\0", np.uint8)).view(bool)
        return flags.take(ids, mode="clip")

    def marking(self, ids: Ints, held: bool) -> "RowIds":
        flags = self.holds(np.arange(max(8 * len(self.bits), ids.max(initial=0) + 1)))
        flags[ids] = held
        return RowIds(np.packbits(flags).tobytes().rstrip(b"\0"))


@dataclass(frozen=True, eq=False)
class LeftOut:
    """Why each of a table's rows is left out."""

    reasons: Ints  # 0 if it is not; else its first unmet condition, from 1; last, by hand.
    tally: tuple[int, ...]  # The rows with each of those numbers.

    @cached_property
    def flags(self) -> Flags:
        return self.reasons > 0

    @property
    def summary(self) -> str:
        return f"{sum(self.tally[1:]):,} of {counted(len(self.reasons), 'row')} left out"


@dataclass(frozen=True)
class RowChoice:
    """The user's choices about rows."""

    missing: Missing = "use"  # Rows with gaps.
    counts: str | None = None  # The column that says how many times each row occurs.
    conditions: tuple[Condition, ...] = ()  # A row is used if it meets them all.
    excluded: RowIds = RowIds()  # By hand.
    # The numbers that mean "no label". None leaves it to any that plainly do.
    label_codes: tuple[float, ...] | None = None

    @property
    def leaves_out(self) -> bool:
        return bool(self.conditions or self.excluded.bits)

    def __post_init__(self) -> None:
        if self.missing != "complete":  # Which is not offered.
            require_among("rule for gaps", self.missing, ("use", "drop"))

    def counts_in(self, table: Table) -> Floats | None:
        """For each row, and 0 for one that is left out. None if every row counts once."""
        out = find_left_out(table, self).flags if self.leaves_out else None
        if self.counts is None:
            return None if out is None or not out.any() else 1.0 - out
        column = table[self.counts]
        counts = np.nan_to_num(column.numbers)  # Tables of counts often leave a zero blank.
        wrong = np.union1d(column.strays, np.flatnonzero((counts < 0) | (counts % 1 > 0)))
        if out is not None:
            counts, wrong = np.where(out, 0, counts), wrong[~out[wrong]]
        if len(wrong):
            raise InputError(
                f"{quoted(column.name)} holds {quoted(column.text[int(wrong[0])])} in row "
                f"{wrong[0] + 1:,}, but a count is a whole number of rows."
            )
        if counts.sum() > MOST_COUNTED:
            raise InputError(f"{quoted(column.name)} counts more than {MOST_COUNTED:g} rows.")
        return counts


@job("Choosing the rows", lambda table, rows: 30 * len(table) * (1 + len(rows.conditions)))
def find_left_out(table: Table, rows: RowChoice) -> LeftOut:
    count = len(rows.conditions)
    reasons = rows.excluded.holds(table.row_ids) * np.int16(count + 1)
    for place, condition in reversed(list(enumerate(rows.conditions, 1))):
        reasons[~condition.met_by(table[condition.column])] = place
    return LeftOut(reasons, tuple(np.bincount(reasons, minlength=count + 2).tolist()))


@job("Choosing the rows", lambda table, _: len(table.columns) * (1e4 + 10 * len(table)))
def blanked(table: Table, left_out: LeftOut) -> Table:
    """With those rows empty, so that nothing is learnt from them and the rest keep their places."""
    if not left_out.flags.any():
        return table
    if not left_out.tally[0]:
        raise InputError("Every row is left out. Remove a filter, or include some rows again.")
    kept = pl.Series(~left_out.flags)
    cells = table.frame().select(pl.when(kept).then(pl.all()))
    columns = (
        Column(column.name, own, column.spelling.only(~left_out.flags))
        for column, own in zip(table.columns, cells, strict=True)
    )
    return replace(table, columns=tuple(columns))


def chosen_cells(table: Table, rows: RowChoice) -> Table:
    return blanked(table, find_left_out(table, rows)) if rows.leaves_out else table
