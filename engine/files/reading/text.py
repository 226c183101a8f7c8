"""Separated or space-aligned text, from a file or the clipboard."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from ... import progress
from ...messages import InputError, Notes
from .cells import first_rows, mark_empty_rows, split, width_of
from .encodings import open_text
from .grid import Block, Grid, Reader
from .layout import MOST_ROWS, Ambiguous, Layout
from .numbers import NumberParser
from .origins import Pasted
from .separators import find_pasted_separator, find_separator

PIECE = 8_000_000  # Characters parsed at a time, which bounds the memory used.
LONGEST_LINE = 2_000_000
LARGE = 50_000_000  # Characters.


def read_cells(pasted: str) -> list[list[str]]:
    """A block of pasted cells, by column. Empty cells keep their places."""
    text = io.StringIO(pasted, newline=None).read()
    if not text.strip():
        raise InputError("There is nothing to paste.")
    separator = find_pasted_separator(text)
    block = Block(split(text, separator, width_of(first_rows(text, separator)[0]))).unguarded()
    try:
        columns = NumberParser(block, Layout(separator)).standardised(block)
    except Ambiguous as error:
        raise InputError(
            f"{error.cause} Copy the cells without thousands separators, or with another number "
            "of decimal places."
        ) from error
    return [column.fill_null("").to_list() for column in columns]


@contextmanager
def _open_pasted(pasted: Pasted, layout: Layout) -> Iterator[Grid]:
    with io.StringIO(pasted.text, newline=None) as text:
        yield _grid(text, len(pasted.text), layout)


@contextmanager
def _open_file(path: Path, layout: Layout) -> Iterator[Grid]:
    if (size := path.stat().st_size) > 2 * MOST_ROWS:
        _check_line_count(path)
    with open_text(path, layout) as (text, chosen, notes):
        yield _grid(text, size, chosen, notes)


def _grid(text: TextIO, size: int, layout: Layout, notes: Notes = ()) -> Grid:
    pieces = _pieces(text, size)
    first = next(pieces, "")
    separator = layout.separator or find_separator(first, layout)
    rows, starts = first_rows(first, separator)

    def blocks(start: int, width: int, marks_empty: bool) -> Iterator[Block]:
        below = "".join(first.split("\n", starts[start])[starts[start] :])
        for piece in chain([below], pieces):
            marked = mark_empty_rows(piece, separator, width) if marks_empty else piece
            yield Block(split(marked, separator, width), may_be_guarded="'" in piece)

    return Grid(replace(layout, separator=separator), rows, blocks, size > LARGE, notes)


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


def _check_line_count(path: Path) -> None:
    """Far quicker than finding out by reading the rows."""
    lines = 0
    with path.open("rb") as file:
        while chunk := file.read(2**24):
            progress.report()
            lines += chunk.count(b"\n") or chunk.count(b"\r")
            if lines > MOST_ROWS + 1:
                raise InputError(f"It has more than the limit of {MOST_ROWS:,} rows.")


CLIPBOARD = Reader(
    name="Clipboard",
    suffixes=(),
    choices=("separator", "decimal", "header_row"),
    supports=lambda origin: isinstance(origin, Pasted),
    open=_open_pasted,
)
TEXT_FILE = Reader(
    name="Text",
    suffixes=(".csv", ".tsv", ".tab", ".txt", ".dat"),
    choices=(*CLIPBOARD.choices, "encoding"),
    supports=lambda origin: isinstance(origin, Path),
    open=_open_file,
)
