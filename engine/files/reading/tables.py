"""The steps from any reader's grid to a table: header, interruptions, numbers, footer and names."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

import polars as pl

from ...data.pairing import Pairing
from ...data.table import Table, score_columns
from ..atomic import reading
from .cells import EMPTY_ROW, is_comment, width_of
from .columns import join_blocks, name_columns, require_even
from .footer import find_footer
from .frames import table_from
from .grid import Block, Frame, Grid
from .header import Header, find_header, skipped, tidy_name
from .interruptions import find_interruptions
from .layout import Layout, TextRows
from .numbers import NumberParser
from .orange import orange_header, without_prefixes
from .origins import TableOrigin
from .readers import reader_for
from .surveys import survey_header, with_bookkeeping


@dataclass(frozen=True, eq=False)
class ParsedTable:
    """A table, and the layout that it was read with."""

    table: Table
    layout: Layout  # With every choice that applies filled in.

    @property
    def is_plain(self) -> bool:
        """Nothing about it was a judgement that the user may want to check."""
        return not self.table.notes


def read_table(
    origin: TableOrigin,
    layout: Layout = Layout(),
    preview: bool = False,
    to_score: Sequence[str] = (),
) -> ParsedTable:
    """With `preview`, only the start of a large file is read.

    `to_score` names a model's columns. The row that has them is then the header, and every
    row that may be data is kept, an empty one too, so that the scores line up with the file.
    """
    reader = reader_for(origin)
    applicable = Layout(**{choice: getattr(layout, choice) for choice in reader.choices})
    with reading(origin.name), reader.open(origin, applicable) as opened:
        if isinstance(opened, Frame):
            return ParsedTable(table_from(origin.name, opened), opened.layout)
        return _parse(origin.name, opened, preview, to_score)


def _parse(name: str, grid: Grid, preview: bool, to_score: Sequence[str]) -> ParsedTable:
    width_of(grid.first_rows)  # Refuse too many columns before studying them.
    header = _header(name, grid, to_score)
    body = [row for row in grid.first_rows[header.data_start :] if not is_comment(row)]
    width = width_of([header.names, *body])
    titles = list(map(tidy_name, header.names))
    scored = _places(titles, [*Pairing.of(to_score, titles).pairs.values()])

    interruptions: TextRows = []
    blocks = islice(grid.blocks(header.data_start, width, bool(to_score)), 1 if preview else None)
    data = _data_rows(blocks, header.names, scored, interruptions)
    first = next(data)
    idle = set(range(width)) - scored if scored and len(scored) == len(to_score) else ()
    # Covary's scores may have a decimal point, whatever the columns before them have.
    added = _places(titles, score_columns(titles)) - {0}
    added -= {place for place in added if first.cells[:, place].str.contains(r"^-?\d+,\d").any()}
    numbers = NumberParser(first.unguarded(), grid.layout, idle, added)
    columns, spellings = join_blocks(chain([first], data), numbers, grid.is_large)

    if footer := find_footer(columns, scored):
        end = len(columns[0])
        columns = [cells.head(-len(footer)) for cells in columns]
        spellings = [spelling.without(range(end - len(footer), end)) for spelling in spellings]
    require_even(columns, header.names, aligned=grid.layout.separator == " ")
    if to_score and columns[0].dtype == pl.String:
        columns[0] = columns[0].replace(EMPTY_ROW, None)
    named, renamings = name_columns(columns, spellings, titles)

    skips = skipped(interruptions, "inside the table") + skipped(footer, "at the end")
    notes = grid.notes + header.notes + skips + numbers.notes + renamings
    table = Table(name, named, notes, declared=header.declared, separator=grid.layout.separator)
    table = with_bookkeeping(table)
    return ParsedTable(table, replace(grid.layout, decimal=numbers.decimal, header_row=header.row))


def _header(name: str, grid: Grid, to_score: Sequence[str]) -> Header:
    rows, given_row = grid.first_rows, grid.layout.header_row
    known = orange_header(rows) or survey_header(rows)
    if known and given_row in (None, known.row):
        return known
    header = find_header(rows, given_row, to_score)
    if known and known.row < header.row <= known.data_start:  # Another of its rows was chosen.
        return replace(header, data_start=known.data_start)
    return without_prefixes(header, name)


def _places(titles: Sequence[str], wanted: Sequence[str]) -> set[int]:
    names = set(wanted)
    return {place for place, title in enumerate(titles) if title in names}


def _data_rows(
    blocks: Iterator[Block], names: list[str], scored: Collection[int], interruptions: TextRows
) -> Iterator[Block]:
    """The blocks without empty rows, and without those that it adds to `interruptions`."""
    for block in blocks:
        kept = block
        if block.cells.to_series().has_nulls():  # Otherwise no row is empty.
            is_filled = block.cells.select(pl.any_horizontal(pl.all().is_not_null()))
            kept = block.keeping(is_filled.to_series())
        if found := find_interruptions(kept.cells, names, scored):
            interruptions += found.values()
            kept = kept.keeping(~pl.int_range(len(kept.cells), eager=True).is_in(list(found)))
        yield kept
