"""The priors as one bar, whose dividers shift prior between neighbours."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QFrame

from engine.models.model import Model
from engine.project import classes, edits
from engine.project.page import Page
from engine.project.view import NOISE_STYLE
from engine.sheets import formatted
from engine.stats.arrays import Floats
from gui.plot import paint
from gui.plot.frame import Drag, Frame, Grip, nearest
from gui.plot.paint import pen
from gui.plot.plot import Plot
from gui.plot.state import PlotState

ROOMY = 20  # With fewer pixels to a class, handles would hide the colours.
LEAST = 0.01  # A drag stops here, so that the divider can be grabbed again. Zero can be typed.


class PriorsBar(Plot):
    """One bar divided among the classes in proportion to their priors. Noise keeps its share."""

    is_side_chart = True

    def __init__(self, state: PlotState) -> None:
        self._model: Model | None = None
        super().__init__(state, "Priors")
        self.hideAxis("left")
        self.hideAxis("bottom")
        self.plotItem.layout.setContentsMargins(0, 0, 0, 0)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFixedHeight(28)

    def prepare(self) -> None:
        self.show_range((0, 1), (0, 1))
        self._model = self.state.results.available(lambda: self.state.results.draggable)

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if (model := self._model) is None:
            return
        theme, priors = self.theme, model.outcome_priors.tolist()
        edges = (np.cumsum([0, *priors]) * frame.width).tolist()
        colours = self.colours(self.state.scene.styles(model.names))
        colours.append(theme.colour(NOISE_STYLE))
        painter.setFont(theme.font(bold=True))
        for prior, colour, left, right in zip(priors, colours, edges, edges[1:], strict=False):
            painter.fillRect(QRectF(left, 0, right - left, frame.height), colour)
            if right - left > 44 * theme.scale:
                ink = QColor("black" if colour.lightnessF() > 0.5 else "white")
                paint.text(
                    painter, ((left + right) / 2, frame.height / 2), formatted(prior, 2), ink
                )
        for index, x in enumerate(edges[1 : len(model.names)]):
            if self.lit != index and frame.width < ROOMY * len(model.names):
                painter.fillRect(QRectF(round(x), 0, 1, frame.height), theme.paper)
                continue
            half = 4.5 if self.lit == index else 3
            painter.setPen(pen(theme.ink))
            painter.setBrush(theme.accent if self.lit == index else theme.paper)
            painter.drawRoundedRect(QRectF(x - half, 1, 2 * half, frame.height - 2), 2, 2)

    def grips(self) -> list[Grip]:
        model = self._model
        return (
            [self._divider(model, index) for index in range(len(model.names) - 1)] if model else []
        )

    def grip_at(self, pixel: Floats) -> Grip | None:
        return nearest(self.grips(), np.array([pixel[0], self.frame.height / 2]))

    def _divider(self, model: Model, index: int) -> Grip:
        frame, page, priors = self.frame, self.state.page, model.outcome_priors
        both = float(priors[index] + priors[index + 1])

        def drag(motion: Drag) -> Page:
            left, least = (
                float(priors[index] + motion.offset[0] / frame.width),
                min(LEAST, both / 2),
            )
            left = min(max(round(left * 20) / 20 if motion.snap else left, least), both - least)
            shifted = np.concatenate([priors[:index], [left, both - left], priors[index + 2 :]])
            return edits.with_parameters(page, classes.with_priors(model, shifted))

        at = np.array([priors[: index + 1].sum() * frame.width, frame.height / 2])
        hint = f"Drag to shift prior between {model.names[index]} and {model.names[index + 1]}."
        return Grip(index, at, hint, "Shift the priors", drag, cursor=Qt.CursorShape.SplitHCursor)
