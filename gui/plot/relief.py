"""The Surface view: the density over the plane, as a surface in three dimensions."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter

from engine.analysis.bivariate import MESH_REACH, mesh
from engine.project import edits
from engine.project.page import Page
from engine.project.scene import ProjectedModel, Scene
from engine.stats.arrays import Floats, Ints
from gui.plot import paint
from gui.plot.axes import BasePlot
from gui.plot.camera import HEIGHT, Camera
from gui.plot.frame import Drag, Frame, Grip, snapped
from gui.plot.items import LegendEntry
from gui.plot.labels import Labels
from gui.plot.paint import pen
from gui.plot.plot import Plot
from gui.plot.scales import has_equal_scales
from gui.plot.state import PlotState
from gui.theme import faded

LINES, FIGURE_LINES = 33, 61  # Of the mesh, each way.
FLAT = 0.003  # A cell that is lower than this share of the box is left to the floor.
MOST_KEYS = 12
DEGREES_PER_PIXEL = 0.4
_FLOOR = np.array([[-1.0, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])


def has_relief(scene: Scene) -> bool:
    """For one density over two axes: that of a Gaussian, or of a mixture."""
    kind = scene.page.settings.kind
    return (kind.has_one_class or kind.finds_components) and scene.dimension == 2


class Relief(Plot):
    """A lit mesh, painted from the back to the front. It turns with the pointer and the arrows."""

    def __init__(self, state: PlotState) -> None:
        self.drawn: ProjectedModel | None = None
        self.ends: Floats = np.array([[0.0, 0, 0], [1, 1, 1]])  # Of the box: x, y and density.
        self.corners: Floats = np.empty((0, 0, 3))  # Of the mesh, in those units.
        self._shares: Floats = np.empty((0, 0, 0))  # (lines, lines, components)
        self._subject: object = None
        super().__init__(state, "Density surface")
        for side in ("left", "bottom"):
            self.hideAxis(side)

    def prepare(self) -> None:
        state, self.drawn = self.state, None
        if not has_relief(state.scene):
            return
        drawn = state.scene.draggable
        gaussians = drawn.gaussians
        self.name_axes(*state.scene.projection.titles)
        places = mesh(gaussians, FIGURE_LINES if state.is_figure else LINES)
        self._fit_floor(drawn)
        places = np.moveaxis(places, 0, -1).clip(*self.ends[:, :2])
        parts = np.exp(gaussians.log_joint(places.reshape(-1, 2).T)).T.reshape(
            *places.shape[:2], -1
        )
        heights = parts.sum(axis=-1, keepdims=True)
        self.corners, self._shares = np.dstack([places, heights]), parts / heights.clip(1e-300)
        tallest = float(heights.max())
        subject = state.opened, self.titles
        is_held = state.in_gesture or 0.4 < tallest / self.ends[1, 2] <= 1
        if subject != self._subject or not is_held:
            self.ends[1, 2] = 1.1 * tallest
        self.drawn, self._subject = drawn, subject

    def _fit_floor(self, drawn: ProjectedModel) -> None:
        """It stays while it suits the model, so that a change is seen as a change of shape."""
        state, gaussians = self.state, drawn.gaussians

        def box(reach: float) -> Floats:
            means, spread = gaussians.means, reach * gaussians.deviations
            return np.array([(means - spread).min(axis=0), (means + spread).max(axis=0)])

        if self._subject == (state.opened, self.titles):
            (low, high), (start, end) = box(2.8), self.ends[:, :2]
            fits = (low >= start).all() and (high <= end).all()
            if state.in_gesture or (fits and ((high - low) / (end - start)).max() > 0.4):
                return
        floor = box(MESH_REACH)
        spans = floor[1] - floor[0]
        if has_equal_scales(state.scene.projection, spans, state.page.truth is not None):
            floor += np.outer([-0.5, 0.5], spans.max() - spans)
        self.ends[:, :2] = floor

    def copy_zoom(self, original: BasePlot) -> None:
        if isinstance(original, Relief) and original.drawn:
            self.ends = original.ends.copy()
            self.refresh()

    @property
    def camera(self) -> Camera:
        return Camera(*self.state.page.view.angle, 2 * self.frame.centre, 52 * self.theme.scale)

    def in_box(self, places: Floats) -> Floats:
        low, high = self.ends
        return np.asarray((places - low) / (high - low) * [2, 2, HEIGHT] - [1, 1, 0])

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if self.drawn is None:
            return
        camera, self.labels = self.camera, Labels(frame, self.theme)
        floor = camera.pixels(_FLOOR)
        paint.area(painter, floor, self.theme.panel)
        paint.lines(painter, [floor[[0, 1, 2, 3, 0]]], pen(self.theme.muted))
        writings = [self._draw_axis(painter, camera, axis) for axis in range(3)]
        self._draw_cells(painter, camera, self.drawn)
        for write in writings:
            write()

    def _draw_axis(self, painter: QPainter, camera: Camera, axis: int) -> Callable[[], None]:
        """Its lines now, and a function that writes its numbers and title over the surface."""
        theme, unit = self.theme, self.theme.scale
        if axis == 2:  # It stands on the corner that is farthest to the left.
            start = _FLOOR[camera.pixels(_FLOOR)[:, 0].argmin()]
            end, outwards = start + np.array([0, 0, HEIGHT]), np.array([-1.0, 0])
        else:  # It runs along the nearer of its two edges.
            edges = _FLOOR[[[0, 1], [3, 2]] if axis == 0 else [[0, 3], [1, 2]]]
            start, end = edges[camera.depths(edges).sum(axis=1).round(9).argmin()]
            along = camera.pixels(end) - camera.pixels(start)
            outwards = along[::-1] * [1, -1] / max(float(np.hypot(*along)), 1e-9)
            middle = camera.pixels((start + end) / 2) - camera.pixels(np.zeros(3))
            outwards *= 1 if outwards @ middle > 0 else -1
        line, (low, high) = camera.pixels(np.array([start, end])), self.ends[:, axis].tolist()
        if (length := float(np.hypot(*(line[1] - line[0])))) < 30 * unit:
            return lambda: None
        step = float(Frame((low, high), (0, 1), length, 1).round_step(34 * unit)[0])
        values = np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step
        ticks = start + np.outer((values - low) / (high - low), end - start)
        feet = camera.pixels(ticks)
        if axis < 2:
            across = camera.pixels(ticks * np.where(np.arange(3) == axis, 1, -1))
            paint.segments(painter, feet, across, pen(faded(theme.ink, 0.1)))
        paint.lines(painter, [line], pen(theme.muted))
        paint.segments(painter, feet, feet + 4 * unit * outwards, pen(theme.muted))
        anchor = (1 - outwards / np.abs(outwards).max()) / 2

        def write() -> None:
            painter.setFont(theme.font(0.95))
            numbers = self.getAxis("bottom").tickStrings(values.tolist(), 1, step)
            widest = max(map(painter.fontMetrics().horizontalAdvance, numbers), default=0)
            for foot, words in zip(feet + 7 * unit * outwards, numbers, strict=True):
                self.labels.write(painter, [(words, theme.muted)], foot[None], anchor)
            painter.setFont(theme.font(1.05))
            if axis == 2:
                title = "True density" if self.state.page.is_drawn else "Density"
                paint.text(painter, line[1] - [0, 10 * unit], title, theme.ink, (0.5, 1))
                return
            room = 20 * unit + np.abs(outwards) @ [widest, 14 * unit]
            slope = np.degrees(np.arctan2(*(line[1] - line[0])[::-1]))
            painter.save()
            painter.translate(*(line.mean(axis=0) + room * outwards).tolist())
            title = " ".join(self.shown_titles[axis].split())
            painter.rotate((slope + 90) % 180 - 90 if len(title) > 3 else 0)
            paint.text(painter, (0, 0), title, theme.ink, most=max(length, 120 * unit))
            painter.restore()

        return write

    def _draw_cells(self, painter: QPainter, camera: Camera, drawn: ProjectedModel) -> None:
        corners = self.in_box(self.corners)
        cells = _cells(corners)
        centres = cells.mean(axis=1)
        raised = np.flatnonzero(cells[..., 2].max(axis=1) > FLAT * HEIGHT)
        order = raised[np.argsort(-camera.depths(centres[raised]))]
        fills, edges = self._shades(cells[order], _cells(self._shares)[order], camera, drawn)
        outlines = paint.polygon(camera.pixels(cells[order]).reshape(-1, 2).clip(-1e6, 1e6))
        stroke = pen(self.theme.ink, 0.5 if self.state.is_figure else 0)
        painter.setRenderHint(
            QPainter.RenderHint.Antialiasing, not self.state.in_gesture
        )  # Faster.
        for index, (fill, edge) in enumerate(zip(fills.tolist(), edges.tolist(), strict=True)):
            stroke.setColor(QColor(edge))
            painter.setPen(stroke)
            painter.setBrush(QColor(fill))
            painter.drawPolygon(outlines.mid(4 * index, 4))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def _shades(
        self, cells: Floats, shares: Floats, camera: Camera, drawn: ProjectedModel
    ) -> tuple[Ints, Ints]:
        """Of each cell's face and edge: the components' colours, which fade into the floor."""
        normals = np.cross(cells[:, 2] - cells[:, 0], cells[:, 3] - cells[:, 1])
        normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-300)
        light = (normals @ camera.light)[:, None]
        colours = shares.mean(axis=1) @ paint.rgb(self.colours(drawn.styles)).T
        lit = colours * (0.85 + 0.2 * light)
        lit += (255 - lit).clip(0) * 0.35 * light.clip(0) ** 2
        floor, ink = paint.rgb([self.theme.panel, self.theme.ink]).T
        rise = (cells[..., 2].mean(axis=1, keepdims=True) / HEIGHT - FLAT).clip(0, 1)
        faces = floor + (lit - floor) * rise**0.45
        edges = faces + (ink - faces) * 0.3 * np.tanh(40 * rise)
        face, edge = (
            part.clip(0, 255).astype(np.intp) @ [65536, 256, 1] for part in (faces, edges)
        )
        return face, edge

    def legend_entries(self) -> list[LegendEntry]:
        if self.drawn is None:
            return []
        theme, styles = self.theme, self.drawn.class_styles
        listed = styles if 1 < len(styles) <= MOST_KEYS else ()
        notes = [self.state.scene.caption] if self.state.scene.slice_row is None else []
        notes += ["Without the noise"] * bool(self.drawn.model.noise)
        keys = [LegendEntry(s.name, theme.ink, ramp=(theme.colour(s),) * 2) for s in listed]
        return keys + [LegendEntry(note, faded(theme.paper, 0)) for note in notes if note]

    def grip_at(self, pixel: Floats) -> Grip | None:
        page = self.state.page

        def drag(motion: Drag) -> Page:
            offset = motion.offset
            if motion.constrain:
                offset = offset * (np.arange(2) == np.abs(offset).argmax())
            angle = page.view.angle + DEGREES_PER_PIXEL * offset
            turn, tilt = (snapped(angle, 15) if motion.snap else angle).tolist()
            return edits.with_view(page, angle=((turn + 180) % 360 - 180, min(max(tilt, 0), 90)))

        hint = "Drag, or press the arrow keys, to turn the surface. Ctrl snaps to 15°."
        return Grip(
            "turn", pixel, hint, "Turn the surface", drag, cursor=Qt.CursorShape.OpenHandCursor
        )

    def _nudge(self, grip: Grip | None, event: QKeyEvent, direction: Floats) -> None:
        """There is only one thing to move, so it need not be picked first."""
        super()._nudge(self.grip_at(self.frame.centre), event, direction * 2.5)


def _cells(corners: Floats) -> Floats:
    """From (lines, lines, n) to (cells, 4, n), going round each cell."""
    around = corners[:-1, :-1], corners[:-1, 1:], corners[1:, 1:], corners[1:, :-1]
    return np.stack(around, axis=2).reshape(-1, 4, corners.shape[-1])
