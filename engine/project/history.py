"""Undo and redo, as snapshots that share their arrays."""

from collections import deque
from typing import NamedTuple

from ..data.table import Table
from .page import Project

MOST_STEPS = 200


class Entry(NamedTuple):
    """An edit's name, and the project on either side of it, open at the page concerned."""

    name: str
    before: Project
    after: Project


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
        before = self.past.pop().before if merge and self._open == name else self.current
        self.past.append(Entry(name, before, project))
        self.future.clear()
        self.turn(project)
        self._open = name if merge else None

    def turn(self, project: Project) -> None:
        """The same work, open at another page or looked at in another way. It is no step."""
        left, in_use = _tables(self.current), _tables(project)
        for table in left - in_use:
            table.forget_derived({column for other in in_use for column in other.columns})
        self.current, self._open = project, None

    def undo(self) -> None:
        if self.past:
            self.future.append(self.past.pop())
            self.turn(self.future[-1].before)

    def redo(self) -> None:
        if self.future:
            self.past.append(self.future.pop())
            self.turn(self.past[-1].after)


def _tables(project: Project) -> set[Table]:
    return {page.table for page in project.pages if page.table is not None}
