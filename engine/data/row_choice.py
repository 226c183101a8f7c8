"""Which of a table's rows a fit rests on, and how often each counts."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..messages import InputError, quoted, require_among
from ..stats.arrays import Floats
from .table import Table

# "complete" is what a project of version 1 did: a row with a gap is left out of a covariance
# matrix, but is used by naive Bayes, and is validated on.
Missing = Literal["use", "drop", "complete"]

MOST_COUNTED = 1e15  # Whole numbers add exactly up to about here.


@dataclass(frozen=True)
class RowChoice:
    """The user's choices about rows."""

    missing: Missing = "use"  # Rows with gaps.
    counts: str | None = None  # The column that says how many times each row occurs.

    def __post_init__(self) -> None:
        if self.missing != "complete":  # Which is not offered.
            require_among("rule for gaps", self.missing, ("use", "drop"))

    def counts_in(self, table: Table) -> Floats | None:
        """For each row, and 0 for one that is left out. None if every row counts once."""
        if self.counts is None:
            return None
        column = table[self.counts]
        counts = np.nan_to_num(column.numbers)  # Tables of counts often leave a zero blank.
        wrong = np.union1d(column.strays, np.flatnonzero((counts < 0) | (counts % 1 > 0)))
        if len(wrong):
            raise InputError(
                f"{quoted(column.name)} holds {quoted(column.text[int(wrong[0])])} in row "
                f"{wrong[0] + 1:,}, but a count is a whole number of rows."
            )
        if counts.sum() > MOST_COUNTED:
            raise InputError(f"{quoted(column.name)} counts more than {MOST_COUNTED:g} rows.")
        return counts
