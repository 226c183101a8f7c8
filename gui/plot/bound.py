"""The textbook's picture of EM: a bound that touches the log-likelihood, and is then climbed."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QPainter

from engine.models.bound import BoundCurves, bound_curves
from engine.scheduler import Pending
from engine.stats.arrays import Floats
from gui.plot import paint
from gui.plot.axes import BasePlot
from gui.plot.frame import Frame
from gui.plot.items import LegendEntry
from gui.plot.legend_strip import LegendStrip
from gui.plot.paint import DOTTED, pen
from gui.plot.state import PlotState
from gui.theme import faded


class BoundPlot(BasePlot):
    """Heights are gains, since late in a run the values themselves differ only in late digits."""

    traced = Signal()  # There are other curves.
    choices = ("along",)

    def __init__(self, state: PlotState) -> None:
        self.along: str | None = None  # The parameter that the user picked.
        self.curves: BoundCurves | None = None
        self.phase = "start"
        self._base, self._opened = 0.0, state.opened
        super().__init__(state, "EM's lower bound")
        self.strip = LegendStrip(self.plotItem, state.is_figure)

    def prepare(self) -> None:
        results, earlier = self.state.results, self.curves
        self.curves, self.is_pending = None, False
        try:
            step = results.step
            iteration = step.iteration - (step.phase == "M")
            curves = results.get(bound_curves, results.timeline, iteration, self.along)
        except Pending:
            if earlier is None or self._opened != self.state.opened:
                raise
            self.curves, self.is_pending = earlier, True  # Or it would flicker while EM plays.
            return
        self.curves, self.phase, self._opened = curves, step.phase, self.state.opened
        first, last = curves.bounds[0], curves.bounds[-1]
        self._base = float(curves.log_likelihoods[first.touch])
        reached = float(curves.log_likelihoods[last.peak]) - self._base
        rise = max(reached, 1e-12 * abs(self._base), 1e-12)
        top = min(float(np.nanmax(curves.log_likelihoods)) - self._base, 2 * rise)
        others = "The others hold still" if curves.is_alone else "The others follow EM's path"
        self.name_axes(f"{curves.parameter}\n{others}", f"Gain over θ({first.iteration})")
        self.show_range((curves.x[0], curves.x[-1]), (-0.5 * rise, max(top, rise) + 0.12 * rise))
        self._tick_sparsely()
        if curves is not earlier:
            self.traced.emit()

    def _tick_sparsely(self) -> None:
        """The numbers grow long as the steps shrink."""
        frame, axis = self.frame, self.getAxis("bottom")
        step = float(frame.round_step(48 * self.theme.scale)[0])
        ticks = (step * np.arange(np.ceil(frame.x[0] / step), frame.x[1] / step)).tolist()
        self.set_ticks("bottom", list(zip(ticks, axis.tickStrings(ticks, 1, step), strict=True)))

    def show_legend(self, entries: list[LegendEntry]) -> None:
        is_above = self.legend_place == "auto"
        self.strip.list_entries(entries * is_above, self.theme, None, self.state.in_gesture)
        super().show_legend([] if is_above else entries)

    def legend_entries(self) -> list[LegendEntry]:
        theme = self.theme
        return [
            LegendEntry("Log-likelihood", theme.accent),
            LegendEntry("Lower bound", theme.warning),
        ]

    def pixels(self, values: Floats) -> Floats:
        assert self.curves
        return self.frame.at(self.curves.x, values - self._base)

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if (curves := self.curves) is None:
            return
        theme, unit, latest = self.theme, self.theme.scale, curves.bounds[-1]
        painter.setOpacity(0.3 if self.is_pending and self.state.in_gesture else 1)
        likelihoods = self.pixels(curves.log_likelihoods)
        made = curves.bounds if self.phase != "start" else ()
        thetas = [(bound.iteration, bound.touch) for bound in curves.bounds]
        thetas += [(latest.iteration + 1, latest.peak)] * (self.phase == "M")
        self._name_thetas(painter, frame, [(number, likelihoods[at]) for number, at in thetas])
        for bound in made:
            strength, width = (1, 2) if bound is latest else (0.35, 1.3)
            stroke = pen(faded(theme.warning, strength), width * unit)
            paint.lines(painter, _pieces(self.pixels(bound.values)), stroke)
        paint.lines(painter, _pieces(likelihoods), pen(theme.accent, 2 * unit))
        for _, at in thetas:
            paint.dot(painter, likelihoods[at], 3.5 * unit, theme.accent)
        for bound in made if self.phase == "M" else made[:-1]:
            paint.dot(painter, self.pixels(bound.values)[bound.peak], 3 * unit, theme.warning)
        if made:
            here = self.pixels(latest.values)[latest.peak if self.phase == "M" else latest.touch]
            paint.dot(painter, here, 7 * unit, None, pen(theme.warning, 2 * unit))

    def _name_thetas(
        self, painter: QPainter, frame: Frame, thetas: list[tuple[int, Floats]]
    ) -> None:
        """The latest first, and an earlier one only where it has room."""
        theme, taken = self.theme, np.inf
        for number, at in reversed(thetas):
            name, foot = f"θ({number})", np.array([at[0], frame.height - 2])
            paint.lines(painter, [np.array([at, foot])], pen(theme.muted, theme.scale, DOTTED))
            if abs(at[0] - taken) > painter.fontMetrics().horizontalAdvance(name) + 6:
                paint.text(painter, foot, name, theme.ink, (0.5, 1), theme.paper)
                taken = at[0]


def _pieces(points: Floats) -> list[Floats]:
    gaps = np.flatnonzero(np.isnan(points[:, 1]))
    return [piece[~np.isnan(piece[:, 1])] for piece in np.split(points, gaps)]
