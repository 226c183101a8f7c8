"""The Profile view: every component's mean and spread on every column."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QKeyEvent, QPainter, QPixmap, QWheelEvent
from PySide6.QtWidgets import QScrollBar

from engine.analysis.separation import eta_squared
from engine.models.model import Model
from engine.project.profile import (
    ProfileAxes,
    ProfileRows,
    background_rows,
    chosen_rows,
    profile_axes,
)
from engine.project.scene import NO_ROWS
from engine.project.view import Style
from engine.sheets import percent
from engine.stats.arrays import Floats
from gui.plot import paint
from gui.plot import profile_backdrop as backdrop
from gui.plot.axes import BasePlot
from gui.plot.frame import Drag, Frame, Grip
from gui.plot.plot import Plot
from gui.plot.profile_marks import SIDES, Handle, Marks
from gui.plot.profile_strips import WIDEST_LANE, Strips, comfortable_height, distances
from gui.plot.state import PlotState
from gui.theme import faded

SCALINGS = {
    "standardised": "standardised",
    "shared": "in the columns’ own units",
    "separate": "each column on its own scale",
}
NAME_LINE, LEAST_NAME_LINE = 15.0, 11.0  # Pixels.
ROW_REACH = 6.0


class Profile(Plot):
    """The columns run down the page, so that their names can be read however many they are."""

    arranged = Signal()  # `is_crowded` may have changed.
    choices = ("singled_out",)

    def __init__(self, state: PlotState) -> None:
        self.marks: Marks | None = None
        self.rows: ProfileRows | None = None
        self.selected: ProfileRows | None = None
        self.key: backdrop.Key | None = None
        self.singled_out: str | None = None  # The class whose name in the key was clicked.
        self.is_crowded = False  # Whether zooming would show more, or show it better.
        self._axes: ProfileAxes | None = None
        self._model: Model | None = None
        self._row_styles: tuple[Style, ...] = ()
        self._subject: object = None
        self._stretch = 1.0  # Of the strips' height, by zooming.
        self._framed: range | None = None  # The strips of a figure that has no room for all.
        self._kept: tuple[object, QPixmap] | None = None
        super().__init__(state, "Profile")
        self.bar = QScrollBar(Qt.Orientation.Vertical, self)
        self.bar.setAccessibleName("Scroll through the columns")
        self.bar.setSingleStep(30)
        self.bar.hide()
        self.bar.valueChanged.connect(self._scrolled)

    def prepare(self) -> None:
        state, scene = self.state, self.state.scene
        self._model = None
        model = state.results.draggable
        held = self._axes if state.in_gesture and self._fits(model) else None
        self._axes = None
        axes = self._axes = held or profile_axes(scene)
        self._model = model
        if not held or state.page.is_drawn or state.is_figure:
            self._read_rows(axes)
        subject = state.opened, set(axes.features), state.page.view.profile.by_separation
        if subject != self._subject:
            self._subject, self._stretch = subject, 1.0
            self.lit = self._picked = None
            self.singled_out = self.singled_out if state.is_figure else None
            self.bar.setValue(0)
        whose = "True mean" if state.page.is_drawn else "Mean"
        title, framed = f"{whose} ± 1 SD, {SCALINGS[axes.scaling]}", self._framed
        if framed and len(framed) < len(axes):
            title += f"\nColumns {framed.start + 1} to {framed.stop} of {len(axes)}"
        self.name_axes(title, "")
        self._make_room_for_names(axes)
        self.show_range(None, (0, 1))

    def _fits(self, model: Model) -> bool:
        return self._axes is not None and set(self._axes.features) == set(model.numeric)

    def _read_rows(self, axes: ProfileAxes) -> None:
        state, scene, available = self.state, self.state.scene, self.state.results.available
        self.rows = self.selected = None
        if state.page.has_rows and state.page.view.profile.rows:
            self.rows = available(lambda: background_rows(scene, axes))
            self._row_styles = scene.point_styles if self.rows else ()
        if state.page.has_rows and len(state.selection):
            self.selected = available(lambda: chosen_rows(scene, axes, state.selection))

    def _make_room_for_names(self, axes: ProfileAxes) -> None:
        if self.state.in_gesture:
            return
        metrics, unit = QFontMetricsF(self.theme.font(0.95)), self.theme.scale
        longest = max(metrics.horizontalAdvance(backdrop.one_line(f.title)) for f in axes.features)
        self.left_width = math.ceil(max(min(longest + 14, 0.32 * self.width()) / unit, 76))
        self.getAxis("left").setWidth(self.left_width * unit)

    def update_items(self, frame: Frame) -> None:
        axes, model, theme = self._axes, self._model, self.theme
        if axes is None or model is None:
            self.marks = self.key = None
            self.bar.hide()
            for side in ("left", "bottom"):
                self.set_ticks(side, [])
            return
        styles = self.state.scene.styles(model.names)
        keyed = () if self.legend_place == "none" else styles
        self.key = backdrop.key_for(keyed, theme, frame.width, frame.height / 4)
        room = max(frame.height - self.key.height, 8)
        height = self._strip_height(axes, len(model.gaussians), room)
        self._fit_bar(round(height * len(axes) - room), room)
        scrolled = height * self._framed.start if self._framed else self.bar.value()
        strips = Strips(
            axes, frame.width, self.key.height, frame.height, height, scrolled, theme.scale
        )
        self.marks = Marks(self.state.page, model, styles, strips)
        if not self.state.in_gesture:
            self._label_axes(strips, model, frame)
            self.arranged.emit()

    def _strip_height(self, axes: ProfileAxes, lanes: int, room: float) -> float:
        """From that which shows all the columns, as a figure does, to that of wide lanes."""
        unit, least = self.theme.scale, room / len(axes)
        usual = max(unit * comfortable_height(lanes, axes.scaling == "separate"), least)
        most = max(unit * (WIDEST_LANE * lanes + 25), usual)
        self.is_crowded = most > least
        height = min(max(usual * self._stretch, least), most)
        self._stretch = height / usual
        return room / len(self._framed or axes) if self.state.is_figure else height

    def _fit_bar(self, hidden: int, room: float) -> None:
        self.bar.blockSignals(True)
        self.bar.setMaximum(max(hidden, 0))
        self.bar.setPageStep(int(room))
        self.bar.blockSignals(False)
        foot = self.mapFromScene(self.box.sceneBoundingRect().bottomRight()).y()
        self.bar.setGeometry(self.width() - 11, foot - int(room), 11, int(room))
        self.bar.setVisible(hidden > 0)

    def _label_axes(self, strips: Strips, model: Model, frame: Frame) -> None:
        """The plot's own coordinates run from 0 to 1 both ways."""
        axes, unit, first = strips.axes, self.theme.scale, strips.frame(0)
        shared = backdrop.ticks(self.getAxis("bottom"), first, unit)
        shares = [((x - first.x[0]) / (first.x[1] - first.x[0]), words) for x, words in shared]
        self.set_ticks("bottom", [] if axes.scaling == "separate" else shares)
        metrics, line = QFontMetricsF(self.theme.font(0.95)), NAME_LINE * unit
        is_ranked = self.state.page.view.profile.by_separation and len(model.names) > 1
        ranks = eta_squared(model)[axes.places] if is_ranked and strips.height >= 2 * line else None
        names, stride = [], math.ceil(LEAST_NAME_LINE * unit / strips.height)
        for strip in (one for one in strips.visible if one % stride == 0):
            top, title = strips.tops[strip], backdrop.one_line(axes.features[strip].title)
            name = metrics.elidedText(
                title, Qt.TextElideMode.ElideMiddle, self.left_width * unit - 11
            )
            name += "" if ranks is None else f"\nη² {percent(ranks[strip])}"
            # The name of a tall strip stays in sight as long as enough of the strip does.
            low, high = max(top, strips.top), min(top + strips.height - strips.ruler, strips.bottom)
            if high - low >= min(2 * line, strips.height - strips.ruler) - 1:
                names.append((1 - (low + high) / 2 / frame.height, name))
        self.set_ticks("left", names)

    def copy_zoom(self, original: BasePlot) -> None:
        """A figure that has no room to label all the columns shows those that are in sight."""
        seen = original.marks if isinstance(original, Profile) else None
        if not (seen and self.marks):
            return
        own = self.marks.strips
        if own.height < LEAST_NAME_LINE or (own.axes.scaling == "separate" and not own.ruler):
            self._framed = seen.strips.visible
            self.refresh()

    def _scrolled(self) -> None:
        if not self._preparing:
            self.update_items(self.frame)
            self.redraw()

    def _pan(self, pixels: Floats) -> None:
        self.bar.setValue(self.bar.value() + round(pixels[1]))

    def zoom(self, factor: float, pixel: Floats | None = None) -> None:
        """Only the strips' height changes. What is at `pixel`, or at the top, stays there."""
        if self.marks:
            old = self.marks.strips
            down = 0 if pixel is None else pixel[1] - old.top
            self._stretch /= factor
            self._scrolled()
            self.bar.setValue(
                round((old.scrolled + down) * self.marks.strips.height / old.height - down)
            )

    def fit_view(self) -> None:
        """Bring every column into sight."""
        self._stretch = 0.0
        self._scrolled()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self._pressed is not None:
            return
        turn, pixel = event.angleDelta().y(), self.pixel_of(event.position())
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom(0.9985**turn, pixel)
        else:
            self._pan(np.array([0, -(event.pixelDelta().y() or 0.75 * turn)]))
        self._light(self._find(pixel))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys, is_free = Qt.Key, self._pressed is None
        if is_free and event.key() in (keys.Key_Home, keys.Key_End):
            self.bar.setValue(self.bar.maximum() if event.key() == keys.Key_End else 0)
        else:
            super().keyPressEvent(event)

    def _nudge(self, grip: Grip | None, event: QKeyEvent, direction: Floats) -> None:
        """Up and down go to the same handle on the next column."""
        if not (grip and self.marks and isinstance(grip.key, Handle) and direction[1]):
            super()._nudge(grip, event, direction)
            return
        strips = self.marks.strips
        strip = min(max(grip.key.strip + int(direction[1]), 0), len(strips.axes) - 1)
        handle = self._picked = grip.key._replace(strip=strip)
        y, margin = self.marks.place(handle)[1], min(strips.height, 40)
        self._pan(np.array([0, y - min(max(y, strips.top + margin), strips.bottom - margin)]))
        self._light(self.marks.grip(handle))

    def grips(self) -> list[Grip]:
        """Those in sight. One end of a spread is enough for the keyboard."""
        if not (marks := self.marks):
            return []
        strips, order = marks.strips, marks.model.classes.argsort(kind="stable").tolist()
        handles = (
            Handle(part, component, strip)
            for strip in strips.visible
            for component in order
            for part in SIDES
            if part != "left" and strips.top <= marks.centres[component, strip, 1] <= strips.bottom
        )
        return [*self._key_grips(), *map(marks.grip, handles)]

    def _key_grips(self) -> list[Grip]:
        key, pointing = self.key, Qt.CursorShape.PointingHandCursor
        if key is None or len(key.styles) < 2:
            return []
        return [
            Grip(
                ("class", index),
                np.array([box.center().x(), box.center().y()]),
                f"Click to single out {style.name}, and again to show all alike.",
                click=partial(self._single_out, style.name),
                cursor=pointing,
            )
            for index, (style, box) in enumerate(
                zip(key.styles[: key.named], key.boxes, strict=False)
            )
        ]

    def _single_out(self, name: str, _: Drag) -> None:
        self.singled_out = None if name == self.singled_out else name
        self.redraw()

    def grip_at(self, pixel: Floats) -> Grip | None:
        if not (self.marks and self.key):
            return None
        if pixel[1] < self.key.height:
            entries = zip(self._key_grips(), self.key.boxes, strict=False)
            return next((grip for grip, box in entries if box.contains(*pixel.tolist())), None)
        handle = self.marks.handle_at(pixel, self._singled_out(self.marks.model))
        return self.marks.grip(handle) if handle else None

    def _singled_out(self, model: Model) -> int | None:
        return model.names.index(self.singled_out) if self.singled_out in model.names else None

    def click_background(self, click: Drag) -> None:
        """Select the row whose line is under the pointer."""
        near, selection = NO_ROWS, self.state.selection
        for rows in (self.rows, self.selected):  # A lit row lies over the faint ones.
            if rows and len(rows.rows) and self.marks and click.now[1] >= self.marks.strips.top:
                gaps = distances(self.marks.strips.lines(rows.values), click.now)
                if gaps.min() <= (2 if len(near) else ROW_REACH):
                    near = rows.rows[[gaps.argmin()]]
        if click.snap or click.constrain:
            self.rows_selected.emit(np.setxor1d(selection, near))
        elif len(near) or len(selection):
            self.rows_selected.emit(near)

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if not ((marks := self.marks) and self.key):
            return
        strips, model, lit = marks.strips, marks.model, self.lit
        focus = self._singled_out(model)
        if self.state.is_figure:
            self._draw_backdrop(painter, strips, self.key)
        else:
            painter.drawPixmap(0, 0, self._backdrop(strips, self.key))
        for index, box in enumerate(self.key.boxes):
            if (lit == ("class", index) or index == focus) and not self.state.is_figure:
                painter.fillRect(box, faded(self.theme.accent, 0.2 if index == focus else 0.1))
                focus = index if lit == ("class", index) else focus
        if handle := self._lit_handle:
            focus = int(model.classes[handle.component])
        painter.setClipRect(_scrolling(strips), Qt.ClipOperation.IntersectClip)
        marks.draw(painter, self.theme, focus)
        if handle:
            marks.draw_handles(painter, self.theme, handle)

    @property
    def _lit_handle(self) -> Handle | None:
        lit, marks = self.lit, self.marks
        if marks and isinstance(lit, Handle) and np.less(lit[1:], marks.means.shape).all():
            return lit
        return None

    def readout(self) -> tuple[Floats, str] | None:
        """On hover too, since a standardised axis does not tell a value."""
        marks, handle = self.marks, self._lit_handle
        return (marks.place(handle), marks.value(handle)) if marks and handle else None

    def _backdrop(self, strips: Strips, key: backdrop.Key) -> QPixmap:
        """Kept, since hundreds of rows would take longer to draw than a frame lasts."""
        ratio = self.devicePixelRatioF()
        content = strips, key, self.rows, self.selected, ratio
        if self._kept is None or self._kept[0] != content:
            picture = QPixmap(math.ceil(strips.width * ratio), math.ceil(strips.bottom * ratio))
            picture.setDevicePixelRatio(ratio)
            picture.fill(self.theme.paper)
            with QPainter(picture) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self._draw_backdrop(painter, strips, key)
            self._kept = content, picture
        return self._kept[1]

    def _draw_backdrop(self, painter: QPainter, strips: Strips, key: backdrop.Key) -> None:
        theme = self.theme
        key.draw(painter)
        painter.save()
        painter.setClipRect(_scrolling(strips))
        if self.rows:
            colours = [theme.muted, *self.colours(self._row_styles)]
            backdrop.draw_rows(painter, strips, self.rows, colours)
        backdrop.draw_scales(painter, strips, self.getAxis("bottom"), theme)
        if self.selected:
            lines = strips.lines(self.selected.values)
            is_few = len(lines) <= 5
            ink = faded(theme.ink, min(3 / math.sqrt(len(lines)), 0.9))
            backdrop.draw_lines(painter, lines, ink, 1.8 * theme.scale if is_few else 1)
            for at in lines[~np.isnan(lines[..., 0])] if is_few else ():
                paint.dot(painter, at, 2.5 * theme.scale, theme.ink)
        painter.restore()


def _scrolling(strips: Strips) -> QRectF:
    return QRectF(0, strips.top, strips.width, strips.bottom - strips.top)
