"""BIC or AIC for each number of components and each structure. A click loads that model."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from engine.messages import InputError, counted
from engine.models.mixture import MixtureFit
from engine.project import edits
from engine.project.page import Style
from engine.sheets import formatted
from engine.stats.arrays import Floats
from engine.stats.families import FAMILIES
from engine.stats.family import Family
from gui.plot import paint
from gui.plot.frame import Drag, Frame, Grip
from gui.plot.items import Curve, LegendEntry
from gui.plot.paint import pen
from gui.plot.plot import Plot
from gui.plot.state import PlotState

Cell = tuple[Family, int]


class Criteria(Plot):
    """BIC or AIC against the number of components, with a line for each covariance family."""

    left_width = 70

    def __init__(self, state: PlotState) -> None:
        self.criterion = "BIC"
        self.asked_of: object = None  # The data that the user has asked to compare models on.
        self.fits: dict[Cell, MixtureFit] = {}
        self.pending = 0
        self._drawn: object = None  # What the items were last made from.
        super().__init__(state, "Model choice")
        self._series = [
            (
                self.add(Curve(), fits_in_view=False),
                self.add(
                    pg.ScatterPlotItem(antialias=True, pxMode=False, pen=None), fits_in_view=False
                ),
            )
            for _ in FAMILIES
        ]

    @property
    def most(self) -> int:
        return 9

    def _value(self, fit: MixtureFit) -> float:
        return fit.bic if self.criterion == "BIC" else fit.aic

    def prepare(self) -> None:
        self.fits, state = {}, self.state
        self.name_axes("Components", self.criterion)
        self.set_ticks("bottom", [(count, str(count)) for count in range(1, self.most + 1)])
        room = 160 * self.theme.scale / self.frame.width  # For the legend.
        self.show_range((0.7, 0.7 + (self.most - 0.5) / max(1 - room, 0.3)), None)
        if not state.page.settings.kind.finds_components or self.asked_of is not state.results.data:
            raise InputError("Press Compare to fit every structure with each number of components.")
        grid = state.assessment.grid(self.most)
        self.fits = {cell: outcome.value for cell, outcome in grid.items() if outcome.value}
        self.pending = sum(outcome.is_pending for outcome in grid.values())
        if values := [self._value(fit) for fit in self.fits.values() if not fit.collapsed]:
            # The worst fits would squeeze the contenders into a line.
            low, high = min(values), float(np.median(values))
            margin = 0.12 * (high - low) + 1
            self.show_range(None, (low - margin, high + margin))

    @property
    def _sound(self) -> list[Cell]:
        return [cell for cell, fit in self.fits.items() if not fit.collapsed]

    @property
    def best(self) -> Cell | None:
        return min(self._sound, key=lambda cell: self._value(self.fits[cell]), default=None)

    def legend_entries(self) -> list[LegendEntry]:
        return [
            LegendEntry(str(family), self.theme.colour(Style("", slot)), slot)
            for slot, family in enumerate(FAMILIES if self.fits else ())
        ]

    def update_items(self, frame: Frame) -> None:
        unit, results = self.theme.scale, self.state.results
        model = results.available(lambda: results.model)
        in_use = model and (model.family, len(model.names))
        if (drawn := (self.fits, self.criterion, in_use, frame, self.theme)) == self._drawn:
            return
        self._drawn, sound = drawn, self._sound
        for slot, (family, (line, markers)) in enumerate(zip(FAMILIES, self._series, strict=True)):
            cells = [cell for cell in sound if cell[0] == family]
            places, colour = self._places(cells, frame), self.theme.colour(Style("", slot))
            sizes = [unit * (11 if cell == in_use else 6.6) for cell in cells]
            line.trace(places, pen(colour, 1.3 * unit))
            markers.setData(*places.T, size=sizes, brush=colour, symbol=paint.marker(slot, 0.5))

    def _places(self, cells: list[Cell], frame: Frame) -> Floats:
        """(cells, 2), in pixels."""
        points = [(cell[1], self._value(self.fits[cell])) for cell in cells]
        return frame.pixels(np.array(points, float).reshape(-1, 2))

    def draw(self, painter: QPainter, frame: Frame) -> None:
        unit, rings = self.theme.scale, {self.best: self.theme.ink, self.lit: self.theme.accent}
        cells = [cell for cell in self._sound if cell in rings]
        for cell, at in zip(cells, self._places(cells, frame), strict=True):
            paint.dot(painter, at, 9 * unit, None, pen(rings[cell], 1.5 * unit))

    def grips(self) -> list[Grip]:
        frame = self.frame
        return [self._grip(cell, self.fits[cell], frame) for cell in self._sound]

    def _grip(self, cell: Cell, fit: MixtureFit, frame: Frame) -> Grip:
        family, count = cell

        def load(_: Drag) -> None:
            chosen = {"family": family, "components": (count, count)}
            self.propose("Choose a model", edits.with_mixture(self.state.page, **chosen))

        figure = f"{self.criterion} {formatted(self._value(fit), 7)}"
        hint = f"{family}, {counted(count, 'component')}: {figure}. Click to load it."
        at, hand = frame.at(count, self._value(fit)), Qt.CursorShape.PointingHandCursor
        return Grip(cell, at, hint, click=load, cursor=hand)
