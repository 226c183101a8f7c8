"""Splitting text into cells, once the separator is known."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

import polars as pl

from ...messages import InputError, counted, quoted
from .layout import LINES_TO_STUDY, MOST_COLUMNS, TextRows

CHARACTERS_TO_STUDY = 300_000
SEPARATOR_LINE = re.compile(r'"?sep=([\t ,;:|^~])"?[ ,;\t]*$', re.IGNORECASE | re.MULTILINE)

EMPTY_ROW = "\0"  # No text that is read can hold this.

PADDING = " \t\n\r\f\v\x1a\xa0\u2007\u2009\u200b\u202f\u3000\ufeff"
_IN_QUOTES = r'"(?:[^"]|"")*"'
_SPACED_CELL = re.compile(rf"{_IN_QUOTES}|[^ \t]+")
_QUOTES_BETWEEN_TABS = re.compile(
    r'(?<![^\t\n])(?:(?P<quoted> *"(?:[^"]++|"")*+" *(?![^\t\n]))|[^\t\n"]*+"[^\t\n]*)'
)
_WIDE_GAP = re.compile(r"\s{2,}")
csv.field_size_limit(2**31 - 1)


def first_rows(text: str, separator: str) -> tuple[TextRows, list[int]]:
    """The first rows, and the number of lines before each."""
    most = max(text.count("\n", 0, CHARACTERS_TO_STUDY) + 1, 5)
    lines = text.split("\n", most)[:most]
    if separator == "\t":
        lines = _with_stray_quotes_as_text("\n".join(lines)).split("\n")
    elif separator == " ":
        lines, separator = _spaces_to_tabs(lines[:LINES_TO_STUDY]), "\t"
    rows, starts = [], [0]
    for row, end in islice(_records(lines, separator), LINES_TO_STUDY):
        declares = SEPARATOR_LINE.match(lines[starts[-1]])
        rows.append([] if declares else [cell.strip(PADDING) for cell in row])
        starts.append(end)
    return rows, starts


def split(text: str, separator: str, width: int) -> pl.DataFrame:
    """Every row's cells, stripped, in columns named by position. Null is empty."""
    if text.count("\n") * width > 20 * len(text) + 1_000_000:
        raise InputError(f"It has {width:,} columns, but most of its rows have far fewer cells.")
    if separator == "\t":
        text = _with_stray_quotes_as_text(text)
    elif separator == " ":
        text, separator = "\n".join(_spaces_to_tabs(text.split("\n"))), "\t"
    schema = {str(index): pl.String for index in range(width)}
    cells = None
    if '"' not in text or _is_well_quoted(text, separator):
        names = separator.join(schema) + "\n"
        with suppress(pl.exceptions.PolarsError):
            cells = pl.read_csv((names + text).encode(), separator=separator, schema=schema)
            if not _may_be_padded(text, separator):
                return cells
    if cells is None:
        cells = pl.DataFrame(list(_lenient_rows(text, separator, width)), schema, orient="row")
    return cells.select(pl.all().str.strip_chars(PADDING)).select(
        pl.when(pl.all() != "").then(pl.all()).name.keep()
    )


def mark_empty_rows(text: str, separator: str, width: int) -> str:
    """Put `EMPTY_ROW` first in each row of empty cells that is not padding."""
    if separator == " ":
        return text
    empty = rf'(?:"")?(?:{re.escape(separator)}(?:"")?){{{min(width - 1, 1)},}}'
    lines = pl.Series(text.rstrip("\n").split("\n"))
    is_empty = lines.str.contains(f"^{empty}$")
    if '"' in text and is_empty.any():  # Such a line may be part of a cell in quotes.
        plain = _with_stray_quotes_as_text(text) if separator == "\t" else text
        ends = [end for _, end in _records(plain.split("\n"), separator)]
        is_empty &= pl.int_range(1, len(lines) + 1, eager=True).is_in(ends)
    if not (marked := less_padding(is_empty)).any():
        return text
    return "\n".join(lines.scatter(marked.arg_true(), EMPTY_ROW + separator * (width - 1))) + "\n"


def less_padding(is_empty: pl.Series) -> pl.Series:
    """The empty rows, less a run of them at the end."""
    at_end = is_empty.reverse().cum_min().reverse()
    return is_empty & ~at_end if at_end.sum() > 1 else is_empty


def width_of(rows: TextRows) -> int:
    if (width := max([1, *map(len, rows)])) > MOST_COLUMNS:
        raise InputError(f"It has more than the limit of {MOST_COLUMNS:,} columns.")
    return width


def is_comment(row: Sequence[str]) -> bool:
    return bool(row and re.match(r"#+(\s|$)|```", row[0]))


def too_many_cells(row: Sequence[str], width: int) -> InputError:
    return InputError(
        f"The row {quoted(' | '.join(row))} has {len(row)} cells, but the table has "
        f"{counted(width, 'column')}. Is there a separator inside a cell that is not in quotes?"
    )


def _may_be_padded(text: str, separator: str) -> bool:
    """One look at the text is quicker than stripping every cell."""
    if any(char in text for char in {'"', *PADDING} - {" ", "\n", separator}):
        return True
    end = rf"[\x{{{ord(separator):x}}}\n]"
    return " " in text and bool(pl.Series([f"\n{text}\n"]).str.contains(f" {end}|{end} ").item())


def _records(lines: Sequence[str], separator: str) -> Iterator[tuple[list[str], int]]:
    """Each row, with the number of lines up to its end."""
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    return ((row, reader.line_num) for row in reader)


def _lenient_rows(text: str, separator: str, width: int) -> Iterator[list[str]]:
    """Slow, but takes what people type: spaces before quotes, quotes in cells, extra separators."""
    lines = [*text.removesuffix("\n").split("\n"), ""]  # An open quote runs into the added line.
    start = 0
    for row, end in _records(lines, separator):
        if end - start > 1 and not _is_well_quoted("\n".join(lines[start:end]), separator, " *"):
            raise InputError(f"A quote is never closed, in the row {quoted(lines[start])}.")
        if any(cell.strip() for cell in row[width:]) and not is_comment(row):
            raise too_many_cells(row, width)
        if end < len(lines):
            yield row[:width] + [""] * (width - len(row))
        start = end


def _with_stray_quotes_as_text(text: str) -> str:
    """Most programs write tabs with no quoting, so a quote there may be just a character."""
    cell = r'(?:"(?:[^"\t]|"")*"|[^"\t\n]*)'
    if '"' not in text or pl.Series([text]).str.contains(rf"^{cell}(?:[\t\n]{cell})*$").item():
        return text

    def joins_rows(match: re.Match[str]) -> bool:
        if "\n" not in match[0] or "\t" not in match[0]:
            return False
        start, end = text.rfind("\n", 0, match.start()) + 1, text.find("\n", match.end())
        lines = text[start : end if end >= 0 else None].split("\n")
        tabs = [line.count("\t") for line in lines if line]
        return tabs[0] == tabs[-1] > 0

    def as_text(match: re.Match[str]) -> str:
        if match["quoted"] and not joins_rows(match):
            return match[0]
        return re.sub(r"[^\t\n]+", lambda one: '"' + one[0].replace('"', '""') + '"', match[0])

    return _QUOTES_BETWEEN_TABS.sub(as_text, text)


def _is_well_quoted(text: str, separator: str, padding: str = "") -> bool:
    """Whether every quote is part of a cell that is wholly in quotes."""
    ends = rf"\x{{{ord(separator):x}}}\n"
    cell = rf'(?:{padding}{_IN_QUOTES}{padding}|[^"{ends}]*)'
    return bool(pl.Series([text]).str.contains(rf"^{cell}(?:[{ends}]{cell})*$").item())


def _spaces_to_tabs(lines: Sequence[str]) -> list[str]:
    """Where wide gaps alone line the columns up, a single space belongs to its cell."""
    sample = [line.strip() for line in lines[:LINES_TO_STUDY] if line.strip()] or [""]
    _, even_by_any = Counter(len(_SPACED_CELL.findall(line)) for line in sample).most_common(1)[0]
    width, even_by_wide = Counter(len(_WIDE_GAP.split(line)) for line in sample).most_common(1)[0]
    if width > 1 and even_by_wide > even_by_any:
        return [_WIDE_GAP.sub("\t", line.strip()) for line in lines]
    return ["\t".join(_SPACED_CELL.findall(line)) for line in lines]
