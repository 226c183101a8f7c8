"""The project file: a zip of the pages as JSON and their tables as Parquet. It holds no code."""

import zipfile
import zlib
from pathlib import Path

import msgspec
import numpy as np
import polars as pl

from ...data.table import Table
from ...messages import InputError
from ...project.page import Project
from ..atomic import reading, replacing
from ..reading.origins import check_unpacked_size
from . import schema, version_1, version_2
from .model_reading import parse_json
from .pages import loaded_page, stored_page
from .tables import load_table, store_table

SUFFIX = ".covary"
INDEX = "project.json"
MOST_UNPACKED_BYTES = 16 * 2**30

MIGRATIONS = {1: version_1.migrated, 2: version_2.migrated}  # Each gives the next version.

_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, LookupError, RuntimeError, ValueError),
    *(msgspec.ValidationError, pl.exceptions.PolarsError, pl.exceptions.PanicException),
)


def write_project(path: Path, project: Project) -> None:
    places: dict[Table, int] = {}  # A table that pages share is stored once.
    pages = tuple(
        stored_page(page, lambda table: places.setdefault(table, len(places)))
        for page in project.pages
    )
    # What could not be read back must not replace a good file.
    pages = msgspec.convert(
        msgspec.to_builtins(pages, enc_hook=np.generic.item), tuple[schema.Page, ...]
    )
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        tables = tuple(store_table(archive, table, place + 1) for table, place in places.items())
        index = schema.Project(schema.FORMAT, schema.VERSION, pages, tables, project.current)
        content = msgspec.json.encode(index)
        archive.writestr(INDEX, content, zipfile.ZIP_DEFLATED, compresslevel=1)


def read_project(path: Path) -> Project:
    with reading(path.name):
        try:
            with zipfile.ZipFile(path) as archive:
                check_unpacked_size(archive, MOST_UNPACKED_BYTES)
                content = parse_json(archive.read(INDEX), schema.FORMAT, schema.VERSION)
                is_version_1 = content["version"] == 1
                while content["version"] < schema.VERSION:
                    content = MIGRATIONS[content["version"]](content)
                stored = msgspec.convert(content, schema.Project)
                tables = [load_table(archive, table) for table in stored.tables]
            records = stored.pages
            if is_version_1:
                records = tuple(version_1.with_guessed_kinds(page, tables) for page in records)
            pages = tuple(loaded_page(page, tables) for page in records)
        except _DAMAGE as error:
            raise InputError(f"It is damaged, or is not a Covary project ({error}).") from error
        return Project(pages, min(stored.current, len(pages) - 1))
