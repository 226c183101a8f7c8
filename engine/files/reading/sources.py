"""Where a table's text comes from: a text file, a sheet of a workbook, or the clipboard."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from engine import progress
from engine.files.atomic import reading
from engine.files.reading.encodings import assumed_encoding
from engine.files.reading.layout import MOST_ROWS
from engine.files.reading.workbooks import check_unpacked_size as check_unpacked_size  # noqa: PLC0414
from engine.files.reading.workbooks import is_workbook, read_sheet, workbook
from engine.messages import InputError, Notes, quoted

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MOST_BYTES = 4 * 2**30


@dataclass(frozen=True)
class Pasted:
    text: str
    name: str = "Pasted data"


TableOrigin = Path | Pasted


@dataclass(frozen=True)
class Opened:
    text: TextIO
    size: int  # Roughly, in characters.
    encoding: str | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    notes: Notes = ()


def open_source(source: TableOrigin, encoding: str | None, sheet: str | None) -> Opened:
    if isinstance(source, Pasted):
        return Opened(io.StringIO(source.text, newline=None), len(source.text))
    size = source.stat().st_size
    if size > MOST_BYTES:
        raise InputError(f"It is larger than the limit of {MOST_BYTES // 2**30} GB.")
    notes: Notes = ()
    if is_workbook(source):
        text, sheet, sheets = read_sheet(source, sheet)
        if len(sheets) > 1:
            notes = (f"Read the sheet {quoted(sheet)}, one of {len(sheets)}.",)
        return Opened(io.StringIO(text, newline=None), len(text), None, sheet, sheets, notes)
    if size > 2 * MOST_ROWS:
        _check_line_count(source)
    if encoding is None:
        encoding, notes = assumed_encoding(source)
    return Opened(source.open(encoding=encoding), size, encoding, notes=notes)


def sheet_names(source: TableOrigin) -> tuple[str, ...]:
    """None unless it is a workbook."""
    with reading(source.name):
        if not isinstance(source, Path) or not is_workbook(source):
            return ()
        with workbook(source) as book:
            return tuple(book.sheet_names)


def _check_line_count(path: Path) -> None:
    """Far quicker than finding out by reading the rows."""
    lines = 0
    with path.open("rb") as file:
        while chunk := file.read(2**24):
            progress.report()
            lines += chunk.count(b"\n") or chunk.count(b"\r")
            if lines > MOST_ROWS + 1:
                raise InputError(f"It has more than the limit of {MOST_ROWS:,} rows.")
