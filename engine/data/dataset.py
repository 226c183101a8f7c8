"""The chosen columns of a table, as the arrays that models work on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..cached import cached_property
from ..messages import Notes
from ..stats.arrays import Flags, Floats, Ints, spread_out
from .roles import Feature, positions
from .words import Messages

Answers = Ints | Messages  # A discrete column: the level of each row (−1 if none), or its words.


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table's rows, in the table's order, as a model reads them."""

    numeric: tuple[Feature, ...]
    x: Floats  # (numeric columns, rows), after any transform. NaN is a gap.
    classes: tuple[str, ...]
    y: Ints  # Each row's class, or −1. A row that is left out has none.
    discrete: tuple[Feature, ...] = ()
    answers: tuple[Answers, ...] = ()
    notes: Notes = ()
    # Shaped like `x`: −1 where the value lies below the limit that `x` holds, 1 above, else 0.
    sides: Ints | None = None
    counts: Floats | None = None  # How often each row occurs; 0 if it is left out. None is once.
    fits_gaps: bool = True  # False only in projects of version 1; see `RowChoice.missing`.

    def __len__(self) -> int:
        return len(self.y)

    @staticmethod
    def joined(parts: Sequence["Dataset"]) -> "Dataset":
        """The numbers and labels of parts of one table."""

        def chained(arrays: list[Any]) -> Any:
            return None if arrays[0] is None else np.concatenate(arrays, axis=-1)

        names = "x", "y", "sides", "counts"
        return replace(parts[0], **{n: chained([getattr(p, n) for p in parts]) for n in names})

    @cached_property
    def complete(self) -> Flags:
        """The rows whose numbers are all measured."""
        hidden = np.isnan(self.x) if self.sides is None else np.isnan(self.x) | (self.sides != 0)
        return np.logical_not(hidden.any(axis=0))

    @property
    def has_gap(self) -> Flags:
        """The rows that lack a number or an answer."""
        lacking: Flags = np.asarray(np.isnan(self.x).any(axis=0))
        for column in self.answers:
            lacking |= ~column.present if isinstance(column, Messages) else column < 0
        return lacking

    @property
    def is_blank(self) -> Flags:
        """The rows with no number and no answer at all."""
        blank: Flags = np.asarray(np.isnan(self.x).all(axis=0))
        for column in self.answers:
            blank &= ~column.present if isinstance(column, Messages) else column < 0
        return blank

    @cached_property
    def usable(self) -> Flags:
        """The rows that a fit of the numbers rests on."""
        usable = self.complete
        if self.fits_gaps and not usable.all():
            usable = np.logical_not(np.isnan(self.x).all(axis=0))
        return usable if self.counts is None else usable & (self.counts > 0)

    @property
    def in_one_class(self) -> Ints:
        """Labels that put every row in class 0, but for those that are left out."""
        if self.counts is None:
            return np.zeros(len(self), np.int16)
        return (self.counts > 0).astype(np.int16) - 1

    @property
    def class_sizes(self) -> Floats:
        sizes = np.bincount(self.y + 1, self.counts, len(self.classes) + 1)[1:]
        return sizes.astype(float)

    def total(self, values: Floats | Flags) -> float:
        """The sum of a value for each row, with the rows' counts."""
        if self.counts is None:
            return float(values.sum())
        return float((values * self.counts).sum(where=self.counts > 0))

    def rows(self, index: Any) -> "Dataset":
        def taken(cells: Any) -> Any:
            if cells is None:
                return None
            return cells[..., index] if isinstance(index, slice) else cells.take(index, axis=-1)

        return replace(
            self,
            x=taken(self.x),
            y=self.y[index],
            answers=tuple(column[index] for column in self.answers),
            sides=taken(self.sides),
            counts=taken(self.counts),
        )

    def columns(self, places: list[int]) -> "Dataset":
        """With only these of its numeric columns."""
        if places == list(range(len(self.x))):
            return self
        numeric = tuple(self.numeric[place] for place in places)
        sides = None if self.sides is None else self.sides[places]
        return replace(self, numeric=numeric, x=self.x[places], sides=sides)

    @property
    def numbers_only(self) -> "Dataset":
        return replace(self, discrete=(), answers=())

    def thinned(self, most: int) -> "Dataset":
        """An even selection of the rows."""
        return self.rows(spread_out(len(self), most))

    def cells(self, features: Sequence[Feature]) -> tuple[Floats, Ints | None]:
        """The `x` and `sides` of these columns."""
        chosen = self.columns(positions(features, self.numeric))
        return chosen.x, chosen.sides

    def numbers(self, features: Sequence[Feature]) -> Floats:
        """With each censored cell at its limit, as it is drawn."""
        return self.cells(features)[0]
