"""Adding, painting, moving, relabelling and erasing points on the canvas."""

import numpy as np
from PySide6.QtCore import Qt

from engine.data.roles import Feature
from engine.messages import InputError
from engine.project import classes, rows
from engine.project.page import Page
from engine.stats.arrays import Floats, Ints
from gui.plot import lasso
from gui.plot.axes import BasePlot
from gui.plot.frame import Drag, Grip
from gui.plot.state import PlotState

BRUSH = 14.0  # Its radius in pixels.
SPACING = 9.0  # How far the pointer goes between painted points.


class Stroke:
    """What the chosen tool does, from a press at `pixel`."""

    def __init__(self, plot: BasePlot, pixel: Floats) -> None:
        state, frame = plot.state, plot.frame
        self._plot, self._frame, self._pixel = plot, frame, pixel
        self._projection, self._start = state.scene.projection, state.page
        self._unit = 1 / np.abs(frame.scale[: len(self._projection)])
        self._last: Floats | None = None

    @property
    def _state(self) -> PlotState:
        """The plot's latest state, which holds what the stroke has done so far."""
        return self._plot.state

    def grip(self) -> Grip | None:
        tool, name = self._state.tool, self._state.brush
        if tool == "lasso":  # `Lasso` takes the press.
            return Grip(tool, self._pixel, lasso.HINT, cursor=Qt.CursorShape.CrossCursor)
        if tool == "move":
            return self._move_grip()
        hint, title, act = {
            "add": (f"Click to add a point of {name}, or drag to paint.", "Add points", self._add),
            "relabel": (f"Brush over points to make them {name}.", "Relabel points", self._relabel),
            "erase": ("Brush over points to erase them.", "Erase points", self._erase),
        }[tool]
        cross = Qt.CursorShape.CrossCursor
        return Grip(tool, self._pixel, hint, title, act, cursor=cross, acts_on_press=True)

    def _add(self, drag: Drag) -> Page:
        at = drag.now
        if not self._frame.rect.contains(*at.tolist()):
            return self._state.page
        if self._last is not None:
            if np.linalg.norm(at - self._last) < SPACING:
                return self._state.page
            at = at + np.random.default_rng(self._state.results.size).normal(0, BRUSH, 2)
        self._last, place = drag.now, self._place(at)[:, None]
        return rows.add(self._with_brush(), self._columns(), place, self._unit, self._state.brush)

    def _relabel(self, drag: Drag) -> Page:
        if not (touched := self._under(drag.now).tolist()):
            return self._state.page
        return rows.relabel(self._with_brush(), touched, self._state.brush)

    def _erase(self, drag: Drag) -> Page:
        if not len(touched := self._under(drag.now)):
            return self._state.page
        return rows.erase(self._with_brush(), touched)

    def _move_grip(self) -> Grip | None:
        if not len(near := self._under(self._pixel)):
            return None
        row, origin = int(near[0]), self._state.scene.places_of(near[:1])[:, 0]

        def move(drag: Drag) -> Page:
            to = drag.moved(origin, self._frame)
            return rows.move(self._start, row, self._columns(), to, self._unit)

        return Grip("move", self._pixel, f"Drag to move row {row + 1:,}.", "Move a point", move)

    def _place(self, pixel: Floats) -> Floats:
        return self._frame.data(pixel)[: len(self._unit)]

    def _under(self, pixel: Floats) -> Ints:
        return self._state.scene.rows_near(
            self._place(pixel), BRUSH * self._unit, self._plot.margins
        )

    def _with_brush(self) -> Page:
        state = self._state
        return classes.with_new_style(state.page, state.results.data.classes, state.brush)

    def _columns(self) -> tuple[Feature, ...]:
        if self._projection.is_oblique:
            raise InputError("Points can be added and moved only while the axes show columns.")
        return self._projection.features
