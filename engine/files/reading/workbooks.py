"""Excel and OpenDocument workbooks, whose sheets become tab-separated text."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree.ElementTree import ParseError

from engine import progress
from engine.files.reading.layout import LINES_TO_STUDY
from engine.files.reading.merges import fill_merged, is_open_document
from engine.messages import InputError, listed, quoted

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

MOST_UNPACKED_BYTES = 2 * 2**30
MOST_SHEET_CELLS = 30_000_000

# Beside text such as "1,5", the number 1.234 would pass for a thousand, so it is given as 1.234e0.
MARKED_NUMBER = r"^(-?[0-9]+\.[0-9]{3})e0$"

_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FILLED_CELL = re.compile(rb"""r=["']([A-Za-z]{1,9})([0-9]{1,18})["'][^>]*(?<!/)>""")
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError),
    ParseError,
)


def check_unpacked_size(archive: zipfile.ZipFile, most: int = MOST_UNPACKED_BYTES) -> None:
    if sum(member.file_size for member in archive.infolist()) > most:
        raise InputError(f"Unpacked, it is larger than the limit of {most // 2**30} GB.")


def is_workbook(path: Path) -> bool:
    """Instruments and websites often give the name .xls to plain text."""
    with path.open("rb") as file:
        start = file.read(100)
    if path.suffix.lower() == ".xls" and re.match(rb"(?i)\W*<(!doctype|html|table|\?xml)", start):
        raise InputError("It is a web page or XML. Open it in a spreadsheet and save it as .xlsx.")
    return start.startswith(_SIGNATURES) or path.suffix.lower() in (
        ".xlsx",
        ".xlsm",
        ".xlsb",
        ".ods",
    )


@contextmanager
def workbook(path: Path) -> Iterator["CalamineWorkbook"]:
    from python_calamine import CalamineError, CalamineWorkbook  # noqa: PLC0415 - slow to import

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_unpacked_size(archive)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            yield book
    except BaseException as error:
        # A panic in the reader's Rust is no Exception, and its class cannot be imported.
        if isinstance(error, (CalamineError, *_DAMAGE)) or type(error).__name__ == "PanicException":
            raise InputError(f"It is not a workbook that can be opened ({error}).") from error
        raise


def read_sheet(path: Path, sheet: str | None) -> tuple[str, str, tuple[str, ...]]:
    """The text and name of the sheet, by default the largest visible one, and the names of all."""
    from python_calamine import SheetVisibleEnum  # noqa: PLC0415 - slow to import

    with workbook(path) as book:
        names = tuple(book.sheet_names)
        if not names or (sheet is not None and sheet not in names):
            raise InputError(f"It has no sheet {quoted(sheet or '')}. Its sheets: {listed(names)}.")
        _check_spans(path)
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        pages = (
            book.get_sheet_by_name(name, load_merged_cells=not is_open_document(path))
            for name in ([sheet] if sheet else visible or names)
        )
        page = max(pages, key=lambda one: one.height * one.width)
        _require_compact(page.height, page.width)
        return _as_text(page, path), page.name, names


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


def _as_text(page: "CalamineSheet", path: Path) -> str:
    rows = page.to_python(preserve_errors=True)
    fill_merged(rows, page, path)
    has_commas = any(isinstance(cell, str) and "," in cell for row in rows for cell in row)

    def spelled(cell: object) -> str:
        if not isinstance(cell, float):
            return str(getattr(cell, "value", cell))  # An error's value is its text: #N/A.
        text = str(cell)
        if cell.is_integer() and abs(cell) < 1e21:
            return str(int(Decimal(text)))
        return text + "e0" if has_commas and text[-4:-3] == "." else text

    text = io.StringIO()
    top, _ = page.start or (0, 0)
    text.write("\n" * min(top, LINES_TO_STUDY // 2))  # So that rows keep the sheet's numbers.
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for row in rows:
        progress.report()
        writer.writerow(map(spelled, row))
    return text.getvalue()
