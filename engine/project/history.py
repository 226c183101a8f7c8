"""Undo and redo, as snapshots that share their arrays."""

from collections import deque
from typing import NamedTuple

from engine.project.page import Page

MOST_STEPS = 200


class Entry(NamedTuple):
    name: str
    page: Page


class History:
    def __init__(self, page: Page) -> None:
        self.current = page
        self.past: deque[Entry] = deque(maxlen=MOST_STEPS)
        self.future: list[Entry] = []
        self._open: str | None = None

    def record(self, name: str, page: Page, merge: bool = False) -> None:
        """With `merge`, a run of edits of the same name, such as nudges, is one step."""
        if page == self.current:
            return
        if not (merge and self._open == name):
            self.past.append(Entry(name, self.current))
        self.future.clear()
        self.current, self._open = page, name if merge else None

    def undo(self) -> None:
        if self.past:
            name, page = self.past.pop()
            self.future.append(Entry(name, self.current))
            self.current, self._open = page, None

    def redo(self) -> None:
        if self.future:
            name, page = self.future.pop()
            self.past.append(Entry(name, self.current))
            self.current, self._open = page, None
