"""Parquet files."""

from contextlib import nullcontext
from pathlib import Path

import polars as pl

from ...data.table import Declared
from ...messages import InputError, quoted
from .frames import check_shape, has_suffix
from .grid import Frame, Reader

SUFFIXES = (".parquet", ".pq")


def _read(path: Path) -> Frame:
    try:
        scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
        check_shape(scan.select(pl.len()).collect().item(), len(scan.collect_schema()))
        columns = scan.collect().get_columns()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"It is damaged, or is not Parquet: {quoted(str(error))}.") from error
    # pandas stores its row numbers under such a name.
    index = frozenset(one.name for one in columns if one.name.startswith("__index_level_"))
    categories = frozenset(one.name for one in columns if one.dtype in (pl.Categorical, pl.Enum))
    return Frame(columns, Declared(aside=index, categories=categories))


PARQUET = Reader(
    name="Parquet",
    suffixes=SUFFIXES,
    choices=(),
    supports=lambda origin: has_suffix(origin, *SUFFIXES),
    open=lambda path, _: nullcontext(_read(path)),
)
