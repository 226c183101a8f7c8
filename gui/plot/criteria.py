"""BIC, ICL or AIC for each number of components and each family. A click loads that model."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter

from engine.messages import InputError, counted
from engine.models.grid import Cell, Criterion
from engine.models.settings import ANY_COMPONENTS
from engine.project.comparison import Comparison
from engine.project.view import Style
from engine.sheets import formatted
from engine.stats.arrays import Floats
from engine.stats.families import FAMILIES
from engine.stats.family import Family
from gui.plot import paint
from gui.plot.frame import Drag, Frame, Grip
from gui.plot.items import NOWHERE, Curve, LegendEntry
from gui.plot.paint import RING, pen
from gui.plot.plot import Plot
from gui.plot.state import PlotState
from gui.theme import faded

Key = tuple[Family, int]

LEADERS = 4  # The families that get a colour.


class Criteria(Plot):
    """A line for each covariance family: the leaders in colour, and the rest in grey."""

    is_side_chart = True
    left_width = 70
    choices = "criterion", "asked_of"

    def __init__(self, state: PlotState) -> None:
        self.criterion: Criterion = "BIC"
        self.asked_of: object = None  # The data that the user has asked to compare models on.
        self.cells: dict[Key, Cell] = {}  # Lowest first.
        self.best: Key | None = None
        self.leaders: list[Family] = []
        self.is_pending = False
        self._drawn: object = None  # What the items were last made from.
        super().__init__(state, "Model choice")
        self._series = [  # The grey ones together, and then the leaders with the best on top.
            (
                self.add(Curve(), fits_in_view=False),
                self.add(pg.ScatterPlotItem(antialias=True, pxMode=False), fits_in_view=False),
            )
            for _ in range(1 + LEADERS)
        ]

    @property
    def shows_everything(self) -> bool:
        """Whether the grid is Automatic's, over any number of components."""
        results = self.state.results
        own = results.settings.mixture
        is_asked = self.asked_of is not None and self.asked_of is results.available(
            lambda: results.data
        )
        if own.family is None:
            return is_asked or results.components == ANY_COMPONENTS
        return is_asked or (own.standardised and not results.page.is_drawn)

    @property
    def _comparison(self) -> Comparison:
        return Comparison(self.state.results, self.shows_everything)

    def described(self, family: Family, count: int) -> str:
        """Latent classes with no column of numbers have no family to speak of."""
        return counted(count, "component") + f". {family.label}" * bool(self.state.scene.dimension)

    def _value(self, cell: Cell) -> float:
        return cell.value(self.criterion) or 0.0

    def prepare(self) -> None:
        self.cells, self.best, self.leaders, self.is_pending = {}, None, [], False
        self.name_axes("Components", self.criterion)
        comparison, (low, high) = self._comparison, self.state.results.components
        has_choice = comparison.is_automatic or low < high
        if not (self.state.page.settings.kind.finds_components and has_choice):
            self._show_counts(9)
            raise InputError("Press Compare to try every family with each number of components.")
        cells, self.is_pending = comparison.cells(self.criterion == "ICL")
        known = (cell for cell in cells if cell.value(self.criterion) is not None)
        self.cells = {(c.family, c.count): c for c in sorted(known, key=self._value)}
        eligible = [
            key
            for key, cell in self.cells.items()
            if not cell.is_spurious and cell.count >= comparison.fewest
        ]
        self.best = next(iter(eligible), None)
        self.leaders = list(dict.fromkeys(family for family, _ in eligible))[:LEADERS]
        self._show_counts(max([3, *(count for _, count in self.cells)]))
        if values := [self._value(cell) for cell in self.cells.values()]:
            # The worst fits would squeeze the contenders into a line.
            shown = len(values) if len(values) < 4 else max(len(values) // 2, 4)
            top = max([values[shown - 1], *(self._value(self.cells[key]) for key in eligible[:1])])
            margin = 0.12 * (top - values[0]) + 1
            self.show_range(None, (values[0] - margin, top + margin))

    def _show_counts(self, most: int) -> None:
        counts = range(1, most + 1, 1 + most // 16)
        self.set_ticks("bottom", [(count, str(count)) for count in counts])
        room = 90 * self.theme.scale / self.frame.width  # For the legend.
        self.show_range((0.7, 0.7 + (most - 0.5) / max(1 - room, 0.3)), None)

    def _colour(self, family: Family | None) -> QColor:
        if family not in self.leaders:
            return faded(self.theme.muted, 0.45)
        return self.theme.colour(Style("", self.leaders.index(family)))

    def legend_entries(self) -> list[LegendEntry]:
        named = self.leaders if self.state.scene.dimension else []
        keys = [LegendEntry(f.code, self._colour(f), slot) for slot, f in enumerate(named)]
        if any(family not in self.leaders for family, _ in self.cells):
            keys.append(LegendEntry("Others", self._colour(None)))
        if any(cell.is_spurious for cell in self.cells.values()):
            keys.append(LegendEntry("Spurious", self.theme.muted, RING))
        return keys

    def update_items(self, frame: Frame) -> None:
        if (drawn := (self.cells, self.leaders, self.criterion, frame, self.theme)) == self._drawn:
            return
        self._drawn, unit = drawn, self.theme.scale
        groups = [[f for f in FAMILIES if f not in self.leaders]]
        groups += [self.leaders[slot : slot + 1] for slot in reversed(range(LEADERS))]
        for families, (line, markers) in zip(groups, self._series, strict=True):
            leader = next((f for f in families if f in self.leaders), None)
            colour, slot = self._colour(leader), self.leaders.index(leader) if leader else 0
            broken = [part for f in families for part in (self._line(f, frame), [[np.nan] * 2])]
            line.trace(np.vstack([NOWHERE, *broken]), pen(colour, (1.8 if leader else 0.8) * unit))
            cells = [cell for cell in self.cells.values() if cell.family in families]
            markers.setData(
                *self._places(cells, frame).T,
                size=unit * (7.5 if leader else 4.5),
                pen=pen(colour, 0.18),
                brush=[self.theme.paper if cell.is_spurious else colour for cell in cells],
                symbol=paint.marker(slot, 0.5),
            )

    def _line(self, family: Family, frame: Frame) -> Floats:
        own = (cell for cell in self.cells.values() if cell.family == family)
        return self._places(sorted(own, key=lambda cell: cell.count), frame)

    def _places(self, cells: list[Cell], frame: Frame) -> Floats:
        """(cells, 2), in pixels."""
        points = [(cell.count, self._value(cell)) for cell in cells]
        return frame.pixels(np.array(points, float).reshape(-1, 2))

    def draw(self, painter: QPainter, frame: Frame) -> None:
        theme, unit, results = self.theme, self.theme.scale, self.state.results
        if isinstance(self.lit, tuple) and self.lit in self.cells:
            paint.lines(painter, [self._line(self.lit[0], frame)], pen(theme.accent, 2 * unit))
        model = results.available(lambda: results.model) if self.cells else None
        in_use = (model.family, len(model.gaussians)) if model else None
        rings = {self.best: theme.ink, self.lit: theme.accent}
        for key, cell in self.cells.items():
            if key in rings or key == in_use:
                at = frame.at(cell.count, self._value(cell))
                paint.dot(painter, at, 8 * unit, None, pen(rings.get(key, theme.muted), 1.5 * unit))
                if key == in_use != self.best:
                    beside, backing = (at[0] + 11 * unit, at[1]), faded(theme.paper, 0.8)
                    paint.text(painter, beside, "In use", theme.muted, (0, 0.5), backing)

    def grips(self) -> list[Grip]:
        frame = self.frame
        return [self._grip(key, cell, frame) for key, cell in self.cells.items()]

    def _grip(self, key: Key, cell: Cell, frame: Frame) -> Grip:
        def load(_: Drag) -> None:
            page = self._comparison.loaded(cell)
            if self._comparison.is_automatic:  # The chart stays, to try another from.
                self.asked_of = self.state.results.data
            self.propose("Choose a model", page)

        figure = f"{self.criterion} {formatted(self._value(cell), 7)}"
        doubt = " Spurious: it splits one cluster." * cell.is_spurious
        hint = f"{self.described(*key)}: {figure}.{doubt}"
        at, hand = frame.at(cell.count, self._value(cell)), Qt.CursorShape.PointingHandCursor
        return Grip(key, at, f"{hint} Click to load it.", click=load, cursor=hand)
