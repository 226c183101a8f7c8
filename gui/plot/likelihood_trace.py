"""The log-likelihood during EM, with its lower bound as a staircase beneath it."""

import numpy as np
from PySide6.QtGui import QPainter

from engine.models.timeline import Step
from gui.plot import paint
from gui.plot.axes import BasePlot
from gui.plot.frame import Frame
from gui.plot.items import LegendEntry
from gui.plot.paint import pen
from gui.plot.state import PlotState


class LikelihoodTrace(BasePlot):
    """The log-likelihood and its bound at each iteration so far."""

    is_side_chart = True
    left_width, legend_corner = 62, (1, 1)

    def __init__(self, state: PlotState) -> None:
        self.steps: list[Step] = []
        super().__init__(state, "The whole run of EM")

    def prepare(self) -> None:
        run, results = self.state.page.stepping, self.state.results
        timeline = results.available(lambda: results.timeline)
        self.steps = timeline.steps[: run.step + 1] if run and timeline else []
        if not self.steps:
            return
        self.name_axes("", "Log-likelihood" if self.state.is_figure else "Whole run")
        latest = self.steps[-1].iteration
        low, high = self.steps[0].log_likelihood, self.steps[-1].log_likelihood
        margin = max(0.15 * (high - low), 1e-9 * abs(low)) if high > low else 1
        span = max(latest, 5)
        self.show_range((-0.15 * span, 1.12 * span), (low - margin, high + margin))
        step = max(float(self.frame.round_step(50)[0]), 1)
        ticks = np.arange(0, span + 0.5, step).tolist()
        self.set_ticks("bottom", [(tick, f"θ({tick:.0f})") for tick in ticks])

    def legend_entries(self) -> list[LegendEntry]:
        lines = {"Log-likelihood": self.theme.accent, "Lower bound": self.theme.warning}
        # On screen, the plot above it has the same two lines.
        return [LegendEntry(*line) for line in lines.items() if self.state.is_figure]

    def draw(self, painter: QPainter, frame: Frame) -> None:
        # By hand: every step moves every point, and pyqtgraph's items add 1.5 ms to that frame.
        theme, unit = self.theme, self.theme.scale
        reached = [(step.iteration, step.log_likelihood) for step in self.steps[::2]]
        # An E-step rises on the spot to the likelihood; an M-step goes on, below it.
        bounds = [(step.iteration, step.bound) for step in self.steps if step.bound is not None]
        likelihoods, corners = (
            frame.pixels(np.array(points, float).reshape(-1, 2)) for points in (reached, bounds)
        )
        paint.lines(painter, [corners], pen(theme.warning, 1.5 * unit))
        paint.lines(painter, [likelihoods], pen(theme.accent, 1.8 * unit))
        for at in likelihoods if len(likelihoods) < 25 else likelihoods[-1:]:
            paint.dot(painter, at, 3 * unit, theme.accent)
        for at in corners[-1:]:
            paint.dot(painter, at, 5 * unit, None, pen(theme.warning, 2 * unit))
