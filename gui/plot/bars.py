"""Answers as bars: each feature's chance φ in each class, to drag, with a box to tick."""

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QWheelEvent

from engine.analysis.evidence import Place, bar_title, ranked_bars, with_chance
from engine.models.model import Model
from engine.project import cases, edits
from engine.project.page import Page
from engine.project.scene import NO_ROWS
from engine.sheets import formatted
from engine.stats.arrays import Floats, Ints
from gui.plot import paint
from gui.plot.frame import Drag, Frame, Grip
from gui.plot.items import LEGEND_ROW, LegendEntry
from gui.plot.lighting import light_bar
from gui.plot.paint import pen
from gui.plot.plot import Plot
from gui.plot.state import PlotState
from gui.theme import faded

LABELS = 1.35  # The width of the names, left of zero, where a full bar is 1.
BAR, VALUE = 12.0, 46.0  # Pixels: the height of a bar, and the room for a full one's number.


class Bars(Plot):
    """A scrolling list of features, each with a box to tick and a bar for each class."""

    scrolled = Signal(int)
    listed = Signal(int, int)  # How many bars there are, and how many fit.
    left_width, legend_corner = 0, (1, 1)
    choices = "search", "first"

    def __init__(self, state: PlotState, shows_case: bool = True) -> None:
        self._shows_case = shows_case
        self.search, self.first = "", 0
        self.places: list[Place] = []
        self._model: Model | None = None
        self._order: Ints = np.empty((0, 2), np.intp)  # (bars, 2): a column and a level.
        self._ordered: tuple[object, ...] = ()
        self._ticks: dict[Place, bool] = {}
        super().__init__(state, "Chances of each feature")
        self.hideAxis("left")
        self.set_ticks("bottom", [(value, f"{value:g}") for value in (0, 0.5, 1)])

    @property
    def _row_height(self) -> float:
        classes = len(self._model.gaussians) if self._model else 2
        return (max(classes * BAR, 18) + 8) * self.theme.scale

    def prepare(self) -> None:
        state, self._model, self.places = self.state, None, []
        self.name_axes("Chance φ in each class", "")
        share = min(VALUE * self.theme.scale / self.frame.width, 0.3)
        self.show_range((-LABELS, max((1 + LABELS * share) / (1 - share), 1.35)), (0, 1))
        model = self._model = state.results.displayed
        # Bars keep their places while they are being edited.
        subject = state.opened, self.search, model.features
        editing = state.in_gesture or state.results.is_edited
        if subject != self._ordered[:3] or not (editing or model is self._ordered[3]):
            self._order, self._ordered = ranked_bars(model, self.search), (*subject, model)
        keys = self.legend_entries()
        below = len(keys) * LEGEND_ROW * self.theme.scale + 8 if keys else 0
        room = max(int((self.frame.height - below) // self._row_height), 1)
        self.listed.emit(len(self._order), room)
        end = self.first + room + (not keys)  # A row that is cut off shows that there are more.
        self.places = [(a, b) for a, b in self._order[self.first : end].tolist()]
        if self._shows_case:
            self._ticks = state.results.available(lambda: state.explanation.case.answers) or {}

    def legend_entries(self) -> list[LegendEntry]:
        is_alone = self.theme.is_large or self.state.is_figure  # Else a panel gives the colours.
        styles = self.state.scene.styles(self._model.names)[:12] if self._model and is_alone else ()
        return [LegendEntry(style.name, self.theme.colour(style), style.slot) for style in styles]

    def _bar(self, frame: Frame, row: int, index: int) -> QRectF:
        assert self._model
        (column, level), unit = self.places[row], self.theme.scale
        full = float(frame.scale[0])
        width = full * self._model.discrete[column].phi[index, level]
        top = (row + 0.5) * self._row_height + (index - len(self._model.gaussians) / 2) * BAR * unit
        return QRectF(LABELS * full, top, width, (BAR - 1.5) * unit)

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if (model := self._model) is None:
            return
        theme, unit, zero = self.theme, self.theme.scale, frame.at(0, 0)[0]
        styles = self.state.scene.styles(model.names)
        colours = self.colours(tuple(styles[owner] for owner in model.classes))
        marks = np.linspace(0, 1, 5)
        paint.segments(painter, frame.at(marks, 0), frame.at(marks, 1), pen(faded(theme.rule, 0.7)))
        for row, place in enumerate(self.places):
            middle = (row + 0.5) * self._row_height
            painter.setFont(theme.font(bold=self._ticks.get(place, False)))
            title = bar_title(model, place)
            paint.text(
                painter, (30 * unit, middle), title, theme.ink, (0, 0.5), most=zero - 38 * unit
            )
            if self._shows_case:
                self._draw_box(painter, middle, self._ticks.get(place), self.lit == ("tick", place))
            painter.setFont(theme.font(0.85))
            for index, colour in enumerate(colours):
                bar, lit = self._bar(frame, row, index), self.lit == ("bar", place, index)
                light_bar(painter, self.state, bar, place, index)
                painter.fillRect(bar, faded(colour, 1 if lit else 0.75))
                painter.fillRect(
                    QRectF(bar.right() - 1, bar.top(), 4 if lit else 2, bar.height()), colour
                )
                phi = float(model.discrete[place[0]].phi[index, place[1]])
                value = "≈ 0" if 0 < phi < 1e-6 else formatted(phi)  # EM only nears a bound.
                at = bar.right() + 7, bar.center().y()
                paint.text(painter, at, value, theme.ink if lit else theme.muted, (0, 0.5))
        if not self.places and self.search:
            paint.message(painter, frame.rect, "No feature matches the search.", theme)

    def _draw_box(self, painter: QPainter, middle: float, answer: bool | None, lit: bool) -> None:
        theme, unit = self.theme, self.theme.scale
        painter.setPen(pen(theme.accent if lit or answer else theme.muted, 2 if lit else 1))
        painter.setBrush(theme.accent if answer else theme.paper)
        painter.drawRoundedRect(QRectF(8 * unit, middle - 7 * unit, 14 * unit, 14 * unit), 3, 3)
        centre = np.array([15 * unit, middle])
        if answer:
            tick = centre + unit * np.array([[-4, 0], [-1, 3], [4, -3]])
            paint.lines(painter, [tick], pen(theme.paper, 2 * unit))
        elif answer is not None:
            arms = 3.5 * unit * np.array([[1, 1], [1, -1]])
            paint.segments(painter, centre - arms, centre + arms, pen(theme.ink, 1.5 * unit))

    def grips(self) -> list[Grip]:
        grips, frame = [], self.frame
        if model := self._model:
            for row in range(len(self.places)):
                grips.append(self._tick_grip(model, row))
                grips += [self._bar_grip(model, frame, row, k) for k in range(len(model.gaussians))]
        return grips

    def grip_at(self, pixel: Floats) -> Grip | None:
        row, frame = int(pixel[1] // self._row_height), self.frame
        if self._model is None or row >= len(self.places):
            return None
        if pixel[0] < frame.at(0, 0)[0] - 14:
            return self._tick_grip(self._model, row)
        bars = [
            self._bar_grip(self._model, frame, row, k) for k in range(len(self._model.gaussians))
        ]
        return min(bars, key=lambda grip: float(np.abs(grip.at - pixel) @ [0.02, 1]))

    def _tick_grip(self, model: Model, row: int) -> Grip:
        place, state = self.places[row], self.state

        def tick(_: Drag) -> None:
            ticked = cases.toggle(state.page, model, place, state.explanation.cells)
            if len(state.selection):
                self.rows_selected.emit(NO_ROWS)
            self.propose("Try a case", ticked)

        at = np.array([15.0, (row + 0.5) * self._row_height])
        hint = f"Click to change “{bar_title(model, place)}” in the case being tried."
        return Grip(("tick", place), at, hint, click=tick, cursor=Qt.CursorShape.PointingHandCursor)

    def _bar_grip(self, model: Model, frame: Frame, row: int, index: int) -> Grip:
        place, bar, page = self.places[row], self._bar(frame, row, index), self.state.page

        def drag(motion: Drag) -> Page:
            value = (
                model.discrete[place[0]].phi[index, place[1]] + motion.offset[0] / frame.scale[0]
            )
            value = min(max(round(value * 20) / 20 if motion.snap else value, 0.0), 1.0)
            return edits.with_parameters(page, with_chance(model, place, index, value))

        name = model.component_names[index]
        hint = f"Drag to set the chance of “{bar_title(model, place)}” in {name}."
        at, sideways = np.array([bar.right(), bar.center().y()]), Qt.CursorShape.SizeHorCursor
        return Grip(("bar", place, index), at, hint, "Set a chance", drag, cursor=sideways)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self.state.in_gesture and (turn := event.angleDelta().y()):
            self.scrolled.emit(self.first - (round(turn / 60) or int(np.sign(turn))))
