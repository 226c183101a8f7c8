"""Edits of which rows are used, and of what the columns are called."""

from dataclasses import replace
from typing import Any

from ..data.codes import find_missing_codes
from ..data.conditions import COMPARISONS, Condition
from ..data.headings import Heading
from ..data.labels import MOST_CLASSES
from ..data.row_choice import LeftOut, RowChoice
from ..data.table import Table
from ..jobs import job
from ..messages import InputError, Notes, counted, quoted
from ..stats.arrays import Ints
from . import edits
from .page import Page


def _table(page: Page) -> Table:
    if page.table is None:
        raise InputError("These rows are drawn. Choose “Keep sample” to leave some out.")
    return page.table


def with_codes(page: Page, condition: Condition) -> Condition:
    """Knowing which numbers mean "no answer", so that 999 is not taken to be over 60."""
    name = condition.column
    codes = next((f.codes for f in page.settings.columns if f.name == name), None)
    if codes is None and (column := _table(page)[name]).is_numeric:
        codes = find_missing_codes(column.numbers).plain
    return replace(condition, codes=codes or ())


def with_condition(page: Page, new: Condition | None, old: Condition | None = None) -> Page:
    """Add a condition, put it in the place of an `old` one, or with None remove that one."""
    conditions = page.settings.rows.conditions
    changed = [new if one == old else one for one in conditions] if old else [*conditions, new]
    return _with_rows(page, conditions=tuple(dict.fromkeys(filter(None, changed))))


def excluding(page: Page, rows: Ints, exclude: bool = True) -> Page:
    """Exclude these rows by hand, or include them again."""
    ids = _table(page).row_ids[rows]
    return _with_rows(page, excluded=page.settings.rows.excluded.marking(ids, exclude))


def _with_rows(page: Page, **changes: Any) -> Page:
    """The classes keep their colours, even if one is left with no rows."""
    if replace(page.settings.rows, **changes) == page.settings.rows:
        return page
    label = page.settings.class_label
    if label and not page.is_imported and not page.settings.rows.leaves_out:
        page = edits.with_styles_fixed(page, _table(page)[label].values(MOST_CLASSES) or ())
    return edits.with_rows(page, **changes)


def with_heading(page: Page, new: Heading) -> Page:
    """An empty name gives a column the file's name back."""
    column, name, unit = new.column, " ".join(new.name.split()), " ".join(new.unit.split())
    new = Heading(column, name or column, unit)
    if any(page.heading(other).title == new.title for other in {*_table(page).names} - {column}):
        raise InputError(f"Two columns would be called {quoted(new.title)}.")
    given = {heading.column: heading for heading in (*page.view.headings, new)}
    return edits.with_view(page, headings=tuple(h for h in given.values() if h.title != h.column))


@job("Choosing the rows", lambda table, rows, _: 20 * len(table) * len(rows.conditions))
def for_want_of_a_value(table: Table, rows: RowChoice, left_out: LeftOut) -> Notes:
    """A comparison also drops the rows that it cannot be made on, which is easily overlooked."""
    count = 0
    for place, condition in enumerate(rows.conditions, 1):
        if condition.test in COMPARISONS:
            empty = replace(condition, test="is empty").met_by(table[condition.column])
            count += int((empty & (left_out.reasons == place)).sum())
    verb = "is" if count == 1 else "are"
    return (f"{counted(count, 'row')} with no value to compare {verb} left out.",) * bool(count)
