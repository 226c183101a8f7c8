"""From the prior, through each feature's evidence, to the posterior of one case."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF, QPainter

from engine.analysis.evidence import Waterfall, waterfall
from engine.models.model import Model
from engine.project.clusters import part_name
from engine.sheets import formatted
from gui.plot import paint
from gui.plot.axes import BasePlot
from gui.plot.frame import Frame
from gui.plot.paint import DASHED, pen
from gui.plot.state import PlotState
from gui.theme import faded

ROW = 19.0  # Pixels.
LABELS = 0.5  # The share of the width that the names take.


def _name(model: Model, component: int) -> str:
    """Evidence adds up only between components, whose odds are not those of their clusters."""
    name, part = model.names[model.classes[component]], part_name(model, component)
    return f"{name} ({part})" if part else name


class WaterfallPlot(BasePlot):
    """A bar for each feature's share of the log odds, each starting where the last one ended."""

    left_width = 0

    def __init__(self, state: PlotState) -> None:
        self.steps: Waterfall | None = None
        self._ends = 0.0, 1.0
        super().__init__(state, "Evidence for the case")
        self.hideAxis("left")

    def prepare(self) -> None:
        self.steps, state = None, self.state
        state.results.require_answers()
        if (model := state.results.available(lambda: state.results.model)) is None:
            return
        room = max(int(self.frame.height / (ROW * self.theme.scale)) - 2, 2)
        steps = self.steps = waterfall(model, state.explanation.case, room)
        favoured, rival = (_name(model, index) for index in steps.classes)
        title = f"Log odds of {favoured} against {rival}"
        if QFontMetricsF(self.theme.font(1.05)).horizontalAdvance(title) > self.frame.width:
            title = f"Log odds of {favoured}\nagainst {rival}"
        self.name_axes(title, "")
        if not state.in_gesture or state.is_figure:  # In a film, a cut bar would mislead.
            finite = steps.totals[np.isfinite(steps.totals)]
            low, high = min(finite.min(initial=0), -1.0), max(finite.max(initial=0), 1.0)
            low, high = self._ends = low - (high - low) * 0.06, high + (high - low) * 0.06
            self.show_range((low - (high - low) * LABELS / (1 - LABELS), high), (0, 1))
            step = float(self.frame.round_step(32 * self.theme.scale)[0])
            ticks = np.arange(np.ceil(low / step), high / step) * step
            self.set_ticks("bottom", [(tick, formatted(tick)) for tick in ticks.tolist()])

    def draw(self, painter: QPainter, frame: Frame) -> None:
        # By hand: the bars move in every frame of a drag, to which BarGraphItem adds 0.5 ms.
        if (steps := self.steps) is None:
            return
        theme, height = self.theme, ROW * self.theme.scale
        model = self.state.results.model
        styles = self.state.scene.styles(model.names)
        towards, against = (theme.colour(styles[model.classes[index]]) for index in steps.classes)
        paint.lines(painter, [frame.at(0, np.array(frame.y))], pen(theme.muted, 1, DASHED))
        rows, at = [], 0.0
        for title, change in zip(steps.titles, steps.changes.tolist(), strict=True):
            rows.append((title, change, at, at + change))
            at += change if np.isfinite(change) else 0  # Each veto runs off from the last sum.
        rows.append(("Posterior", float(steps.totals[-1]), 0, float(steps.totals[-1])))
        edge = frame.width * LABELS - 4
        spans = frame.at(np.nan_to_num([row[2:] for row in rows]).clip(*self._ends), 0)[..., 0]
        for number, (title, change, *_) in enumerate(rows):
            start, end = spans[number].tolist()
            middle, is_total = (number + 0.5) * height, number in (0, len(rows) - 1)
            painter.setFont(theme.font(0.95, bold=is_total))
            paint.text(
                painter, (4, middle), title, theme.ink, (0, 0.5), most=edge - 44 * theme.scale
            )
            painter.setFont(theme.font(0.85))
            vetoes = not is_total and not np.isfinite(change)
            words = "veto" if vetoes else ("+" if change > 0 else "") + formatted(change, 3)
            paint.text(
                painter, (edge, middle), words, theme.warning if vetoes else theme.muted, (1, 0.5)
            )
            bar = QRectF(
                min(start, end), middle - height * 0.33, max(abs(end - start), 1), height * 0.66
            )
            painter.fillRect(bar, faded(towards if change > 0 else against, 1 if is_total else 0.7))
