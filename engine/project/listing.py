"""The rows as a list: their cells, the model's verdict on each, and their order."""

from typing import Literal

import numpy as np

from engine.analysis.scoring import Scored
from engine.cached import cached_property
from engine.data.table import Column, Table
from engine.messages import InputError
from engine.project import edits
from engine.project.scene import Scene
from engine.sheets import Cell
from engine.stats.arrays import Ints

Verdict = Literal["predicted", "doubt", "atypical"] | int  # A number is that class's posterior.
VERDICTS: tuple[Verdict, ...] = ("predicted", "doubt", "atypical")


class Listing:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._results = scene, scene.results

    @cached_property
    def table(self) -> Table:
        results, table = self._results, self._scene.page.table
        if table is not None:
            return table
        return results.get("Listing", results.cost(10), edits.as_table, results.data, keep=1)

    @cached_property
    def scored(self) -> Scored | None:
        return self._results.attempt(lambda: self._scene.scored)

    @cached_property
    def _classes(self) -> tuple[str, ...]:
        model = self._results.attempt(lambda: self._results.displayed)
        return model.names if model else ()

    @cached_property
    def columns(self) -> tuple[Column | Verdict, ...]:
        """The verdicts come first if a wide table would push them out of sight."""
        own, posteriors = self.table.columns, range(len(self._classes))
        return (*VERDICTS, *own, *posteriors) if len(own) > 4 else (*own, *VERDICTS, *posteriors)

    @cached_property
    def titles(self) -> tuple[str, ...]:
        def title(column: Column | Verdict) -> str:
            if isinstance(column, int):
                return f"P({self._classes[column]} | x)"
            return column.name if isinstance(column, Column) else column

        return tuple(map(title, self.columns))

    def cell(self, row: int, place: int) -> Cell:
        column = self.columns[place]
        if isinstance(column, Column):
            value: Cell | None = column.cells[row]
            return "" if value is None else value
        if (scored := self.scored) is None:
            return "…" if self._classes else ""
        if column == "predicted":
            return self._classes[int(scored.predicted[row])]
        if column == "atypical":
            return "atypical" if scored.atypical[row] else ""
        posteriors = scored.posteriors[:, row]
        return float(posteriors[column] if column != "doubt" else np.sort(posteriors)[:-1].sum())

    def order(self, place: int) -> Ints:
        """The rows, sorted by a column from the lowest value up."""
        if place >= len(self.columns):
            raise InputError("That column is gone.")
        column, cost = self.columns[place], 60 * len(self.table)
        if isinstance(column, Column):
            return self._results.get("Sorting", cost, _by_cells, column)
        return self._results.get("Sorting", cost, _by_verdict, self._scene.scored, column)


def _by_cells(column: Column) -> Ints:
    if column.is_numeric:
        return np.argsort(column.numbers, kind="stable")
    order: Ints = column.cells.arg_sort(nulls_last=True).to_numpy().astype(np.intp)
    return order


def _by_verdict(scored: Scored, verdict: Verdict) -> Ints:
    values = scored.posteriors[verdict] if isinstance(verdict, int) else getattr(scored, verdict)
    return np.argsort(values, kind=None if values.dtype.kind == "f" else "stable")
