"""Excel and OpenDocument workbooks."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree.ElementTree import ParseError

from ... import progress
from ...messages import InputError, listed, quoted
from .grid import Grid, Reader
from .layout import LINES_TO_STUDY, Layout
from .merges import fill_merged, is_open_document
from .origins import check_unpacked_size
from .typed import typed_grid

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MOST_SHEET_CELLS = 30_000_000

_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FILLED_CELL = re.compile(rb"""r=["']([A-Za-z]{1,9})([0-9]{1,18})["'][^>]*(?<!/)>""")
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError),
    ParseError,
)


def _is_workbook(path: Path) -> bool:
    """Instruments and websites often give the name .xls to plain text."""
    with path.open("rb") as file:
        start, suffix = file.read(100), path.suffix.lower()
    if suffix == ".xls" and re.match(rb"(?i)\W*<(!doctype|html|table|\?xml)", start):
        raise InputError("It is a web page or XML. Open it in a spreadsheet and save it as .xlsx.")
    return start.startswith(_SIGNATURES) or (suffix in SUFFIXES and suffix != ".xls")


@contextmanager
def _workbook(path: Path) -> Iterator["CalamineWorkbook"]:
    from python_calamine import CalamineError, CalamineWorkbook  # noqa: PLC0415 - slow to import

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_unpacked_size(archive)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            yield book
    except BaseException as error:
        # A panic in Calamine's Rust is no Exception, and its class cannot be imported.
        if isinstance(error, (CalamineError, *_DAMAGE)) or type(error).__name__ == "PanicException":
            raise InputError(f"It is not a workbook that can be opened ({error}).") from error
        raise


@contextmanager
def _open(path: Path, layout: Layout) -> Iterator[Grid]:
    """The chosen sheet, or else the largest visible one."""
    from python_calamine import SheetVisibleEnum  # noqa: PLC0415 - slow to import

    with _workbook(path) as book:
        names, sheet = book.sheet_names, layout.sheet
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
        rows = page.to_python(preserve_errors=True)
        fill_merged(rows, page, path)
    if rows and page.start:  # Empty rows above are put back, so that rows keep the sheet's numbers.
        rows[:0] = [[""] * len(rows[0])] * min(page.start[0], LINES_TO_STUDY // 2)
    notes = (f"Read the sheet {quoted(page.name)}, one of {len(names)}.",) if names[1:] else ()
    yield typed_grid(rows, replace(layout, sheet=page.name), notes)


def _check_spans(path: Path) -> None:
    """Calamine sets memory aside for all that lies between a sheet's farthest cells."""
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
                    letters.update(map(itemgetter(0), cells))
                    rows.update(map(itemgetter(1), cells))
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


def _sheet_names(path: Path) -> tuple[str, ...]:
    with _workbook(path) as book:
        return tuple(book.sheet_names)


WORKBOOK = Reader(
    name="Workbooks",
    suffixes=SUFFIXES,
    choices=("sheet", "decimal", "header_row"),  # The decimal mark is for numbers typed as text.
    supports=lambda origin: isinstance(origin, Path) and _is_workbook(origin),
    open=_open,
    sheets=_sheet_names,
)
