"""A scatter-plot matrix whose classes can be dragged in any cell."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from engine.analysis.fields import Box
from engine.project import edits
from engine.project.page import Fitted
from engine.project.pairs import Cell, CellScene, PairsScene
from engine.project.scene import MOST_MARKERS, NO_ROWS, ProjectedModel, Scene
from engine.project.view import Layer
from engine.stats.arrays import Floats
from gui.plot import paint
from gui.plot.data_plot import DataPlot
from gui.plot.ellipse import HELD
from gui.plot.frame import Drag, Frame, Grip
from gui.plot.handles import draw_handle
from gui.plot.items import LegendEntry
from gui.plot.lasso import HINT, Lasso
from gui.plot.left_out import LeftOutLayer
from gui.plot.paint import pen
from gui.plot.pairs_cell import CurveHandles, EllipseHandles, Handles, Part, Place
from gui.plot.pairs_grid import Grid
from gui.plot.pairs_rows import KeptPicture, Rows, draw_selected
from gui.plot.pairs_shapes import FEW_CLASSES, Shapes, peak_heights
from gui.plot.plot import _ARROWS
from gui.plot.readout import draw_readout
from gui.plot.state import PlotState

LAYERS: tuple[Layer, ...] = ("ellipses", "points", "densities", "weighted", "legend", "grid")


class Pairs(DataPlot):
    """Every pair of a few columns, with their densities on the diagonal.

    The rows are kept as one picture, and the classes that stand still as another over it, so a
    frame of a drag paints only what moves.
    """

    def __init__(self, state: PlotState) -> None:
        self.matrix: Grid | None = None
        self.cell: Cell = (0, 1)  # Where the pointer or the keyboard is.
        self.handles: Handles | None = None  # Of that cell.
        self._whole = PairsScene(state.results)
        self._rows: Rows | None = None
        self._rows_key: object = None
        self._shapes: Shapes | None = None
        self._at_rest: Shapes | None = None  # As they were before the gesture.
        self._under, self._still = KeptPicture(), KeptPicture()
        self._fitted_for: object = None
        self._is_pointed_at = False
        self._selection_before_click = NO_ROWS
        super().__init__(state, "Pairs")
        for side in ("left", "bottom"):
            self.hideAxis(side)
        self._lasso = _CellLasso(self)

    @property
    def _themed(self) -> PlotState:
        """The state, with the classes that are not singled out made pale."""
        return self.state if self.singled_out is None else replace(self.state, theme=self.theme)

    def prepare(self) -> None:
        state, available, held = self._themed, self.state.results.available, self.matrix
        held = held if state.in_gesture else None
        scene = self._whole = PairsScene(state.results, held.features if held else ())
        earlier, self.matrix, self._shapes, self.draggable = self.matrix, held, None, None
        _ = scene.projection
        self.draggable = available(lambda: scene.draggable)
        grid = self.matrix = held or self._fitted_grid(scene, earlier)
        if grid is not None:
            self._prepare_rows(scene, grid)
            if not held:
                has_any = len(state.selection) and state.page.has_rows
                self.selected = (
                    available(lambda: scene.places_of(state.selection)) if has_any else None
                )
            if self.draggable:
                is_dense = self._rows is not None and self._rows.is_dense
                self._shapes = Shapes(
                    self.draggable, grid, state, is_dense, available(scene.trails)
                )
            self._go_to(self.cell if self.cell in grid.rects else grid.cells[0])
        if not held:
            self._at_rest = self._shapes
        _ = scene.draggable  # If there is no model, this says why.

    def _fitted_grid(self, scene: PairsScene, earlier: Grid | None) -> Grid | None:
        """An edited model keeps its axes for as long as it stays in sight."""
        state, drawn, frame = self.state, self.draggable, self.frame
        if (extent := scene.extent(2.5)) is None:
            return None
        gaps = state.results.available(lambda: scene.has_gaps) if state.page.has_rows else None
        has_gaps = np.zeros(len(scene.shown), bool) if gaps is None else gaps
        box, peaks = _padded(extent), np.ones(len(scene.shown))
        if drawn:
            peaks = 1.3 * peak_heights(drawn, self.is_on("weighted")).max(axis=0)
        subject = state.opened, scene.shown, drawn is None
        if earlier and subject == self._fitted_for and not isinstance(state.page.state, Fitted):
            (low, high), inner = np.transpose(earlier.box), scene.extent(0)
            if inner is not None and ((low <= inner) & (inner <= high)).all():
                box = earlier.box
            shares = peaks / earlier.peaks
            peaks = np.where((shares > 0.6) & (shares < 1.25), earlier.peaks, peaks)
        self._fitted_for, unit = subject, self.theme.scale
        area = round(20 * unit) if self._caption else 1, frame.width, frame.height
        return Grid(scene.shown, box, tuple(has_gaps.tolist()), tuple(peaks.tolist()), area, unit)

    @property
    def _caption(self) -> str:
        """A figure has no line of controls to say which columns it shows."""
        scene = self._whole
        return scene.caption if self.state.is_figure and scene.shown != scene.offered else ""

    def _prepare_rows(self, scene: PairsScene, grid: Grid) -> None:
        state, available = self._themed, self.state.results.available
        are_few = state.results.size * len(grid.cells) <= MOST_MARKERS + 500
        if state.in_gesture and not (state.is_figure or (self.rows_are_moving and are_few)):
            return  # Many rows take their new colours when the drag ends.
        points = None
        if state.page.has_rows and self.is_on("points"):
            points = available(lambda: scene.points)
        if points is None:
            self._rows = self._rows_key = None
            return
        weighted, left_out = self.is_on("weighted"), available(lambda: scene.left_out)
        key = points, left_out, scene.point_styles, grid, self.theme, weighted
        if key != self._rows_key or self._rows is None or self._rows.is_rough:
            self._rows, self._rows_key = available(lambda: Rows(scene, grid, state, weighted)), key

    def _go_to(self, cell: Cell) -> None:
        grid, drawn, old = self.matrix, self.draggable, self.handles
        self.cell, self.handles = cell, None
        if grid is None or drawn is None:
            return
        projection = self._whole.projection_of(cell)
        place = Place(
            cell, grid.frames[cell], grid.corner(cell), projection, self.state.page,
            lambda: self.draggable.model if self.state.in_gesture and self.draggable else None,
        )  # fmt: skip
        if len(cell) == 1:
            peaks = peak_heights(drawn, self.is_on("weighted"))[:, cell[0]]
            self.handles = CurveHandles(place, drawn, peaks)
        elif isinstance(old, EllipseHandles) and old.place.cell == cell:
            self.handles = EllipseHandles(place, drawn, [shape.angle for shape in old.ellipses])
        else:
            self.handles = EllipseHandles(place, drawn)

    def draw(self, painter: QPainter, frame: Frame) -> None:
        grid, state, shapes = self.matrix, self.state, self._shapes
        if grid is None:
            return
        moving = shapes.changed_from(self._at_rest) if shapes else []
        under = grid, self._rows, self.is_on("grid")

        def draw_under(own: QPainter) -> None:
            grid.draw(own, self.theme, self.getAxis("bottom").tickStrings, self.is_on("grid"))
            if self._rows:
                self._rows.draw(own, state.is_figure)
            own.setFont(self.theme.font())
            paint.text(own, (grid.rects[0,].left(), 0), self._caption, self.theme.muted, (0, 0))

        def draw_still(own: QPainter) -> None:
            self._under.draw(own, frame, state, under, draw_under)
            if shapes:
                shapes.draw(own, [index for index in range(len(shapes)) if index not in moving])
            if self.selected is not None:
                draw_selected(own, grid, self.selected, state)

        self._still.draw(painter, frame, state, (under, self._at_rest, moving), draw_still)
        if shapes:
            lit = self._lit_components
            shapes.draw(painter, [index for index in moving if index not in lit])
            shapes.draw(painter, lit, is_lit=True)
        if not state.is_figure and (self._is_pointed_at or self.hasFocus()):
            painter.setPen(pen(self.theme.accent if self.hasFocus() else self.theme.muted))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(grid.rects[self.cell].adjusted(-0.5, -0.5, 0.5, 0.5))
            if self.handles and self.draggable and state.tool != "lasso":
                self._draw_handles(painter, frame, self.handles, self.draggable)
        painter.setClipRect(grid.rects[self.cell])
        self._lasso.draw(painter)

    @property
    def _lit_components(self) -> list[int]:
        count = len(self.draggable.gaussians) if self.draggable else 0
        is_lit = isinstance(self.lit, Part) and self.lit.component < count
        pointed_at = [self.lit.component] if is_lit and isinstance(self.lit, Part) else []
        return sorted({*pointed_at, *self.singled_out_of(self.draggable)})

    @property
    def _with_ends(self) -> Sequence[int]:
        """The components that show the handles which reshape them."""
        count = len(self.draggable.gaussians) if self.draggable else 0
        if not self.is_on("ellipses"):
            return []
        return range(count) if count <= FEW_CLASSES else self._lit_components

    def _draw_handles(
        self, painter: QPainter, frame: Frame, handles: Handles, drawn: ProjectedModel
    ) -> None:
        theme, colours, lit = self.theme, self.colours(drawn.styles), self.lit
        small = replace(theme, scale=0.7 * theme.scale)
        for index in self._with_ends:
            for end, at in enumerate(handles.ends[index]):
                is_lit = lit == Part("end", index, self.cell, end)
                if is_lit or handles.place.frame.rect.contains(
                    *(at - handles.place.corner).tolist()
                ):
                    draw_handle(painter, at, colours[index], small, is_lit)
        if not (isinstance(lit, Part) and lit.cell == self.cell and lit.component < len(colours)):
            return
        at = handles.means[lit.component]
        draw_handle(
            painter, at, colours[lit.component], small, lit.name in ("mean", "inside"), True
        )
        if len(colours) > FEW_CLASSES and not self.readout():  # Colours no longer tell them apart.
            draw_readout(painter, frame, at, drawn.names[lit.component][:60], theme)

    @property
    def legend_margin(self) -> float:
        return self.matrix.area[0] if self.matrix else 2

    def legend_entries(self) -> list[LegendEntry]:
        if self.matrix is None or not self.is_on("legend"):
            return []
        keys, theme = self.class_keys(), self.theme
        if self._shapes and self.is_on("ellipses"):
            keys.append(LegendEntry(f"{HELD:.0%} ellipses", theme.muted))
        if self._rows and any(self.matrix.has_gaps):
            keys.append(LegendEntry("Band: value missing", theme.rule, 2))
        return keys + LeftOutLayer().keys(replace(self.state, scene=self._whole))

    def grips(self) -> list[Grip]:
        """Of the current cell only: the arrow keys lead to the others."""
        if self.handles is None or self.matrix is None:
            return []
        return self.handles.grips(range(len(self.handles.means) * self.is_on("ellipses")))

    def grip_at(self, pixel: Floats) -> Grip | None:
        if self.matrix is None:
            return None
        cell = self.matrix.cell_at(pixel)
        if (cell is not None, cell or self.cell) != (self._is_pointed_at, self.cell):
            self._is_pointed_at = cell is not None
            self._go_to(cell or self.cell)
            self.redraw()
        if cell is None:
            return None
        if self.state.tool == "lasso":  # `Lasso` takes the press.
            return Grip(cell, pixel, HINT, cursor=Qt.CursorShape.CrossCursor)
        grip = None
        if handles := self.handles:
            among = self.singled_out_of(self.draggable) or range(len(handles.means))
            grip = handles.grip_at(pixel, self._with_ends, self.is_on("ellipses"), among)
        titles = " against ".join(self.matrix.features[place].title for place in cell[::-1])
        hint = f"{titles}. Double-click or Enter opens it in the plane."
        return grip or Grip(cell, pixel, hint, cursor=Qt.CursorShape.ArrowCursor)

    def target(self) -> tuple[Scene, Frame, Floats | None]:
        """The rows of the current cell, its frame, and the places of its bands for gaps."""
        if (grid := self.matrix) is None:
            return self.state.scene, self.frame, None
        cell, gaps = self.cell, grid.gap_places
        bands = np.take(gaps, cell) if gaps and len(cell) == 2 else None
        return CellScene(self._whole, cell), grid.extended(cell), bands

    def click_background(self, click: Drag) -> None:
        """Select the row under the pointer."""
        state, near = self.state, NO_ROWS
        self._selection_before_click = state.selection
        if self.matrix and self._rows and len(self.matrix.cell_at(click.now) or ()) == 2:
            scene, frame, bands = self.target()
            near = scene.rows_near(frame.data(click.now), 6 / np.abs(frame.scale), bands)[:1]
        adding = click.snap or click.constrain
        self.rows_selected.emit(np.setxor1d(state.selection, near) if adding else near)

    def _open(self, cell: Cell) -> None:
        """A column of the diagonal is drawn against its neighbour."""
        if self.matrix is None:
            return
        features = self.matrix.features
        pair = cell if len(cell) == 2 else (cell[0], (cell[0] + 1) % len(features))
        names = tuple(features[place].name for place in pair)
        self.edited.emit(
            "Set the axes", lambda page: edits.with_axes(page, "columns", names), False
        )
        self.view_asked.emit("Plane")

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        cell = self.matrix and self.matrix.cell_at(self.pixel_of(event.position()))
        if cell and event.button() == Qt.MouseButton.LeftButton:
            self.rows_selected.emit(self._selection_before_click)  # Its first half chose no row.
            self._open(cell)

    def leaveEvent(self, event: QEvent) -> None:
        self._is_pointed_at = False
        super().leaveEvent(event)
        self.redraw()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, is_free = event.key(), self._pressed is None
        if is_free and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open(self.cell)
        elif is_free and self.matrix and key in _ARROWS and self._picked is None:
            self._go_to(self.matrix.beside(self.cell, *_ARROWS[Qt.Key(key)]))
            self.lit = None
            self.redraw()
        else:
            super().keyPressEvent(event)


class _CellLasso(Lasso):
    """Selects in the cell where it starts."""

    _plot: Pairs

    def _target(self) -> tuple[Scene, Frame, Floats | None]:
        return self._plot.target()


def _padded(extent: Floats) -> Box:
    spans = extent[1] - extent[0]
    padding = np.where(spans > 0, 0.05 * spans, np.maximum(np.abs(extent[0]) / 10, 1))
    padding = np.maximum(padding, 1e-12 * np.abs(extent[0]))
    return tuple(zip((extent[0] - padding).tolist(), (extent[1] + padding).tolist(), strict=True))
