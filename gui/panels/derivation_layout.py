"""A derivation laid out under its title, among the sheets of a view."""

from collections.abc import Mapping
from math import ceil

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QFont, QPainter, QPixmap

from engine.derivations import Derivation, Mark
from engine.sheets import Sheet
from gui.equations import EquationLayout
from gui.maths import Formula
from gui.panels.sheet_layout import WIDEST_PROSE, SheetLayout
from gui.plot.lighting import GLOW
from gui.theme import Theme, faded

GUESSED_LINE = 56  # Pixels, for a line that is not typeset yet.
STALE = 0.3  # The opacity of numbers that are out of date.


class DerivationLayout(SheetLayout):
    """Until its own lines are typeset it shows earlier ones faintly, or leaves room for them."""

    def __init__(self, derivation: Derivation, font: QFont, room: int) -> None:
        super().__init__(Sheet(derivation.title, (), ()), font, room)
        self.sheet = self.derivation = derivation
        self.room, self._top = room, self.box.height() - 8
        self.equations: EquationLayout | None = None
        self.formulas: Mapping[str, Formula] = {}
        self.is_stale = True
        self.lit: Mark | None = None
        self._picture: tuple[Theme, float, QPixmap] | None = None
        self._fit(room, GUESSED_LINE * len(derivation.lines))

    def _fit(self, width: float, height: float) -> None:
        self.box.setWidth(max(self.room, ceil(width)))
        self.box.setHeight(self._top + ceil(height) + 12)

    def set_formulas(self, formulas: Mapping[str, Formula]) -> None:
        lines = [*self.derivation.lines, *filter(None, [self.derivation.caption])]
        self.equations = EquationLayout(lines, formulas, self._font, min(self.room, WIDEST_PROSE))
        self.formulas, self.is_stale, self._picture = formulas, False, None
        self._fit(self.equations.width, self.equations.height)

    def follow(self, earlier: "DerivationLayout") -> None:
        """Take over what it has typeset, which is stale unless the lines are the same."""
        is_same = earlier.derivation == self.derivation and bool(earlier.formulas)
        if is_same and (earlier.room, earlier._font) != (self.room, self._font):
            self.set_formulas(earlier.formulas)
        elif earlier.equations:
            self.equations, self._picture = earlier.equations, earlier._picture
            self.formulas, self.is_stale = earlier.formulas if is_same else {}, not is_same
            self._fit(self.equations.width, self.equations.height)

    @property
    def origin(self) -> QPoint:
        """Of the equations."""
        return self.box.topLeft() + QPoint(0, self._top)

    def mark_at(self, at: QPoint) -> Mark | None:
        if self.is_stale or self.equations is None:
            return None
        return self.equations.mark_at(QPointF(at - self.origin))

    def cell_at(self, at: QPoint) -> None:
        return None

    def paint(self, painter: QPainter, theme: Theme, visible: QRect) -> None:
        super().paint(painter, theme, visible)
        if (equations := self.equations) is None:
            painter.setPen(theme.muted)
            painter.drawText(QRectF(self.origin, self.box.bottomRight()), "Typesetting…")
            return
        for placed in equations.terms if self.lit and not self.is_stale else ():
            if placed.term.mark == self.lit:
                box = placed.box.translated(self.origin).adjusted(-2, -2, 2, 2)
                painter.fillRect(box, faded(GLOW, 0.35))
        painter.setOpacity(STALE if self.is_stale else 1)
        painter.drawPixmap(self.origin, self._drawn(equations, theme, painter))
        painter.setOpacity(1)

    def _drawn(self, equations: EquationLayout, theme: Theme, onto: QPainter) -> QPixmap:
        """Kept, since the view is painted in every frame of a drag."""
        ratio = onto.device().devicePixelRatioF()
        if self._picture is None or self._picture[:2] != (theme, ratio):
            picture = QPixmap(self.box.size() * ratio)
            picture.setDevicePixelRatio(ratio)
            picture.fill(Qt.GlobalColor.transparent)
            with QPainter(picture) as painter:
                equations.paint(painter, theme.ink, theme.muted)
            self._picture = theme, ratio, picture
        return self._picture[2]
