"""The settings that suit a table, where the user has not said."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from ..data.codes import MOST_CODED_VALUES, find_missing_codes, is_coded_category
from ..data.encoding import resolve, with_optional_label
from ..data.frequencies import derived_from_counts, find_count_column
from ..data.identifiers import identifies_rows, is_named_id
from ..data.labels import guess_label, label_note
from ..data.roles import Feature, guess_kind
from ..data.row_choice import RowChoice
from ..data.table import Column, Table
from ..messages import InputError, Notes, listed, quoted
from ..models.kind import Kind
from ..models.settings import Settings
from ..stats.low_rank import MOST_DENSE, require_dense
from .estimated import Estimated
from .mixture import MIXTURE
from .naive_bayes import NAIVE_BAYES
from .qda import QDA


def default_settings(
    table: Table,
    kind: Kind | None = None,
    label: str | None = None,
    columns: Sequence[str] | None = None,
    counts: str | Literal[False] | None = None,
) -> tuple[Settings, Notes]:
    """Fill in whatever was not given, and say what was guessed. `counts` is False for none."""
    notes: list[str] = []
    table.require([*(name for name in (label, counts) if name), *(columns or ())])
    if counts is None and (found := find_count_column(table)) and found.is_plain:
        counts = found.name not in (label, *(columns or ())) and found.name
        notes += [f"{quoted(found.name)} is taken as the number of rows like each."] * bool(counts)
    taken = [counts, *derived_from_counts(table, counts)] if counts else []
    if counts and counts in (label, *(columns or ())):
        raise InputError(f"{quoted(counts)} cannot both count the rows and be modelled.")
    if label is None and (label := guess_label(table, [*(columns or ()), *taken])) is not None:
        use = "and is left out of the fit" if kind and not kind.classifies else "of each row"
        notes.append(f"{label_note(label)} {use}.")
    if columns is None:
        columns = _suitable_columns(table, kind, label, notes, taken)
    elif label is not None and label in columns:
        raise InputError(f"{quoted(label)} cannot be both the label and a column to model.")
    features = tuple(_feature(table, name) for name in dict.fromkeys(columns))
    kind, rows = kind or suitable_kind(table, label, features), RowChoice(counts=counts or None)
    if counts:
        features = tuple(_with_counted_codes(f, table, table[counts]) for f in features)
    return Settings(kind, label, features, rows=rows), tuple(notes)


def with_coded_categories(table: Table, settings: Settings) -> tuple[Settings, Notes]:
    """Mark the numbers that are plainly codes. Only a kind that takes categories heeds the mark."""
    few = [
        feature
        for feature in settings.columns
        if feature.kind is None and _has_few_whole_numbers(table[feature.name])
    ]
    if not few or settings.label is None:
        return settings, ()
    features = resolve(table, few, any_kind=False)
    data = with_optional_label(table, features, settings.label, settings.rows).thinned(20_000)
    coded = {
        f.name
        for f, x in zip(few, data.x, strict=True)
        if is_coded_category(x, data.y, data.counts)
    }
    columns = tuple(replace(f, kind="category") if f.name in coded else f for f in settings.columns)
    note = (
        f"Read as categories, since their few values are not bell-shaped: {listed(sorted(coded))}."
    )
    return replace(settings, columns=columns), (note,) * bool(
        coded and settings.kind.takes_categories
    )


def _has_few_whole_numbers(column: Column) -> bool:
    """Allowing for a few codes that mean "no answer"."""
    return column.is_whole and len(column.values(MOST_CODED_VALUES + 3) or ()) >= 3


def suitable_kind(table: Table, label: str | None, columns: Sequence[Feature]) -> Kind:
    if label is None:
        return MIXTURE
    numeric = all(
        table.measures(f.name)
        if f.kind is None or f.name in table.declared.categories
        else f.kind in ("number", "category") and table[f.name].is_numeric
        for f in columns
    )
    return QDA if numeric else NAIVE_BAYES


def _feature(table: Table, name: str) -> Feature:
    is_coded = name in table.declared.categories and guess_kind(table[name]) == "number"
    return Feature(name, "category" if is_coded else None)


def _with_counted_codes(feature: Feature, table: Table, counts: Column) -> Feature:
    """In a frequency table a code stands only once, however often it was given."""
    if not (column := table[feature.name]).is_numeric:
        return feature
    codes = find_missing_codes(column.numbers, np.fmax(counts.numbers, 0)).plain
    is_new = not set(codes) <= set(find_missing_codes(column.numbers).plain)
    return replace(feature, codes=codes) if is_new else feature


def _suitable_columns(
    table: Table, kind: Kind | None, label: str | None, notes: list[str], counting: Sequence[str]
) -> list[str]:
    if scores := [name for name in table.score_columns if name != label]:
        notes.append(f"Left out, as Covary's own scores: {listed(scores)}.")
    others = [c for c in table.columns if c.name not in (label, *scores, *counting)]
    aside, categories = table.declared.aside, table.declared.categories
    if records := [column.name for column in others if column.name in aside]:
        notes.append(f"Left out, as dates or the file's own bookkeeping: {listed(records)}.")
    others = [column for column in others if column.name not in aside]
    if (
        kind and not isinstance(kind, Estimated) and len(others) > 2 * MOST_DENSE
    ):  # Before a slow look at each column.
        few_values = kind.takes_categories and guess_kind(others[len(others) // 2]) != "number"
        require_dense(0 if few_values else sum(c.is_numeric for c in others), kind.title)
    if ids := dict.fromkeys(
        c.name
        for c in others
        if c.name not in categories
        and identifies_rows(table, c)
        and (not counting or is_named_id(table, c))
    ):
        notes.append(f"Left out, as it only numbers or dates the rows: {listed(ids)}.")
    others = [column for column in others if column.name not in ids]
    numeric = {c for c in others if table.measures(c.name)}
    # Latent classes come by default only where there is no number to cluster by.
    any_kind = (kind is None or kind.takes_categories) and (
        not numeric or (kind and kind.classifies)
    )
    used = dict.fromkeys(c.name for c in others if (guess_kind(c) if any_kind else c in numeric))
    if unused := [column.name for column in others if column.name not in used]:
        reason = "are empty or name the rows" if any_kind else "are not numeric"
        notes.append(f"Columns that {reason} are not used: {listed(unused)}.")
    return list(used)
