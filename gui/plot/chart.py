"""Any `Chart` of the engine's, drawn."""

from collections.abc import Callable, Iterator

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter
from PySide6.QtWidgets import QGraphicsItem

from engine.charts import Chart, Series, spacing
from engine.project.scene import NO_ROWS
from engine.project.view import Style
from engine.stats.arrays import Floats
from gui.plot import paint
from gui.plot.frame import Drag, Frame
from gui.plot.items import Curve, LegendEntry
from gui.plot.legend_strip import LegendStrip
from gui.plot.paint import DASHED, SOLID, pen
from gui.plot.plot import Plot
from gui.plot.state import PlotState
from gui.theme import faded

WIDEST_TICK = 130  # Pixels.
REACH = 8  # Of a click, in pixels.


class ChartPlot(Plot):
    """Shows the chart that `ask` gives. A click on a point selects its row."""

    def __init__(self, state: PlotState, ask: Callable[[], Chart]) -> None:
        self._ask, self.chart = ask, ask()
        self._items: list[QGraphicsItem] = []
        self._drawn: object = None  # What the items were last made from.
        super().__init__(state, self.chart.title)
        self.strip = LegendStrip(self.plotItem, state.is_figure)

    def show_legend(self, entries: list[LegendEntry]) -> None:
        """Above the axes, unless a figure asks for a corner."""
        is_above = self.legend_place == "auto"
        self.strip.list_entries(entries * is_above, self.theme, None, self.state.in_gesture)
        super().show_legend([] if is_above else entries)

    def prepare(self) -> None:
        chart = self.chart = self._ask()
        metrics, middle = QFontMetricsF(self.theme.font(0.95)), Qt.TextElideMode.ElideMiddle
        widest = WIDEST_TICK * self.theme.scale
        names = [(at, metrics.elidedText(text, middle, widest)) for at, text in chart.y_ticks or ()]
        needed = max((metrics.horizontalAdvance(text) for _, text in names), default=0)
        self.name_axes(chart.x_title, chart.y_title)
        self.getAxis("left").setWidth(
            max(needed + (12 + 20 * bool(chart.y_title)) * self.theme.scale, 62 * self.theme.scale)
        )
        self.set_ticks("left", names or None)
        self.set_ticks("bottom", list(chart.x_ticks) if chart.x_ticks else None)
        ends = chart.extent()
        x, y = (ends + np.diff(ends) * [-0.05, 0.05]).tolist()
        self.show_range((x[0], x[1]), (y[0], y[1]))

    def _colour(self, series: Series) -> QColor:
        if series.slot is None:
            return self.theme.muted
        return self.theme.colour(Style(series.name, series.slot, series.colour))

    def update_items(self, frame: Frame) -> None:
        if (drawn := (self.chart, frame, self.theme)) == self._drawn:
            return
        self._drawn = drawn
        for item in self._items:
            self.scene().removeItem(item)
        made = (item for series in self.chart.series for item in self._marks(series, frame))
        self._items = [self.add(item) for item in made]

    def _marks(self, series: Series, frame: Frame) -> Iterator[QGraphicsItem]:
        colour, scale, at = self._colour(series), self.theme.scale, frame.at(series.x, series.y)
        lies = series.mark == "bars"
        if series.mark in ("columns", "bars"):
            places = series.y if lies else series.x
            half, zero = 0.42 * spacing(places), np.zeros(len(places))
            feet = frame.at(zero, places - half) if lies else frame.at(places - half, zero)
            tips = frame.at(series.x + half * (not lies), series.y + half * lies)
            (x0, y0), (x1, y1) = np.minimum(feet, tips).T, np.maximum(feet, tips).T
            fill = faded(colour, 0.6)
            yield pg.BarGraphItem(x0=x0, y0=y0, x1=x1, y1=y1, pen=pg.mkPen(None), brush=fill)
        if series.interval:
            ends = [
                frame.at(e, series.y) if lies else frame.at(series.x, e) for e in series.interval
            ]
            yield _curve(np.hstack([*ends, at * np.nan]).reshape(-1, 2), colour, scale, False)
        if series.mark in ("line", "dashes", "line and points"):
            width = (1.2 if series.slot is None else 1.8) * scale
            yield _curve(at, colour, width, series.mark == "dashes")
        if "points" in series.mark:
            shape, size = paint.marker(series.slot or 0, 0.5), (7 if len(at) < 60 else 5) * scale
            yield pg.ScatterPlotItem(
                pos=at[np.isfinite(at).all(axis=1)],
                symbol=shape,
                size=size,
                pen=None,
                brush=colour,
                antialias=True,
                pxMode=False,
            )

    def legend_entries(self) -> list[LegendEntry]:
        return [
            LegendEntry(
                series.name,
                self._colour(series),
                None if series.mark in ("line", "dashes") else series.slot or 0,
                DASHED if series.mark == "dashes" else SOLID,
            )
            for series in self.chart.series
            if series.name
        ]

    def draw(self, painter: QPainter, frame: Frame) -> None:
        for series in self.chart.series:
            if series.rows is not None:
                chosen = np.isin(series.rows, self.state.selection)
                for at in frame.at(series.x[chosen], series.y[chosen]):
                    paint.dot(painter, at, 6, None, pen(self.theme.accent, 2))

    def click_background(self, click: Drag) -> None:
        listed = [series for series in self.chart.series if series.rows is not None]
        if not listed:
            return
        places = np.vstack([self.frame.at(series.x, series.y) for series in listed])
        rows = np.concatenate([series.rows for series in listed if series.rows is not None])
        distances = np.linalg.norm(places - click.now, axis=1)
        near = rows[[np.nanargmin(distances)]] if (distances < REACH).any() else NO_ROWS
        is_adding = click.snap or click.constrain
        self.rows_selected.emit(np.setxor1d(self.state.selection, near) if is_adding else near)


def _curve(points: Floats, colour: QColor, width: float, is_dashed: bool) -> Curve:
    curve = Curve()
    curve.trace(points, pen(colour, width, DASHED if is_dashed else SOLID))
    return curve
