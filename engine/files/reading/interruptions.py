"""Finding the rows inside a table that are not data."""

from collections.abc import Collection

import polars as pl

from .cells import is_comment
from .numbers import numbers_among


def find_interruptions(
    cells: pl.DataFrame, names: list[str], scored: Collection[int]
) -> dict[int, list[str]]:
    """Comments, and the header where files joined end to end repeat it, by their row numbers."""
    first = cells.to_series()
    suspects = first.str.starts_with("#") | first.str.starts_with("`")
    if names and not set(names) <= numbers_among([names]) | {""}:
        suspects |= first.eq_missing(names[0] or None)
    places = suspects.arg_true()
    if not len(places) or len(places) > max(len(cells) / 2, 100):
        return {}
    rows = [[cell or "" for cell in row] for row in cells[places].iter_rows()]
    numbers = numbers_among(rows + [[cell or "" for cell in row] for row in cells.head(5).rows()])
    others = cells.filter(~suspects.fill_null(False)).head(20).rows() if scored else []
    numeric = numbers_among([[cell or "" for cell in row] for row in others])
    as_text = [place for place in scored if not any(row[place] in numeric for row in others)]

    def interrupts(row: list[str]) -> bool:
        # In a table of text alone, a full row may be a message that starts with "#".
        is_apart = cells.width > 1 and not row[-1]
        if is_comment(row):
            if any(row[place] for place in as_text) or any(row[c] in numbers for c in scored):
                return False
            return is_apart or bool(numbers and numbers.isdisjoint(row))
        return bool(names) and row[: len(names)] == names and (cells.width > 1 or bool(numbers))

    return {place: row for place, row in zip(places, rows, strict=True) if interrupts(row)}
