"""Excel and OpenDocument workbooks, whose sheets become tab-separated text."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING

from engine import progress
from engine.files.layout import LINES_TO_STUDY
from engine.messages import InputError, listed, quoted

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

MOST_UNPACKED_BYTES = 2 * 2**30
MOST_SHEET_CELLS = 30_000_000

_FILLED_CELL = re.compile(rb"""r=["']([A-Za-z]{1,9})([0-9]{1,18})["'][^>]*(?<!/)>""")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError)


def check_unpacked_size(archive: zipfile.ZipFile, most: int = MOST_UNPACKED_BYTES) -> None:
    if sum(member.file_size for member in archive.infolist()) > most:
        raise InputError(f"Unpacked, it is larger than the limit of {most // 2**30} GB.")


@contextmanager
def workbook(path: Path) -> Iterator["CalamineWorkbook"]:
    from python_calamine import CalamineError, CalamineWorkbook  # noqa: PLC0415 - slow to import

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_unpacked_size(archive)
        with CalamineWorkbook.from_path(path) as book:
            yield book
    except BaseException as error:
        # A panic in the reader's Rust is no Exception, and its class cannot be imported.
        if isinstance(error, (CalamineError, *_DAMAGE)) or type(error).__name__ == "PanicException":
            raise InputError(f"It is not a workbook that can be opened ({error}).") from error
        raise


def read_sheet(path: Path, sheet: str | None) -> tuple[str, str, tuple[str, ...]]:
    """The text and name of the sheet, by default the largest, and the names of all."""
    with workbook(path) as book:
        names = tuple(book.sheet_names)
        if not names or (sheet is not None and sheet not in names):
            raise InputError(f"It has no sheet {quoted(sheet or '')}. Its sheets: {listed(names)}.")
        _check_spans(path)
        pages = (
            book.get_sheet_by_name(name, load_merged_cells=False)
            for name in ([sheet] if sheet else names)
        )
        page = max(pages, key=lambda one: one.height * one.width)
        _require_compact(page.height, page.width)
        return _as_text(page), page.name, names


def _check_spans(path: Path) -> None:
    """The reader sets memory aside for all that lies between a sheet's farthest cells."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if "worksheets/" not in member.filename:
                continue
            rows, letters = set[bytes](), set[bytes]()
            with archive.open(member) as xml:
                tail = b""
                while chunk := xml.read(2**22):
                    progress.report()
                    cells = _FILLED_CELL.findall(tail + chunk)
                    letters.update(letter for letter, _ in cells)
                    rows.update(row for _, row in cells)
                    tail = chunk[-200:]
            if rows:
                down, across = list(map(int, rows)), list(map(_column_number, letters))
                _require_compact(max(down) - min(down) + 1, max(across) - min(across) + 1)


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters.upper(), 0)


def _require_compact(rows: int, columns: int) -> None:
    if rows * columns > MOST_SHEET_CELLS:
        raise InputError(
            f"A sheet spans {rows:,} rows and {columns:,} columns, more than the limit of "
            f"{MOST_SHEET_CELLS:,} cells. Delete any cells far from the table, or save it as CSV."
        )


def _as_text(page: "CalamineSheet") -> str:
    rows = page.to_python()
    has_commas = any(isinstance(cell, str) and "," in cell for row in rows for cell in row)

    def spelled(cell: object) -> str:
        if not isinstance(cell, float):
            return str(cell)
        if cell.is_integer() and abs(cell) < 1e15:
            return str(int(cell))
        # Beside text such as "1,5", the number 1.234 would pass for a thousand.
        text = str(cell)
        return text + "0" if has_commas and text[-4:-3] == "." else text

    text = io.StringIO()
    top, _ = page.start or (0, 0)
    text.write("\n" * min(top, LINES_TO_STUDY // 2))  # So that rows keep the sheet's numbers.
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for row in rows:
        progress.report()
        writer.writerow(map(spelled, row))
    return text.getvalue()
