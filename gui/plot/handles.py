"""How handles look, and the named items that stand at the means."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QGraphicsItem, QGraphicsObject

from engine.project.view import Style
from engine.stats.arrays import Floats
from gui.plot import paint
from gui.plot.frame import REACH
from gui.plot.haste import is_hasty
from gui.theme import Theme, faded


def draw_handle(
    painter: QPainter, at: Floats, colour: QColor, theme: Theme, lit: bool, large: bool = False
) -> None:
    """A large handle is filled, and a small one hollow until it is lit."""
    if not is_hasty():
        _draw_handle(painter, at, colour, theme, lit, large)
        return
    ratio = painter.device().devicePixelRatioF()
    sprite, half = _sprite(colour.rgba(), theme, lit, large, ratio)
    x, y = (round((place - half) * ratio) / ratio for place in at.tolist())
    painter.drawPixmap(QPointF(x, y), sprite)


@lru_cache(maxsize=256)
def _sprite(colour: int, theme: Theme, lit: bool, large: bool, ratio: float) -> tuple[QPixmap, int]:
    half = math.ceil(
        max(REACH * lit, 9 * theme.scale if large else 4 * theme.scale) + 2 * theme.scale
    )
    ink, middle = QColor.fromRgba(colour), np.full(2, float(half))
    return paint.sprite(
        half, ratio, lambda on: _draw_handle(on, middle, ink, theme, lit, large)
    ), half


def _draw_handle(
    painter: QPainter, at: Floats, colour: QColor, theme: Theme, lit: bool, large: bool
) -> None:
    unit = theme.scale
    if lit:
        paint.dot(painter, at, REACH + 2 * unit, faded(colour, 0.3))
    fill, rim = (colour, theme.paper) if large or lit else (theme.paper, colour)
    paint.dot(painter, at, (9 if large else 4) * unit, fill, paint.pen(rim, 1.6 * unit))
    if large:
        arms = 4.5 * unit * np.eye(2)
        paint.segments(painter, at - arms, at + arms, paint.pen(theme.paper, 1.8 * unit))


def draw_marked_mean(
    painter: QPainter, at: Floats, style: Style, theme: Theme, radius: float
) -> None:
    """In print, and among so many classes that colours repeat, a mean takes its class's marker."""
    is_pale = theme.singled_out not in (None, style.name)
    painter.setPen(_rim(theme, is_pale))
    painter.setBrush(theme.colour(style))
    painter.drawPath(paint.marker(style.slot, radius * theme.scale).translated(*at.tolist()))


@lru_cache(maxsize=8)
def _rim(theme: Theme, is_pale: bool) -> QPen:
    return paint.pen(theme.pale(theme.ink) if is_pale else theme.ink, theme.scale)


class MeanHandle(QGraphicsObject):
    """Named "mean:<class>" and placed at the mean, so that a script can find where to drag.

    The plot itself draws the handle and follows the pointer.
    """

    def __init__(self) -> None:
        super().__init__()
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIgnoresTransformations)

    def boundingRect(self) -> QRectF:
        return QRectF(-REACH, -REACH, 2 * REACH, 2 * REACH)

    def paint(self, *_: Any) -> None:
        pass
