"""The lessons that ship with Covary, whose pages are the examples, in teaching order."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec

from ...data.table import Table
from ...project.page import Page, Project
from ..reading.tables import read_table
from . import schema
from .pages import loaded_page

RESOURCES = Path(__file__).parents[3] / "resources"
FIRST = "qda"


@dataclass(frozen=True, eq=False)
class Example:
    """A page as in a project file, whose tables are CSV files among the resources."""

    key: str
    lesson: str
    page: schema.Page
    tables: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return self.page.title

    @property
    def thumbnail(self) -> Path:
        return RESOURCES / "thumbnails" / f"{self.key}.png"

    def load(self) -> Project:
        """Its lesson, open at this page."""
        lesson = lessons()[self.lesson]
        pages = _pages(lesson)
        return Project(pages, lesson.index(self), self.key)

    def alone(self) -> Project:
        return Project(_pages([self]), example=self.key)


def _pages(wanted: list[Example]) -> tuple[Page, ...]:
    """Those that name the same file share its table."""

    @cache
    def table(name: str) -> Table:
        return read_table(RESOURCES / "data" / name).table

    return tuple(loaded_page(one.page, [*map(table, one.tables)]) for one in wanted)


@cache
def examples() -> dict[str, Example]:
    entries = msgspec.json.decode((RESOURCES / "examples.json").read_bytes(), type=list[Example])
    return {example.key: example for example in entries}


def lessons() -> dict[str, list[Example]]:
    found: dict[str, list[Example]] = {}
    for example in examples().values():
        found.setdefault(example.lesson, []).append(example)
    return found
