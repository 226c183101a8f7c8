"""The formats that a table can be read from."""

from ..atomic import reading
from . import labelled, parquet, text, weka, workbooks
from .grid import Reader
from .origins import TableOrigin, check_size

# The first that supports an origin reads it. Text supports any file, so it comes last.
READERS = (
    workbooks.WORKBOOK,
    labelled.LABELLED,
    parquet.PARQUET,
    weka.ARFF,
    text.CLIPBOARD,
    text.TEXT_FILE,
)


def reader_for(origin: TableOrigin) -> Reader:
    with reading(origin.name):
        check_size(origin)
        return next(reader for reader in READERS if reader.supports(origin))


def sheet_names(origin: TableOrigin) -> tuple[str, ...]:
    """Empty unless its format has sheets."""
    reader = reader_for(origin)
    with reading(origin.name):
        return reader.sheets(origin)
