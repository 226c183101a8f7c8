"""Reading the chosen columns of a table into a `Dataset`."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress

import numpy as np

from .. import progress
from ..jobs import job
from ..messages import InputError, counted, listed, quoted
from ..scheduler import FRAME
from ..stats.arrays import Flags, Floats, Ints
from .codes import written
from .dataset import Answers, Dataset
from .labels import MOST_CLASSES, label_codes
from .levels import Levels, answer, spelling_key
from .limits import bound_levels
from .numbers import read_numbers, resolve_number
from .roles import Feature, guess_kind, two_values, usual_kind, values_besides
from .row_choice import RowChoice, blanked, chosen_cells, find_left_out
from .table import MISSING_NUMBERS, MOST_LEVELS, Column, Table
from .words import read_messages

ONLY_SCORED = "without a label: scored, but not trained on."


def _reading_size(table: Table, features: Sequence[Feature], *_: object) -> float:
    rows = len(table)
    if len(features) > FRAME / 1e5:  # It is asked often, and the rest would not change the verdict.
        return len(features) * (1e5 + 60 * rows)
    return sum(1e5 + (5e3 if f.kind == "text" else 60) * rows for f in features)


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
    return tuple(_resolve(table[feature.name], feature, any_kind) for feature in chosen)


def _resolve(column: Column, feature: Feature, any_kind: bool) -> Feature:
    name = quoted(column.name)
    kind = (feature.kind or usual_kind(column, feature.codes)) if any_kind else "number"
    if kind == "text":
        return Feature(column.name, kind)
    if kind == "number" and not column.holds_text:
        return resolve_number(column, feature)
    codes = resolve_number(column, feature).codes if column.is_numeric else None
    if kind == "category":
        if (values := values_besides(column, codes or (), MOST_LEVELS)) is None:
            raise InputError(f"{name} has more than {MOST_LEVELS:,} values: too many categories.")
        values += bound_levels(column) if feature.reads_limits else ()
        return Feature(column.name, kind, levels=values, codes=codes)
    if pair := two_values(column, codes or ()):
        return Feature(column.name, kind, levels=pair, codes=codes or None)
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
    rows: RowChoice = RowChoice(),
) -> Dataset:
    """Read resolved features. Giving `classes` means that a model exists and is to score them."""
    table.require([feature.name for feature in features])
    counts = rows.counts_in(table)
    if not rows.leaves_out or not (left_out := find_left_out(table, rows)).flags.any():
        return _encode(table, features, label, classes, rows, counts)
    data = _encode(blanked(table, left_out), features, label, classes, rows, counts)
    data = replace(data, notes=(f"{left_out.summary}, as you chose.", *data.notes))
    return _with_rest(data, table, left_out.flags)


def _with_rest(data: Dataset, table: Table, rest: Flags) -> Dataset:
    """The rows that are left out are read as new rows would be, to be drawn and scored."""
    sides, answers = data.sides, list(data.answers)
    for index, feature in enumerate(data.numeric):
        with suppress(InputError):
            whole = encode(table, [feature], None, ())
            np.copyto(data.x[index], whole.x[0], where=rest)
            if whole.sides is not None:
                sides = np.zeros(data.x.shape, np.int8) if sides is None else sides
                np.copyto(sides[index], whole.sides[0], where=rest)
    for index, feature in enumerate(data.discrete):
        with suppress(InputError):
            answers[index] = encode(table, [feature], None, ()).answers[0]
    return replace(data, sides=sides, answers=tuple(answers))


def _encode(
    table: Table,
    features: Sequence[Feature],
    label: str | None,
    classes: tuple[str, ...] | None,
    rows: RowChoice,
    counts: Floats | None,
) -> Dataset:
    scoring = classes is not None
    notes: list[str] = []
    numeric = tuple(feature for feature in features if feature.kind == "number")
    x, sides = np.empty((len(numeric), len(table))), None
    for index, feature in enumerate(numeric):
        progress.report(index / len(features))
        column = table[feature.name]
        if feature.levels:
            x[index] = _read_zero_one(column, feature, scoring, notes)
            continue
        x[index], own = read_numbers(column, feature, scoring, counts, notes)
        if own is not None:
            sides = np.zeros(x.shape, np.int8) if sides is None else sides
            sides[index] = own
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
    unlabelled = np.full(len(table), -1, np.int16)
    data = Dataset(numeric, x, classes or (), unlabelled, tuple(discrete), tuple(answers))
    if rows.missing == "drop":
        counts = _without_gaps(data.has_gap, counts, notes)
    fits_gaps = rows.missing != "complete"
    data = replace(data, notes=tuple(notes), sides=sides, counts=counts, fits_gaps=fits_gaps)
    return data if label is None else _labelled(data, table, label, classes, rows)


def _without_gaps(has_gap: Flags, counts: Floats | None, notes: list[str]) -> Floats | None:
    if not (dropped := has_gap.sum() if counts is None else counts[has_gap].sum()):
        return counts
    notes.append(f"{counted(dropped, 'row')} with a gap left out, as you chose.")
    return np.where(has_gap, 0.0, 1.0 if counts is None else counts)


def _labelled(
    data: Dataset, table: Table, label: str, classes: tuple[str, ...] | None, rows: RowChoice
) -> Dataset:
    notes: list[str] = []
    codes = label_codes(table[label], rows.label_codes, data.counts) if classes is None else ()
    if codes:
        notes.append(f"In {quoted(label)}, {written(codes, ' and ')} means no label.")
    names, y = _read_labels(table, table[label], classes, codes, data.counts, notes)
    return replace(data, classes=names, y=y, notes=(*notes, *data.notes))


@job("Reading the columns", _reading_size)
def with_optional_label(
    table: Table, features: Sequence[Feature], label: str | None, rows: RowChoice
) -> Dataset:
    """For a model that only compares itself with the label, and can do without one."""
    data = encode(table, features, None, None, rows)
    try:
        return (
            data if label is None else _labelled(data, chosen_cells(table, rows), label, None, rows)
        )
    except InputError as error:
        return replace(data, notes=(*data.notes, f"The label is not used. {error}"))


def _read_zero_one(column: Column, feature: Feature, scoring: bool, notes: list[str]) -> Floats:
    codes = _read_levels(column, feature, notes)
    if not scoring:
        no, yes = map(quoted, feature.levels)
        notes.append(f"In {quoted(column.name)}, {no} counts as 0 and {yes} as 1.")
    return np.where(codes < 0, np.nan, codes)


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
    unseen = [name for name in unmatched if name.lower() not in MISSING_NUMBERS]
    if coded := [name for name in unseen if _as_number(name) in (feature.codes or ())]:
        notes.append(f"In {quoted(column.name)}, {listed(coded)} means no answer.")
    if unseen := [name for name in unseen if name not in coded]:
        notes.append(
            f"In {quoted(column.name)}, the model does not know {listed(unseen)}: ignored."
        )
    return levels.recoded(mapping)


def _read_labels(
    table: Table,
    column: Column,
    classes: tuple[str, ...] | None,
    codes: tuple[float, ...],
    counts: Floats | None,
    notes: list[str],
) -> tuple[tuple[str, ...], Ints]:
    levels, name = _levels_of(column), quoted(column.name)
    unlabelled = {"?", *column.markers.errors}
    if column.is_numeric:
        unlabelled |= {level for level in levels.names if level.lower() in column.markers.not_given}
        unlabelled |= {level for level in levels.names if _as_number(level) in codes}
    if "NA" in levels.names:
        if table.writes_missing_as_na and "NA" not in (classes or ()):
            unlabelled.add("NA")
            notes.append(f"“NA” in {name} is read as no label: it also marks missing numbers.")
        else:
            notes.append(f"“NA” in {name} is read as a class, not as a missing label.")
    if counts is not None:  # A class whose rows are all left out is no class.
        sizes = np.bincount(levels.codes + 1, counts, len(levels.names) + 1)[1:]
        unlabelled |= set(compress(levels.names, sizes == 0))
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
    if without := int(np.count_nonzero(y < 0) if counts is None else counts[y < 0].sum()):
        notes.append(f"{counted(without, 'row')} {ONLY_SCORED}")
    return classes, y if counts is None else np.where(counts > 0, y, np.int16(-1))
