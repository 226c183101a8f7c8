"""The parameter panel: what the handles hold, as numbers."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction

from engine.messages import InputError
from engine.project import classes
from engine.scheduler import Pending
from gui.binding import bound
from gui.layout import SidePanel, action_button, column, holding, label, row, set_role
from gui.observer import StoreObserver, is_worth_refreshing
from gui.panels.card import Card
from gui.panels.priors import PriorsBar
from gui.store import Store

MOST_UNFOLDED = 5  # With more components, each card is one line until it is unfolded.


class Parameters(SidePanel):
    """The priors bar, and a card for each component, class by class."""

    def __init__(self, store: Store, actions: Mapping[str, QAction]) -> None:
        super().__init__("Parameters", 288)
        self._store, self._opened = store, store.opened
        self._unfolded: set[int] = set()  # The places of the cards that the user has opened.
        self.cards: list[Card] = []
        self.standing, self.figures = label(role="strong"), label(role="muted")
        self.figures.setAlignment(Qt.AlignmentFlag.AlignTop)
        # A fixed size: otherwise each new figure would lay the whole panel out again.
        self.figures.setFixedSize(320, 2 * self.fontMetrics().lineSpacing() + 2)
        self.priors = bound(store, PriorsBar)
        self._add = action_button(actions["add class"])
        self._cards = column(spacing=2)
        self._body = holding(column(self.priors, self._cards, row(self._add, None)))
        content = column(self.figures, self._body, None, spacing=2)
        content.setContentsMargins(8, 0, 8, 8)
        self.fill(content)
        StoreObserver(store, self, self._refresh)

    def _refresh(self) -> None:
        store, available = self._store, self._store.results.available
        try:
            standing, figures = store.assessment.standing()
        except (Pending, InputError) as problem:
            standing, figures = "Updating…" if isinstance(problem, Pending) else "No fit", ""
        if store.conceals and not store.page.is_drawn:
            standing, figures = "Given" if available(lambda: store.results.model) else "Hidden", ""
        self.standing.setText(standing)
        set_role(self.standing, "warning" if standing == "Edited" else "strong")
        self.figures.setText(figures)
        model = available(lambda: store.results.draggable)
        self._body.setVisible(model is not None)
        if model is None:
            return
        drawn = available(lambda: store.scene.draggable)
        self._make_cards(len(model.gaussians), drawn.gaussians.dimension if drawn else 0)
        for card, component in zip(self.cards, model.classes.argsort(kind="stable"), strict=True):
            if not store.in_gesture or is_worth_refreshing(store, card):
                card.show_component(model, drawn, int(component))
        if not store.in_gesture:
            axes = store.scene.projection if drawn and not store.page.is_drawn else None
            for place, card in enumerate(self.cards):  # Once, unless cards are opened one by one.
                card.name_coordinates(axes if card.fold or not place else None)
            self.priors.setVisible(len(model.outcomes) > 1)
            self._add.setVisible(classes.are_free(store.page, model))

    def _make_cards(self, count: int, dimension: int) -> None:
        if self._opened != self._store.opened:
            self._opened, self._unfolded = self._store.opened, set()
        folds = count > MOST_UNFOLDED and dimension > 0
        old, self.cards = dict(enumerate(self.cards)), []
        for place in range(count):
            size = 0 if folds and place not in self._unfolded else dimension
            if place in old and (len(old[place].means), bool(old[place].fold)) == (size, folds):
                self.cards.append(old.pop(place))
                continue
            if place in old:
                self._discard(old.pop(place))
            card = Card(self._store, size, partial(self._toggle, place) if folds else None)
            self.cards.append(card)
            self._cards.insertWidget(place, card)
        for card in old.values():
            self._discard(card)

    def _discard(self, card: Card) -> None:
        self._cards.removeWidget(card)
        card.hide()
        card.deleteLater()

    def _toggle(self, place: int) -> None:
        self._unfolded ^= {place}
        self._refresh()
        if fold := self.cards[place].fold:
            fold.setFocus()
