"""BIC or AIC for each number of components and each structure. A click loads that model."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from engine.messages import InputError, counted
from engine.models.mixture import MixtureFit
from engine.project import edits
from engine.project.page import Style
from engine.sheets import formatted
from engine.stats.family import FAMILIES, Family
from gui.plot import paint
from gui.plot.frame import Drag, Frame, Grip
from gui.plot.paint import LegendEntry, pen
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
        super().__init__(state, "Model choice")

    @property
    def most(self) -> int:
        return max(self.state.results.components[1], 9)

    def _value(self, fit: MixtureFit) -> float:
        return fit.bic if self.criterion == "BIC" else fit.aic

    def prepare(self) -> None:
        self.fits, state = {}, self.state
        self.name_axes("Components", self.criterion)
        self.getAxis("bottom").setTicks(
            [[(count, str(count)) for count in range(1, self.most + 1)]]
        )
        room = 160 * self.theme.scale / self.frame.width  # For the legend.
        self.show_range((0.7, 0.7 + (self.most - 0.5) / max(1 - room, 0.3)), None)
        if state.page.settings.kind != "mixture" or self.asked_of is not state.results.data:
            raise InputError("Press Compare to fit every structure with each number of components.")
        self.fits = state.assessment.grid(self.most)
        if values := [self._value(fit) for fit in self.fits.values() if not fit.collapsed]:
            # The worst fits would squeeze the contenders into a line.
            low, high = min(values), float(np.median(values))
            margin = 0.12 * (high - low) + 1
            self.show_range(None, (low - margin, high + margin))

    @property
    def best(self) -> Cell | None:
        sound = [cell for cell, fit in self.fits.items() if not fit.collapsed]
        return min(sound, key=lambda cell: self._value(self.fits[cell]), default=None)

    def draw(self, painter: QPainter, frame: Frame) -> None:
        theme, unit, keys = self.theme, self.theme.scale, []
        model = self.state.results.attempt(lambda: self.state.results.model)
        marked = {self.best: theme.ink, self.lit: theme.accent}
        for slot, family in enumerate(FAMILIES if self.fits else ()):
            colour = theme.colour(Style("", slot))
            keys.append(LegendEntry(str(family), colour, slot))
            own = {c: fit for (s, c), fit in self.fits.items() if s == family and not fit.collapsed}
            places = frame.at(
                np.array(list(own), float), np.array([*map(self._value, own.values())])
            )
            paint.lines(painter, [places], pen(colour, 1.3 * unit))
            for count, at in zip(own, places, strict=True):
                in_use = model is not None and (model.family, len(model.names)) == (
                    family,
                    count,
                )
                painter.fillPath(
                    paint.marker(slot, (5.5 if in_use else 3.3) * unit).translated(*at), colour
                )
                if ring := marked.get((family, count)):
                    paint.dot(painter, at, 9 * unit, None, pen(ring, 1.5 * unit))
        paint.legend(painter, keys, theme, frame, (1, 0))

    def grips(self) -> list[Grip]:
        frame = self.frame
        return [
            self._grip(cell, fit, frame) for cell, fit in self.fits.items() if not fit.collapsed
        ]

    def _grip(self, cell: Cell, fit: MixtureFit, frame: Frame) -> Grip:
        family, count = cell

        def load(_: Drag) -> None:
            chosen = {"family": family, "components": (count, count)}
            self.propose("Choose a model", edits.with_mixture(self.state.page, **chosen))

        figure = f"{self.criterion} {formatted(self._value(fit), 7)}"
        hint = f"{family}, {counted(count, 'component')}: {figure}. Click to load it."
        at, hand = frame.at(count, self._value(fit)), Qt.CursorShape.PointingHandCursor
        return Grip(cell, at, hint, click=load, cursor=hand)
