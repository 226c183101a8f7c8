"""The log-likelihood of a normal over (μ, σ), with the current curve as a point to drag."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QPainter

from engine.analysis.surface import likelihood_surface, normal_likelihood
from engine.project import edits
from engine.project.page import Page
from engine.project.view import Style
from engine.stats.arrays import Floats
from gui.plot import paint
from gui.plot.frame import Drag, Frame, Grip
from gui.plot.handles import draw_handle
from gui.plot.items import NOWHERE, Curve
from gui.plot.paint import pen
from gui.plot.plot import Plot
from gui.plot.readout import coordinates
from gui.plot.state import PlotState
from gui.theme import faded


class Surface(Plot):
    """A map of the log-likelihood over the mean and standard deviation of one normal."""

    left_width = 50

    def __init__(self, state: PlotState) -> None:
        self._best: Floats | None = None  # (2,): μ and σ, as is `_current`.
        self._mapped: object = None  # What the image and the contours were made from.
        self._current: Floats | None = None
        super().__init__(state, "Log-likelihood surface")
        self._image, self._contours = (
            self.add(pg.ImageItem(axisOrder="row-major")),
            self.add(Curve()),
        )

    def prepare(self) -> None:
        state, self._best, self._current = self.state, None, None
        self.name_axes("Mean μ", "Standard deviation σ")
        if not state.page.settings.kind.has_one_class or len(state.scene.features) != 1:
            return
        if state.results.available(lambda: state.results.fit) is None:
            return
        held = state.scene.draggable.gaussians
        best = self._best = state.results.get(normal_likelihood, state.results.stats).best
        if len(held) == 1:
            self._current = np.array([held.means[0, 0], held.deviations[0, 0]])
        if not state.in_gesture:
            self._show_around(best)

    def update_items(self, frame: Frame) -> None:
        for item in (self._image, self._contours):
            item.setVisible(self._best is not None)
        if self._best is None:
            return
        results, theme = self.state.results, self.theme
        likelihood = results.get(normal_likelihood, results.stats)
        if (likelihood, frame, theme) == self._mapped:
            return
        self._mapped = likelihood, frame, theme
        closeness, contours = likelihood_surface(likelihood, frame.x, frame.y)
        paper, tint = paint.rgb([theme.paper, theme.accent]).T
        shades = np.linspace(paper, paper + 0.55 * (tint - paper), 256).astype(np.uint8)
        self._image.setImage(closeness[::-1], levels=(0, 1), lut=shades, rect=frame.rect)
        gapped = [np.vstack([line, [np.nan, np.nan]]) for line in contours]
        self._contours.trace(
            frame.pixels(np.vstack([NOWHERE, *gapped])), pen(faded(theme.ink, 0.3))
        )

    def _show_around(self, best: Floats) -> None:
        """In whole multiples of the best σ, so that the axes rarely change."""
        mean, deviation = best.tolist()
        current = [] if self._current is None else [self._current]
        means, deviations = np.transpose([*self.state.page.pinned, *current, best])
        reach = deviation * max(1.0, np.ceil(1.1 * np.abs(means - mean).max() / deviation))
        top = deviation * max(2.0, np.ceil(1.1 * deviations.max() / deviation))
        bottom = min(0.35 * deviation, 0.8 * deviations.min())
        self.show_range((mean - reach, mean + reach), (bottom, top))

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if self._best is None:
            return
        theme, unit = self.theme, self.theme.scale
        paint.text(painter, (8, 4), "Log-likelihood", theme.ink, (0, 0))
        for number, curve in enumerate(self.state.page.pinned, 1):
            colour = theme.colour(Style("", number))
            paint.dot(painter, frame.pixels(np.array(curve)), 4.5 * unit, colour, pen(theme.paper))
        top, arms = frame.pixels(self._best), 5 * unit * np.array([[1, 1], [1, -1]])
        paint.segments(painter, top - arms, top + arms, pen(theme.ink, 1.6 * unit))
        paint.text(painter, top + np.array([0, 9 * unit]), "maximum", theme.ink, (0.5, 0))
        if self._current is not None:
            at, colour = frame.pixels(self._current), theme.colour(Style("", 0))
            draw_handle(painter, at, colour, theme, bool(self.lit), large=True)

    def grips(self) -> list[Grip]:
        if (current := self._current) is None:
            return []
        frame, page, scene = self.frame, self.state.page, self.state.scene
        model, projection = scene.draggable.model, scene.projection

        def drag(motion: Drag) -> Page:
            to = motion.moved(current, frame)
            variance = np.array([[max(to[1], frame.y[0] / 4) ** 2]])
            moved = projection.with_covariance(projection.with_mean(model, 0, to[:1]), 0, variance)
            return edits.with_parameters(page, moved)

        def readout() -> str:
            return "" if self._current is None else coordinates("(μ, σ)", self._current)

        hint = "Drag to set μ and σ together."
        return [Grip("curve", frame.pixels(current), hint, "Move the curve", drag, readout=readout)]
