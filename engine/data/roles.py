"""What each column of a table is for: the label, a feature of some kind, or neither."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from engine.data.levels import answer
from engine.data.table import GLANCE, NOT_GIVEN, Column, Table
from engine.data.words import split_words

ColumnKind = Literal["number", "yes/no", "category", "text"]
Transform = Literal["log", "asinh"]

MOST_GUESSED_CLASSES = 20
_INDEX_NAME = re.compile(
    r"(?i:unnamed: 0|#|no\.?|nr\.?|row ?(names?|number)?|index|obs|(.*[ _.])?id)|.*[a-z]I[dD]"
)


@dataclass(frozen=True)
class Feature:
    """How a model reads one column."""

    name: str
    kind: ColumnKind | None = None  # None leaves it to be guessed from the cells.
    transform: Transform | None = None
    levels: tuple[str, ...] = ()  # Its values or words. A number with two reads them as 0 and 1.

    @property
    def title(self) -> str:
        return f"{self.transform}({self.name})" if self.transform else self.name


def positions(features: Sequence[Feature], among: Sequence[Feature]) -> list[int]:
    position = {feature.name: index for index, feature in enumerate(among)}
    return [position[feature.name] for feature in features]


def guess_label(table: Table, taken: Collection[str] = ()) -> str | None:
    def could_be(column: Column) -> bool:
        return column.name not in taken and len(column.values(MOST_GUESSED_CLASSES) or ()) >= 2

    def has_na_class(column: Column) -> bool:
        names = column.levels.names if column.values(1) and column.levels else ()
        return "NA" in names and column.name not in taken and not table.writes_missing_as_na

    for column in reversed(table.columns):
        if not column.is_numeric and (could_be(column) or has_na_class(column)):
            return column.name
    *others, last = table.columns
    if last.is_whole and could_be(last) and any(c.is_numeric and not c.is_whole for c in others):
        return last.name
    return None


def numbers_the_rows(table: Table, column: Column) -> bool:
    """Distinct whole numbers under a name such as "id", or a plain count from 0 or 1."""
    if len(table.columns) < 2 or len(table) < 3 or not column.is_whole or len(column.gaps):
        return False
    headless = column.name == "Column 1" and table.columns[1].name != "Column 2"
    if (headless or _INDEX_NAME.fullmatch(column.name)) and column.cells.is_unique().all():
        return True
    values = column.numbers
    counts_up = values[0] in (0, 1) and bool((np.diff(values) == 1).all())
    return counts_up and any(other.is_numeric for other in table.columns if other is not column)


def two_values(column: Column) -> tuple[str, str] | None:
    """The "no" and the "yes" of a column that holds nothing else."""
    values = column.values(12) or ()
    given = [value for value in values if value.lower() not in NOT_GIVEN]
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


def _guess_kind(column: Column) -> ColumnKind | None:
    if two_values(column):
        return "yes/no"
    if column.is_numeric:
        return "number"
    sample = column.text.drop_nulls().head(GLANCE)
    if column.values(1) == ():
        return None
    lettered = pl.element().str.contains(r"\p{L}{2}|[^\p{Latin}\d]")
    words = pl.select(split_words(pl.lit(sample)).list.eval(lettered).list.sum().mean()).item()
    distinct = sample.n_unique()
    mostly_distinct = distinct > len(sample) / 2
    if (words >= 2 and mostly_distinct) or (words >= 4 and distinct > MOST_GUESSED_CLASSES):
        return "text"
    names_rows = distinct > 0.9 * len(sample) and distinct > MOST_GUESSED_CLASSES / 2
    return None if names_rows or column.levels is None else "category"
