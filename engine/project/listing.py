"""The rows as a list: their cells, the model's verdict on each, and their order."""

from functools import cached_property

import numpy as np

from engine.analysis.scoring import Scored
from engine.analysis.sheets import Cell
from engine.data.table import Column, Table
from engine.messages import InputError
from engine.project import edits
from engine.project.scene import Scene
from engine.stats.arrays import Ints

VERDICTS = ("predicted", "doubt", "atypical")


class Listing:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._results = scene, scene.results

    @cached_property
    def table(self) -> Table:
        results, table = self._results, self._scene.document.table
        if table is not None:
            return table
        return results.get("Listing", results.cost(10), edits.as_table, results.data, keep=1)

    @cached_property
    def scored(self) -> Scored | None:
        return self._results.attempt(lambda: self._scene.scored)

    @cached_property
    def _classes(self) -> tuple[str, ...]:
        model = self._results.attempt(lambda: self._results.shown)
        return model.names if model else ()

    @cached_property
    def titles(self) -> tuple[str, ...]:
        return *self.table.names, *VERDICTS, *(f"P({name})" for name in self._classes)

    def cell(self, row: int, column: int) -> Cell:
        own, scored = len(self.table.columns), self.scored
        if column < own:
            value: Cell | None = self.table.columns[column].cells[row]
            return "" if value is None else value
        if scored is None:
            return "…" if self._classes else ""
        if column == own:
            return self._classes[scored.predicted[row]]
        if column == own + 2:
            return "atypical" if scored.atypical[row] else ""
        posteriors = scored.posteriors[:, row]
        return float(np.sort(posteriors)[:-1].sum() if column == own + 1 else posteriors[column - own - 3])

    def order(self, column: int) -> Ints:
        """The rows, sorted by a column from the lowest value up."""
        own, cost = len(self.table.columns), 60 * len(self.table)
        if column >= len(self.titles):
            raise InputError("That column is gone.")
        if column < own:
            return self._results.get("Sorting", cost, _by_cells, self.table.columns[column])
        return self._results.get("Sorting", cost, _by_verdict, self._scene.scored, column - own)


def _by_cells(column: Column) -> Ints:
    if column.is_numeric:
        return np.argsort(column.numbers, kind="stable")
    order: Ints = column.cells.arg_sort(nulls_last=True).to_numpy().astype(np.intp)
    return order


def _by_verdict(scored: Scored, which: int) -> Ints:
    if which >= len(VERDICTS):
        return np.argsort(scored.posteriors[which - len(VERDICTS)])
    return np.argsort(scored.doubt if which == 1 else scored.atypical if which else scored.predicted, kind="stable")
