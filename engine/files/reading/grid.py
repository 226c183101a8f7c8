"""What a reader is, and what it gives: a grid of cells, or columns with types."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from ...data.table import Declared
from ...messages import Notes
from .guard import unguarded
from .layout import Choice, Layout, TextRows
from .origins import TableOrigin


@dataclass(frozen=True, eq=False)
class Block:
    """A run of rows, in columns named by position. Cells are stripped text, and null is empty."""

    cells: pl.DataFrame
    is_number: pl.DataFrame | None = None  # The cells that the file stores as numbers, if it can.
    may_be_guarded: bool = True  # False spares a search for apostrophes.

    def keeping(self, rows: pl.Series) -> "Block":
        is_number = None if self.is_number is None else self.is_number.filter(rows)
        return replace(self, cells=self.cells.filter(rows), is_number=is_number)

    def unguarded(self) -> "Block":
        return replace(self, cells=unguarded(self.cells)) if self.may_be_guarded else self


@dataclass(frozen=True, eq=False)
class Grid:
    """All the cells of a file, titles and footnotes included."""

    layout: Layout  # With the reader's own choices filled in.
    first_rows: TextRows  # Enough to find the header in.
    # Given the rows to skip, the width, and whether to mark empty rows. Yields at least one.
    blocks: Callable[[int, int, bool], Iterator[Block]]
    is_large: bool  # Its fractions are then held as numbers, to save memory.
    notes: Notes = ()


@dataclass(frozen=True, eq=False)
class Frame:
    """The columns of a file that states their names and types."""

    columns: list[pl.Series]
    declared: Declared
    notes: Notes = ()
    layout: Layout = Layout()


@dataclass(frozen=True)
class Reader:
    """One format of table. `open` and `sheets` are given only an origin that it `supports`."""

    name: str
    suffixes: tuple[str, ...]
    choices: tuple[Choice, ...]  # The parts of a layout that apply to it.
    supports: Callable[[TableOrigin], bool]
    open: Callable[[Any, Layout], AbstractContextManager[Grid | Frame]]
    sheets: Callable[[Any], tuple[str, ...]] = lambda _: ()
