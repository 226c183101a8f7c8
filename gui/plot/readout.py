"""The value that a drag is changing, written beside its handle."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from engine.analysis.projection import correlation
from engine.sheets import formatted
from engine.stats.arrays import Floats
from gui.plot.frame import REACH, Frame
from gui.theme import Theme, faded


def coordinates(symbol: str, values: Floats) -> str:
    """Such as "μ = 2.5" or "μ = (2.5, 1)"."""
    words = ", ".join(map(formatted, values.tolist()))
    return f"{symbol} = {words}" if len(values) == 1 else f"{symbol} = ({words})"


def spread(covariance: Floats, tilts: bool = True) -> str:
    """The deviations of one column or two, and their correlation if it can change."""
    words = coordinates("σ", np.sqrt(np.diag(covariance)))
    if tilts and len(covariance) == 2:
        words += f"   ρ = {formatted(round(correlation(covariance), 2))}"
    return words


def draw_readout(painter: QPainter, frame: Frame, at: Floats, words: str, theme: Theme) -> None:
    """Above and to the right, clear of the cursor, unless that is outside the frame."""
    painter.setFont(theme.font())
    metrics, (x, y) = QFontMetricsF(painter.font()), at.tolist()
    width, height = metrics.horizontalAdvance(words) + 12, metrics.height() + 4
    left = x + REACH if x + REACH + width < frame.width else x - REACH - width
    top = y - REACH - height if y > REACH + height else y + 2 * REACH
    left, top = max(min(left, frame.width - width), 0), max(min(top, frame.height - height), 0)
    box = QRectF(left, top, width, height)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(faded(theme.ink, 0.88))
    painter.drawRoundedRect(box, 4, 4)
    painter.setPen(theme.paper)
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, words)
