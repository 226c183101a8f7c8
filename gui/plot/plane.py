"""The canvas for two or more columns."""

from contextlib import suppress

import numpy as np
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPolygonF, QRegion

from engine.analysis.fields import posteriors_at
from engine.messages import InputError
from engine.project.scene import ProjectedModel
from engine.scheduler import Pending
from engine.sheets import formatted
from engine.stats.arrays import Floats
from gui.plot import paint, regions
from gui.plot.anatomy import TALLEST
from gui.plot.band import BandLayer
from gui.plot.biplot import Biplot
from gui.plot.data_plot import DataPlot
from gui.plot.ellipse import HELD, Ellipse, ellipses_of
from gui.plot.frame import REACH, Frame, Grip, nearest
from gui.plot.handles import draw_handle
from gui.plot.items import LegendEntry
from gui.plot.labels import Labels, around
from gui.plot.lasso import Lasso
from gui.plot.left_out import LeftOutLayer
from gui.plot.overlays import overlays_of
from gui.plot.paint import DASHED, DOTTED, PIE, RING, pen
from gui.plot.points import MARGIN, PointLayer
from gui.plot.readout import draw_readout
from gui.plot.scales import has_equal_scales
from gui.plot.state import PlotState
from gui.plot.tools import Stroke
from gui.theme import faded

# The outline's target is wider outside, where it takes no room from grabbing the inside.
REACH_INSIDE, REACH_OUTSIDE = 7.0, 17.0
CONTOURS = (0.99, 0.9, 0.75, 0.5, 0.25, 0.1)
FEW_CLASSES = 4  # With more, only the class under the pointer shows its details.
CROWD = 8  # With more, outlines fade.
MOST_REMEMBERED = 24  # With more, the boundary from before a drag would only thicken the web.


class Plane(DataPlot):
    """Rows, ellipses and decision boundaries over two columns or two projected axes."""

    roams = (True, True)
    hides_overlays: frozenset[str] = frozenset()

    def __init__(self, state: PlotState) -> None:
        self.ellipses: list[Ellipse] = []
        self.boundary: list[Floats] = []  # Curves, each (points, 2) in pixels.
        self.true_boundary: list[Floats] = []
        self._old_boundary: list[QPolygonF] | None = None
        self._others: list[tuple[ProjectedModel, Qt.PenStyle]] = []
        self._shading: QImage | None = None
        self._trails: Floats | None = None  # (steps, components, 2)
        self._points = PointLayer()
        self._caption = ""
        self._has_marginals = False
        self._left_out = LeftOutLayer()
        self._band = BandLayer()
        super().__init__(state, "Canvas")
        self._lasso = Lasso(self)

    @property
    def margins(self) -> Floats | None:
        return self.frame.data(self._points.margin_pixels(self.frame))

    @property
    def shows_errors(self) -> bool:
        return True

    def show_extent(self, extent: Floats, margin: float = 0.06) -> None:
        scene, available = self.state.scene, self.state.results.available
        projection, points = available(lambda: scene.projection), available(lambda: scene.points)
        spans, is_simulated = np.diff(extent, axis=0)[0], self.state.page.truth is not None
        self.box.setAspectLocked(
            not projection or has_equal_scales(projection, spans, is_simulated)
        )
        if points and margin:  # The bands for rows with a gap lie beyond all the others.
            bands = MARGIN * self.theme.scale * np.array(points.margins) / (2 * self.frame.centre)
            extent = np.array([extent[0] - bands * spans, extent[1]])
        if self._has_marginals and margin:
            extent = np.array([extent[0] - 1.2 * TALLEST * spans, extent[1]])
        super().show_extent(extent, margin)

    def keep_in_view(self) -> None:
        """Marginal curves are given room of their own along the axes."""
        had, self._has_marginals = self._has_marginals, "marginals" in self.state.page.view.overlays
        super().keep_in_view()
        if had != self._has_marginals and not self.has_roamed:
            self.fit_view()

    def prepare(self) -> None:
        state, scene = self.state, self.state.scene
        angles = [ellipse.angle for ellipse in self.ellipses]
        if not state.in_gesture or state.is_figure or len(angles) > MOST_REMEMBERED:
            self._old_boundary = None
        elif self._old_boundary is None:
            self._old_boundary = paint.polygons(self.boundary)
        self.ellipses, self._others, self.boundary, self.true_boundary = [], [], [], []
        self._shading = self._trails = None
        self._points.clear()
        self._band.clear()
        self._caption = ""
        try:
            if not self.read_scene():
                return
        finally:
            self.place_means(self.draggable.gaussians.means if self.draggable else None)
        self.name_axes(*scene.projection.titles)
        self.name_levels(scene.projection)
        self.keep_in_view()
        frame, self._caption = self.frame, scene.caption
        if self.draggable:
            self.ellipses = ellipses_of(self.draggable.gaussians, frame, angles)
        truth = self.draggable if state.page.is_drawn else scene.ghost
        if truth and self.is_on("boundary"):
            self.true_boundary = regions.boundary_curves(scene.true_rule(truth), frame)
        if truth and truth is not self.draggable and self.is_on("ellipses"):
            self._others.append((truth, DASHED))
        if state.page.has_rows and self.is_on("points"):
            with suppress(Pending, InputError):
                self._points.prepare(
                    scene, frame, self.theme, self.rows_are_moving, self.shows_errors
                )
        self.overlays = overlays_of(state, frame, but=self.hides_overlays)
        self.prepare_fit(frame)

    def prepare_fit(self, frame: Frame) -> None:
        scene, drawn = self.state.scene, self.state.scene.displayed
        if self.state.page.is_drawn and self.is_on("fitted"):
            self._others.append((drawn, DOTTED))
        if self.is_on("boundary"):
            self.boundary = regions.boundary_curves(scene.rule, frame)
            self._band.prepare(self.state, (frame.x, frame.y))
        if self.is_on("shading") and len(drawn.outcomes) > 1:
            colours = self.colours(drawn.outcome_styles)
            self._shading = regions.shading(drawn.outcomes, colours, frame, self.theme)
        self._trails = self.state.results.available(scene.trails)

    def drawBackground(self, painter: QPainter, exposed: QRectF | QRect) -> None:
        """Not under the shading, which is opaque."""
        painter.save()
        if self._shading:
            covered = self.frame.rect.translated(self.box.scenePos()).adjusted(2, 2, -2, -2)
            painter.setClipRegion(
                QRegion(QRectF(exposed).toAlignedRect()) - QRegion(covered.toRect())
            )
        super().drawBackground(painter, exposed)
        painter.restore()

    def draw(self, painter: QPainter, frame: Frame) -> None:
        theme, unit = self.theme, self.theme.scale
        if self._shading:
            painter.drawImage(frame.rect, self._shading)
        self.draw_grid(painter, frame)
        self._band.draw(painter, frame, self.theme)
        if self.is_on("densities") and self.draggable:
            for ellipse, style in zip(self.ellipses, self.draggable.styles, strict=False):
                for probability in CONTOURS:
                    ellipse.draw(painter, probability, None, faded(theme.colour(style), 0.14))
        biplot = Biplot(self.state, frame)
        biplot.draw_arrows(painter)
        self._left_out.draw(painter, frame, self.state)
        self._points.draw(painter, frame, as_shapes=self.state.is_figure)
        self.draw_overlays(painter)
        paint.polylines(painter, self._old_boundary or [], pen(faded(theme.ink, 0.3), unit))
        weight = unit if len(self.ellipses) <= FEW_CLASSES else unit / 2
        paint.lines(painter, self.true_boundary, pen(theme.muted, max(1.6 * weight, unit), DASHED))
        ink = faded(theme.ink, max(self._strength, 0.35) if self.singled_out is None else 0.35)
        paint.lines(painter, self.boundary, pen(ink, 2 * weight))
        if self._trails is not None and self.displayed:
            trails = frame.pixels(self._trails).swapaxes(0, 1)
            for trail, colour in zip(trails, self.colours(self.displayed.styles), strict=True):
                paint.lines(painter, [trail], pen(theme.paper, 4.5 * unit))
                paint.lines(painter, [trail], pen(colour, 2.2 * unit))
                paint.dot(painter, trail[0], 2.5 * unit, theme.ink)
        self._draw_others(painter, frame)
        if self.is_on("ellipses"):
            self._draw_ellipses(painter, frame)
        self.draw_means(painter, frame)
        self._draw_marks(painter, frame)
        if biplot.tips:
            has_ends = self.shows_handles and len(self.ellipses) <= FEW_CLASSES
            handles = [[e.centre, *(e.ends if has_ends else ())] for e in self.ellipses]
            biplot.write_names(painter, self.labels, np.array(handles))
        self._name_lit_class(painter, frame)
        self._lasso.draw(painter)

    def _name_lit_class(self, painter: QPainter, frame: Frame) -> None:
        """Among many classes a colour no longer tells which is under the pointer."""
        drawn, index = self.draggable, self._lit_component
        if drawn and index is not None and self._strength < 1 and not self.readout():
            name = " ".join(drawn.names[index].split())[:60]
            draw_readout(painter, frame, self.ellipses[index].centre, name, self.theme)

    @property
    def _lit_component(self) -> int | None:
        index = self.lit[1] if isinstance(self.lit, tuple) else None
        return index if isinstance(index, int) and index < len(self.ellipses) else None

    @property
    def _strength(self) -> float:
        """The opacity of outlines. A crowd of them would hide the rows."""
        return min(max(CROWD / max(len(self.ellipses), 1), 0.2), 1)

    def _draw_others(self, painter: QPainter, frame: Frame) -> None:
        """The ellipses without handles: the fit to a drawn sample, or the truth of a kept one."""
        for drawn, line in self._others:
            colours = self._outline_colours(drawn)
            for ellipse, colour in zip(ellipses_of(drawn.gaussians, frame), colours, strict=True):
                if line == DOTTED:
                    ellipse.draw_dotted(painter, colour, self.theme.scale)
                else:
                    ellipse.draw(
                        painter, HELD, pen(faded(colour, 0.5), 1.5 * self.theme.scale, line)
                    )

    def _outline_colours(self, drawn: ProjectedModel) -> list[QColor]:
        colours = self.colours(drawn.styles)
        # Or an ellipse would vanish among its own rows. In greyscale its dashes show it.
        if self._points.is_dense and not self.theme.grey:
            return [c.lighter(135) if self.theme.dark else c.darker(135) for c in colours]
        return colours

    @property
    def _has_inner_ellipses(self) -> bool:
        return len(self.ellipses) <= FEW_CLASSES and self.state.page.truth is None

    def _draw_ellipses(self, painter: QPainter, frame: Frame) -> None:
        theme, unit, are_few = self.theme, self.theme.scale, len(self.ellipses) <= FEW_CLASSES
        colours = self._outline_colours(self.draggable) if self.draggable else []
        in_focus = [*self.singled_out_of(self.draggable), self._lit_component]
        for index in sorted(range(len(self.ellipses)), key=in_focus.__contains__):
            ellipse, colour = self.ellipses[index], colours[index]
            is_detailed = are_few or index in in_focus
            if not is_detailed and self._strength < 1:
                colour = faded(colour, self._strength)
            width = 3.2 if self.lit == ("outline", index) else 1.8 if is_detailed else 1
            ellipse.draw(painter, HELD, pen(colour, width * unit))
            if self._has_inner_ellipses:
                ellipse.draw(painter, 0.5, pen(colour, unit))
            for end, at in enumerate(ellipse.ends if self.shows_handles and is_detailed else []):
                draw_handle(painter, at, colour, theme, self.lit == ("end", index, end))

    def _draw_marks(self, painter: QPainter, frame: Frame) -> None:
        theme, unit = self.theme, self.theme.scale
        if self.selected is not None:
            places = self._points.pixels(self.selected, frame)
            places = places[~np.isnan(places).any(axis=1)]
            radius, width = (9, 2) if len(places) < 100 else (5, 1)
            for at in places:
                paint.dot(painter, at, radius * unit, None, pen(theme.accent, width * unit))
        self.labels = Labels(frame, theme)
        for overlay in self.overlays:
            overlay.write(painter, self.labels)
        if self.probe is not None:
            self._draw_probe(painter, frame.pixels(self.probe))

    def _draw_probe(self, painter: QPainter, at: Floats) -> None:
        """Open in the middle, so that a row under it can be seen."""
        theme, unit = self.theme, self.theme.scale
        ink, arms = pen(theme.ink, 1.5 * unit), unit * np.vstack([np.eye(2), -np.eye(2)])
        paint.dot(painter, at, 7 * unit, faded(theme.ink, 0.25 * (self.lit == "probe")), ink)
        paint.segments(painter, at + 7 * arms, at + 12 * arms, ink)
        if not (words := self._posterior_words()) or (self.lit == "probe" and self.readout()):
            return
        self.labels.avoid(self._points.marks)
        for ellipse in self.ellipses:
            self.labels.avoid(np.vstack([ellipse.centre, ellipse.ends]), 3)
        painter.setFont(theme.font())
        places = around(at, [unit * pixels for pixels in (16, 32, 56, 90)])
        if box := self.labels.write(painter, [(words, theme.ink)], *places):
            foot = at.clip([box.left(), box.top()], [box.right(), box.bottom()])
            if (distance := np.linalg.norm(foot - at)) > 20 * unit:
                leader = np.array([at + (foot - at) * 7 * unit / distance, foot])
                paint.lines(painter, [leader], pen(theme.muted, unit))

    def _posterior_words(self) -> str:
        if self.probe is None or not self.displayed or len(self.displayed.outcomes) < 2:
            return ""
        posteriors = posteriors_at(self.displayed.outcomes, self.probe)
        likeliest = self.displayed.model.outcomes[posteriors.argmax()]
        words = f"P({likeliest} | x) = {formatted(float(posteriors.max()))}"
        return f"Fitted {words}" if self.state.page.is_drawn else words

    def probe_readout(self) -> str:
        return f"{super().probe_readout()}   {self._posterior_words()}".strip()

    def remarks(self) -> list[str]:
        return [self._caption] if self._caption else []

    def legend_entries(self) -> list[LegendEntry]:
        if not self.is_on("legend"):
            return []
        theme, keys = self.theme, self.class_keys()
        if self._points.has_pies:
            keys.append(LegendEntry("Shared, by responsibility", theme.muted, PIE))
        if self._points.has_rings:
            keys.append(LegendEntry("Misclassified", theme.ink, RING))
        if self._shading and (shaded := self.displayed):
            styles, prefix = shaded.outcome_styles, "Fitted " * self.state.page.is_drawn
            names = tuple(style.name for style in styles)
            keys.append(regions.shading_key(names, self.colours(styles), theme, prefix))
        return keys + self._line_keys() + self._left_out.keys(self.state)

    def _line_keys(self) -> list[LegendEntry]:
        theme, keys, is_drawn = self.theme, [], self.state.page.is_drawn
        if self.ellipses and self.is_on("ellipses"):
            whose = "True " if is_drawn else "Fitted " if self._others else ""
            held = f"50%, {HELD:.0%}" if self._has_inner_ellipses else f"{HELD:.0%}"
            keys.append(LegendEntry(f"{whose}{held} ellipses", theme.muted))
        for _, line in self._others:
            title = "Fitted ellipses" if line == DOTTED else "True ellipses"
            keys.append(LegendEntry(title, faded(theme.muted, 1 if is_drawn else 0.5), style=line))
        if self.boundary:
            title = "Fitted boundary" if self.true_boundary else "Boundary"
            decision, names = (
                self.state.scene.decision,
                self.displayed.model.outcomes if self.displayed else (),
            )
            if decision.cut(names) != 0.5:
                positive = names[decision.order(names)[1]]
                title = f"Boundary, P({positive} | x) = {formatted(decision.cut(names))}"
            title += " of least loss" * decision.weighs(names)
            keys.append(LegendEntry(title, theme.ink))
        keys += self._band.keys(theme)
        if self.true_boundary:
            keys.append(LegendEntry("True boundary", theme.muted, style=DASHED))
        return keys

    def grips(self, ends: int = 2) -> list[Grip]:
        grips = []
        if drawn := self.draggable:
            for index, ellipse in enumerate(self.ellipses):
                grips.append(self.mean_grip(drawn, index, ellipse.centre))
                if self.is_on("ellipses"):
                    grips += [self._end_grip(drawn, index, end) for end in range(ends)]
        return grips + self.overlay_grips() + self.probe_grips()

    def grip_at(self, pixel: Floats) -> Grip | None:
        if self.state.tool != "handles":
            return nearest(self.probe_grips(), pixel) or Stroke(self, pixel).grip()
        drawn, shapes = self.draggable, list(enumerate(self.ellipses))
        grips = self.grips(ends=4)
        if singled := self.singled_out_of(drawn):  # The pale classes are out of reach.
            shapes = [shapes[index] for index in singled]
            grips = [g for g in grips if not isinstance(g.key, tuple) or g.key[1] in singled]
        elif len(shapes) > CROWD:  # A mean that is seen comes before an end that is not.
            means = self.grips(ends=0)
            grips = means if nearest(means, pixel, REACH / 2) else grips
        lines = (overlay.grip_at(pixel) for overlay in self.overlays)
        point = nearest(grips, pixel) or next(filter(None, lines), None)
        if point or not (drawn and shapes and self.is_on("ellipses")):
            return point
        index, ellipse = min(shapes, key=lambda shape: shape[1].gap(pixel))
        if ellipse.gap(pixel) <= (REACH_INSIDE if ellipse.reach(pixel) < 1 else REACH_OUTSIDE):
            return self.grips_of(drawn).outline(("outline", index), index, ellipse, pixel)
        index, ellipse = min(shapes, key=lambda shape: shape[1].reach(pixel))
        return self.mean_grip(drawn, index, pixel, "inside") if ellipse.reach(pixel) < 1 else None

    def _end_grip(self, drawn: ProjectedModel, index: int, end: int) -> Grip:
        return self.grips_of(drawn).end(("end", index, end), index, self.ellipses[index], end)
