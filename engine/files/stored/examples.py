"""The examples that ship with Covary, in teaching order."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec

from ...project.page import Project
from ..reading.tables import read_table
from . import schema
from .pages import loaded_page

RESOURCES = Path(__file__).parents[3] / "resources"
FIRST = "qda"


@dataclass(frozen=True, eq=False)
class Example:
    """A page as in a project file, whose tables are CSV files among the resources."""

    key: str
    topic: str
    page: schema.Page
    tables: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return self.page.title

    @property
    def thumbnail(self) -> Path:
        return RESOURCES / "thumbnails" / f"{self.key}.png"

    def load(self) -> Project:
        tables = [read_table(RESOURCES / "data" / name).table for name in self.tables]
        return Project((loaded_page(self.page, tables),), example=self.key)


@cache
def examples() -> dict[str, Example]:
    entries = msgspec.json.decode((RESOURCES / "examples.json").read_bytes(), type=list[Example])
    return {example.key: example for example in entries}
