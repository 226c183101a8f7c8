"""Where a table's text comes from: a text file, a sheet of a workbook, or the clipboard."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from engine import progress
from engine.files.atomic import reading
from engine.files.layout import MOST_ROWS
from engine.files.workbooks import check_unpacked_size as check_unpacked_size  # noqa: PLC0414
from engine.files.workbooks import read_sheet, workbook
from engine.messages import InputError

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
ENCODINGS = ("utf_8", "utf_16", "cp1252")
MOST_BYTES = 4 * 2**30


@dataclass(frozen=True)
class Pasted:
    text: str
    name: str = "Pasted data"


Source = Path | Pasted


@dataclass(frozen=True)
class Opened:
    text: TextIO
    size: int  # Roughly, in characters.
    encoding: str | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()


def open_source(source: Source, encoding: str | None, sheet: str | None) -> Opened:
    if isinstance(source, Pasted):
        return Opened(io.StringIO(source.text, newline=None), len(source.text))
    size = source.stat().st_size
    if size > MOST_BYTES:
        raise InputError(f"It is larger than the limit of {MOST_BYTES // 2**30} GB.")
    if source.suffix.lower() in WORKBOOKS:
        text, sheet, sheets = read_sheet(source, sheet)
        return Opened(io.StringIO(text, newline=None), len(text), sheet=sheet, sheets=sheets)
    if size > 2 * MOST_ROWS:
        _check_line_count(source)
    encoding = encoding or _encoding_of(source)
    return Opened(source.open(encoding=encoding), size, encoding)


def sheet_names(source: Source) -> tuple[str, ...]:
    """None unless it is a workbook."""
    if not isinstance(source, Path) or source.suffix.lower() not in WORKBOOKS:
        return ()
    with reading(source.name), workbook(source) as book:
        return tuple(book.sheet_names)


def _encoding_of(path: Path) -> str:
    from charset_normalizer import from_path  # noqa: PLC0415 - not needed at start-up

    # Judged as prose, a table in UTF-8 can lose to Windows-1252. A one-character sample leaves
    # the choice to which encoding decodes the whole file.
    match = from_path(
        path,
        steps=1,
        chunk_size=1,
        threshold=100,
        cp_isolation=list(ENCODINGS),
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError("It is not text in UTF-8, UTF-16 or Windows-1252, and not a workbook.")
    return match.encoding


def _check_line_count(path: Path) -> None:
    """Far quicker than finding out by reading the rows."""
    lines = 0
    with path.open("rb") as file:
        while chunk := file.read(2**24):
            progress.report()
            lines += chunk.count(b"\n") or chunk.count(b"\r")
            if lines > MOST_ROWS + 1:
                raise InputError(f"It has more than the limit of {MOST_ROWS:,} rows.")
