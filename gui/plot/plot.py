"""Axes that answer to the pointer and the keyboard: grips, panning and zooming."""

from collections.abc import Hashable
from contextlib import suppress

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QInputEvent, QKeyEvent, QMouseEvent, QPainter, QWheelEvent

from engine.messages import InputError
from engine.project.page import Page
from engine.scheduler import Pending
from engine.stats.arrays import Floats
from gui.plot.axes import BasePlot
from gui.plot.frame import Drag, Grip, nearest
from gui.plot.readout import draw_readout
from gui.plot.state import PlotState

SLACK = 3.0  # A press that moves less than this many pixels is a click.
_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class Plot(BasePlot):
    """A plot with things to drag and click. It changes nothing, but signals what is meant."""

    previewed = Signal(str, object)  # The name of a drag under way, and the page that it gives.
    committed = Signal()  # The drag has ended, and its last page stands.
    abandoned = Signal()
    edited = Signal(str, object, bool)  # A name, a function of the page, and whether repeats merge.
    refused = Signal(object)  # The error that stopped a drag.
    rows_selected = Signal(object)
    hinted = Signal(str)  # About what is under the pointer; empty for nothing.
    view_asked = Signal(str)  # The name of the view to put on the canvas.

    def __init__(self, state: PlotState, name: str) -> None:
        self.lit: Hashable = None  # The key of the grip that is hovered, held or picked.
        self._picked: Hashable = None
        self._held: Grip | None = None
        self._pressed: Floats | None = None
        self._pointer: Floats = np.zeros(2)
        self._moved = False
        super().__init__(state, name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAcceptDrops(False)

    @property
    def needs_every_frame(self) -> bool:
        return self._held is not None or super().needs_every_frame

    def grips(self) -> list[Grip]:
        """Those that are points, in the order that Tab visits them."""
        return []

    def grip_at(self, pixel: Floats) -> Grip | None:
        return nearest(self.grips(), pixel)

    def click_background(self, click: Drag) -> None:
        pass

    def readout(self) -> tuple[Floats, str] | None:
        """The place and the value of the grip that is held, or was picked with Tab."""
        grip = self._held or self._picked_grip()
        words = grip and grip.readout and self.state.results.available(grip.readout)
        return (self._pointer if self._held else grip.at, words) if grip and words else None

    def drawForeground(self, painter: QPainter, _: QRectF | QRect) -> None:
        """Over the legend too."""
        if readout := self.readout():
            painter.save()
            painter.translate(self.box.scenePos())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw_readout(painter, self.frame, *readout, self.theme)
            painter.restore()

    def propose(self, name: str, page: Page) -> None:
        """Ask for this page, as one step of undo."""
        self.edited.emit(name, lambda _: page, False)

    def zoom(self, factor: float, pixel: Floats | None = None) -> None:
        frame = self.frame
        centre = frame.data(frame.centre if pixel is None else pixel)[:, None]
        ends = centre + (np.array([frame.x, frame.y]) - centre) * factor
        spans = np.diff(ends)
        if (spans > 1e-11 * np.abs(centre) + 1e-120).all() and (spans < 1e120).all():
            self._roam(ends)

    def _pan(self, pixels: Floats) -> None:
        frame = self.frame
        self._roam(np.array([frame.x, frame.y]) + (pixels / frame.scale)[:, None])

    def _roam(self, ends: Floats) -> None:
        if any(self.roams):
            self.has_roamed = True
            (left, right), (bottom, top) = ends.tolist()
            x, y = self.roams
            self.show_range((left, right) if x else None, (bottom, top) if y else None)

    def pixel_of(self, position: QPointF) -> Floats:
        origin = self.mapFromScene(self.box.scenePos())
        return np.array([position.x() - origin.x(), position.y() - origin.y()])

    def _find(self, pixel: Floats) -> Grip | None:
        if not self.frame.rect.contains(*pixel.tolist()):
            return None
        return self.state.results.available(lambda: self.grip_at(pixel))

    def _light(self, grip: Grip | None) -> None:
        self.hinted.emit(grip.hint if grip else "")
        self.viewport().setCursor(grip.cursor if grip else Qt.CursorShape.ArrowCursor)
        if (key := grip.key if grip else self._picked) != self.lit:
            self.lit = key
            self.redraw()

    def _preview(self, grip: Grip, drag: Drag) -> None:
        try:
            if grip.drag:
                self.previewed.emit(grip.name, grip.drag(drag))
        except (Pending, InputError) as problem:  # The handle stays at its last good place.
            self.refused.emit(problem)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None or event.button() == Qt.MouseButton.RightButton:
            return
        pixel = self._pointer = self._pressed = self.pixel_of(event.position())
        self._picked, self._moved = None, False
        self._held = self._find(pixel) if event.button() == Qt.MouseButton.LeftButton else None
        self._light(self._held)
        self.redraw()
        if self._held and self._held.acts_on_press:
            self._moved = True
            self._preview(self._held, _drag(event, pixel, pixel))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pixel, start = self.pixel_of(event.position()), self._pressed
        if start is None:
            self._light(self._find(pixel))
            return
        self._pointer = pixel
        self._moved = self._moved or bool(np.abs(pixel - start).max() >= SLACK)
        if self._moved and self._held and self._held.drag:
            self._preview(self._held, _drag(event, start, pixel))
        elif self._moved:
            self._pressed = pixel
            self._pan(start - pixel)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None or event.button() == Qt.MouseButton.RightButton:
            return
        held, click = self._held, _drag(event, self._pressed, self._pressed)
        self._let_go()
        if not self._moved and (held or self.frame.rect.contains(*click.now.tolist())):
            with suppress(Pending, InputError):
                (held.click if held and held.click else self.click_background)(click)
        self._light(self._find(self.pixel_of(event.position())))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not any(self.roams):
            event.ignore()  # The page around it scrolls.
        elif self._pressed is None:
            self.zoom(0.9985 ** event.angleDelta().y(), self.pixel_of(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        if self._pressed is None:
            self._light(None)

    def hideEvent(self, event: QEvent) -> None:
        self._let_go()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._let_go()
        self._picked = None
        self._light(None)

    def drop_grip(self) -> None:
        """End a drag without keeping it, as when the page that it began on has gone."""
        self._held = self._pressed = None

    def _let_go(self) -> None:
        was_held, self._held, self._pressed = self._held, None, None
        if was_held:
            self.committed.emit()
            self.redraw()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and self._pressed is not None:
            event.accept()  # No command may change the page under a held handle.
            return True
        return bool(super().event(event))

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """Tab walks through the grips before it leaves the plot."""
        grips = self._keyboard_grips() if self.hasFocus() else []
        keys = [grip.key for grip in grips]
        here = keys.index(self._picked) if self._picked in keys else -1
        index = here + (1 if forwards else -1)
        if not 0 <= index < len(grips):
            return bool(self.parentWidget().focusNextPrevChild(forwards))
        self._picked = keys[index]
        self._light(grips[index])
        return True

    def _keyboard_grips(self) -> list[Grip]:
        return self.state.results.available(self.grips) or []

    def _picked_grip(self) -> Grip | None:
        grips = [] if self._picked is None else self._keyboard_grips()
        return next((grip for grip in grips if grip.key == self._picked), None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if self._pressed is not None:
            if key == Qt.Key.Key_Escape:
                self.drop_grip()
                self.abandoned.emit()
                self._light(None)
            return
        picked = self._picked_grip()
        if key in _ARROWS:
            self._nudge(picked, event, np.array(_ARROWS[Qt.Key(key)], float))
        elif key in (Qt.Key.Key_Space, Qt.Key.Key_Return) and picked and picked.click:
            picked.click(_drag(event, picked.at, picked.at))
        else:
            event.ignore()

    def _nudge(self, grip: Grip | None, event: QKeyEvent, direction: Floats) -> None:
        if grip is None:
            self._pan(30 * direction)
        elif move := grip.drag:
            keys = _drag(event, direction, direction)
            pixels = 30 if keys.snap else 15 if keys.constrain else 3
            drag = Drag(grip.at, grip.at + pixels * direction, snap=keys.snap)
            self.edited.emit(grip.name, lambda _: move(drag), True)


def _drag(event: QInputEvent, start: Floats, now: Floats) -> Drag:
    held, keys = event.modifiers(), Qt.KeyboardModifier
    return Drag(start, now, bool(held & keys.ShiftModifier), bool(held & keys.ControlModifier))
