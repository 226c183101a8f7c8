"""The guesses about a table, a line each, with their alternatives."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from engine.project.guesses import Guess, guesses
from engine.scheduler import attempt
from gui.layout import as_tip, button, column, holding, row
from gui.store import Store

MOST_LINES = 3  # Until the user asks for the rest. Questions are always shown.


class GuessStrip(QWidget):
    """Takes no room when there is nothing to say."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self._lines = store, column(spacing=0)
        self._lines.setContentsMargins(8, 1, 4, 1)
        self._guesses: tuple[Guess, ...] = ()
        self._shown: object = None
        self._opened, self._shows_all = store.opened, False
        self.setLayout(self._lines)
        self.setAccessibleName("Guesses")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.hide()
        store.changed.connect(self._refresh)

    def _refresh(self) -> None:
        store = self._store
        if store.in_gesture:
            return
        if self._opened != store.opened:
            self._opened, self._shows_all, self._guesses = store.opened, False, ()
        outcome = attempt(lambda: guesses(store.results))
        self.setEnabled(not outcome.is_pending)
        if not outcome.is_pending:  # Until then the old lines hold the canvas still.
            self._guesses = outcome.value or ()
        self.setVisible(bool(self._guesses) and not store.theme.is_large)
        if (shown := ([g.text for g in self._guesses], self._shows_all)) != self._shown:
            self._shown = shown
            self._fill()

    def _fill(self) -> None:
        while (item := self._lines.takeAt(0)) and (old := item.widget()):
            old.hide()
            old.deleteLater()
        first = [i for i, g in enumerate(self._guesses) if i < MOST_LINES or g.is_question]
        others = len(self._guesses) - len(first)
        places = range(len(self._guesses)) if self._shows_all else first
        for place in places:
            guess = self._guesses[place]
            answers = (
                button(answer, "", partial(self._answer, place, answer), "link")
                for answer in guess.answers
            )
            line = row(Sentence(guess.text, guess.is_question), *answers, None)
            if others and place == places[-1]:
                text = "Fewer ▴" if self._shows_all else f"{others} more ▾"
                line.addWidget(button(text, "Show or hide the other guesses", self._fold, "link"))
            self._lines.addWidget(holding(line))

    def _answer(self, place: int, answer: str) -> None:
        self._store.edit(answer, partial(self._guesses[place].answered, answer))

    def _fold(self) -> None:
        self._shows_all = not self._shows_all
        self._refresh()


class Sentence(QLabel):
    """Plain text that is cut short in a narrow window, so that its buttons stay in reach."""

    def __init__(self, text: str, bold: bool) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        font = self.font()
        font.setBold(bold)
        self.setFont(font)
        self.setToolTip(as_tip(text))
        self.setMinimumWidth(40)

    def paintEvent(self, event: QPaintEvent) -> None:
        cut = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideMiddle, self.width() + 1
        )
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, cut)
