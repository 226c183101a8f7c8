"""Working out from its first lines how a table is laid out."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

import polars as pl

from engine.data.table import MISSING_NUMBERS
from engine.files.numbers import Decimal, looks_numeric
from engine.messages import InputError

SEPARATORS = ("\t", ";", ",", "|", " ")  # In order of preference. A space means any run of them.
LINES_TO_STUDY = 100
MOST_COLUMNS = 20_000

Rows = list[list[str]]

_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[ ,;\t]*\n', re.IGNORECASE)
_SPACED_CELL = re.compile(r'"(?:[^"]|"")*"|\S+')
csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Layout:
    """None leaves a choice to be worked out from the file."""

    separator: str | None = None
    decimal: Decimal | None = None
    encoding: str | None = None
    header_row: int | None = None  # Counted from 1; 0 means that there is no header.
    sheet: str | None = None


class Ambiguous(InputError):
    """The file can be read in two ways, and the user must say which."""


def declared_separator(text: str) -> str | None:
    """From the "sep=;" line that Excel understands."""
    match = _SEPARATOR_LINE.match(text)
    return match[1] if match else None


def first_rows(text: str, separator: str) -> tuple[Rows, list[int]]:
    """The first rows, and the number of lines before each."""
    lines = text.split("\n", 20 * LINES_TO_STUDY)[: 20 * LINES_TO_STUDY]
    if separator == " ":
        lines, separator = spaces_to_tabs("\n".join(lines[:LINES_TO_STUDY])).split("\n"), "\t"
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    rows, starts = [], [0]
    for row in islice(reader, LINES_TO_STUDY):
        is_remark = _SEPARATOR_LINE.match(lines[starts[-1]] + "\n")
        rows.append([] if is_remark else [cell.strip() for cell in row])
        starts.append(reader.line_num)
    return rows, starts


def spaces_to_tabs(text: str) -> str:
    """Where wide gaps alone line the columns up, a single space belongs to its cell."""
    lines = text.split("\n")
    sample = [line.strip() for line in lines[:LINES_TO_STUDY] if line.strip()] or [""]
    narrow = Counter(len(_SPACED_CELL.findall(line)) for line in sample).most_common(1)[0]
    wide = Counter(len(re.split(r"\s{2,}", line)) for line in sample).most_common(1)[0]
    if wide[0] > 1 and wide[1] > narrow[1]:
        return "\n".join(re.sub(r"\s{2,}", "\t", line.strip()) for line in lines)
    return "\n".join("\t".join(_SPACED_CELL.findall(line)) for line in lines)


def guess_separator(text: str) -> str:
    """The one that gives the most lines the same number of cells, and most of those numbers."""

    def merit(separator: str) -> tuple[bool, bool, float]:
        rows = [row for row in first_rows(text, separator)[0] if any(row)]
        width, agreeing = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
        if width < 2 or agreeing <= len(rows) / 2 - 1:
            return False, False, 0
        numeric = _numeric([row for row in rows if len(row) == width][-20:])
        has_numbers = any(any(row) for row in numeric)
        if separator == " " and not has_numbers:
            return False, False, 0
        # Decimal commas split every line evenly too, but leave the header in one piece.
        header = next(
            row for row in rows if len(row) > 1 or rows.index(row) >= len(rows) - agreeing
        )
        return True, len(header) >= width - 1, round(agreeing / len(rows), 1)

    merits = {separator: merit(separator) for separator in SEPARATORS}
    strong = [separator for separator in ("\t", ";") if merits[separator][0]]
    best = (
        strong[0] if strong and merits[strong[0]][2] >= 0.5 else max(merits, key=merits.__getitem__)
    )
    if best == "," and merits[" "][0] and _all_numbers_by_spaces(text):
        return " "
    if best == "," and _is_one_column_of_decimals(text):
        return ";"
    return best if merits[best][0] else ","


def _all_numbers_by_spaces(text: str) -> bool:
    """As in "1,5 2,5 a": the commas are inside numbers, and spaces part the cells."""
    rows = [row for row in first_rows(text, " ")[0] if row][-20:][1:]
    flags = _numeric(rows)
    return all(
        is_number or "," not in cell
        for row, marks in zip(rows, flags, strict=True)
        for cell, is_number in zip(row, marks, strict=True)
    )


def _is_one_column_of_decimals(text: str) -> bool:
    name, *cells = [
        line for line in text.split("\n", LINES_TO_STUDY)[:LINES_TO_STUDY] if line.strip()
    ]
    numbers = sum(bool(re.fullmatch(r"\s*-?[\d.]+(,\d+)?\s*", cell)) for cell in cells)
    return "," not in name and numbers > len(cells) / 2


def find_header(rows: Rows) -> tuple[int, bool]:
    """Where the table starts, below any titles, and whether that row holds its column names."""
    filled = [sum(map(bool, row)) for row in rows]
    if not any(filled):
        raise InputError("It has no rows.")
    numeric = _numeric(rows)
    usual = Counter(count for count in filled if count).most_common(1)[0][0]
    wide = [
        index for index, count in enumerate(filled) if count > usual / 2 or count == usual - 1 > 0
    ]
    body = wide[len(wide) // 2 :]
    width = max(len(rows[index]) for index in body)
    number_columns = [
        column
        for column in range(width)
        if sum(column < len(numeric[i]) and numeric[i][column] for i in body) > len(body) / 2
    ]
    # The header is the last row above the data, so a title that is as wide does no harm.
    first_data = next((i for i in wide if _fits(rows[i], numeric[i], number_columns)), None)
    if not number_columns or first_data is None:
        start = next(index for index in wide if filled[index] >= min(usual, 2))
        return start, not _repeats_below(rows, start)
    above = [index for index in wide if index < first_data]
    if above:
        names = max(reversed(above), key=lambda index: _naming_power(rows[index]))
        return names, True
    return first_data, _has_numeric_names(rows, numeric, first_data, number_columns)


def _naming_power(row: list[str]) -> int:
    """Names are all there and all different, unlike a title or a row of units."""
    return len({cell for cell in row if cell and not re.fullmatch(r"[(\[].*[)\]]|[-=_ ]+", cell)})


def _fits(row: list[str], numeric: list[bool], number_columns: Sequence[int]) -> bool:
    """Whether the row has numbers, or gaps, in most of the columns that hold numbers."""
    cells = [(row[c], numeric[c]) for c in number_columns if c < len(row)]
    numbers = sum(is_number for _, is_number in cells)
    words = sum(
        not (is_number or not cell or cell.lower() in MISSING_NUMBERS or cell[0] in "<>")
        for cell, is_number in cells
    )
    return (
        numbers >= words
        and bool(cells)
        and (numbers > 0 or (any(cell for cell, _ in cells) and not words))
    )


def _has_numeric_names(
    rows: Rows, numeric: list[list[bool]], first: int, columns: list[int]
) -> bool:
    """Headers such as "0,1,2,label" or "country,2019,2020": a run of whole numbers, or a name
    above a column whose values otherwise repeat."""
    top = rows[first]
    names = [top[column] for column in columns if column < len(top) and numeric[first][column]]
    if not all(re.fullmatch(r"[0-9]{1,6}", name) for name in names) or len(names) < 2:
        return False
    steps = {int(b) - int(a) for a, b in pairwise(names)}
    below = [row for row in rows[first + 1 :] if any(row)]
    fractions = any(re.search("[.,]", row[c]) for row in below for c in columns if c < len(row))
    has_text = any(cell and column not in columns for column, cell in enumerate(top))
    new_word = has_text and len(below) > 5 and not _repeats_below(rows, first, columns)
    return len(steps) == 1 and min(steps) > 0 and (fractions or new_word)


def _repeats_below(rows: Rows, start: int, ignoring: Sequence[int] = ()) -> bool:
    """A name does not turn up again among its column's values."""
    cells = [(c, cell) for c, cell in enumerate(rows[start]) if cell and c not in ignoring]
    below = [row for row in rows[start + 1 :] if row != rows[start]]
    again = sum(any(c < len(row) and row[c] == cell for row in below) for c, cell in cells)
    return again > 0 and again >= len(cells) / 2


def _numeric(rows: Rows) -> list[list[bool]]:
    cells = pl.Series([cell for row in rows for cell in row], dtype=pl.String)
    flags = iter(pl.select(looks_numeric(pl.lit(cells))).to_series().to_list())
    return [list(islice(flags, len(row))) for row in rows]
