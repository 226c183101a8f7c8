"""The rows as a list: their cells, the model's verdict on each, and their order."""

from typing import Literal

import numpy as np

from ..analysis.scoring import Scored
from ..cached import cached_property
from ..data.table import Column, Table
from ..jobs import job
from ..messages import InputError
from ..models.decision import verdicts
from ..scheduler import Outcome, attempt
from ..sheets import Cell
from ..stats.arrays import Ints
from . import edits
from .scene import Scene

Verdict = Literal["predicted", "doubt", "atypical"] | int  # A number is that class's posterior.
VERDICTS: tuple[Verdict, ...] = ("predicted", "doubt", "atypical")


class Listing:
    """The table's columns beside the model's verdicts, read one cell at a time."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self._results = scene, scene.results

    @cached_property
    def table(self) -> Table:
        results, table = self._results, self._scene.page.table
        if table is not None:
            return table
        return results.get(edits.as_table, results.data)

    @cached_property
    def scored(self) -> Outcome[Scored]:
        return attempt(lambda: self._scene.scored)

    @cached_property
    def _classes(self) -> tuple[str, ...]:
        results = self._results
        model = None if results.conceals else results.available(lambda: results.displayed)
        return model.outcomes if model else ()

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
            page = self._scene.page
            return page.heading(column.name).title if isinstance(column, Column) else column

        return tuple(map(title, self.columns))

    def cell(self, row: int, place: int) -> Cell:
        column = self.columns[place]
        if isinstance(column, Column):
            value: Cell | None = column.cells[row]
            if isinstance(value, int):  # It may be a year or an ID, which takes no commas.
                return str(value)
            return "" if value is None else value
        if (scored := self.scored.value) is None:
            return "…" if self.scored.is_pending else ""
        if column == "predicted":
            return verdicts(self._classes)[int(scored.predicted[row])]
        if column == "atypical":
            return "atypical" if scored.atypical[row] else ""
        posteriors = scored.posteriors[:, row]
        return float(posteriors[column] if column != "doubt" else np.sort(posteriors)[:-1].sum())

    def order(self, place: int) -> Ints:
        """The rows, sorted by a column from the lowest value up."""
        if place >= len(self.columns):
            raise InputError("That column is gone.")
        column = self.columns[place]
        if isinstance(column, Column):
            return self._results.get(_by_cells, column)
        return self._results.get(_by_verdict, self._scene.scored, column)


@job("Sorting", lambda column: 60 * len(column.cells))
def _by_cells(column: Column) -> Ints:
    if column.is_numeric:
        return np.argsort(column.numbers, kind="stable")
    order: Ints = column.cells.arg_sort(nulls_last=True).to_numpy().astype(np.intp)
    return order


@job("Sorting", lambda scored, _: 60 * len(scored.predicted))
def _by_verdict(scored: Scored, verdict: Verdict) -> Ints:
    values = scored.posteriors[verdict] if isinstance(verdict, int) else getattr(scored, verdict)
    return np.argsort(values, kind=None if values.dtype.kind == "f" else "stable")
