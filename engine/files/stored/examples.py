"""The examples that ship with Covary, in teaching order."""

import json
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from engine.files.reading.tables import read_table
from engine.files.stored.project_file import to_page
from engine.project.page import Page

RESOURCES = Path(__file__).parents[3] / "resources"
FIRST = "qda"


@dataclass(frozen=True, eq=False)
class Example:
    key: str
    topic: str
    title: str
    page: dict[str, Any]  # As in a project file, but a table is the name of a CSV file.

    @property
    def hint(self) -> str:
        return str(self.page["hint"])

    @property
    def thumbnail(self) -> Path:
        return RESOURCES / "thumbnails" / f"{self.key}.png"

    def load(self) -> Page:
        data = RESOURCES / "data"
        page = to_page(self.page, lambda name: read_table(data / name).table)
        return replace(page, example=self.key)


@cache
def examples() -> dict[str, Example]:
    entries = json.loads((RESOURCES / "examples.json").read_bytes())
    return {
        entry["key"]: Example(entry["key"], entry["topic"], entry["title"], entry["document"])
        for entry in entries
    }
