"""Writing an Excel workbook, whole or not at all, in which users' text stays text."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

from ...messages import InputError, quoted
from ..atomic import replacing

# XlsxWriter has no types.
Book: TypeAlias = Any
Worksheet: TypeAlias = Any
Style: TypeAlias = Any

LONGEST_TEXT = 32_767
HEADER = {"bold": True, "bg_color": "#E8ECF1", "bottom": 1, "valign": "vcenter"}
PROBABILITY = {"num_format": "0.0000"}


@contextmanager
def new_workbook(path: Path, row_by_row: bool = False) -> Iterator[Book]:
    """If it is written `row_by_row`, finished rows wait on disk and take no memory."""
    from xlsxwriter import Workbook  # noqa: PLC0415 - slow to import
    from xlsxwriter.exceptions import FileCreateError  # noqa: PLC0415

    with replacing(path) as file, TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        options = {"constant_memory": row_by_row, "tmpdir": folder, "use_zip64": True}
        book = Workbook(packed := BytesIO(), options)
        yield book
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from error  # The OSError, which `replacing` puts into words.
        file.write(packed.getbuffer())


def put(sheet: Worksheet, row: int, column: int, value: str | float, style: Style = None) -> None:
    """Unlike XlsxWriter's `write`, this never takes text for a formula, a link or markup."""
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value, style)
    elif not isinstance(value, str):
        sheet.write_number(row, column, value, style)
    elif len(value) > LONGEST_TEXT:
        raise InputError(f"{quoted(value)} is longer than Excel's {LONGEST_TEXT:,} characters.")
    elif value.startswith("<r>") and value.endswith("</r>"):  # It would be copied in as XML.
        sheet.write_rich_string(row, column, *value[:2], value[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, column, value, style)


def width_for(*texts: str) -> int:
    """Of a column, in characters."""
    return min(max(10, *map(len, texts)), 40) + 3
