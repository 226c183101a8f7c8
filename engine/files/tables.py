"""Reading a table, from any source, into clean cells."""

import csv
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import TextIO

import polars as pl

from engine import progress
from engine.data.table import Column, Table
from engine.files import numbers
from engine.files.atomic import reading
from engine.files.layout import (
    MOST_COLUMNS,
    Ambiguous,
    Layout,
    declared_separator,
    find_header,
    first_rows,
    guess_separator,
    spaces_to_tabs,
)
from engine.files.numbers import Decimal
from engine.files.sources import Pasted, Source, open_source
from engine.messages import InputError, counted, quoted

MOST_ROWS = 50_000_000
PIECE = 8_000_000  # Characters parsed at a time, which bounds the memory used.
LARGE = 50_000_000  # Above this many characters, fractions keep their value but not their spelling.
SURVEYED_CELLS = 20_000


@dataclass(frozen=True, eq=False)
class Reading:
    table: Table
    layout: Layout  # With every choice filled in.
    sheets: tuple[str, ...]
    is_plain: bool  # Nothing about it was a judgement that the user may want to check.


def read_table(source: Source, layout: Layout = Layout(), preview: bool = False) -> Reading:
    """With `preview`, only the start of a large file is read."""
    with reading(source.name):
        opened = open_source(source, layout.encoding, layout.sheet)
        layout = replace(layout, encoding=opened.encoding, sheet=opened.sheet)
        if opened.sheet:
            layout = replace(layout, separator="\t")
        with opened.text as text:
            try:
                pieces = islice(_pieces(text, opened.size), 1 if preview else None)
                table, layout = _parse(source.name, pieces, layout, opened.size > LARGE)
            except UnicodeError as error:
                raise InputError(f"It is not text in the encoding {layout.encoding}.") from error
    several = len(opened.sheets) > 1
    if several:
        note = f"Read the sheet {quoted(opened.sheet or '')}, one of {len(opened.sheets)}."
        table = replace(table, notes=(note, *table.notes))
    return Reading(table, layout, opened.sheets, layout.header_row == 1 and not several)


def read_cells(text: str) -> list[list[str]]:
    """A block of pasted cells, by column."""
    table = read_table(Pasted(text), Layout(header_row=0)).table
    columns = {int(c.name.split()[1]): c.text.fill_null("").to_list() for c in table.columns}
    return [columns.get(number, [""] * len(table)) for number in range(1, max(columns) + 1)]


def _pieces(text: TextIO, size: int) -> Iterator[str]:
    """The text in pieces that end where a row ends."""
    done = 0
    while piece := text.read(PIECE) + text.readline():
        if '"' in piece and piece.count('"') % 2:  # A cell in quotes may go on over several lines.
            for line in islice(text, 1_000):
                piece += line
                if line.count('"') % 2:
                    break
        yield piece if done else piece.lstrip("\ufeff")
        done += len(piece)
        progress.report(min(done / size, 1))


def _parse(name: str, pieces: Iterator[str], layout: Layout, large: bool) -> tuple[Table, Layout]:
    first = next(pieces, "")
    if "\0" in first:
        raise InputError("It is not a text file or a workbook.")
    separator = layout.separator or declared_separator(first) or guess_separator(first)
    rows, starts = first_rows(first, separator)
    if max(map(len, rows), default=0) > MOST_COLUMNS:
        raise InputError(f"It has more than the limit of {MOST_COLUMNS:,} columns.")
    start, has_header = find_header(rows)
    if layout.header_row:
        if layout.header_row > len(rows):
            raise InputError(f"It has no row {layout.header_row} to take the column names from.")
        start, has_header = layout.header_row - 1, True
    elif layout.header_row == 0:
        start, has_header = 0, False
    header = rows[start] if has_header else []
    body = [row for row in rows[start + has_header :] if any(row)]
    width = max(len(header), *map(len, body or [[]]))
    if header and body and all(len(row) == len(header) + 1 for row in body) and _names_rows(body):
        header = ["", *header]  # R writes no name above its row names.
    skipped = starts[start + has_header]
    first = "".join(first.split("\n", skipped)[skipped:])

    parts: list[list[pl.Series]] = []
    marks: dict[int, Decimal] = {}
    for piece in chain([first], pieces):
        cells = _split(piece, separator, width, header)
        if not parts:
            marks = _decimal_marks(cells, header, separator, layout.decimal)
        parts.append([_tidy(column, marks.get(i), large) for i, column in enumerate(cells)])
        if sum(len(part[0]) for part in parts) > MOST_ROWS:
            raise InputError(f"It has more than the limit of {MOST_ROWS:,} rows.")
    columns = [_join(column) for column in zip(*parts, strict=True)]
    table = _assemble(name, header, columns, aligned=separator == " ")
    notes = [] if has_header else ["The file has no header row, so its columns are numbered."]
    if titles := sum(map(any, rows[:start])):
        notes.append(f"Skipped {counted(titles, 'line')} above the table.")
    decimal: Decimal = "," if "," in marks.values() else "."
    used = replace(
        layout, separator=separator, decimal=decimal, header_row=has_header * (start + 1)
    )
    return replace(table, notes=(*notes, *table.notes)), used


def _names_rows(body: list[list[str]]) -> bool:
    return all(row[-1] for row in body[:3]) and len({row[0] for row in body}) == len(body)


def _split(piece: str, separator: str, width: int, header: Sequence[str]) -> pl.DataFrame:
    """The stripped cells of the rows that are not empty."""
    if separator == " ":
        piece, separator = spaces_to_tabs(piece), "\t"
    schema = {str(index): pl.String for index in range(width)}
    cells = None if '"' in piece else _split_natively(piece, separator, schema)
    if cells is None:
        # Typed files have quotes inside cells and spaces before them, which the csv module takes.
        lines = (line + "\n" for line in piece.split("\n"))
        rows = list(csv.reader(chain(lines, ["end"]), delimiter=separator, skipinitialspace=True))
        if rows[-1] != ["end"]:
            raise InputError(f"A quote is never closed, in the row with {quoted(rows[-1][-1])}.")
        if long := next((row for row in rows if len(row) > width and any(row[width:])), None):
            raise _too_many_cells(long, width)
        padded = [row[:width] + [""] * (width - len(row)) for row in rows[:-1]]
        cells = pl.DataFrame(padded, schema, orient="row")
    stripped = pl.all().str.strip_chars()
    cells = cells.select(pl.when(stripped != "").then(stripped).name.keep())
    wanted = pl.any_horizontal(pl.all().is_not_null())
    if 0 < len(header) == width <= 200:  # Files joined end to end repeat their header.
        differs = (pl.nth(i).ne_missing(name or None) for i, name in enumerate(header))
        wanted &= pl.any_horizontal(differs)
    return cells.filter(wanted)


def _split_natively(
    piece: str, separator: str, schema: dict[str, type[pl.String]]
) -> pl.DataFrame | None:
    names = separator.join(schema) + "\n"
    try:
        return pl.read_csv((names + piece).encode(), separator=separator, schema=schema)
    except pl.exceptions.PolarsError:
        return None


def _too_many_cells(row: Sequence[str], width: int) -> InputError:
    return InputError(
        f"The row {quoted(' | '.join(row))} has {len(row)} cells, but the table has "
        f"{counted(width, 'column')}. Is there a separator inside a cell that is not in quotes?"
    )


def _decimal_marks(
    cells: pl.DataFrame, header: Sequence[str], separator: str, given: Decimal | None
) -> dict[int, Decimal]:
    """The mark of each column that holds numbers: by its own cells, or else by the file's."""
    every = max(1, len(cells) // max(SURVEYED_CELLS // cells.width, 50))
    surveyed = numbers.survey(cells.gather_every(every))
    columns = surveyed.filter(pl.col("numbers") >= pl.col("others"))
    points, commas = columns["points"].sum(), columns["commas"].sum()
    marks: dict[int, Decimal] = {}
    for column in columns.iter_rows(named=True):
        index = int(column["variable"])
        lead = (column["commas"] - column["points"]) or float(commas) - float(points)
        if given or lead:
            marks[index] = given or ("," if lead > 0 else ".")
            continue
        marks[index] = "," if separator == ";" else "."
        if unclear := column["unclear_point" if separator == ";" else "unclear_comma"]:
            name = header[index] if index < len(header) else f"Column {index + 1}"
            raise Ambiguous(
                f"{quoted(unclear)} in {quoted(name)} could be a fraction or be in the thousands. "
                "Say which decimal mark the file uses (--decimal on the command line)."
            )
    return marks


def _tidy(cells: pl.Series, mark: Decimal | None, large: bool) -> pl.Series:
    if mark is None:
        return cells
    for _ in range(2):
        if large and mark == ".":
            values = cells.cast(pl.Float64, strict=False)
            if values.null_count() == cells.null_count() and (values.head(1_000) % 1 > 0).any():
                return values
        cells, mark = numbers.standardised(cells, mark), "."
        if not large:
            break
    return cells


def _join(parts: Sequence[pl.Series]) -> pl.Series:
    mixed = len({part.dtype for part in parts}) > 1
    return pl.concat([part.cast(pl.String) if mixed else part for part in parts])


def _assemble(
    name: str, header: Sequence[str], columns: Sequence[pl.Series], aligned: bool
) -> Table:
    rows = len(columns[0])
    if not rows:
        raise InputError("It has no rows below its header.")
    named: dict[str, pl.Series] = {}
    notes = []
    margin = next(index for index, cells in enumerate(columns) if cells.null_count() < rows)
    last_named = max((index for index, title in enumerate(header) if title), default=len(columns))
    for index, cells in enumerate(columns):
        title = (
            " ".join(unicodedata.normalize("NFC", header[index]).split())
            if index < len(header)
            else ""
        )
        filled = rows - cells.null_count()
        if not filled and not title:
            continue
        spills = index >= len(header) > 0 and index > last_named
        if spills or (aligned and index == len(columns) - 1 and filled < rows):
            row = int((cells.is_not_null() if spills else cells.is_null()).arg_true()[0])
            present = [str(column[row]) for column in columns if column[row] is not None]
            if spills:
                raise _too_many_cells(present, len(header))
            raise InputError(
                f"Row {row + 1:,} has {len(present)} cells, not {len(columns)}, and spaces do not "
                "show which is missing. Write NA in the gap."
            )
        title = unique = title or f"Column {index - margin + 1}"
        copy = 1
        while unique in named:
            copy += 1
            unique = f"{title} ({copy})"
        if copy > 1:
            notes.append(
                f"The name {quoted(title)} is used again; that column is {quoted(unique)}."
            )
        named[unique] = cells
    return Table(name, tuple(Column(title, cells) for title, cells in named.items()), tuple(notes))
