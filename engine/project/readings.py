"""Edits of how a table is read that take more than one setting to be right."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..data.frequencies import derived_from_counts
from ..data.piles import End
from ..data.roles import guess_kind
from ..data.typed import parse_number
from ..kinds.defaults import default_settings
from ..kinds.mixture import MIXTURE
from . import edits
from .page import Page


def with_each(page: Page, changes: Mapping[str, Mapping[str, Any]]) -> Page:
    """Change how several of the chosen columns are read."""
    columns = (replace(f, **changes.get(f.name, {})) for f in page.settings.columns)
    return edits.with_columns(page, tuple(columns))


def without_label(page: Page) -> Page:
    """A classifier gives way to a mixture, and the label is modelled if it is like the others."""
    label, table = page.settings.label, page.table
    page = edits.with_label(page, None)
    if label and table is not None:
        only_answers = all(guess_kind(table[f.name]) != "number" for f in page.settings.columns)
        if table.measures(label) or only_answers:
            page = edits.with_column(page, label)
    return edits.with_kind(page, MIXTURE) if page.settings.kind.classifies else page


def counted_by(page: Page, name: str) -> Page:
    """Percentages of the counts leave the model, and values that looked like row numbers join."""
    if (table := page.table) is None or page.is_imported:
        return edits.with_rows(page, counts=name)
    replace(page.settings.rows, counts=name).counts_in(table)  # Refuses what cannot be counts.
    page = edits.with_counts(page, name)
    kind, label = page.settings.kind, page.settings.label
    counting = default_settings(table, kind, label, counts=name)[0].columns
    plain = default_settings(table, kind, label, counts=False)[0].columns
    for feature in set(counting) - set(plain):
        page = edits.with_column(page, feature.name)
    for derived in derived_from_counts(table, name):
        page = edits.without_column(page, derived)
    return page


def with_limits(page: Page, names: Sequence[str], are_read: bool) -> Page:
    page = with_each(page, {name: {"reads_limits": are_read} for name in names})
    return _fitting_hidden_cells(page) if are_read else page


def with_ends_censored(page: Page, names: Sequence[str], end: End, on: bool) -> Page:
    for name in names:
        page = edits.with_censoring(page, name, end, on)
    return _fitting_hidden_cells(page) if on else page


def with_end(page: Page, name: str, end: End, limit: float | None) -> Page:
    page = edits.with_column(page, name, **{end: limit})
    return page if limit is None else _fitting_hidden_cells(page)


def _fitting_hidden_cells(page: Page) -> Page:
    """A project of version 1 would leave out every row that has a censored cell."""
    is_old = page.settings.rows.missing == "complete"
    return edits.with_rows(page, missing="use") if is_old else page


def typed_codes(text: str) -> tuple[float, ...]:
    parts = re.split(r"[,;\s]", text)
    return tuple(sorted({parse_number(part) for part in parts if part}))


def typed_limit(text: str) -> float | None:
    return parse_number(text) if text.strip() else None
