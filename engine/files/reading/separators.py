"""Working out from its first lines what parts a table's cells."""

import re
from collections import Counter
from itertools import dropwhile
from typing import NamedTuple

from ...messages import quoted
from .cells import SEPARATOR_LINE, first_rows, is_comment
from .layout import LINES_TO_STUDY, Ambiguous, Layout, TextRows
from .numbers import numbers_among

SEPARATORS = ("\t", ";", ",", "|", " ")  # In order of preference.
ONE_COLUMN = "\t"  # What a spreadsheet would have written, had there been more.

_DECIMAL_COMMA = re.compile(r"[-+]?(?:\d+|\d{1,3}(?:\.\d{3})+),\d+(?:[eE][-+]?\d+)?")
_SEPARATOR_INSIDE = re.compile(r"[\t;|]|(?<!\d),|,(?!\d)")


class _Merit(NamedTuple):
    """How well a separator splits the rows. Earlier fields count for more."""

    has_names: bool
    numbers: int
    even_rows: int
    narrowness: int  # "1,5 2,5" is two cells, not three.


def find_separator(text: str, layout: Layout) -> str:
    if declared := SEPARATOR_LINE.match(text):
        return declared[1]
    splits = {key: _content(text, key) for key in SEPARATORS if key in text}
    merits = {key: merit for key, rows in splits.items() if (merit := _merit(text, rows, key))}
    # A header still tells, above rows that are all cut short.
    in_first_row = (key for key, rows in splits.items() if key != " " and rows and rows[0][1:])
    best = max(merits, key=merits.__getitem__, default=next(in_first_row, ONE_COLUMN))
    if best == "," and _is_one_column_of_decimals(splits[best], layout):
        return ONE_COLUMN
    return best


def find_pasted_separator(text: str) -> str:
    """A spreadsheet copies one column with no tabs, so "Smith, J" and 1,234.50 are single cells."""
    lines = [line.strip() for line in text.split("\n", LINES_TO_STUDY)[:LINES_TO_STUDY]]
    if "\t" in text or set(lines) - {""} <= numbers_among([lines]):
        return ONE_COLUMN
    separator = find_separator(text, Layout(decimal="."))
    rows = _content(text, separator)
    numbers = numbers_among(rows)
    numeric = [set(cells) <= numbers for cells in zip(*rows[len(rows) > 1 :], strict=False)]
    is_spaced = separator == " " or separator + " " in text
    is_table = len(set(map(len, rows))) == 1 and (all if is_spaced else any)(numeric)
    return separator if is_table else ONE_COLUMN


def _content(text: str, separator: str) -> TextRows:
    rows, _ = first_rows(text, separator)
    return [row for row in rows if any(row) and not is_comment(row)]


def _merit(text: str, rows: TextRows, separator: str) -> _Merit | None:
    """How much the rows look like a table with several columns, if they do at all."""
    below_titles = list(dropwhile(lambda row: len(row) == 1, rows))
    parted = [row for row in below_titles if len(row) > 1]
    if not parted or len(parted) < len(below_titles) / 2:
        return None
    width = Counter(map(len, reversed(parted))).most_common(1)[0][0]
    even = [row for row in parted if len(row) == width]
    numbers = numbers_among(even)
    counts = [sum(cell in numbers for cell in row) for row in even]
    if separator == " ":  # Sentences, and the cells of other tables, hold spaces too.
        parted_otherwise = sum(bool(_SEPARATOR_INSIDE.search(" ".join(row))) for row in rows)
        is_prose = 2 * sum(map(bool, counts)) < len(parted) or parted_otherwise >= len(even)
    else:
        punctuates = separator != "\t" and text.count(separator) == text.count(separator + " ")
        is_prose = len(rows[0]) == 1 and not numbers and punctuates
    if is_prose or len(parted) == 1 < len(rows):
        return None
    has_names = any(not any(re.match(r"[-+.]?\d", cell) for cell in row) for row in even)
    return _Merit(has_names, sum(counts), len(even), -width)


def _is_one_column_of_decimals(rows: TextRows, layout: Layout) -> bool:
    """Lines such as "1,5" are one number or two. A name above them, or a lone number, tells."""
    pairs = [",".join(row) for row in rows if len(row) > 1]
    if not all(map(_DECIMAL_COMMA.fullmatch, pairs)):
        return False
    if len(pairs) < len(rows) or any(re.search(r",0\d", pair) for pair in pairs):
        return True
    if layout.decimal is None and not layout.header_row:
        raise Ambiguous(
            f"{quoted(pairs[0])} could be one number or two, and there is no header to tell. "
            "Say which decimal mark the file uses (--decimal on the command line)."
        )
    return layout.decimal == ","
