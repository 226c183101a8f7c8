"""The chosen columns of a table, as the arrays that models work on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .. import progress
from ..cached import cached_property
from ..jobs import job
from ..messages import InputError, Notes, counted, listed, quoted
from ..stats.arrays import Flags, Floats, Ints, spread_out
from .labels import MOST_CLASSES
from .levels import ERRORS, Levels, answer, spelling_key
from .roles import Feature, guess_kind, positions, two_values
from .table import MISSING_NUMBERS, MOST_LEVELS, NOT_GIVEN, Column, Table
from .words import Messages, read_messages

MOST_NUMBER_COLUMNS = 2_000

Answers = Ints | Messages  # A discrete column: the level of each row (−1 if none), or its words.


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table's rows, in the table's order, as a model reads them."""

    numeric: tuple[Feature, ...]
    x: Floats  # (numeric columns, rows), after any transform. NaN is missing.
    classes: tuple[str, ...]
    y: Ints  # Each row's class, or −1.
    discrete: tuple[Feature, ...] = ()
    answers: tuple[Answers, ...] = ()
    notes: Notes = ()

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def complete(self) -> Flags:
        """The rows that have all their numbers."""
        return np.logical_not(np.isnan(self.x).any(axis=0))

    def rows(self, index: Any) -> "Dataset":
        answers = tuple(column[index] for column in self.answers)
        x = self.x[:, index] if isinstance(index, slice) else self.x.take(index, axis=1)
        return replace(self, x=x, y=self.y[index], answers=answers)

    def thinned(self, most: int) -> "Dataset":
        """The numbers and labels of an even selection of the rows."""
        return replace(self, discrete=(), answers=()).rows(spread_out(len(self), most))

    def numbers(self, features: Sequence[Feature]) -> Floats:
        places = positions(features, self.numeric)
        return self.x if places == list(range(len(self.x))) else self.x[places]


def _reading_size(table: Table, features: Sequence[Feature], *_: object) -> float:
    return sum(1e5 + (5e3 if f.kind == "text" else 60) * len(table) for f in features)


@job("Reading the columns", lambda table, _: len(table.columns) * (1e5 + 50 * len(table)))
def column_kinds(table: Table, any_kind: bool) -> dict[str, str]:
    """How each column would be read."""

    def kind(column: Column) -> str:
        is_number = not column.holds_text and not (any_kind and len(table))
        return "number" if is_number else guess_kind(column) or "ID"

    return {column.name: kind(column) for column in table.columns}


@job("Reading the columns", _reading_size)
def resolve(table: Table, chosen: Sequence[Feature], any_kind: bool) -> tuple[Feature, ...]:
    """Settle the kind and levels of each chosen column, as numbers unless `any_kind`."""
    table.require([feature.name for feature in chosen])
    if not any_kind:
        require_few_columns(len(chosen))
    return tuple(_resolve(table[feature.name], feature, any_kind) for feature in chosen)


def _resolve(column: Column, feature: Feature, any_kind: bool) -> Feature:
    name = quoted(column.name)
    kind = (feature.kind or guess_kind(column) or "category") if any_kind else "number"
    if kind == "text":
        return Feature(column.name, kind)
    if kind == "category":
        if (values := column.values(MOST_LEVELS)) is None:
            raise InputError(f"{name} has more than {MOST_LEVELS:,} values: too many categories.")
        return Feature(column.name, kind, levels=values)
    if kind == "number" and not column.holds_text:
        return Feature(column.name, kind, feature.transform)
    if pair := two_values(column):
        return Feature(column.name, kind, levels=pair)
    if kind == "yes/no":
        raise InputError(f"{name} does not hold exactly two values, so it cannot be yes/no.")
    row = int(column.strays[0])
    raise InputError(
        f"{name} holds text, such as {quoted(column.text[row])} in row {row + 1:,}, where this "
        "model needs numbers. Leave the column out, or use naive Bayes with it as a category."
    )


@job("Reading the columns", _reading_size)
def encode(
    table: Table,
    features: Sequence[Feature],
    label: str | None,
    classes: tuple[str, ...] | None = None,
) -> Dataset:
    """Read resolved features. Giving `classes` means that a model exists and is to score them."""
    table.require([feature.name for feature in features])
    scoring = classes is not None
    notes: list[str] = []
    names = classes or ()
    y: Ints = np.full(len(table), -1, np.int16)
    if label is not None:
        names, y = _read_labels(table, table[label], classes, notes)
    numeric = tuple(feature for feature in features if feature.kind == "number")
    require_few_columns(len(numeric))
    x = np.empty((len(numeric), len(table)))
    for index, feature in enumerate(numeric):
        progress.report(index / len(features))
        x[index] = _read_numbers(table[feature.name], feature, scoring, notes)
    discrete: list[Feature] = []
    answers: list[Answers] = []
    for feature in features:
        progress.report()
        if feature.kind == "text":
            known = feature.levels if scoring else None
            vocabulary, messages = read_messages(table[feature.name].text, known)
            discrete.append(replace(feature, levels=vocabulary))
            answers.append(messages)
        elif feature.kind != "number":
            discrete.append(feature)
            answers.append(_read_levels(table[feature.name], feature, notes))
    return Dataset(numeric, x, names, y, tuple(discrete), tuple(answers), tuple(notes))


def require_few_columns(columns: int) -> None:
    if columns > MOST_NUMBER_COLUMNS:
        raise InputError(
            f"A model can have {MOST_NUMBER_COLUMNS:,} numeric columns, not {columns:,}."
        )


@job("Reading the columns", _reading_size)
def with_optional_label(table: Table, features: Sequence[Feature], label: str | None) -> Dataset:
    """For a model that only compares itself with the label, and can do without one."""
    data = encode(table, features, None)
    try:
        labels = encode(table, (), label)
    except InputError as error:
        return replace(data, notes=(*data.notes, f"The label is not used. {error}"))
    return replace(data, classes=labels.classes, y=labels.y, notes=labels.notes + data.notes)


def _read_numbers(column: Column, feature: Feature, scoring: bool, notes: list[str]) -> Floats:
    name = quoted(column.name)
    if feature.levels:
        codes = _read_levels(column, feature, notes)
        if not scoring:
            no, yes = map(quoted, feature.levels)
            notes.append(f"In {name}, {no} counts as 0 and {yes} as 1.")
        return np.where(codes < 0, np.nan, codes)
    if len(column.strays):
        cells = ", ".join(
            f"row {row + 1:,} ({quoted(str(column.cells[int(row)]))})" for row in column.strays[:5]
        )
        if scoring and len(column.gaps) == len(column.cells) > 1:
            raise InputError(f"{name} should hold numbers, but has none: {cells}.")
        rest = f" and {len(column.strays) - 5:,} more" if len(column.strays) > 5 else ""
        notes.append(f"In {name}, what is not a number counts as missing: {cells}{rest}.")
    values = column.numbers
    if not scoring and len(column.gaps) and not np.fmax.reduce(values) > np.fmin.reduce(values):
        return np.zeros(len(values))  # A constant column is left out; its gaps must not cost rows.
    if feature.transform == "log" and (outside := values <= 0).any():
        row = int(outside.argmax())
        problem = f"{name} is {values[row]:g} in row {row + 1:,}, which has no logarithm."
        if not scoring:
            raise InputError(f"{problem} The asinh transform takes any number.")
        notes.append(f"{problem} {counted(outside.sum(), 'such cell')} counted as missing.")
        values = np.where(outside, np.nan, values)
    return feature.transformed(values)


def _levels_of(column: Column) -> Levels:
    if column.levels is None:
        raise InputError(
            f"{quoted(column.name)} has more than {MOST_LEVELS:,} different values. It looks like "
            "an ID or a measurement, and cannot give classes or categories."
        )
    return column.levels


def match_levels(names: Sequence[str], known: Sequence[str]) -> list[int]:
    """Where each name stands among the `known`, however it is spelled; −1 if it does not."""
    places = [-1] * len(names)
    for way in (str, spelling_key, _as_number, answer):  # From the strictest to the loosest.
        keys = [way(level) for level in known]
        if way is answer and not {True, False} <= set(keys):
            break
        position: dict[object, int] = {key: at for at, key in enumerate(keys) if key is not None}
        places = [
            position.get(way(n), -1) if at < 0 else at for n, at in zip(names, places, strict=True)
        ]
    return places


def _as_number(text: str) -> float | None:
    return float(text) if re.fullmatch(r"-?[0-9]+\.[0-9]+|-?[1-9][0-9]*|0", text) else None


def _read_levels(column: Column, feature: Feature, notes: list[str]) -> Ints:
    levels = _levels_of(column)
    mapping = match_levels(levels.names, feature.levels)
    unmatched = (name for name, index in zip(levels.names, mapping, strict=True) if index < 0)
    if unseen := [name for name in unmatched if name.lower() not in MISSING_NUMBERS]:
        notes.append(
            f"In {quoted(column.name)}, the model does not know {listed(unseen)}: ignored."
        )
    return levels.recoded(mapping)


def _read_labels(
    table: Table, column: Column, classes: tuple[str, ...] | None, notes: list[str]
) -> tuple[tuple[str, ...], Ints]:
    levels, name = _levels_of(column), quoted(column.name)
    unlabelled = {"?", *ERRORS}
    if column.is_numeric:
        unlabelled |= {level for level in levels.names if level.lower() in NOT_GIVEN}
    if "NA" in levels.names:
        if table.writes_missing_as_na and "NA" not in (classes or ()):
            unlabelled.add("NA")
            notes.append(f"“NA” in {name} is read as no label: it also marks missing numbers.")
        else:
            notes.append(f"“NA” in {name} is read as a class, not as a missing label.")
    found = tuple(level for level in levels.names if level not in unlabelled)
    if classes is None:
        classes = found
        one_each = len(found) > 20 and len(found) > 0.9 * len(table)
        if len(found) > MOST_CLASSES or one_each:
            raise InputError(
                f"{name} has {len(found):,} different values in {counted(len(table), 'row')}. It "
                f"looks like an ID or a measurement; a label has at most {MOST_CLASSES} classes."
            )
    elif unknown := [
        n for n, at in zip(found, match_levels(found, classes), strict=True) if at < 0
    ]:
        notes.append(f"The model has no class {listed(unknown)}; those rows are not compared.")
    if levels.merged:
        merges = ", ".join(f"{quoted(old)} as {quoted(new)}" for old, new in levels.merged[:8])
        notes.append(f"In {name}, spellings of one label are merged: {merges}.")
    y = levels.recoded(match_levels(levels.names, classes))
    if without := int(np.count_nonzero(y < 0)):
        notes.append(f"{counted(without, 'row')} without a label: scored, but not trained on.")
    return classes, y
