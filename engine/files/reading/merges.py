"""A sheet's merged cells."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import iterparse

from ... import progress

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

Merge = tuple[int, int, int]  # Its first row, last row and first column, counted from 0.

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def fill_merged(rows: list[list[Any]], page: "CalamineSheet", path: Path) -> None:
    """Downwards only: a cell merged across is a title, a note or the name of a group of columns."""
    top, left = page.start or (0, 0)
    for first, last, column in _merges(page, path):
        progress.report()
        if 0 <= first - top < len(rows) and 0 <= (place := column - left) < len(rows[0]):
            for row in rows[first - top + 1 : last - top + 1]:
                if row[place] == "" and any(cell != "" for cell in row):
                    row[place] = rows[first - top][place]


def is_open_document(path: Path) -> bool:
    """Calamine cannot give the merged cells of this format."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return "content.xml" in archive.namelist()


def _merges(page: "CalamineSheet", path: Path) -> Iterator[Merge]:
    if is_open_document(path):
        return _open_document_merges(path, page.name)
    return ((first, last, column) for (first, column), (last, _) in page.merged_cell_ranges)


def _open_document_merges(path: Path, sheet: str) -> Iterator[Merge]:
    with zipfile.ZipFile(path) as archive, archive.open("content.xml") as xml:
        if not any(b"rows-spanned" in part for part in iter(lambda: xml.read(2**24), b"")):
            return  # Far quicker than parsing it.
        xml.seek(0)
        name, row = None, 0
        for event, element in iterparse(xml, ("start", "end")):
            if event == "start" and element.tag == f"{_TABLE}table":
                name, row = element.get(f"{_TABLE}name"), 0
            elif event == "end" and element.tag == f"{_TABLE}table-row":
                progress.report()
                column = 0
                for cell in element if name == sheet else ():
                    if (height := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                        yield row, row + height - 1, column
                    column += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                row += int(element.get(f"{_TABLE}number-rows-repeated", 1))
                element.clear()
