"""Undo and redo, as snapshots that share their arrays."""

from collections import deque
from typing import NamedTuple

from engine.project.document import Document

MOST_STEPS = 200


class Entry(NamedTuple):
    name: str
    document: Document


class History:
    def __init__(self, document: Document) -> None:
        self.current = document
        self.past: deque[Entry] = deque(maxlen=MOST_STEPS)
        self.future: list[Entry] = []
        self._open: str | None = None

    def record(self, name: str, document: Document, merge: bool = False) -> None:
        """With `merge`, a run of edits of the same name, such as nudges, is one step."""
        if document == self.current:
            return
        if not (merge and self._open == name):
            self.past.append(Entry(name, self.current))
        self.future.clear()
        self.current, self._open = document, name if merge else None

    def undo(self) -> None:
        if self.past:
            name, document = self.past.pop()
            self.future.append(Entry(name, self.current))
            self.current, self._open = document, None

    def redo(self) -> None:
        if self.future:
            name, document = self.future.pop()
            self.past.append(Entry(name, self.current))
            self.current, self._open = document, None
