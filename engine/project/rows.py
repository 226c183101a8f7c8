"""Edits of a table's rows: typed, pasted or painted."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, compress, count

import numpy as np
import polars as pl

from ..data.roles import Feature
from ..data.table import MISSING_NUMBERS, Column, Table
from ..data.typed import parse_number
from ..kinds.defaults import suitable_kind
from ..messages import InputError, listed
from ..stats.arrays import Floats, Ints
from . import choosing, edits
from .page import Page


def editable(page: Page) -> Table:
    if page.table is None:
        raise InputError("These rows are drawn. Choose “Keep sample” to edit them.")
    if not page.unlocked:
        raise InputError("Imported rows are locked. Choose “Unlock rows” to edit them.")
    return page.table


def write(page: Page, rows: Sequence[int], cells: Mapping[str, Sequence[str]]) -> Page:
    return _with_table(page, editable(page).with_cells(rows, cells))


def type_cell(page: Page, row: int, name: str, text: str) -> Page:
    """In a column of numbers, the cell is read as a field is: 1/3 and 0,5 are numbers."""
    column, cell = editable(page)[name], text.strip()
    declared = any(f.name == name and f.kind == "number" for f in page.settings.columns)
    numeric = column.is_numeric or (declared and not column.holds_text)
    if numeric and name != page.settings.label and cell.lower() not in ("", *MISSING_NUMBERS):
        cell = repr(parse_number(cell)).removesuffix(".0")
    return write(page, [row], {name: [cell]})


def paste(page: Page, rows: Sequence[int], first: int, block: list[list[str]]) -> Page:
    """A block of columns, from the `first` one on; or by name, if it starts with their names."""
    table = editable(page)
    if all(cells[0] in table for cells in block):
        return write(page, rows[:-1], {cells[0]: cells[1:] for cells in block})
    names = table.names[first : first + len(block)]
    if len(names) < len(block):
        raise InputError(f"The clipboard has {len(block)} columns, and only {len(names)} fit here.")
    return write(page, rows, dict(zip(names, block, strict=True)))


def erase(page: Page, rows: Ints) -> Page:
    table = editable(page)
    kept = np.ones(len(table), bool)
    kept[rows] = False
    page = choosing.excluding(page, rows, False)  # A new row may be given one of their ids.
    return _with_table(page, table.keeping(kept)) if len(rows) else page


def relabel(page: Page, rows: Sequence[int], name: str) -> Page:
    if not len(rows):
        return page
    page = _with_empty_label(page) if page.settings.label is None else page
    return write(page, rows, {page.settings.label or "": [name] * len(rows)})


def _with_empty_label(page: Page) -> Page:
    """A new column for the labels, and a classifier that lets the other rows follow them."""
    table, settings = editable(page), page.settings
    if page.is_imported:
        raise InputError("Choose a label column first.")
    names = chain([edits.LABEL], (f"{edits.LABEL} {number}" for number in count(2)))
    label = next(name for name in names if name not in table)
    empty = Column(label, pl.repeat(None, len(table), dtype=pl.String, eager=True))
    table = replace(table, columns=(*table.columns, empty))
    page = edits.with_label(edits.with_source(page, table=table), label)
    if "unlabelled" not in settings.kind.options:
        page = edits.with_kind(page, suitable_kind(table, label, settings.columns))
    return edits.with_options(page, unlabelled="use")


def move(page: Page, row: int, features: Sequence[Feature], to: Floats, unit: Floats) -> Page:
    """A row in a margin moves along it, and keeps its gap."""
    has = ~np.isnan(to)
    return write(page, [row], _cells([*compress(features, has)], to[has, None], unit[has]))


def add(page: Page, features: Sequence[Feature], at: Floats, unit: Floats, name: str) -> Page:
    """Add points, (coordinates, points), rounded to about `unit`: a pixel has no more digits."""
    table, label = editable(page), page.settings.label
    drawn = {feature.name for feature in features}
    if hidden := [f.name for f in page.settings.columns if f.name not in drawn]:
        raise InputError(f"A click cannot give {listed(hidden)}. Type the row in the Rows tab.")
    cells = _cells(features, at, unit) | ({label: [name] * at.shape[1]} if label else {})
    return write(page, range(len(table), len(table) + at.shape[1]), cells)


def rename_label(page: Page, old: str, new: str) -> Page:
    """Rename a class in the label column, and in the test table so that they still agree."""
    label = page.settings.label

    def renamed(table: Table | None) -> Table | None:
        if (
            table is None
            or label is None
            or label not in table
            or not (levels := table[label].levels)
        ):
            return table
        spellings = [old, *(rare for rare, name in levels.merged if name == old)]
        text = pl.lit(table[label].text)
        cells = pl.select(
            pl.when(text.is_in(spellings)).then(pl.lit(new)).otherwise(text)
        ).to_series()
        column = Column(label, cells, markers=table[label].markers)
        columns = (column if c.name == label else c for c in table.columns)
        return replace(table, columns=tuple(columns))

    conditions = tuple(
        replace(c, values=tuple(new if value == old else value for value in c.values))
        if (c.column, c.test) == (label, "is one of")
        else c
        for c in page.settings.rows.conditions
    )
    settings = replace(page.settings, rows=replace(page.settings.rows, conditions=conditions))
    page = replace(page, settings=settings)
    return edits.with_source(page, table=renamed(page.table), test=renamed(page.test))


def _with_table(page: Page, table: Table) -> Page:
    return edits.with_source(page if page.is_imported else edits.refitted(page), table=table)


def _cells(features: Sequence[Feature], at: Floats, unit: Floats) -> dict[str, list[str]]:
    cells = {}
    for feature, values, size in zip(features, at, unit, strict=True):
        if feature.levels:
            cells[feature.name] = [feature.levels[int(value > 0.5)] for value in values]
        elif feature.transform:
            undone = feature.in_own_units(values.clip(-200, 200))
            cells[feature.name] = [f"{value:.5g}" for value in undone]
        else:
            digits = -int(np.floor(np.log10(size)))
            cells[feature.name] = [f"{round(value, digits):.15g}" for value in values.tolist()]
    return cells
