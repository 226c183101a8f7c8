"""The project file: a zip of the page as JSON and its tables as Parquet. It holds no code."""

import json
import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import astuple, dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import IO, Any

import msgspec
import numpy as np
import polars as pl

from engine import progress
from engine.data import draws
from engine.data.spelling import EXCEPTIONS, Spelling
from engine.data.table import Column, Table
from engine.files.atomic import reading, replacing
from engine.files.reading.origins import check_unpacked_size
from engine.files.stored import model_file
from engine.files.stored.model_file import SavedModel
from engine.messages import InputError, listed
from engine.models.model import Model
from engine.models.settings import MOST_COMPONENTS, MOST_SMOOTHING
from engine.project import edits
from engine.project.page import Page

FORMAT, VERSION = "covary-project", 1
SUFFIX = ".covary"
INDEX = "project.json"
MOST_UNPACKED_BYTES = 16 * 2**30


@dataclass
class _Stored:
    name: str
    member: str
    columns: tuple[str, ...]
    notes: tuple[str, ...] = ()
    decimal_commas: tuple[int, ...] = ()  # The columns that were written with them.
    spellings: str | None = None  # The member with the cells that were written in another way.


def write_project(path: Path, page: Page) -> None:
    tables: list[Table] = []

    def plain(value: Any) -> Any:
        if isinstance(value, Table):
            tables.append(value)
            value = _stored(value, len(tables))
        if isinstance(value, Model):
            return model_file.to_json(SavedModel(value))
        if is_dataclass(value):
            return {
                _STORED.get(field.name, field.name): plain(getattr(value, field.name))
                for field in fields(value)
            }
        if isinstance(value, tuple | frozenset):
            return [
                plain(item) for item in (sorted(value) if isinstance(value, frozenset) else value)
            ]
        # Unlike msgspec, json refuses NaN and can write a file's name that is not valid Unicode.
        return msgspec.Raw(json.dumps(value, allow_nan=False))

    index = {"format": FORMAT, "version": VERSION, "document": plain(page)}
    content = msgspec.json.encode(index, enc_hook=np.generic.item)
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(INDEX, content, zipfile.ZIP_DEFLATED, compresslevel=1)
        for number, table in enumerate(tables, 1):
            progress.report()
            stored = _stored(table, number)
            with archive.open(stored.member, "w", force_zip64=True) as member:
                write_table(table, member)
            if stored.spellings:
                with archive.open(stored.spellings, "w", force_zip64=True) as member:
                    _write_frame(_spellings_of(table), member)


def _stored(table: Table, number: int) -> _Stored:
    commas = tuple(place for place, column in enumerate(table.columns) if column.spelling.comma)
    has_spellings = any(len(column.spelling.exceptions) for column in table.columns)
    spellings = f"spellings{number}.parquet" if has_spellings else None
    member = f"table{number}.parquet"
    return _Stored(table.name, member, table.names, table.notes, commas, spellings)


def _spellings_of(table: Table) -> pl.DataFrame:
    return pl.concat(
        column.spelling.exceptions.with_columns(column=pl.lit(place, pl.UInt32))
        for place, column in enumerate(table.columns)
        if len(column.spelling.exceptions)
    )


def write_table(table: Table, file: IO[bytes]) -> None:
    _write_frame(pl.DataFrame({str(i): one.cells for i, one in enumerate(table.columns)}), file)


def _write_frame(frame: pl.DataFrame, file: IO[bytes]) -> None:
    try:
        frame.write_parquet(file, compression="lz4", statistics=False)
    except pl.exceptions.ComputeError as error:  # How Polars passes on "[Errno 28] No space…".
        raise OSError(str(error).rpartition("] ")[2]) from error


def read_project(path: Path) -> Page:
    with reading(path.name):
        try:
            with zipfile.ZipFile(path) as archive:
                check_unpacked_size(archive, MOST_UNPACKED_BYTES)
                index = model_file.parse_json(archive.read(INDEX), FORMAT, VERSION)
                return to_page(index.get("document"), lambda entry: _table(archive, entry))
        except _DAMAGE as error:
            raise InputError(f"It is damaged, or is not a Covary project ({error}).") from error


_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError),
    *(msgspec.ValidationError, pl.exceptions.PolarsError, pl.exceptions.PanicException),
)


_STORED = {"options": "estimator", "family": "structure"}


def _renamed(content: Any) -> Any:
    if isinstance(content, list):
        return list(map(_renamed, content))
    if not isinstance(content, dict):
        return content
    names = {stored: name for name, stored in _STORED.items()}
    return {names.get(key, key): _renamed(value) for key, value in content.items()}


def to_page(content: Any, find_table: Callable[[Any], Table]) -> Page:
    """Check and convert a page's JSON. `find_table` loads what stands in a table's place."""
    if not isinstance(content, dict):
        raise InputError("It holds no document.")
    readers: dict[str, Callable[[Any], Any]] = {
        **dict.fromkeys(("table", "test"), find_table),
        **dict.fromkeys(("truth", "parameters"), lambda entry: model_file.from_json(entry).model),
    }
    plain = {key: value for key, value in content.items() if key not in readers}
    loaded = {key: read(content[key]) for key, read in readers.items() if content.get(key)}
    page = replace(msgspec.convert(_renamed(plain), Page), **loaded)
    if names := plain.get("settings", {}).get("mixture", {}).get("names"):
        settings = page.settings
        mixture = settings.mixture.with_names(
            msgspec.convert(names, tuple[str, ...]), settings.columns
        )
        page = replace(page, settings=replace(settings, mixture=mixture))
    _check(page)
    return page


def _table(archive: zipfile.ZipFile, entry: Any) -> Table:
    stored = msgspec.convert(entry, _Stored)
    frame = pl.read_parquet(archive.read(stored.member))
    if (
        not set(frame.dtypes) <= {pl.String(), pl.Float64()}
        or len(set(stored.columns)) != frame.width
    ):
        raise InputError("Its table is damaged.")
    exceptions: dict[tuple[object, ...], pl.DataFrame] = {}
    if stored.spellings:
        written = pl.read_parquet(archive.read(stored.spellings))
        written = written.select("column", *EXCEPTIONS).cast(EXCEPTIONS)
        if written["row"].has_nulls() or (written["row"] >= len(frame)).any():
            raise InputError("Its table is damaged.")
        exceptions = written.partition_by("column", as_dict=True, include_key=False)
    commas, none = set(stored.decimal_commas), EXCEPTIONS.to_frame()
    columns = (
        Column(name, cells, Spelling(place in commas, exceptions.get((place,), none)))
        for place, (name, cells) in enumerate(zip(stored.columns, frame, strict=True))
    )
    return Table(stored.name, tuple(columns), stored.notes)


def _check(page: Page) -> None:
    """Refuse values that are of the right type, but that Covary would never have written."""
    settings, view, truth = page.settings, page.view, page.truth
    mixture, options = settings.mixture, settings.options
    low, high = mixture.components or (1, 1)
    numbers = [
        *(page.probe or ()),
        *(v for pair in (*page.pinned, *(view.box or ())) for v in pair),
    ]
    seeds = [
        page.sample_seed,
        mixture.seed,
        *(astuple(page.run)[1:] if page.run else ()),
    ]
    checks = {
        "data": page.has_rows or page.parameters is not None,
        "true model": truth is None or edits.can_draw_from(truth),
        "model": not page.imported or page.parameters is not None,
        "sample size": draws.FEWEST_ROWS <= page.sample_size <= draws.MOST_ROWS,
        "seed": min(seeds) >= 0,
        "components": 1 <= low <= high <= MOST_COMPONENTS,
        "locks": all(0 <= lock.component < low for lock in mixture.locks),
        "threshold": 0 < settings.threshold < 1,
        "smoothing": 0 <= options.smoothing <= MOST_SMOOTHING and 0 <= options.shrinkage <= 2,
        "view": all(abs(value) < 1e200 for value in numbers)
        and all(deviation > 0 for _, deviation in page.pinned)
        and all(start < end for start, end in view.box or ())
        and all(
            re.fullmatch("#[0-9a-fA-F]{6}", style.colour or "#000000") for style in view.styles
        ),
    }
    for what, holds in checks.items():
        if not holds:
            raise InputError(f"It is damaged: its {what} cannot be right.")
    _check_columns(page)


def _check_columns(page: Page) -> None:
    """A test table or the view may lack a column, as columns can be chosen after them."""
    settings, parameters = page.settings, page.parameters
    if page.table is not None:
        modelled = [feature.name for feature in settings.columns]
        page.table.require([*filter(None, [settings.label]), *modelled])
    elif page.truth is not None:
        modelled = page.truth.columns
    else:
        return
    if parameters and (absent := set(parameters.columns) - set(modelled)):
        raise InputError(
            f"It is damaged: its parameters need {listed(sorted(absent))}, which it does not model."
        )
