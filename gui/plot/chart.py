"""Any `Chart` of the engine's, drawn."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from engine.charts import Chart, Series, spacing
from engine.project.scene import NO_ROWS
from engine.project.view import Style
from engine.stats.arrays import Floats
from gui.plot import paint
from gui.plot.frame import Drag, Frame
from gui.plot.items import LegendEntry
from gui.plot.legend_strip import LegendStrip
from gui.plot.paint import DASHED, SOLID, pen
from gui.plot.plot import Plot
from gui.plot.state import PlotState
from gui.theme import faded

WIDEST_TICK = 130  # Pixels.
REACH = 8  # Of a click, in pixels.


class ChartPlot(Plot):
    """Shows the chart that `ask` gives. A click on a point selects its row."""

    is_side_chart = True

    def __init__(self, state: PlotState, ask: Callable[[], Chart]) -> None:
        self._ask, self.chart = ask, ask()
        self._ends: Floats | None = None  # Of the axes.
        super().__init__(state, self.chart.title)
        self.strip = LegendStrip(self.plotItem, state.is_figure)
        self.getAxis("bottom").setStyle(hideOverlappingLabels=False)  # Or the last tick has none.

    def show_legend(self, entries: list[LegendEntry]) -> None:
        """Above the axes, unless a figure asks for a corner."""
        is_above = self.legend_place == "auto"
        self.strip.list_entries(entries * is_above, self.theme, None, self.state.in_gesture)
        super().show_legend([] if is_above else entries)

    def prepare(self) -> None:
        chart = self.chart = _filled_in(self._ask(), self.chart)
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
        ends = ends + np.diff(ends) * [-0.05, 0.05]
        if self.state.in_gesture and self._ends is not None:  # Axes may grow, but never jitter.
            ends = np.sort(np.hstack([ends, self._ends]))[:, [0, -1]]
        self._ends = ends
        x, y = ends.tolist()
        self.show_range((x[0], x[1]), (y[0], y[1]))

    def _colour(self, series: Series) -> QColor:
        if series.slot is None:
            return self.theme.muted
        return self.theme.colour(Style(series.name, series.slot, series.colour))

    def _draw_series(self, painter: QPainter, series: Series, frame: Frame) -> None:
        colour, scale, at = self._colour(series), self.theme.scale, frame.at(series.x, series.y)
        colour = faded(colour, 0.35) if series.is_pending else colour
        lies, is_there = series.mark == "bars", np.isfinite(at).all(axis=1)
        if series.mark in ("columns", "bars"):
            places = series.y if lies else series.x
            half, zero = 0.42 * spacing(places), np.zeros(len(places))
            feet = frame.at(zero, places - half) if lies else frame.at(places - half, zero)
            tips = frame.at(series.x + half * (not lies), series.y + half * lies)
            for box in np.hstack([np.minimum(feet, tips), np.abs(tips - feet)])[is_there].tolist():
                painter.fillRect(QRectF(*box), faded(colour, 0.6))
        if series.interval:
            ends = [
                frame.at(e, series.y) if lies else frame.at(series.x, e) for e in series.interval
            ]
            whole = np.isfinite(ends).all(axis=(0, 2))
            paint.segments(painter, ends[0][whole], ends[1][whole], pen(colour, scale))
        if series.mark == "area":
            paint.area(painter, at, faded(colour, 0.22))
            paint.lines(painter, [at], pen(colour, scale))
        if series.mark in ("line", "dashes", "line and points"):
            width = (1.2 if series.slot is None else 1.8) * scale
            runs = np.flatnonzero(np.diff(is_there, prepend=False, append=False)).reshape(-1, 2)
            stroke = pen(colour, width, DASHED if series.mark == "dashes" else SOLID)
            paint.lines(painter, [at[start:stop] for start, stop in runs], stroke)
        if "points" in series.mark:
            shape = paint.marker(series.slot or 0, (3.5 if len(at) < 60 else 2.5) * scale)
            for x, y in at[is_there].tolist():
                painter.fillPath(shape.translated(x, y), colour)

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
            self._draw_series(painter, series, frame)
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


def _filled_in(chart: Chart, earlier: Chart) -> Chart:
    if not any(series.is_pending for series in chart.series):
        return chart
    last = {series.name: replace(series, is_pending=True) for series in earlier.series}
    return replace(chart, series=[last.get(s.name, s) if s.is_pending else s for s in chart.series])
