"""A pair of pyqtgraph axes around a view box that a subclass fills."""

import html
import math
from collections.abc import Callable
from typing import Any, TypeVar

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QShowEvent
from PySide6.QtWidgets import QGraphicsItem, QGraphicsScene, QGraphicsView, QWidget

from engine.messages import Concealed, InputError
from engine.project.view import LegendPlace, Style
from engine.scheduler import Pending
from engine.stats.arrays import Floats
from gui.layout import reason
from gui.plot import paint
from gui.plot.frame import Frame
from gui.plot.haste import hasty
from gui.plot.items import Legend, LegendEntry, keep_picture
from gui.plot.state import PlotState
from gui.theme import Theme

Item = TypeVar("Item", bound=QGraphicsItem)

CORNERS = {"top left": (0, 0), "top right": (1, 0), "bottom left": (0, 1), "bottom right": (1, 1)}


class Axis(pg.AxisItem):  # type: ignore[misc]
    """An axis whose numbers stay distinct at any zoom, and that survives export to SVG."""

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        """With as many digits as tell the ticks apart, so that large offsets stay readable."""
        largest = max(map(abs, values), default=0) or spacing
        digits = max(math.ceil(math.log10(largest / spacing)) + 2, 7 if largest < 1e7 else 1)
        texts = (f"{round(value / spacing, 3) * spacing + 0.0:.{digits}g}" for value in values)
        return [text.replace("e+0", "e").replace("e-0", "e-").replace("-", "−") for text in texts]

    def drawPicture(self, painter: QPainter, *specs: Any) -> None:
        # Qt's SVG writer keeps the last clip until another is set, which would hide the axis.
        painter.setClipRect(self.boundingRect().adjusted(-4, -4, 4, 4))
        super().drawPicture(painter, *specs)


def _resolvable(low: float, high: float) -> tuple[float, float]:
    """Far from zero a narrow range rounds to a point. pyqtgraph widens only positive ones."""
    least = 1e-13 * abs(low)
    return (low, high) if high - low >= least else (low - least, high + least)


class _Picture(QGraphicsItem):
    """An item that covers the view box, and paints by calling `draw`."""

    def __init__(self, parent: QGraphicsItem, draw: Callable[[QPainter], None]) -> None:
        self._draw, self._rect = draw, QRectF()
        super().__init__(parent)
        self.setZValue(1)  # Over pyqtgraph's items, and under the legend.

    def resize(self, rect: QRectF) -> None:
        if rect != self._rect:
            self.prepareGeometryChange()
            self._rect = rect
        self.update()

    def boundingRect(self) -> QRectF:
        return self._rect

    def paint(self, painter: QPainter, *_: Any) -> None:
        self._draw(painter)


class BasePlot(pg.PlotWidget):  # type: ignore[misc]
    """Axes that show a `PlotState`.

    At each `refresh`, `prepare` reads the state, `update_items` hands the result to pyqtgraph's
    items, and `draw` paints whatever moves too often for those.
    """

    left_width = 62
    legend_corner = 1, 0
    legend_place: LegendPlace = "auto"  # A figure may overrule the plot's own corner.
    choices: tuple[str, ...] = ()  # The attributes that the user sets, and that no page holds.
    roams: tuple[bool, bool] = (False, False)  # The axes that pan and zoom.
    has_roamed = False
    is_side_chart = False  # It follows a drag elsewhere only about ten times a second.
    is_pending = False  # What is drawn is only a part, and the rest is on its way.

    def __init__(self, state: PlotState, name: str) -> None:
        sides = {side: Axis(side) for side in ("left", "bottom")}
        super().__init__(axisItems=sides, enableMenu=False)
        self.state, self.problem = state, ""
        self.box = self.getViewBox()
        self._theme: Theme | None = None
        self.titles = ("", "")  # The plot's own, for x and y.
        self._renamed: tuple[str | None, str | None] = (None, None)
        self._frame = Frame((0, 1), (0, 1), 8, 8)
        self._ticks_by_side: dict[str, list[tuple[float, str]] | None] = {}
        self._preparing = False
        self.setAccessibleName(name)
        self.hideButtons()
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.plotItem.layout.setContentsMargins(4, 6, 12, 6)
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.BoundingRectViewportUpdate)
        self.viewport().setAutoFillBackground(False)  # `drawBackground` covers it all.
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)  # The plane's may have a hole.
        self.box.disableAutoRange()
        self._picture = _Picture(self.box, self._paint)
        self._legend = Legend(self.box, keeps_picture=not state.is_figure)
        self.box.sigRangeChanged.connect(self.refresh)
        self.box.sigResized.connect(self.refresh)

    @property
    def margins(self) -> Floats | None:
        """The coordinates at which rows that lack one are drawn."""
        return None

    @property
    def needs_every_frame(self) -> bool:
        return not self.is_side_chart

    @property
    def theme(self) -> Theme:
        return self.state.theme

    @property
    def frame(self) -> Frame:
        (left, right), (bottom, top) = self.box.viewRange()
        width, height = max(self.box.width(), 8), max(self.box.height(), 8)
        if (frame := Frame((left, right), (bottom, top), width, height)) != self._frame:
            self._frame = frame
        return self._frame  # The old one if it can be, since that has worked out its scale.

    @property
    def legend_margin(self) -> float:
        """The pixels left free above a legend at the top, or below one at the bottom."""
        return 2

    def colours(self, styles: tuple[Style, ...]) -> list[QColor]:
        return [self.theme.colour(style) for style in styles]

    def add(self, item: Item, fits_in_view: bool = True) -> Item:
        """Put a pyqtgraph item on the plot, over those already there."""
        item.setParentItem(self.box)
        # Of an item larger than the view, Qt would keep parts of an outdated picture.
        keep_picture(item, fits_in_view and not self.state.is_figure)
        return item

    def prepare(self) -> None:
        """May raise `Pending` or `InputError`, which are then shown in the plot."""

    def update_items(self, frame: Frame) -> None:
        """Give the items what `prepare` found, which is nothing if it raised."""

    def legend_entries(self) -> list[LegendEntry]:
        return []

    def draw(self, painter: QPainter, frame: Frame) -> None:
        """Paint over the items, in pixels."""

    def refresh(self) -> None:
        """Show `state` as it is now. A hidden plot waits, so that it asks for no work."""
        if self._preparing or not self.isVisible():
            return
        self._preparing, self.problem = True, ""
        try:
            if self._theme != self.theme:
                self._restyle()
            self.prepare()
        except Concealed:
            pass  # What is given is drawn, with no message over it.
        except (Pending, InputError) as problem:
            self.problem = reason(problem)
        finally:
            self._preparing = False
        self.update_items(self.frame)
        self.show_legend([] if self.legend_place == "none" else self.legend_entries())
        self.redraw()

    def show_legend(self, entries: list[LegendEntry]) -> None:
        corner = CORNERS.get(self.legend_place, self.legend_corner)
        self._legend.list_entries(entries, self.theme, corner, self.legend_margin)

    def redraw(self) -> None:
        self._picture.resize(self.frame.rect)

    def name_axes(self, x: str, y: str) -> None:
        if (x, y) != self.titles:
            self.titles = x, y
            self._restyle()

    def rename_axes(self, x: str | None, y: str | None) -> None:
        """Show these in place of the plot's own titles, which None keeps."""
        self._renamed = x, y
        self._restyle()

    @property
    def shown_titles(self) -> list[str]:
        pairs = zip(self.titles, self._renamed, strict=True)
        return [own if renamed is None else renamed for own, renamed in pairs]

    def copy_choices(self, original: "BasePlot") -> None:
        for name in self.choices:
            setattr(self, name, getattr(original, name))

    def copy_zoom(self, original: "BasePlot") -> None:
        if original.has_roamed:
            self.has_roamed, frame, (x, y) = True, original.frame, self.roams
            self.show_range(frame.x if x else None, frame.y if y else None)

    def set_ticks(self, side: str, ticks: list[tuple[float, str]] | None) -> None:
        """Label these values, or with None round ones. pyqtgraph would redraw even the same."""
        if ticks != self._ticks_by_side.get(side):
            self._ticks_by_side[side] = ticks
            self.getAxis(side).setTicks(None if ticks is None else [ticks])

    def show_range(self, x: tuple[float, float] | None, y: tuple[float, float] | None) -> None:
        frame, x, y = self.frame, x and _resolvable(*x), y and _resolvable(*y)
        if (x or frame.x, y or frame.y) != (frame.x, frame.y):
            self.box.setRange(xRange=x, yRange=y, padding=0)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()

    def _restyle(self) -> None:
        theme = self._theme = self.theme
        self.setBackground(theme.paper)
        titles = self.shown_titles
        for side, title in zip(("bottom", "left"), titles, strict=True):
            axis = self.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setPen(theme.muted, cosmetic=False)  # SVG viewers disagree about cosmetic pens.
            axis.setTextPen(theme.muted)
            axis.setStyle(tickFont=theme.font(0.95), tickLength=4, maxTickLevel=0, tickTextOffset=5)
            axis.setTickDensity(1.6 / theme.scale)
            axis.label.setFont(theme.font(1.05))
            lines = (html.escape(line[:80]) for line in title.split("\n"))
            axis.setLabel("<br>".join(lines), color=theme.ink.name())
            for item in (axis, axis.label):
                keep_picture(item, not self.state.is_figure)
        self.getAxis("left").setWidth(self.left_width * theme.scale)
        self.getAxis("bottom").setHeight((22 + 16 * len(titles[0].splitlines())) * theme.scale)
        for side in ("bottom", "left"):  # pyqtgraph centres a title only when its axis is resized.
            self.getAxis(side).resizeEvent()

    def _paint(self, painter: QPainter) -> None:
        frame, hints = self.frame, QPainter.RenderHint
        painter.save()
        painter.setClipRect(frame.rect.toRect())
        painter.setRenderHints(hints.Antialiasing | hints.SmoothPixmapTransform)
        painter.setFont(self.theme.font())
        try:
            with hasty(self.state.is_moving and not self.state.is_figure):
                self.draw(painter, frame)
            if self.problem:
                paint.message(painter, frame.rect, self.problem, self.theme)
        finally:
            painter.restore()


def plots_in(view: QWidget) -> list[BasePlot]:
    return [view] if isinstance(view, BasePlot) else list(view.findChildren(BasePlot))
