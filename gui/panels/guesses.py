"""The guesses about a table, a line each, with their alternatives."""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.project.guesses import Guess, guesses
from engine.scheduler import attempt
from gui.layout import button, column, empty, holding, label, row
from gui.store import Store

MOST_LINES = 3  # Until the user asks for the rest. Questions are always shown.


class GuessStrip(QWidget):
    """Takes no room when there is nothing to say."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self._lines = store, column(spacing=3)
        self._lines.setContentsMargins(10, 3, 4, 3)
        self._guesses: tuple[Guess, ...] = ()
        self._shown: object = None
        self._opened, self._shows_all = store.opened, False
        self.setLayout(self._lines)
        self.setAccessibleName("Guesses")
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
        if not outcome.is_pending:  # Until then the old lines hold the results still.
            self._guesses = outcome.value or ()
        self.setVisible(bool(self._guesses))
        if (shown := ([g.text for g in self._guesses], self._shows_all)) != self._shown:
            self._shown = shown
            self._fill()

    def _fill(self) -> None:
        empty(self._lines)
        first = [i for i, g in enumerate(self._guesses) if i < MOST_LINES or g.is_question]
        others = len(self._guesses) - len(first)
        places = range(len(self._guesses)) if self._shows_all else first
        for place in places:
            guess = self._guesses[place]
            answers = (
                button(answer, "", partial(self._answer, place, answer), "link")
                for answer in guess.answers
            )
            line = row(*answers)
            line.insertWidget(0, label(guess.text, "strong" * guess.is_question, wrap=True), 1)
            self._lines.addWidget(holding(line))
        if others:
            text = "Fewer ▴" if self._shows_all else f"{others} more ▾"
            more = button(text, "Show or hide the other guesses", self._fold, "link")
            self._lines.addWidget(holding(row(None, more)))

    def _answer(self, place: int, answer: str) -> None:
        self._store.edit(answer, partial(self._guesses[place].answered, answer))

    def _fold(self) -> None:
        self._shows_all = not self._shows_all
        self._refresh()
