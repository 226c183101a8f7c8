"""One column: the regions, cut-offs and probe that run through both plots, and the posteriors."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from engine.analysis.error import Regions, regions
from engine.analysis.fields import posteriors_at
from engine.project.scene import ProjectedModel
from engine.sheets import formatted
from engine.stats.arrays import Floats
from gui.plot import paint
from gui.plot.data_plot import DataPlot
from gui.plot.frame import Frame, Grip, nearest
from gui.plot.labels import Labels
from gui.plot.paint import DASHED, DOTTED, SOLID, pen
from gui.plot.state import PlotState
from gui.theme import faded

MOST_POSTERIORS = 4  # That are written beside the probe.


class LinePlot(DataPlot):
    """A plot over one column, shaded by the class that wins in each interval."""

    dimension, roams = 1, (True, False)

    def __init__(self, state: PlotState, name: str) -> None:
        self.regions: Regions | None = None  # Of the draggable model.
        self.fitted_regions: Regions | None = None  # Beside them, if the data is drawn.
        super().__init__(state, name)

    def read_scene(self) -> bool:
        self.regions = self.fitted_regions = None
        if not super().read_scene():
            return False
        scene, drawn = self.state.scene, self.state.page.is_drawn
        if self.draggable and len(self.draggable.outcomes) > 1:
            self.regions = regions(scene.true_rule(self.draggable) if drawn else scene.rule)
        if drawn and self.displayed and len(self.displayed.outcomes) > 1:
            self.fitted_regions = regions(scene.rule)
        return True

    def draw_regions(self, painter: QPainter, frame: Frame) -> None:
        theme, unit = self.theme, self.theme.scale
        if self.regions and self.draggable and self.is_on("shading"):
            edges = pixel_edges(self.regions, frame)
            colours = self.colours(self.draggable.outcome_styles)
            for winner, left, right in zip(self.regions.winners, edges, edges[1:], strict=False):
                strip = QRectF(left, 0, right - left, frame.height)
                painter.fillRect(strip, faded(colours[winner], 0.08))
        self.draw_grid(painter, frame)
        self.labels = Labels(frame, theme)
        colour, style = (theme.muted, DASHED) if self.state.page.is_drawn else (theme.ink, SOLID)
        own, fitted = pen(colour, 1.6 * unit, style), pen(theme.ink, unit)
        for found, stroke in ((self.regions, own), (self.fitted_regions, fitted)):
            if found and self.is_on("boundary"):
                bottoms, tops = (frame.at(found.cutoffs, y) for y in frame.y)
                paint.segments(painter, bottoms, tops, stroke)

    def draw_probe(self, painter: QPainter, frame: Frame, heights: Floats) -> None:
        if self.probe is None or self.draggable is None:
            return
        theme, ends = self.theme, frame.at(self.probe[0], np.array(frame.y))
        paint.lines(
            painter, [ends], pen(theme.accent, (3.5 if self.lit == "probe" else 1.5) * theme.scale)
        )
        places = frame.at(self.probe[0], heights)
        for at, colour in zip(places, self.colours(self.draggable.outcome_styles), strict=True):
            paint.dot(painter, at, 3.5 * theme.scale, colour, pen(theme.paper))

    def grips(self) -> list[Grip]:
        return self.probe_grips()

    def grip_at(self, pixel: Floats) -> Grip | None:
        return nearest(self.probe_grips(pixel[1]), pixel)


def pixel_edges(found: Regions, frame: Frame) -> list[float]:
    edges: list[float] = frame.at(np.clip(found.edges, *frame.x), 0)[:, 0].tolist()
    return edges


class Posteriors(LinePlot):
    """The posterior of each class over one column."""

    def __init__(self, state: PlotState) -> None:
        super().__init__(state, "Posteriors")
        self.set_ticks("left", [(0, "0"), (0.5, "0.5"), (1, "1")])

    def prepare(self) -> None:
        self.name_axes("", "True posterior" if self.state.page.is_drawn else "Posterior")
        self.show_range(None, (-0.2, 1.1))  # The cut-offs are written below the curves.
        self.state.results.available(self.read_scene)

    def draw(self, painter: QPainter, frame: Frame) -> None:
        theme, page = self.theme, self.state.page
        self.draw_regions(painter, frame)
        if self.draggable is None:
            return
        xs = np.linspace(*frame.x, int(frame.width / 5) + 2)
        has_fit = page.is_drawn and page.settings.kind.classifies and self.is_on("fitted")
        fitted = self.displayed if has_fit else None
        shown = self.draggable if page.is_drawn else self.displayed or self.draggable  # Any slice.
        for drawn, width, style in ((fitted, 1, DOTTED), (shown, 2, SOLID)):
            if drawn:
                curves = frame.at(xs, drawn.outcomes.posteriors(xs[None]))
                for curve, colour in zip(curves, self.colours(drawn.outcome_styles), strict=True):
                    paint.lines(painter, [curve], pen(colour, width * theme.scale, style))
        if self.regions and self.is_on("boundary"):
            self._write_cutoffs(painter, frame, self.draggable, self.regions.cutoffs)
        if self.probe is not None:
            heights = posteriors_at(shown.outcomes, self.probe)
            self.draw_probe(painter, frame, heights)
            self.labels.avoid(curves)
            self._write_posteriors(painter, frame, self.draggable, self.probe, heights)

    def _write_posteriors(
        self, painter: QPainter, frame: Frame, drawn: ProjectedModel, probe: Floats, heights: Floats
    ) -> None:
        """The likeliest few, in a block beside the probe."""
        prefix, styles = "True " * self.state.page.is_drawn, drawn.outcome_styles
        most = min(max(int(frame.height / 15 / self.theme.scale) - 2, 1), MOST_POSTERIORS)
        lines = [
            (
                f"{prefix}P({styles[index].name} | x) = {formatted(float(heights[index]))}",
                self.theme.colour(styles[index]),
            )
            for index in np.argsort(-heights)[:most]
        ]
        sides, levels = np.tile([1, -1], 3), np.repeat([0, 0.5, 1], 2)
        xs, ys = frame.at(probe[0], 0)[0] + 10 * sides, 1 + levels * (frame.height - 20)
        anchors = np.column_stack([sides < 0, levels])
        self.labels.write(painter, lines, np.column_stack([xs, ys]), anchors)

    def _write_cutoffs(
        self, painter: QPainter, frame: Frame, drawn: ProjectedModel, cutoffs: Floats
    ) -> None:
        """Each at the foot of its line, or higher up if that place is taken."""
        column, row = drawn.model.numeric[0], 16 * self.theme.scale
        for cutoff in cutoffs.tolist():
            words = formatted(cutoff)
            if column.transform and not self.state.scene.projection.is_oblique:
                own = float(column.in_own_units(np.array(cutoff)))
                words += f" ({column.own_title} {formatted(own)})"
            x, foot = frame.at(cutoff, 0)[0], frame.height - 1
            places = np.array([(x - 5, foot), (x + 5, foot), (x, foot - row), (x, foot - 2 * row)])
            anchors = np.array([(1, 1), (0, 1), (0.5, 1), (0.5, 1)])
            self.labels.write(painter, [(words, self.theme.ink)], places, anchors)
