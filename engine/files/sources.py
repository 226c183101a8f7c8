"""Where a table's text comes from: a text file, a sheet of a workbook, or the clipboard."""

import csv
import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from engine import progress
from engine.files.atomic import reading
from engine.messages import InputError, listed, quoted

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
ENCODINGS = ("utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252")
MOST_BYTES = 4 * 2**30
MOST_UNPACKED_BYTES = 2 * 2**30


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
        return _open_workbook(source, sheet)
    encoding = encoding or _encoding_of(source)
    return Opened(source.open(encoding=encoding), size, encoding)


def sheet_names(source: Source) -> tuple[str, ...]:
    """None unless it is a workbook."""
    if not isinstance(source, Path) or source.suffix.lower() not in WORKBOOKS:
        return ()
    with reading(source.name), _workbook(source) as book:
        return tuple(book.sheet_names)


def _encoding_of(path: Path) -> str:
    from charset_normalizer import from_path  # noqa: PLC0415 - not needed at start-up

    match = from_path(
        path, cp_isolation=list(ENCODINGS), threshold=1, preemptive_behaviour=False
    ).best()
    if match is None:
        raise InputError("It is not text in UTF-8, UTF-16 or Windows-1252, and not a workbook.")
    return match.encoding


def check_unpacked_size(archive: zipfile.ZipFile, most: int = MOST_UNPACKED_BYTES) -> None:
    if sum(member.file_size for member in archive.infolist()) > most:
        raise InputError(f"Unpacked, it is larger than the limit of {most // 2**30} GB.")


@contextmanager
def _workbook(path: Path) -> Iterator["CalamineWorkbook"]:
    from python_calamine import CalamineError, CalamineWorkbook  # noqa: PLC0415 - as above

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_unpacked_size(archive)
        with CalamineWorkbook.from_path(path) as book:
            yield book
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, UnicodeError) as error:
        raise InputError(f"It is not a workbook that can be opened ({error}).") from error


def _open_workbook(path: Path, sheet: str | None) -> Opened:
    """A sheet as tab-separated text, so that it takes the same path as every other table."""
    with _workbook(path) as book:
        names = tuple(book.sheet_names)
        if not names or (sheet is not None and sheet not in names):
            raise InputError(f"It has no sheet {quoted(sheet or '')}. Its sheets: {listed(names)}.")
        pages = (book.get_sheet_by_name(name) for name in ([sheet] if sheet else names))
        page = max(pages, key=lambda one: one.height * one.width)
        text = io.StringIO()
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        for row in page.to_python(skip_empty_area=False):
            progress.report()
            writer.writerow(map(_cell_text, row))
    size = text.tell()
    text.seek(0)
    return Opened(text, size, sheet=page.name, sheets=names)


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return str(int(cell))
    return str(cell)
