"""The settings that suit a table, where the user has not said."""

from collections.abc import Sequence

from ..data.dataset import MOST_NUMBER_COLUMNS, require_few_columns
from ..data.identifiers import identifies_rows
from ..data.labels import guess_label
from ..data.roles import Feature, guess_kind
from ..data.table import Table
from ..messages import InputError, Notes, listed, quoted
from ..models.kind import Kind
from ..models.settings import Settings
from .mixture import MIXTURE
from .naive_bayes import NAIVE_BAYES
from .qda import QDA


def default_settings(
    table: Table,
    kind: Kind | None = None,
    label: str | None = None,
    columns: Sequence[str] | None = None,
) -> tuple[Settings, Notes]:
    """Fill in whatever was not given, and say what was guessed."""
    notes: list[str] = []
    table.require([*([label] if label else []), *(columns or ())])
    if label is None and (label := guess_label(table, columns or ())) is not None:
        use = "and is left out of the fit" if kind and not kind.classifies else "of each row"
        notes.append(f"{quoted(label)} is taken as the class label {use}.")
    if columns is None:
        columns = _suitable_columns(table, kind, label, notes)
    elif label is not None and label in columns:
        raise InputError(f"{quoted(label)} cannot be both the label and a column to model.")
    features = tuple(_feature(table, name) for name in dict.fromkeys(columns))
    return Settings(kind or suitable_kind(table, label, features), label, features), tuple(notes)


def suitable_kind(table: Table, label: str | None, columns: Sequence[Feature]) -> Kind:
    if label is None:
        return MIXTURE
    numeric = all(
        table.measures(f.name)
        if f.kind is None
        else f.kind == "number" and table[f.name].is_numeric
        for f in columns
    )
    return QDA if numeric else NAIVE_BAYES


def _feature(table: Table, name: str) -> Feature:
    is_coded = name in table.declared.categories and guess_kind(table[name]) == "number"
    return Feature(name, "category" if is_coded else None)


def _suitable_columns(
    table: Table, kind: Kind | None, label: str | None, notes: list[str]
) -> list[str]:
    if scores := [name for name in table.score_columns if name != label]:
        notes.append(f"Left out, as Covary's own scores: {listed(scores)}.")
    others = [c for c in table.columns if c.name != label and c.name not in scores]
    aside, categories = table.declared.aside, table.declared.categories
    if records := [column.name for column in others if column.name in aside]:
        notes.append(f"Left out, as dates or the file's own bookkeeping: {listed(records)}.")
    others = [column for column in others if column.name not in aside]
    if kind and len(others) > 2 * MOST_NUMBER_COLUMNS:  # Before a slow look at each column.
        few_values = kind.takes_categories and guess_kind(others[len(others) // 2]) != "number"
        require_few_columns(0 if few_values else sum(column.is_numeric for column in others))
    if ids := dict.fromkeys(
        c.name for c in others if c.name not in categories and identifies_rows(table, c)
    ):
        notes.append(f"Left out, as it only numbers or dates the rows: {listed(ids)}.")
    others = [column for column in others if column.name not in ids]
    numeric = {c for c in others if table.measures(c.name)}
    any_kind = kind.takes_categories if kind else label and not numeric
    used = dict.fromkeys(c.name for c in others if (guess_kind(c) if any_kind else c in numeric))
    if unused := [column.name for column in others if column.name not in used]:
        reason = "are empty or name the rows" if any_kind else "are not numeric"
        notes.append(f"Columns that {reason} are not used: {listed(unused)}.")
    return list(used)
