"""Quicker strokes for the frames of a moving drag.

Qt takes twenty times as long over a wide antialiased line as over a hairline.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPen

WIDEST_NIB = 4.5  # Pixels. A wider ring of hairlines would be hollow.
_IS_HASTY = ContextVar("is_hasty", default=False)


@contextmanager
def hasty(is_on: bool) -> Iterator[None]:
    token = _IS_HASTY.set(is_on)
    try:
        yield
    finally:
        _IS_HASTY.reset(token)


def is_hasty() -> bool:
    return _IS_HASTY.get()


def stroke_with(painter: QPainter, stroke: QPen, draw: Callable[[], object]) -> None:
    """Call `draw`, which draws long lines with the painter's pen, for the look of `stroke`."""
    painter.setPen(stroke)
    smooth = QPainter.RenderHint.Antialiasing
    if not (is_hasty() and painter.testRenderHint(smooth)):
        draw()
        return
    ratio = painter.device().devicePixelRatioF()
    width = stroke.widthF() * ratio
    if ratio >= 2 and width >= 2:  # The steps of such fine pixels cannot be seen in motion.
        painter.setRenderHint(smooth, False)
        draw()
        painter.setRenderHint(smooth)
    elif 1 < width <= WIDEST_NIB and stroke.color().alpha() == 255:
        painter.save()
        painter.setPen(_hairline(stroke, width))
        for x, y in _nib(width):
            painter.translate(x / ratio, y / ratio)
            draw()
        painter.restore()
    else:
        draw()


def _hairline(stroke: QPen, width: float) -> QPen:
    line = QPen(stroke)
    line.setWidth(0)
    if stroke.style() != Qt.PenStyle.SolidLine:  # The nib lengthens each dash.
        lengths = enumerate(stroke.dashPattern())
        line.setDashPattern([max(n * width - (-1) ** i * (width - 1), 1) for i, n in lengths])
    return line


@cache
def _nib(width: float) -> list[tuple[float, float]]:
    """The steps round a ring of hairlines that together look this wide."""
    count = 2 if width < 1.4 else 3 if width < 2.2 else 7
    radius = max(width - 1.3, 0.1) / 2 / math.cos(math.pi / max(count, 3)) ** 0.5
    turns = [2 * math.pi * (index + 0.125) / count for index in range(count)]
    ring = [(radius * math.cos(turn), radius * math.sin(turn)) for turn in turns]
    return [(x - a, y - b) for (a, b), (x, y) in zip([(0.0, 0.0), *ring], ring, strict=False)]
