"""The pyqtgraph items that charts are made of.

They are placed in a frame's pixels, not in the data's units: pens then scale with an exported
figure, and Qt's SVG writer, which keeps six digits, cannot round a narrow range to a point.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPen
from PySide6.QtWidgets import QGraphicsItem

from engine.stats.arrays import Floats
from gui.plot.keys import GreyKey, RampKey
from gui.plot.paint import RING, SOLID, marker, pen
from gui.theme import Theme, faded

NOWHERE: Floats = np.empty((0, 2))
LEGEND_ROW, SAMPLE = 14, 20  # Pixels: the height of a row, and the length of a stroke in it.


def keep_picture(item: QGraphicsItem, keep: bool) -> None:
    """A kept picture is fast on screen, but would put pixels in place of shapes in a figure."""
    modes = QGraphicsItem.CacheMode
    item.setCacheMode(modes.DeviceCoordinateCache if keep else modes.NoCache)


class Curve(pg.PlotCurveItem):  # type: ignore[misc]
    """A line through points, broken wherever one is NaN."""

    def __init__(self) -> None:
        super().__init__(antialias=True, connect="finite")

    def trace(self, points: Floats, stroke: QPen) -> None:
        """`points` is (points, 2)."""
        self.setData(points[:, 0], points[:, 1], pen=stroke)


@dataclass(frozen=True)
class LegendEntry:
    """A line of the legend: a marker if it has a `slot`, and otherwise a stroke."""

    title: str
    colour: QColor
    slot: int | None = None
    style: Qt.PenStyle = SOLID
    ramp: tuple[QColor, ...] = ()  # With these, the sample is a band that runs through them.

    @property
    def stroke(self) -> QPen:
        return pen(self.colour, 1.8, self.style)

    def sample(self) -> QGraphicsItem:
        """An item that looks like what the entry stands for."""
        item: QGraphicsItem
        if self.slot is None:
            item = pg.PlotCurveItem(pen=self.stroke, antialias=True)
        elif self.slot == RING:
            item = pg.ScatterPlotItem(
                size=10, pen=pen(self.colour, 0.1), brush=None, antialias=True
            )
        else:
            shape = marker(self.slot, 0.5)
            item = pg.ScatterPlotItem(
                size=8, pen=None, brush=self.colour, symbol=shape, antialias=True
            )
        return item


class Legend(pg.LegendItem):  # type: ignore[misc]
    """A legend of plain text in one corner of a view box."""

    def __init__(self, box: QGraphicsItem, keeps_picture: bool) -> None:
        super().__init__(horSpacing=2, verSpacing=LEGEND_ROW - 20)
        self._keeps_picture = keeps_picture
        self._entries: Sequence[LegendEntry] = ()
        self._placing: object = None
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIgnoresTransformations, False)
        self.setEnabled(False)  # Or a click would hide an entry, and a drag move the legend.
        self.layout.setContentsMargins(5, 1, 5, 1)
        self.setParentItem(box)
        self.setZValue(2)

    def list_entries(
        self, entries: Sequence[LegendEntry], theme: Theme, corner: tuple[int, int], margin: float
    ) -> None:
        """The `corner` is (0, 0) for the top left, and (1, 1) for the bottom right."""
        if (placing := (theme, corner, margin)) != self._placing:
            self._placing, self._entries = placing, ()
            self.setScale(theme.scale)
            self.setBrush(faded(theme.paper, 0.82))
            self.anchor(corner, corner, (-4 if corner[0] else 6, -margin if corner[1] else margin))
        # A row takes a millisecond to make, and a drag may change a title or the last few rows.
        kept = 0
        for old, new, (_, label) in zip(self._entries, entries, self.items, strict=False):
            if replace(old, title=new.title) != new:
                break
            if old.title != new.title:
                self._set_title(label, new.title)
            kept += 1
        for sample, _ in self.items[kept:]:
            self.removeItem(sample.item)
        for entry in entries[kept:]:
            self._add_row(entry, theme)
        self._entries = entries
        self.setVisible(bool(entries))

    def updateSize(self) -> None:
        self.adjustSize()  # pyqtgraph's own sum of the rows leaves out their spacing.

    def _add_row(self, entry: LegendEntry, theme: Theme) -> None:
        key = entry.sample()
        if entry.ramp:
            key = RampKey(key, entry.ramp)
        elif theme.grey:
            key = GreyKey(key, entry.colour, entry.slot, entry.style)
        self.addItem(key, "")
        sample, label = self.items[-1]
        # Qt's SVG writer keeps the last clip until another is set, which would hide the sample.
        sample.setFlag(QGraphicsItem.GraphicsItemFlag.ItemClipsToShape)
        label.setFlag(QGraphicsItem.GraphicsItemFlag.ItemHasNoContents)  # Its child has the text.
        label.item.document().setDocumentMargin(2.5)
        label.item.setFont(Theme().font())
        label.item.setDefaultTextColor(theme.ink)
        self._set_title(label, entry.title)
        for item in (sample, label.item):
            keep_picture(item, self._keeps_picture)

    def _set_title(self, label: pg.LabelItem, title: str) -> None:
        """As plain text, since the label's own `setText` would read a name as HTML."""
        text = label.item
        metrics = QFontMetricsF(text.font())
        text.setPlainText(
            metrics.elidedText(" ".join(title.split()), Qt.TextElideMode.ElideMiddle, 200)
        )
        if text.boundingRect().width() != label.minimumWidth():
            label.updateMin()
            self.adjustSize()
