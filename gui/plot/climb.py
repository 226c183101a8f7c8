"""The log-likelihood during EM, with its lower bound as a staircase beneath it."""

import numpy as np
from PySide6.QtGui import QPainter

from engine.messages import InputError
from engine.models.timeline import Step
from gui.plot import paint
from gui.plot.axes import Axes
from gui.plot.frame import Frame
from gui.plot.paint import Key, pen
from gui.store import Store


class Climb(Axes):
    left_width = 74

    def __init__(self, store: Store) -> None:
        self.steps: list[Step] = []
        super().__init__(store, "Log-likelihood and lower bound")

    def prepare(self) -> None:
        self.steps, run = [], self.store.document.run
        self.name_axes("", "Log-likelihood")
        if run is None:
            self.show_range((0, 5), (-1, 0))
            raise InputError("Choose a start, then step or play.")
        self.steps = self.store.results.timeline.steps[: run.step + 1]
        if self.steps:
            low, high = self.steps[0].log_likelihood, self.steps[-1].log_likelihood
            margin = max(0.12 * (high - low), 1e-5 * abs(low), 1e-3) if high > low else 1
            last = max(self.steps[-1].iteration * 1.05, 5.2)
            self.show_range((-0.02 * last, last), (low - margin, high + margin))
            step = max(float(self.frame.round_step(45)[0]), 1)
            ticks = np.arange(0, last, step).tolist()
            self.getAxis("bottom").setTicks([[(tick, f"θ({tick:.0f})") for tick in ticks]])

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if not self.steps:
            return
        theme, unit = self.theme, self.theme.scale
        likelihoods = frame.pixels(
            np.array([[s.iteration, s.log_likelihood] for s in self.steps[::2]])
        )
        # An E-step rises on the spot to the likelihood; an M-step goes on, below it.
        corners = [(step.iteration, step.bound) for step in self.steps[1:]]
        if len(corners) > 1:
            paint.lines(
                painter, [frame.pixels(np.array(corners, float))], pen(theme.warning, 1.5 * unit)
            )
        paint.lines(painter, [likelihoods], pen(theme.accent, 2 * unit))
        for at in likelihoods if len(likelihoods) < 40 else likelihoods[-1:]:
            paint.dot(painter, at, 3 * unit, theme.accent)
        if corners:
            at = frame.pixels(np.array(corners[-1], float))
            paint.dot(painter, at, 5 * unit, None, pen(theme.warning, 2 * unit))
        painter.translate(0, max(frame.height - 44 * unit, 0))
        keys = [Key("Log-likelihood", theme.accent), Key("Lower bound", theme.warning)]
        paint.legend(painter, keys, theme, right=frame.width)
