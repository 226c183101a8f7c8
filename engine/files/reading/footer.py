"""Finding the totals and footnotes that end a table."""

import re
from collections.abc import Collection, Sequence
from math import isclose

import polars as pl

from ...data.table import GLANCE, Column
from .layout import TextRows

MOST_FOOTER_ROWS = 12

_TOTAL = re.compile(r"(?i)(?:grand )?(?:totals?|totale?|totaal|sum|summe|somme|gesamt):?")
_STATISTIC = re.compile(
    r"(?i)(?:mean|average|avg|median|sd|std|st\.? ?dev|variance|min|max|count|mittelwert)[.:]?"
)
_FOOTNOTE = re.compile(r"(?i)(?:sources?|notes?|quelle)\s*:|[*†©]\s*\w|\(\d+ rows|\[\d+ rows")


def find_footer(columns: Sequence[pl.Series], scored: Collection[int] = ()) -> TextRows:
    """The last rows, for as long as they are not data. A model reads the `scored` columns."""
    rows = start = len(columns[0])
    while rows - start < MOST_FOOTER_ROWS and start > 2:
        if not _ends_table([cells[start - 1] for cells in columns], columns, start - 1):
            break
        start -= 1
    while start < rows and _may_be_data(columns, start, scored):
        start += 1
    return [[str(c[row]) for c in columns if c[row] is not None] for row in range(start, rows)]


def _may_be_data(columns: Sequence[pl.Series], index: int, scored: Collection[int]) -> bool:
    """Max may be a person, Total a firm, and "Note: call me" a message."""
    filled = [place for place, cells in enumerate(columns) if cells[index] is not None]
    first = str(columns[filled[0]][index])
    if Column("", columns[filled[0]].head(min(index, GLANCE))).is_numeric:
        return False
    if len(filled) == 1:
        return filled[0] in scored
    has_gap = any(cells[index] is None and cells.head(index).null_count() == 0 for cells in columns)
    if not scored and (has_gap or _TOTAL.fullmatch(first)):
        return False
    numbers = (columns[place].cast(pl.Float64, strict=False) for place in filled)
    varied = (v for v in numbers if v[index] is not None and v.min() != v.max())
    agree = [_summarises(first, values, index) for values in varied]
    return sum(agree) <= len(agree) / 2 or (bool(scored) and not all(agree))


def _summarises(word: str, values: pl.Series, index: int) -> bool:
    """Whether the number is what the word says of those above it, to the digits that it has."""
    above, value = values.head(index), values[index]
    by_start: dict[str, tuple[object, ...]] = {
        "mea|av|mit": (above.mean(),),
        "med": (above.median(),),
        "sd|st": (above.std(), above.std(0)),
        "var": (above.var(), above.var(0)),
        "min": (above.min(),),
        "max": (above.max(),),
        "count": (float(above.count()),),
        "": (above.sum(),),
    }
    results = next(found for start, found in by_start.items() if re.match(start, word.lower()))
    rounding = 0.51 * 10.0 ** -len(f"{value:.15g}".partition(".")[2])
    return any(isinstance(r, float) and isclose(value, r, abs_tol=rounding) for r in results)


def _ends_table(row: Sequence[object], columns: Sequence[pl.Series], index: int) -> bool:
    filled = [place for place, cell in enumerate(row) if cell is not None]
    first, above = str(row[filled[0]]), columns[filled[0]].head(index)
    sample = Column("", above.head(GLANCE))
    if _TOTAL.fullmatch(first) or _STATISTIC.fullmatch(first):
        # "Average" may well be a class, but not among numbers or the names of rows.
        names_rows = index >= 10 and sample.cells.n_unique() == len(sample.cells)
        is_out_of_place = bool(_TOTAL.fullmatch(first)) or sample.is_numeric or names_rows
        return is_out_of_place and not (above.cast(pl.String) == first).any()
    if len(filled) == 1 < len(columns) and _FOOTNOTE.match(first):
        return True
    if len(filled) == 1 < len(columns) and re.match(r"\D\S* \S+ \S", first):  # A sentence.
        return sample.is_numeric or not above.count()
    is_unlabelled = any(row[c] is None and columns[c].null_count() == 1 for c in range(len(row)))
    return is_unlabelled and index >= 5 and all(_is_sum(columns[c], index) for c in filled)


def _is_sum(cells: pl.Series, index: int) -> bool:
    values = cells.cast(pl.Float64, strict=False)
    total = values[index]
    return bool(total) and isclose(total, float(values.head(index).sum()), rel_tol=1e-6)
