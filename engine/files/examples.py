"""The examples that ship with Covary, in teaching order."""

import json
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from engine.files.project_file import to_document
from engine.files.tables import read_table
from engine.project.document import Document

RESOURCES = Path(__file__).parents[2] / "resources"
FIRST = "qda"


@dataclass(frozen=True, eq=False)
class Example:
    key: str
    topic: str
    title: str
    document: dict[str, Any]  # As in a project file, but a table is the name of a CSV file.

    @property
    def hint(self) -> str:
        return str(self.document["hint"])

    @property
    def thumbnail(self) -> Path:
        return RESOURCES / "thumbnails" / f"{self.key}.png"

    def load(self) -> Document:
        data = RESOURCES / "data"
        document = to_document(self.document, lambda name: read_table(data / name).table)
        return replace(document, example=self.key)


@cache
def examples() -> dict[str, Example]:
    entries = json.loads((RESOURCES / "examples.json").read_bytes())
    return {entry["key"]: Example(**entry) for entry in entries}
