"""What a scatter-plot matrix draws: its columns, and a scene for each of its cells."""

from dataclasses import replace

import numpy as np

from ..analysis.fields import Box, Points
from ..analysis.projection import Projection, onto_columns
from ..analysis.separation import class_separation
from ..cached import cached_property
from ..data.dataset import Dataset
from ..data.roles import Feature
from ..jobs import job
from ..messages import InputError
from ..models.model import Model
from ..stats.arrays import Flags, Floats
from .page import Imported
from .results import Results
from .scene import QUICK_ROWS, Scene
from .view import Style

FEWEST_COLUMNS, USUAL_COLUMNS, MOST_COLUMNS = 2, 6, 8

Cell = tuple[int, ...]  # The places of its x and y among the columns shown; one on the diagonal.
GapPlaces = tuple[float, ...]  # For each column, where a row that lacks it is drawn, or NaN.


def has_pairs(scene: Scene) -> bool:
    """Two columns are the plane itself."""
    return scene.column_count > 2


class PairsScene(Scene):
    """A page's rows and model on the columns of the matrix, which are `held` during a drag."""

    def __init__(self, results: Results, held: tuple[Feature, ...] = ()) -> None:
        super().__init__(results)
        self._held = held
        self.slice_row = None  # Every cell is a marginal.

    @cached_property
    def offered(self) -> tuple[Feature, ...]:
        """The columns that the model has, in the table's order."""
        model = self.results.available(lambda: self.results.draggable)
        used = {feature.name for feature in model.numeric} if model else set()
        return tuple(feature for feature in self.features if feature.name in used or not model)

    @cached_property
    def _reference(self) -> Model | None:
        """Not the model in the handles, or a drag would change which columns are shown."""
        results, state = self.results, self.page.state
        if isinstance(state, Imported):
            return state.loaded
        fitted = results.available(lambda: results.fit.model)
        return fitted or results.available(lambda: results.draggable)

    @cached_property
    def ranked(self) -> tuple[Feature, ...]:
        """Those that separate the classes best come first."""
        if (model := self._reference) is None or len(model.names) < 2:
            return self.offered
        names = (feature.name for feature in model.numeric)
        scores = dict(zip(names, class_separation(model).tolist(), strict=True))
        return tuple(sorted(self.offered, key=lambda feature: -scores.get(feature.name, 0)))

    @cached_property
    def chosen(self) -> tuple[Feature, ...]:
        """The user's own columns, if enough of them are still in the model."""
        own = tuple(feature for feature in self.offered if feature.name in self.page.view.pairs)
        return own[:MOST_COLUMNS] if len(own) >= FEWEST_COLUMNS else ()

    @cached_property
    def shown(self) -> tuple[Feature, ...]:
        if own := self._held or self.chosen:
            return own
        if len(self.offered) <= USUAL_COLUMNS:
            return self.offered
        return tuple(sorted(self.ranked[:USUAL_COLUMNS], key=self.offered.index))

    @cached_property
    def projection(self) -> Projection:
        if not self.shown:
            raise InputError("Tick some columns of numbers to see them here.")
        return self.results.get(onto_columns, self.shown)

    @property
    def caption(self) -> str:
        """Which columns these are."""
        count, total = len(self.shown), len(self.offered)
        if count == total:
            return f"All {total} columns"
        if self.chosen:
            return f"{count} chosen columns of {total}"
        if (model := self._reference) is None or len(model.names) < 2:
            return f"The first {count} of {total} columns"
        groups = "clusters" if model.kind.finds_components else "classes"
        return f"The {count} of {total} columns that best separate the {groups}"

    @cached_property
    def has_gaps(self) -> Flags:
        """(columns,). A row that lacks them all is not drawn."""
        lacks = np.isnan(self.points.at)
        return np.asarray((lacks & ~lacks.all(axis=0)).any(axis=1))

    def toggled(self, name: str) -> tuple[str, ...]:
        """The names of the columns shown, with this one added or taken away."""
        names = {feature.name for feature in self.shown} ^ {name}
        if not FEWEST_COLUMNS <= len(names) <= MOST_COLUMNS:
            raise InputError(f"Pairs shows from {FEWEST_COLUMNS} to {MOST_COLUMNS} columns.")
        return tuple(feature.name for feature in self.offered if feature.name in names)

    def projection_of(self, cell: Cell) -> Projection:
        return onto_columns(tuple(self.shown[place] for place in cell))


class CellScene(Scene):
    """The rows of one cell. They are read and coloured once, for the whole matrix."""

    def __init__(self, whole: PairsScene, cell: Cell, gaps: GapPlaces | None = None) -> None:
        super().__init__(whole.results)
        self._whole, self._cell, self._gaps = whole, cell, gaps
        self.projection = whole.projection_of(cell)
        self.wrong = None  # Rings would fill so small a plot.
        self.is_rough = False  # Whether `cells` has had to make do with a selection of the rows.

    @property
    def dimension(self) -> int:
        return len(self._cell)

    @cached_property
    def point_styles(self) -> tuple[Style, ...]:
        return self._whole.point_styles

    @cached_property
    def shares(self) -> Floats | None:
        return self._whole.shares

    @cached_property
    def left_out(self) -> Points | None:
        points = self._whole.left_out
        return points and _on_columns(points, self._cell)

    def _points(self, data: Dataset) -> Points:
        points, get = self._whole._points(data), self.results.get
        if self._gaps:
            points = get(_with_gaps_at, points, self._gaps)
        return get(_on_columns, points, self._cell)

    def cells(self, box: Box, shape: tuple[int, ...], quick: bool = False) -> Floats:
        counts = super().cells(box, shape, quick)
        self.is_rough = self.results.size > QUICK_ROWS and counts is super().cells(box, shape, True)
        return counts


@job("Drawing", lambda points, _: 4 * points.at.size)
def _with_gaps_at(points: Points, places: GapPlaces) -> Points:
    lacks = np.isnan(points.at)
    at = np.where(lacks & ~lacks.all(axis=0), np.array(places)[:, None], points.at)
    return replace(points, at=at)


def _on_columns(points: Points, cell: Cell) -> Points:
    both = slice(cell[0], cell[-1] + 1, cell[-1] - cell[0] or 1)  # A slice copies no rows.
    sides = None if points.sides is None else points.sides[both]
    return replace(points, at=points.at[both], sides=sides)
