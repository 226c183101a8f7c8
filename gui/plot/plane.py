"""The canvas for two or more columns."""

from contextlib import suppress
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter

from engine.analysis.fields import in_margins, posteriors_at
from engine.messages import InputError
from engine.project import edits
from engine.project.page import Page
from engine.project.scene import ProjectedModel
from engine.scheduler import Pending
from engine.sheets import formatted
from engine.stats.arrays import Floats
from gui.plot import paint, regions
from gui.plot.data_plot import DataPlot
from gui.plot.ellipse import HELD, Ellipse, Reshape, ellipses_of, reshaped, sharing
from gui.plot.frame import Drag, Frame, Grip, nearest
from gui.plot.handles import draw_handle
from gui.plot.items import LegendEntry
from gui.plot.lasso import Lasso
from gui.plot.left_out import LeftOutLayer
from gui.plot.paint import DASHED, DOTTED, RING, pen
from gui.plot.points import PointLayer
from gui.plot.state import PlotState
from gui.plot.tools import Stroke
from gui.theme import faded

# The outline's target is wider outside, where it takes no room from grabbing the inside.
REACH_INSIDE, REACH_OUTSIDE = 7.0, 17.0
CONTOURS = (0.99, 0.9, 0.75, 0.5, 0.25, 0.1)
FEW_CLASSES = 4  # With more, only the class under the pointer shows its details.


class Plane(DataPlot):
    """Rows, ellipses and decision boundaries over two columns or two projected axes."""

    roams = (True, True)

    def __init__(self, state: PlotState) -> None:
        self.ellipses: list[Ellipse] = []
        self.boundary: list[Floats] = []  # Curves, each (points, 2) in pixels.
        self.true_boundary: list[Floats] = []
        self._old_boundary: list[Floats] | None = None
        self._others: list[tuple[ProjectedModel, Qt.PenStyle]] = []
        self._shading: QImage | None = None
        self._trails: Floats | None = None  # (steps, components, 2)
        self._points = PointLayer()
        self._caption, self.legend_corner = "", (0, 0)
        self._legend_placed_for: object = None
        self._left_out = LeftOutLayer()
        super().__init__(state, "Canvas")
        self._lasso = Lasso(self)

    @property
    def margins(self) -> Floats | None:
        return self.frame.data(self._points.margin_pixels(self.frame))

    def show_extent(self, extent: Floats, margin: float = 0.06) -> None:
        """Equal scales, unless the spans differ so much that the units cannot be alike."""
        wide, high = np.diff(extent, axis=0)[0].tolist()
        slack = 10 if self.state.page.truth else 1.5
        self.box.setAspectLocked(high / slack <= wide <= high * 2 * slack)
        super().show_extent(extent, margin)
        self._place_legend(self.frame)

    def _place_legend(self, frame: Frame) -> None:
        """Where it hides the least. The bottom right has the caption."""
        self._legend_placed_for = self.state.page
        points = self.state.results.available(lambda: self.state.scene.points)
        ellipses = ellipses_of(self.draggable.gaussians, frame) if self.draggable else []
        edges = np.array([0, frame.height])
        rows = in_margins(frame.pixels(points.at.T), edges) if points else np.empty((0, 2))
        handles = [np.repeat(ellipse.ends, 1 + len(rows) // 50, axis=0) for ellipse in ellipses]
        across, down = (np.concatenate([rows, *handles]) / frame.centre / 2).T
        hidden: dict[tuple[int, int], float] = {
            (x, y): int(np.count_nonzero((np.abs(across - x) < 0.2) & (np.abs(down - y) < 0.3)))
            for x, y in ((0, 0), (1, 0), (0, 1))
        }
        hidden[self.legend_corner] /= 2  # So that it does not hop about for little gain.
        self.legend_corner = min(hidden, key=hidden.__getitem__)

    def prepare(self) -> None:
        state, scene = self.state, self.state.scene
        angles = [ellipse.angle for ellipse in self.ellipses]
        if not state.in_gesture:
            self._old_boundary = None
        elif self._old_boundary is None:
            self._old_boundary = self.boundary
        self.ellipses, self._others, self.boundary, self.true_boundary = [], [], [], []
        self._shading = self._trails = None
        self._points.clear()
        try:
            if not self.read_scene():
                return
        finally:
            self.place_means(self.draggable.gaussians.means if self.draggable else None)
        self.name_axes(*scene.projection.titles)
        self.name_levels(scene.projection)
        self.keep_in_view()
        frame, self._caption = self.frame, scene.caption
        if not state.in_gesture and state.page is not self._legend_placed_for:
            self._place_legend(frame)
        if self.draggable:
            self.ellipses = ellipses_of(self.draggable.gaussians, frame, angles)
        truth = self.draggable if state.page.is_drawn else scene.ghost
        if truth and self.is_on("boundary"):
            self.true_boundary = regions.boundary_curves(truth.outcomes, frame)
        if truth and truth is not self.draggable:
            self._others.append((truth, DASHED))
        if state.page.has_rows and self.is_on("points"):
            with suppress(Pending, InputError):
                self._points.prepare(scene, frame, self.theme, self.rows_are_moving)
        self._prepare_model(scene.displayed, frame)

    def _prepare_model(self, drawn: ProjectedModel, frame: Frame) -> None:
        scene = self.state.scene
        if self.state.page.is_drawn and not drawn.model.kind.classifies:
            self._others.append((drawn, DOTTED))
        if self.is_on("boundary"):
            self.boundary = regions.boundary_curves(scene.rule, frame)
        if self.is_on("shading") and len(drawn.outcomes) > 1:
            colours = self.colours(drawn.outcome_styles)
            self._shading = regions.shading(drawn.outcomes, colours, frame, self.theme)
        self._trails = self.state.results.available(scene.trails)

    def draw(self, painter: QPainter, frame: Frame) -> None:
        theme, unit = self.theme, self.theme.scale
        if self._shading:
            painter.drawImage(frame.rect, self._shading)
        if self.is_on("densities") and self.draggable:
            for ellipse, style in zip(self.ellipses, self.draggable.styles, strict=False):
                for probability in CONTOURS:
                    ellipse.draw(painter, probability, None, faded(theme.colour(style), 0.14))
        self._left_out.draw(painter, frame, self.state)
        self._points.draw(painter, frame, as_shapes=self.state.is_figure)
        paint.lines(painter, self._old_boundary or [], pen(faded(theme.ink, 0.3), unit))
        paint.lines(painter, self.true_boundary, pen(theme.muted, 1.6 * unit, DASHED))
        paint.lines(painter, self.boundary, pen(theme.ink, 2 * unit))
        if self._trails is not None and self.displayed:
            trails = frame.pixels(self._trails).swapaxes(0, 1)
            for trail, colour in zip(trails, self.colours(self.displayed.styles), strict=True):
                paint.lines(painter, [trail], pen(theme.paper, 4.5 * unit))
                paint.lines(painter, [trail], pen(colour, 2.2 * unit))
                paint.dot(painter, trail[0], 2.5 * unit, theme.ink)
        if self.is_on("ellipses"):
            self._draw_ellipses(painter, frame)
        self.draw_means(painter, frame)
        self._draw_marks(painter, frame)
        self._lasso.draw(painter)
        if self._caption:
            painter.setFont(theme.font())
            corner = frame.width - 8, frame.height - 5 - self._points.margins[1]
            paint.text(painter, corner, self._caption, theme.muted, (1, 1), faded(theme.paper, 0.8))

    def _draw_ellipses(self, painter: QPainter, frame: Frame) -> None:
        theme, unit = self.theme, self.theme.scale
        for drawn, line in self._others:
            for ellipse, style in zip(
                ellipses_of(drawn.gaussians, frame), drawn.styles, strict=True
            ):
                colour = faded(theme.colour(style), 0.5 if line == DASHED else 1)
                ellipse.draw(painter, HELD, pen(colour, 1.5 * unit, line))
        painter.setFont(theme.font(0.9))
        colours = self.colours(self.draggable.styles) if self.draggable else []
        if self._points.is_dense:  # Or an ellipse would vanish among its own rows.
            colours = [c.lighter(135) if theme.dark else c.darker(135) for c in colours]
        for index, (ellipse, colour) in enumerate(zip(self.ellipses, colours, strict=False)):
            width = 3.2 if self.lit == ("outline", index) else 1.8
            ellipse.draw(painter, HELD, pen(colour, width * unit))
            is_active = isinstance(self.lit, tuple) and self.lit[1] == index
            if len(colours) > FEW_CLASSES and not is_active:
                continue
            ellipse.draw(painter, 0.5, pen(colour, unit))
            for probability in (0.5, HELD) if ellipse.deviations.min() > 14 * unit else (HELD,):
                at, words = ellipse.label_place(probability), f"{probability:.0%}"
                paint.text(painter, at, words, colour, backing=faded(theme.paper, 0.75))
            for end, at in enumerate(ellipse.ends if self.shows_handles else []):
                draw_handle(painter, at, colour, theme, self.lit == ("end", index, end))

    def _draw_marks(self, painter: QPainter, frame: Frame) -> None:
        theme, unit = self.theme, self.theme.scale
        if self.selected is not None:
            places = self._points.pixels(self.selected, frame)
            places = places[~np.isnan(places).any(axis=1)]
            radius, width = (9, 2) if len(places) < 100 else (5, 1)
            for at in places:
                paint.dot(painter, at, radius * unit, None, pen(theme.accent, width * unit))
        if self.probe is not None:
            at, arms, ink = (
                frame.pixels(self.probe),
                11 * unit * np.eye(2),
                pen(theme.ink, 1.5 * unit),
            )
            fill = faded(theme.ink if self.lit == "probe" else theme.paper, 0.4)
            paint.dot(painter, at, 7 * unit, fill, ink)
            paint.segments(painter, at - arms, at + arms, ink)
            if self.displayed and len(self.displayed.outcomes) > 1:
                posteriors = posteriors_at(self.displayed.outcomes, self.probe)
                likeliest = self.displayed.model.outcomes[posteriors.argmax()]
                words = f"P({likeliest} | x) = {formatted(float(posteriors.max()))}"
                words = f"Fitted {words}" if self.state.page.is_drawn else words
                painter.setFont(theme.font())
                paint.text(
                    painter, at + 14 * unit, words, theme.ink, (0, 0.5), faded(theme.paper, 0.85)
                )

    def legend_entries(self) -> list[LegendEntry]:
        if not self.is_on("legend"):
            return []
        theme, keys = self.theme, self.class_keys()
        if self.boundary:
            title = "Fitted boundary" if self.true_boundary else "Boundary"
            decision, names = (
                self.state.scene.decision,
                self.displayed.model.outcomes if self.displayed else (),
            )
            if decision.threshold != 0.5 and len(names) == 2:
                positive = names[decision.order(names)[1]]
                title = f"Boundary, P({positive} | x) = {formatted(decision.threshold)}"
            keys.append(LegendEntry(title, theme.ink))
        if self.true_boundary:
            keys.append(LegendEntry("True boundary", theme.muted, style=DASHED))
        if self.is_on("ellipses") and any(line == DOTTED for _, line in self._others):
            keys.append(LegendEntry("Fitted ellipse", theme.muted, style=DOTTED))
        if self.is_on("ellipses") and len(self.ellipses) > FEW_CLASSES:
            keys.append(LegendEntry(f"Ellipses hold {HELD:.0%}", theme.muted))
        if self._points.has_rings:
            keys.append(LegendEntry("Misclassified", theme.ink, RING))
        return keys + self._left_out.keys(self.state)

    def grips(self, ends: int = 2) -> list[Grip]:
        grips = []
        if drawn := self.draggable:
            for index, ellipse in enumerate(self.ellipses):
                grips.append(self.mean_grip(drawn, index, ellipse.centre))
                if self.is_on("ellipses"):
                    grips += [self._end_grip(drawn, index, end) for end in range(ends)]
        return grips + self.probe_grips()

    def grip_at(self, pixel: Floats) -> Grip | None:
        if self.state.tool != "handles":
            return nearest(self.probe_grips(), pixel) or Stroke(self, pixel).grip()
        drawn, shapes = self.draggable, list(enumerate(self.ellipses))
        point = nearest(self.grips(ends=4), pixel)
        if point or not (drawn and shapes and self.is_on("ellipses")):
            return point
        index, ellipse = min(shapes, key=lambda shape: shape[1].gap(pixel))
        if ellipse.gap(pixel) <= (REACH_INSIDE if ellipse.reach(pixel) < 1 else REACH_OUTSIDE):
            hint = f"Drag the outline to scale {drawn.names[index]}."
            return self._reshape_grip(drawn, index, None, pixel, hint, ellipse.by_outline())
        index, ellipse = min(shapes, key=lambda shape: shape[1].reach(pixel))
        return self.mean_grip(drawn, index, pixel, "inside") if ellipse.reach(pixel) < 1 else None

    def _end_grip(self, drawn: ProjectedModel, index: int, end: int) -> Grip:
        ellipse, who = self.ellipses[index], drawn.names[index]
        freedom = self.state.scene.projection.freedom(drawn.model, index)
        hint = {
            "full": f"Drag to stretch and rotate {who}. Shift turns by 15°, Ctrl snaps.",
            "diagonal": f"Drag to stretch {who}. A diagonal covariance cannot rotate.",
            "spherical": f"Drag to scale {who}. This covariance keeps its shape.",
        }[freedom]
        reshape = ellipse.by_end(end, freedom)
        return self._reshape_grip(drawn, index, end, ellipse.ends[end], hint, reshape)

    def _reshape_grip(
        self,
        drawn: ProjectedModel,
        index: int,
        end: int | None,
        at: Floats,
        hint: str,
        reshape: Reshape,
    ) -> Grip:
        page, projection, frame = self.state.page, self.state.scene.projection, self.frame

        def drag(motion: Drag) -> Page:
            old = drawn.gaussians.covariances[index]
            new, change = reshaped(old, reshape(motion), frame, motion.snap)
            latest = self.draggable.model if self.state.in_gesture and self.draggable else None
            model = projection.with_covariance(drawn.model, index, new, change, latest)
            return edits.with_parameters(page, model)

        hint += sharing(drawn.model, index)
        name, cursors = f"Reshape {drawn.names[index]}", Qt.CursorShape
        key = ("outline", index) if end is None else ("end", index, end)
        cursor = cursors.SizeFDiagCursor if end is None else cursors.CrossCursor
        readout = partial(self.spread_of, index)
        return Grip(key, at, hint, name, drag, cursor=cursor, readout=readout)
