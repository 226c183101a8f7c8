"""A project's tables, as Parquet files in its archive."""

import zipfile
from typing import IO

import numpy as np
import polars as pl

from ... import progress
from ...data.spelling import EXCEPTIONS, Spelling
from ...data.table import Column, Markers, Table
from ...messages import InputError
from . import schema, version_1

_MARKERS = {1: version_1.MARKERS, 2: Markers()}


def store_table(archive: zipfile.ZipFile, table: Table, number: int) -> schema.Table:
    def member(name: str, frame: pl.DataFrame) -> str:
        progress.report()
        with archive.open(name := f"{name}{number}.parquet", "w", force_zip64=True) as file:
            write_frame(frame, file)
        return name

    columns = list(enumerate(table.columns))
    spellings = [
        column.spelling.exceptions.with_columns(column=pl.lit(place, pl.UInt32))
        for place, column in columns
        if len(column.spelling.exceptions)
    ]
    return schema.Table(
        table.name.encode(errors="replace").decode(),  # A file's name need not be Unicode.
        member("table", pl.DataFrame({str(place): column.cells for place, column in columns})),
        table.names,
        table.notes,
        tuple(place for place, column in columns if column.spelling.comma),
        member("spellings", pl.concat(spellings)) if spellings else None,
        None if table.ids is None else member("ids", pl.DataFrame({"id": table.ids})),
        1 if any(column.markers == version_1.MARKERS for column in table.columns) else 2,
        table.separator,
    )


def write_frame(frame: pl.DataFrame, file: IO[bytes]) -> None:
    try:
        frame.write_parquet(file, compression="lz4", statistics=False)
    except pl.exceptions.ComputeError as error:  # How Polars passes on "[Errno 28] No space…".
        raise OSError(str(error).rpartition("] ")[2]) from error


def load_table(archive: zipfile.ZipFile, stored: schema.Table) -> Table:
    frame = pl.read_parquet(archive.read(stored.member))
    _require(set(frame.dtypes) <= {pl.String(), pl.Float64(), pl.Int64()})
    _require(len(set(stored.columns)) == frame.width)
    exceptions: dict[tuple[object, ...], pl.DataFrame] = {}
    if stored.spellings:
        written = pl.read_parquet(archive.read(stored.spellings))
        written = written.select("column", *EXCEPTIONS).cast(EXCEPTIONS)
        _require(not written["row"].has_nulls() and (written["row"] < len(frame)).all())
        exceptions = written.partition_by("column", as_dict=True, include_key=False)
    ids = None
    if stored.ids:
        ids = pl.read_parquet(archive.read(stored.ids))["id"].cast(pl.Int64)
        _require(len(ids) == len(frame) and bool((np.diff(ids.to_numpy(), prepend=-1) > 0).all()))
    commas, none = set(stored.decimal_commas), EXCEPTIONS.to_frame()
    markers = _MARKERS[stored.markers]
    columns = (
        Column(name, cells, Spelling(place in commas, exceptions.get((place,), none)), markers)
        for place, (name, cells) in enumerate(zip(stored.columns, frame, strict=True))
    )
    return Table(stored.name, tuple(columns), stored.notes, ids, separator=stored.separator)


def _require(holds: bool) -> None:
    if not holds:
        raise InputError("Its table is damaged.")
