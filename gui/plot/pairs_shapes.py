"""A model's ellipses and density curves, in every cell of a scatter-plot matrix."""

import numpy as np
from PySide6.QtGui import QPainter

from engine.analysis.fields import normals
from engine.project.scene import ProjectedModel
from engine.stats.arrays import Floats
from engine.stats.gaussians import Gaussians
from gui.plot import paint
from gui.plot.ellipse import HELD, ellipses_of
from gui.plot.frame import Frame
from gui.plot.paint import pen
from gui.plot.pairs_grid import Grid
from gui.plot.state import PlotState
from gui.theme import faded

FEW_CLASSES = 4  # With more, lines are thin, and only the lit class shows all its handles.
CONTOURS = (0.99, 0.9, 0.75, 0.5, 0.25)
_STEPS = np.linspace(-3.6, 3.6, 37)  # Where a curve is traced, in standard deviations.
_BELL = np.exp(-(_STEPS**2) / 2)


def peak_heights(drawn: ProjectedModel, weighted: bool) -> Floats:
    """(components, columns): each component's density at its mean, as a part of its class."""
    gaussians = drawn.gaussians
    peaks = np.exp(normals(gaussians.means.ravel(), gaussians.deviations.ravel()).log_peaks)
    weights = gaussians.priors if weighted else drawn.model.shares_of_class
    return np.asarray(weights[:, None] * peaks.reshape(gaussians.means.shape))


class Shapes:
    """Paints any of the components. `trails` is (steps, components, columns)."""

    def __init__(
        self,
        drawn: ProjectedModel,
        grid: Grid,
        state: PlotState,
        is_dense: bool,
        trails: Floats | None,
    ) -> None:
        theme = self._theme = state.theme
        self._gaussians, self._grid, self._trails = drawn.gaussians, grid, trails
        self._hidden = state.scene.hidden
        self._peaks = peak_heights(drawn, "weighted" not in self._hidden)
        self._colours = [theme.colour(style) for style in drawn.styles]
        if is_dense and not theme.grey:  # Or an ellipse would vanish among its own rows.
            self._colours = [c.lighter(135) if theme.dark else c.darker(135) for c in self._colours]

    def __len__(self) -> int:
        return len(self._gaussians)

    def changed_from(self, other: "Shapes | None") -> list[int]:
        if other is None or other._peaks.shape != self._peaks.shape:
            return list(range(len(self)))
        differs = np.zeros(len(self), bool)
        for new, old in zip(self._gaussians.parts, other._gaussians.parts, strict=True):
            differs |= (new != old).reshape(len(self), -1).any(axis=1)
        return [int(index) for index in np.flatnonzero(differs)]

    def draw(self, painter: QPainter, components: list[int], is_lit: bool = False) -> None:
        if not components:
            return
        chosen, is_few = self._gaussians[components], len(self) <= FEW_CLASSES
        width = self._theme.scale * (2 if is_lit else 1.4 if is_few else 1)
        for cell in self._grid.cells:
            with self._grid.inside(painter, cell) as frame:
                own = chosen.marginal(list(cell))
                if len(cell) == 1:
                    self._draw_curves(painter, frame, own, components, cell[0], width)
                    continue
                if self._trails is not None:
                    for index in components:
                        trail = frame.pixels(self._trails[:, index, list(cell)])
                        paint.lines(painter, [trail], pen(self._colours[index], width))
                self._draw_ellipses(painter, frame, own, components, width, is_few or is_lit)

    def _draw_curves(
        self,
        painter: QPainter,
        frame: Frame,
        own: Gaussians,
        components: list[int],
        column: int,
        width: float,
    ) -> None:
        peaks = self._peaks[components, column]
        curves = frame.at(own.means + own.deviations * _STEPS, peaks[:, None] * _BELL)
        for index, curve in zip(components, curves, strict=True):
            paint.lines(painter, [curve], pen(self._colours[index], width))

    def _draw_ellipses(
        self,
        painter: QPainter,
        frame: Frame,
        own: Gaussians,
        components: list[int],
        width: float,
        is_bold: bool,
    ) -> None:
        unit, ellipses = self._theme.scale, ellipses_of(own, frame)
        colours = [self._colours[index] for index in components]
        opacity = min(max(9 / len(self), 0.25), 0.9)  # A crowd of outlines would hide the rows.
        for ellipse, colour in zip(ellipses, colours, strict=True):
            for probability in () if "densities" in self._hidden else CONTOURS:
                ellipse.draw(painter, probability, None, faded(colour, 0.14))
            if "ellipses" not in self._hidden:
                ellipse.draw(
                    painter, HELD, pen(colour if is_bold else faded(colour, opacity), width)
                )
        for ellipse, colour in zip(ellipses, colours, strict=True):
            radius = unit * (3.5 if is_bold else 2)
            paint.dot(painter, ellipse.centre, radius + unit, self._theme.paper)
            paint.dot(painter, ellipse.centre, radius, colour)
