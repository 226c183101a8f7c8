"""Finding the totals and footnotes that end a table."""

import re
from collections.abc import Sequence
from math import isclose

import polars as pl

from engine.data.table import GLANCE, Column
from engine.files.layout import Rows

MOST_FOOTER_ROWS = 12

_TOTAL = re.compile(r"(?i)(?:grand )?(?:totals?|totale?|totaal|sum|summe|somme|gesamt):?")
_STATISTIC = re.compile(
    r"(?i)(?:mean|average|avg|median|sd|std|st\.? ?dev|variance|min|max|count|mittelwert)[.:]?"
)
_FOOTNOTE = re.compile(r"(?i)(?:sources?|notes?|quelle)\s*:|[*†©]\s*\w|\(\d+ rows|\[\d+ rows")


def find_footer(columns: Sequence[pl.Series]) -> Rows:
    """The last rows, for as long as they are not data."""
    footer: Rows = []
    rows = len(columns[0])
    while len(footer) < MOST_FOOTER_ROWS and (last := rows - len(footer) - 1) >= 2:
        row = [cells[last] for cells in columns]
        if not _ends_table(row, columns, last):
            break
        footer.insert(0, [str(cell) for cell in row if cell is not None])
    return footer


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
