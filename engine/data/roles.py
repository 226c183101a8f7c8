"""What each column of a table is for: the label, a feature of some kind, or neither."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from ..messages import require_among, require_between
from ..stats.arrays import Floats
from .codes import find_missing_codes
from .headings import Heading
from .labels import MOST_GUESSED_CLASSES
from .levels import answer
from .limits import bound_levels
from .table import GLANCE, LARGEST_NUMBER, Column
from .words import split_words

ColumnKind = Literal["number", "yes/no", "category", "text"]
Transform = Literal["log", "asinh"]

_TRANSFORMS: dict[Transform, tuple[Callable[[Floats], Floats], Callable[[Floats], Floats]]] = {
    "log": (np.log, np.exp),
    "asinh": (np.arcsinh, np.sinh),
}


@dataclass(frozen=True)
class Feature:
    """How a model reads one column."""

    name: str
    kind: ColumnKind | None = None  # None leaves it to be guessed from the cells.
    transform: Transform | None = None
    levels: tuple[str, ...] = ()  # Its values or words. A number with two reads them as 0 and 1.
    # The numbers that mean "no answer". None leaves it to any that plainly do.
    codes: tuple[float, ...] | None = None
    floor: float | None = None  # A cell at or beyond one of these is censored there.
    ceiling: float | None = None
    # Its range in training, where "<LOD" takes its limit.
    measured: tuple[float, float] | None = None
    reads_limits: bool = True  # Otherwise a cell such as "<0.5" is a gap.
    heading: Heading | None = None  # The page's name and unit for it, which `Results` fills in.

    def __post_init__(self) -> None:
        if self.transform is not None:
            require_among("transform", self.transform, get_args(Transform))
        for code in self.codes or ():
            require_between("A missing code", code, -LARGEST_NUMBER, LARGEST_NUMBER)

    @property
    def title(self) -> str:
        heading = self.heading or Heading(self.name, self.name)
        return heading.under(self.transform) if self.transform else heading.title

    @property
    def own_title(self) -> str:
        """In its own units, without the transform."""
        return self.heading.title if self.heading else self.name

    def transformed(self, values: Floats) -> Floats:
        return _TRANSFORMS[self.transform][0](values) if self.transform else values

    def in_own_units(self, values: Floats) -> Floats:
        """Undo the transform."""
        with np.errstate(over="ignore"):
            return _TRANSFORMS[self.transform][1](values) if self.transform else values


def headed(features: tuple[Feature, ...], headings: tuple[Heading, ...]) -> tuple[Feature, ...]:
    by_column = {heading.column: heading for heading in headings}
    return tuple(replace(f, heading=by_column.get(f.name)) for f in features)


def positions(features: Sequence[Feature], among: Sequence[Feature]) -> list[int]:
    if features is among or features == among:  # Far quicker, with thousands of columns.
        return list(range(len(among)))
    position = {feature.name: index for index, feature in enumerate(among)}
    return [position[feature.name] for feature in features]


def values_besides(
    column: Column, codes: Sequence[float] | None, most: int
) -> tuple[str, ...] | None:
    """`Column.values` less the codes for no answer. None for those means any that plainly are."""
    if not (values := column.values(most)) or not column.is_numeric:
        return values
    codes = find_missing_codes(column.numbers).plain if codes is None else codes
    return tuple(value for value in values if float(value) not in codes)


def two_values(column: Column, codes: Sequence[float] | None = ()) -> tuple[str, str] | None:
    """The "no" and the "yes" of a column that holds nothing else."""
    if column.is_numeric and len({x for x in column.numbers[:20].tolist() if x == x}) > 12:
        return None  # Seen at a glance, which counts with thousands of columns.
    values = values_besides(column, codes, 12) or ()
    given = [value for value in values if value.lower() not in column.markers.not_given]
    answers = [answer(value) for value in given]
    if given and None not in answers:
        spelled = dict(zip(answers, given, strict=True))
        if len(spelled) == 2 or column.is_numeric or len(given[0]) > 1:
            no, yes = ("0", "1") if column.is_numeric else ("no", "yes")
            return spelled.get(False, no), spelled.get(True, yes)
    return (values[0], values[1]) if len(values) == 2 else None


_kinds: WeakKeyDictionary[Column, ColumnKind | None] = WeakKeyDictionary()


def guess_kind(column: Column) -> ColumnKind | None:
    """The kind that naive Bayes gives a column. None if it is empty or only names the rows."""
    if column not in _kinds:
        _kinds[column] = _guess_kind(column)
    return _kinds[column]


def usual_kind(column: Column, codes: Sequence[float] | None = None) -> ColumnKind:
    """Of a column that is modelled, unless the user chooses another."""
    if codes is not None and column.is_numeric:
        return _kind_of_numbers(column, codes)
    return guess_kind(column) or "category"


def _kind_of_numbers(column: Column, codes: Sequence[float] | None) -> ColumnKind:
    if not two_values(column, codes):
        return "number"
    return "category" if bound_levels(column) else "yes/no"


def _guess_kind(column: Column) -> ColumnKind | None:
    if column.is_numeric:
        return _kind_of_numbers(column, None)
    if two_values(column):
        return "yes/no"
    sample = column.text.drop_nulls().head(GLANCE)
    if column.values(1) == ():
        return None
    words = words_per_cell(sample)
    # Counted on the whole column: in its first rows, a large category has no repeats yet.
    filled = column.cells.count()
    distinct = len(column.levels.names) if column.levels else filled
    if (words >= 2 and distinct > filled / 2) or (words >= 4 and distinct > MOST_GUESSED_CLASSES):
        return "text"
    names_rows = distinct > 0.9 * filled and distinct > MOST_GUESSED_CLASSES / 2
    return None if names_rows else "category"


def words_per_cell(cells: pl.Series) -> float:
    lettered = pl.element().str.contains(r"\p{L}{2}|[^\p{Latin}\d]")
    return float(pl.select(split_words(pl.lit(cells)).list.eval(lettered).list.sum().mean()).item())
