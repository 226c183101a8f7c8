"""Undo and redo, as snapshots that share their arrays."""

from collections import deque
from typing import NamedTuple

from .page import Project

MOST_STEPS = 200


class Entry(NamedTuple):
    """An edit's name, and the project on the other side of it."""

    name: str
    project: Project


class History:
    """The project as it is now, between what can be undone and what can be redone."""

    def __init__(self, project: Project) -> None:
        self.current = project
        self.past: deque[Entry] = deque(maxlen=MOST_STEPS)
        self.future: list[Entry] = []
        self._open: str | None = None

    def record(self, name: str, project: Project, merge: bool = False) -> None:
        """With `merge`, a run of edits of the same name, such as nudges, is one step."""
        if project == self.current:
            return
        if not (merge and self._open == name):
            self.past.append(Entry(name, self.current))
        self.future.clear()
        self.current, self._open = project, name if merge else None

    def undo(self) -> None:
        if self.past:
            name, project = self.past.pop()
            self.future.append(Entry(name, self.current))
            self.current, self._open = project, None

    def redo(self) -> None:
        if self.future:
            name, project = self.future.pop()
            self.past.append(Entry(name, self.current))
            self.current, self._open = project, None
