"""The list of covariance families, each with a small picture."""

from functools import cache

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QStyle, QStyleOptionComboBox, QStylePainter

from engine.stats.families import FAMILIES
from engine.stats.family import Family
from gui.controls import Change, Choice
from gui.plot.ellipse import HELD, RADIUS, Ellipse
from gui.plot.paint import pen
from gui.store import Store
from gui.theme import faded

PICTURE = QSize(36, 18)
SHARPNESS = 3


class FamilyChoice(Choice):
    """Offers the fourteen families, after Automatic (None) if that is allowed."""

    def __init__(self, store: Store, name: str, change: Change, automatic: bool = False) -> None:
        self._families: list[Family | None] = [*[None] * automatic, *FAMILIES]
        super().__init__(store, name, change, {f: _title(f) for f in self._families})
        self._store, self._ink = store, ""
        self.setIconSize(PICTURE)

    def show_family(self, family: Family | None) -> None:
        self.show_value(family)
        if (ink := self._store.theme.ink.name()) != self._ink:
            self._ink = ink
            for index, one in enumerate(self._families):
                self.setItemIcon(index, _picture(one.code, ink) if one else QIcon())

    def paintEvent(self, event: QPaintEvent) -> None:
        """The closed box is narrow, so it shows the longest name that fits."""
        option, control = QStyleOptionComboBox(), QStyle.ComplexControl.CC_ComboBox
        self.initStyleOption(option)
        field = self.style().subControlRect(
            control, option, QStyle.SubControl.SC_ComboBoxEditField, self
        )
        if family := self._families[self.currentIndex()]:
            room, width = field.width() - PICTURE.width() - 4, self.fontMetrics().horizontalAdvance
            fitting = (name for name in (family.label, family.title) if width(name) <= room)
            option.currentText = next(fitting, family.code)
        with (painter := QStylePainter(self)):
            painter.drawComplexControl(control, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)


def _title(family: Family | None) -> str:
    return family.label if family else "Automatic"


@cache
def _picture(code: str, ink: str) -> QIcon:
    """Two ellipses, which differ in all that the family lets them."""
    volume, shape, orientation = list(code)
    sizes = {"E": (5.0, 5.0), "V": (6.0, 3.6)}[volume]
    lengths = {"I": (1.0, 1.0), "E": (1.45, 1.45), "V": (1.12, 1.75)}[shape]
    angles = {"I": (0.0, 0.0), "E": (-0.7, -0.7), "V": (-0.7, 0.8)}[orientation]
    if orientation == "I" and shape == "V":
        lengths = (0.8, 1.55)
    pixmap, colour = QPixmap(PICTURE * SHARPNESS), QColor(ink)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(SHARPNESS, SHARPNESS)
        for x, size, length, angle in zip((9.5, 27.5), sizes, lengths, angles, strict=True):
            deviations = size * np.array([length, 1 / length]) / RADIUS
            ellipse = Ellipse(np.array([x, PICTURE.height() / 2]), angle, deviations)
            ellipse.draw(painter, HELD, pen(colour, 1.1), faded(colour, 0.15))
    return QIcon(pixmap)
