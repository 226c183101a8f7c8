"""Reading a table, from any source, into clean cells."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import TextIO

import polars as pl

from engine import progress
from engine.data.spelling import Spelling
from engine.data.table import Column, Table, score_columns
from engine.files.atomic import reading
from engine.files.reading.cells import (
    EMPTY_ROW,
    first_rows,
    is_comment,
    mark_empty_rows,
    split,
    too_many_cells,
)
from engine.files.reading.encodings import ADVICE
from engine.files.reading.footer import find_footer
from engine.files.reading.guard import unguarded
from engine.files.reading.header import find_header, skipped, tidy_name
from engine.files.reading.layout import MOST_COLUMNS, Ambiguous, Layout, TextRows
from engine.files.reading.numbers import NumberReader, numbers_among
from engine.files.reading.separators import find_pasted_separator, find_separator
from engine.files.reading.sources import Pasted, TableOrigin, open_source
from engine.files.reading.workbooks import MARKED_NUMBER
from engine.messages import InputError, Notes, listed, quoted

PIECE = 8_000_000  # Characters parsed at a time, which bounds the memory used.
LONGEST_LINE = 2_000_000
LARGE = 50_000_000  # Above this many characters, fractions are held as numbers, to save memory.


@dataclass(frozen=True, eq=False)
class Reading:
    table: Table
    layout: Layout  # With every choice filled in.
    sheets: tuple[str, ...]
    is_plain: bool  # Nothing about it was a judgement that the user may want to check.


def read_table(
    source: TableOrigin,
    layout: Layout = Layout(),
    preview: bool = False,
    to_score: Sequence[str] = (),
) -> Reading:
    """With `preview`, only the start of a large file is read.

    `to_score` names a model's columns. The row that has them is then the header, and every
    row that may be data is kept, an empty one too, so that the scores line up with the file.
    """
    with reading(source.name):
        opened = open_source(source, layout.encoding, layout.sheet)
        layout = replace(layout, encoding=opened.encoding, sheet=opened.sheet)
        if opened.sheet:
            layout = replace(layout, separator="\t")
        with opened.text as text:
            try:
                pieces = islice(_pieces(text, opened.size), 1 if preview else None)
                table, layout = _parse(source.name, pieces, layout, opened.size > LARGE, to_score)
            except UnicodeError as error:
                raise Ambiguous(f"It is not text in {layout.encoding}, so {ADVICE}.") from error
    table = replace(table, notes=opened.notes + table.notes)
    return Reading(table, layout, opened.sheets, is_plain=not table.notes)


def read_cells(text: str) -> list[list[str]]:
    """A block of pasted cells, by column. Empty cells keep their places."""
    with open_source(Pasted(text), None, None).text as lines:
        text = lines.read()
    if not text.strip():
        raise InputError("There is nothing to paste.")
    separator = find_pasted_separator(text)
    cells = unguarded(split(text, separator, _width(first_rows(text, separator)[0])))
    columns = NumberReader(cells, separator, None).standardised(cells)
    return [column.fill_null("").to_list() for column in columns]


def _width(rows: TextRows) -> int:
    if (width := max(1, *map(len, rows))) > MOST_COLUMNS:
        raise InputError(f"It has more than the limit of {MOST_COLUMNS:,} columns.")
    return width


def _pieces(text: TextIO, size: int) -> Iterator[str]:
    """The text in pieces that end where a row ends."""
    done = 0
    while piece := text.read(PIECE):
        piece += (rest := text.readline(LONGEST_LINE))
        if "\0" in piece:
            raise InputError(
                "It holds a null character, so it is not plain text. If it is UTF-16 without a "
                "byte-order mark, say so (--encoding utf-16-le on the command line)."
            )
        if len(rest) == LONGEST_LINE:
            raise InputError(f"It has a line longer than the limit of {LONGEST_LINE:,} characters.")
        if '"' in piece and piece.count('"') % 2:  # A cell in quotes may go on over several lines.
            for line in islice(text, 1_000):
                piece += line
                if line.count('"') % 2:
                    break
        yield piece if done else piece.lstrip("\ufeff")
        done += len(piece)
        progress.report(min(done / size, 1))


def _parse(
    name: str, pieces: Iterator[str], layout: Layout, large: bool, to_score: Sequence[str]
) -> tuple[Table, Layout]:
    first = next(pieces, "")
    separator = layout.separator or find_separator(first, layout)
    rows, starts = first_rows(first, separator)
    _width([[], *rows])
    header = find_header(rows, layout.header_row, to_score)
    body = [row for row in rows[header.data_start :] if not is_comment(row)]
    width = _width([header.names, *body])
    titles = [tidy_name(re.sub(MARKED_NUMBER, r"\1", name)) for name in header.names]
    scored = {place for place, title in enumerate(titles) if title in to_score}
    idle = set(range(width)) - scored if scored and len(scored) == len(to_score) else ()
    lines_above = starts[header.data_start]
    first = "".join(first.split("\n", lines_above)[lines_above:])

    numbers: NumberReader | None = None
    parts, spellings, interruptions, done = [], [], [], 0
    for piece in chain([first], pieces):
        text = mark_empty_rows(piece, separator, width) if to_score else piece
        cells = split(text, separator, width).filter(pl.any_horizontal(pl.all().is_not_null()))
        cells, dropped = _without_interruptions(cells, header.names, scored)
        interruptions += dropped
        values = unguarded(cells) if "'" in piece else cells
        if numbers is None:
            # Covary's scores have a decimal point, whatever the columns before them have.
            added = score_columns(titles)
            own = [str(place) for place, title in enumerate(titles) if place and title in added]
            numbers = NumberReader(values.drop(own), separator, layout.decimal, idle)
        read, written = numbers.standardised(values), cells.get_columns()
        if layout.sheet and "e0" in piece:
            read, written = (
                [c.str.replace(MARKED_NUMBER, "$1") for c in s] for s in (read, written)
            )
        parts.append([_compact(one) if large else one for one in read])
        pairs = enumerate(zip(written, parts[-1], strict=True))
        spellings.append([Spelling.of(*pair, numbers.has_comma(at), done) for at, pair in pairs])
        done += len(cells)
    assert numbers
    spelled = [Spelling.joined(column) for column in zip(*spellings, strict=True)]
    columns = list(map(_join, zip(*parts, strict=True), spelled))
    if footer := find_footer(columns, scored):
        columns = [column.head(-len(footer)) for column in columns]
        spelled = [spelling.without(range(done - len(footer), done)) for spelling in spelled]
    _require_even(columns, header.names, aligned=separator == " ")
    if to_score and columns[0].dtype == pl.String:
        columns[0] = columns[0].replace(EMPTY_ROW, None)
    named, renamings = _named(columns, spelled, titles)
    notes = (
        header.notes + skipped(interruptions, "inside the table") + skipped(footer, "at the end")
    )
    if numbers.example:
        notes += ("Numbers such as {} are read as {}.".format(*map(quoted, numbers.example)),)
    used = replace(layout, separator=separator, decimal=numbers.decimal, header_row=header.row)
    return Table(name, named, notes + renamings), used


def _without_interruptions(
    cells: pl.DataFrame, names: list[str], scored: Collection[int]
) -> tuple[pl.DataFrame, TextRows]:
    """Take out comments, and the header where files that were joined end to end repeat it."""
    first = cells.to_series()
    suspects = first.str.starts_with("#") | first.str.starts_with("`")
    if names and not set(names) <= numbers_among([names]) | {""}:
        suspects |= first.eq_missing(names[0] or None)
    places = suspects.arg_true()
    if not len(places) or len(places) > max(len(cells) / 2, 100):
        return cells, []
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
        return row[: len(names)] == names and (cells.width > 1 or bool(numbers))

    dropped = {place: row for place, row in zip(places, rows, strict=True) if interrupts(row)}
    return cells.filter(~pl.int_range(pl.len()).is_in(list(dropped))), list(dropped.values())


def _compact(cells: pl.Series) -> pl.Series:
    """Fractions take half the memory as numbers. Whole numbers may be labels, and stay as text."""
    values = cells.cast(pl.Float64, strict=False)
    is_fractions = values.null_count() == cells.null_count() and (values.head(1_000) % 1 > 0).any()
    return values if is_fractions else cells


def _join(parts: Sequence[pl.Series], spelling: Spelling) -> pl.Series:
    if all(part.dtype == pl.String for part in parts):
        return pl.concat(parts)
    if all(part.dtype == pl.Float64 for part in parts):
        return pl.concat(parts).rechunk()  # NumPy can then share it.
    texts: list[pl.Series] = []
    for part in parts:
        texts.append(spelling.digits(part, sum(map(len, texts))))
    return pl.concat(texts)


def _require_even(columns: Sequence[pl.Series], names: Sequence[str], aligned: bool) -> None:
    """Refuse rows whose cells may have slipped into the wrong columns."""

    def cells_in(row: int) -> list[str]:
        return [str(column[row]) for column in columns if column[row] is not None]

    if not len(columns[0]):
        raise InputError("It has no rows below its header.")
    for cells in columns[len(names) :] if names else ():
        if cells.count():
            raise too_many_cells(cells_in(cells.is_not_null().arg_true()[0]), len(names))
    used = [cells for place, cells in enumerate(columns) if cells.count() or place < len(names)]
    if aligned and used[-1].has_nulls():
        row = used[-1].is_null().arg_true()[0]
        raise InputError(
            f"Row {row + 1:,} has {len(cells_in(row))} cells, not {len(used)}, and spaces do not "
            "show which is missing. Write NA in a gap, and put quotes around a name with spaces."
        )


def _named(
    columns: Sequence[pl.Series], spellings: Sequence[Spelling], names: list[str]
) -> tuple[tuple[Column, ...], Notes]:
    """The columns that have a name or any cells, each under a name of its own."""
    titles = names + [""] * (len(columns) - len(names))
    kept = [place for place, cells in enumerate(columns) if titles[place] or cells.count()]
    named: dict[str, Column] = {}
    copies: dict[str, int] = {}
    for place in kept:
        title = unique = titles[place] or f"Column {place - kept[0] + 1}"
        while unique in named:
            copies[title] = copies.get(title, 1) + 1
            unique = f"{title} ({copies[title]})"
        named[unique] = Column(unique, columns[place], spellings[place])
    notes = (f"Names that are used again get a number: {listed(copies)}.",) if copies else ()
    return tuple(named.values()), notes
