"""A label for words with maths."""

from math import ceil

from PySide6.QtCore import QPointF, QSize
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gui.caption import Caption
from gui.store import Store

SMALLEST = 0.6  # Of its size: how far type shrinks before a long text is cut off.


class CaptionLabel(QWidget):
    """As tall as its words, which shrink if they would take more than a `share` of the window."""

    def __init__(
        self, store: Store, size: float, share: float, bold: bool = False, muted: bool = False
    ) -> None:
        super().__init__()
        self._store, self._size, self._share = store, size, share
        self._is_bold, self._is_muted = bold, muted
        self._text, self._has_maths = "", True
        self._laid_out: object = None
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._lay_out()

    def text(self) -> str:
        return self._text

    def show_text(self, text: str, has_maths: bool = True) -> None:
        self._text, self._has_maths = text, has_maths
        self.setAccessibleName(text)
        self._lay_out()

    def _lay_out(self) -> None:
        theme, most = self._store.theme, round(self._share * self.window().height())
        if (wanted := (self._text, self._has_maths, theme, self.width(), most)) == self._laid_out:
            return
        self._laid_out = wanted
        for factor in (1, 0.9, 0.8, 0.7, SMALLEST):
            font = theme.font(max(self._size * factor, 0.9 / theme.scale), self._is_bold)
            self.caption = Caption(self._text, font, self.width(), self._has_maths)
            if self.caption.height <= most:
                break
        self._height = min(ceil(self.caption.height), most)
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, self._height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._store.theme
        with QPainter(self) as painter:
            self.caption.paint(painter, QPointF(), theme.muted if self._is_muted else theme.ink)
