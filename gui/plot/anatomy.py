"""Overlays that take a Gaussian apart: its marginals, a conditional and its eigenvectors."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter

from engine.analysis.bivariate import eigen, given_x
from engine.analysis.fields import curves
from engine.project import edits
from engine.project.page import Page
from engine.project.scene import Scene
from engine.sheets import formatted
from engine.stats.arrays import Floats
from engine.stats.gaussians import Gaussians
from gui.plot import paint
from gui.plot.ellipse import RADIUS
from gui.plot.frame import Drag, Frame, Grip
from gui.plot.handles import draw_handle
from gui.plot.items import LegendEntry
from gui.plot.labels import Labels, around
from gui.plot.overlay import Overlay
from gui.plot.paint import DASHED, DOTTED, pen
from gui.plot.state import PlotState
from gui.theme import faded

MOST_LABELLED = 4  # Gaussians. The numbers of more would crowd the plane.
TALLEST = 0.17  # Of a curve, as a share of the plot's shorter side.
_STEPS = np.linspace(-4, 4, 49)  # In deviations.


class _OfGaussians(Overlay):
    """Drawn from the Gaussians that the handles hold."""

    def __init__(self, state: PlotState, frame: Frame) -> None:
        super().__init__(state, frame)
        self.drawn = state.scene.draggable
        self.colours = [self.theme.colour(style) for style in self.drawn.styles]

    @staticmethod
    def applies(scene: Scene) -> bool:
        drawn = scene.results.available(lambda: scene.draggable)
        return scene.dimension == 2 and drawn is not None and len(drawn.gaussians) <= MOST_LABELLED

    def named(self, index: int, words: str) -> str:
        return words if len(self.colours) == 1 else f"{self.drawn.names[index]}: {words}"

    def in_pixels(self, densities: Floats, axis: int) -> Floats:
        """The area under a curve is fixed, so a wider one is lower, unless it would not fit."""
        side = min(self.frame.width, self.frame.height)
        heights: Floats = densities / abs(self.frame.scale[axis]) * 0.04 * side**2
        return heights / max(float(heights.max()) / (TALLEST * side), 1)

    def draw_curve(self, painter: QPainter, curve: Floats, feet: Floats, colour: QColor) -> None:
        paint.area(painter, np.vstack([feet[0], curve, feet[-1]]), faded(colour, 0.2))
        paint.lines(painter, [curve], pen(colour, 1.8 * self.theme.scale))


def _places(normals: Gaussians) -> Floats:
    """(normals, places): where to find the height of each curve."""
    return normals.means + normals.deviations * _STEPS


class Marginals(_OfGaussians):
    """Each class's density of x on the bottom axis, and of y on the left one, times its prior."""

    key, title = "marginals", "Marginal curves"

    @staticmethod
    def applies(scene: Scene) -> bool:
        return scene.dimension == 2

    def densities(self, axis: int) -> tuple[Floats, Floats]:
        """Places on an axis, and (classes, places) the heights there."""
        normals, ends = self.drawn.gaussians.marginal([axis]), (self.frame.x, self.frame.y)[axis]
        places = np.linspace(*ends, 120)
        is_narrow = normals.deviations[:, 0] < (ends[1] - ends[0]) / 40
        places = np.unique(np.append(places, _places(normals[is_narrow])[:, ::2]).clip(*ends))
        return places, self.drawn.model.by_class(curves(normals, places, weighted=True))

    def draw(self, painter: QPainter) -> None:
        frame = self.frame
        for axis, outwards in enumerate(([0, -1], [1, 0])):
            places, densities = self.densities(axis)
            feet = frame.at(frame.x[0], places) if axis else frame.at(places, frame.y[0])
            styles = self.drawn.class_styles
            for heights, style in zip(self.in_pixels(densities, axis), styles, strict=True):
                if len(seen := np.flatnonzero(heights > 0.1)):
                    part = slice(max(seen[0] - 1, 0), seen[-1] + 2)
                    curve = feet[part] + np.outer(heights[part], outwards)
                    self.draw_curve(painter, curve, feet[part], self.theme.colour(style))

    def legend_entries(self) -> list[LegendEntry]:
        is_one = len(self.drawn.class_styles) == 1
        tint = faded(self.colours[0] if is_one else self.theme.muted, 0.35)
        title = "Marginal densities" if is_one else "Prior × marginal density"
        return [LegendEntry(title, self.theme.ink, ramp=(tint, tint))]


class Conditional(_OfGaussians):
    """A line to drag across the plane, and each Gaussian's density of y along it."""

    key, title = "conditional", "Conditional slice"

    def __init__(self, state: PlotState, frame: Frame) -> None:
        super().__init__(state, frame)
        gaussians, self._titles = self.drawn.gaussians, state.scene.projection.titles
        axis, self.x = state.page.view.conditional or (None, 0.0)
        if axis != self._titles[0]:  # A place on another column means nothing here.
            self.x = float(gaussians.means[0, 0] + gaussians.deviations[0, 0])
        self.normals = given_x(gaussians, self.x)
        if len(gaussians) == 1:  # Its own colour would not stand out from its contours.
            self.colours = [self.theme.warning]
        self._handle = np.array([frame.at(self.x, 0)[0], 14 * self.theme.scale])

    def draw(self, painter: QPainter) -> None:
        frame, theme, unit, normals = self.frame, self.theme, self.theme.scale, self.normals
        if len(normals) == 1:
            ends = [(x, given_x(self.drawn.gaussians, x).means[0, 0]) for x in frame.x]
            paint.lines(painter, [frame.pixels(np.array(ends))], pen(theme.muted, unit, DASHED))
        paint.lines(painter, [frame.at(self.x, np.array(frame.y))], pen(theme.ink, unit))
        densities = np.exp(normals.log_peaks[:, None] - _STEPS**2 / 2)
        feet = frame.at(self.x, _places(normals))
        tops = feet + self.in_pixels(densities, 1)[..., None] * [1, 0]
        middle = len(_STEPS) // 2
        for curve, base, colour in zip(tops, feet, self.colours, strict=True):
            self.draw_curve(painter, curve, base, colour)
            within = base[np.abs(_STEPS) < 1.001]
            paint.lines(painter, [within[[0, -1]]], pen(colour, 4 * unit))
            paint.dot(painter, base[middle], 4.5 * unit, colour, pen(theme.paper, unit))

    def write(self, painter: QPainter, labels: Labels) -> None:
        theme, unit = self.theme, self.theme.scale
        if not self.state.is_figure:
            draw_handle(painter, self._handle, theme.ink, theme, lit=False, large=True)
        y, given = self._titles[1], f"given {self._titles[0]} = {formatted(self.x)}"
        lines = [(words, theme.ink) for words in ([y, given] if len(y) > 4 else [f"{y} {given}"])]
        lines += zip(self.summaries(), self.colours, strict=True)
        sides, anchors = np.array([[14, -8], [-14, -8]]) * unit, np.array([[0, 0], [1, 0]])
        painter.setFont(theme.font())
        places = np.vstack([self._handle + sides, [4, 28 * unit]])
        labels.write(painter, lines, places, np.vstack([anchors, [0, 0]]))

    def summaries(self) -> list[str]:
        pairs = np.column_stack([self.normals.means, self.normals.deviations]).tolist()
        return [
            self.named(index, f"mean {formatted(mean)}, SD {formatted(deviation)}")
            for index, (mean, deviation) in enumerate(pairs)
        ]

    def legend_entries(self) -> list[LegendEntry]:
        theme, title = self.theme, "Conditional density, mean ± SD"
        if len(self.normals) > 1:
            return [LegendEntry(title, theme.muted)]
        means = LegendEntry("Conditional means", theme.muted, style=DASHED)
        return [LegendEntry(title, theme.warning), means]

    def grips(self) -> list[Grip]:
        """A slice that is out of sight is held at the edge, so that it can be brought back."""
        frame = self.frame
        x = np.clip([self.x], *frame.x)

        def drag(motion: Drag) -> Page:
            to = float(motion.moved(x, frame).clip(*frame.x)[0])
            return edits.with_view(self.state.page, conditional=(self._titles[0], to))

        at = np.array([frame.at(x[0], 0)[0], self._handle[1]])
        hint, cursor = "Drag to move the slice. Ctrl snaps.", Qt.CursorShape.SizeHorCursor
        return [Grip("slice", at, hint, "Move the slice", drag, cursor=cursor)]

    def grip_at(self, pixel: Floats) -> Grip | None:
        (grip,) = self.grips()
        return replace(grip, at=pixel) if abs(pixel[0] - grip.at[0]) <= 12 else None


class Eigenvectors(_OfGaussians):
    """Arrows from each mean along the eigenvectors of its covariance, each √λ long."""

    key, title = "eigenvectors", "Eigenvectors"

    def _arrows(self) -> Iterator[tuple[int, str, Floats, Floats]]:
        """Each one's Gaussian and label, and in pixels its tail and its reach."""
        frame, gaussians = self.frame, self.drawn.gaussians
        for index, mean in enumerate(gaussians.means):
            values, vectors = eigen(gaussians.covariances[index])
            centre, tips = (
                frame.pixels(mean),
                frame.pixels(mean + np.sqrt(values)[:, None] * vectors),
            )
            for symbol, value, tip in zip(("λ₁", "λ₂"), values.tolist(), tips, strict=True):
                yield index, f"{symbol} = {formatted(value)}", centre, tip - centre

    def draw(self, painter: QPainter) -> None:
        for _, _, centre, reach in self._arrows():
            self._draw_arrow(painter, centre, reach)

    def write(self, painter: QPainter, labels: Labels) -> None:
        painter.setFont(self.theme.font(1.05))
        for index, words, centre, reach in self._arrows():
            colour = self.colours[index] if len(self.colours) > 1 else self.theme.ink
            places, anchors = around(centre + RADIUS * reach, [10 * self.theme.scale])
            outwards = np.argsort(-places @ reach)
            labels.write(painter, [(words, colour)], places[outwards], anchors[outwards])

    def _draw_arrow(self, painter: QPainter, centre: Floats, reach: Floats) -> None:
        """A dotted line goes on to the ellipse, where there is room for the label."""
        ink, unit, tip = self.theme.ink, self.theme.scale, centre + reach
        length = max(float(np.hypot(*reach)), 1e-9)
        back = -reach / length * min(10 * unit, length / 2)
        barb = 0.4 * back[::-1] * [1, -1]
        paint.lines(painter, [np.array([tip, centre + RADIUS * reach])], pen(ink, unit, DOTTED))
        head = np.array([tip + back + barb, tip, tip + back - barb])
        paint.lines(painter, [np.array([centre, tip]), head], pen(ink, 2 * unit))

    def legend_entries(self) -> list[LegendEntry]:
        notes, covariances = [], self.drawn.gaussians.covariances
        if self.drawn.gaussians.is_shared:
            for symbol, vector in zip(("v₁", "v₂"), eigen(covariances[0])[1], strict=True):
                x, y = (formatted(round(part, 3) + 0.0) for part in vector.tolist())
                notes.append(f"{symbol} = ({x}, {y})")
        if abs(self.frame.scale[0] / self.frame.scale[1] + 1) > 0.02:
            notes.append("Unequal scales hide their right angle")
        remarks = [LegendEntry(note, faded(self.theme.paper, 0)) for note in notes]
        return [LegendEntry("Eigenvectors, √λ long", self.theme.ink), *remarks]
