"""Sheets and typeset working in one scrolling view. Pointing at a term lights it on the canvas."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice, takewhile

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QHideEvent, QMouseEvent, QResizeEvent

from engine.derivations import Derivation, Mark
from engine.messages import InputError
from engine.scheduler import Pending
from engine.sheets import Sheet
from gui.equations import formulas_of
from gui.maths import Formula
from gui.panels.derivation_layout import DerivationLayout
from gui.panels.sheet_layout import SheetLayout
from gui.panels.sheets import SheetView
from gui.store import Store

REST_MS = 200  # In a gesture, typesetting starts once the pointer has been still this long.
AHEAD = 400  # Pixels beyond the view that are typeset too.
TASK = "typesetting"


class WorkingView(SheetView):
    """The tables at the top follow a drag. The rest fades, and is typeset again at rest."""

    def __init__(self, store: Store, name: str, ask: Callable[[], Iterable[Sheet]]) -> None:
        self._known: dict[str, DerivationLayout] = {}  # By title.
        self._asked: Derivation | None = None
        super().__init__(store, name, ask)
        self._rest = QTimer(self, singleShot=True, interval=REST_MS)
        self._rest.timeout.connect(self._catch_up)
        self.viewport().setMouseTracking(True)
        self.verticalScrollBar().valueChanged.connect(self._on_scroll)
        store.turned.connect(self._forget)

    @property
    def derivations(self) -> list[DerivationLayout]:
        return [placed for placed in self._placed if isinstance(placed, DerivationLayout)]

    def _forget(self) -> None:
        self._known, self._store.pointed = {}, None

    def _refresh(self) -> None:
        if self._store.in_gesture and self.derivations:
            self._follow_gesture()
        else:
            self._catch_up()

    def _follow_gesture(self) -> None:
        self._store.worker.cancel(TASK)
        self._asked = None
        self._rest.start()
        leading = list(takewhile(lambda p: not isinstance(p, DerivationLayout), self._placed))
        rest, bottom = (
            self._placed[len(leading) :],
            max((p.box.bottom() for p in leading), default=0),
        )
        for layout in self.derivations:
            layout.is_stale = True
        try:
            fresh = list(islice(self._ask(), len(leading)))
        except (Pending, InputError):
            fresh = []
        if fresh and not any(isinstance(sheet, Derivation) for sheet in fresh):
            self._placed = []
            for sheet in fresh:
                self._place(sheet)
            self.sheets = [*fresh, *self.sheets[len(fresh) :]]
            shift = self._bottom - bottom
            for placed in rest:
                placed.box.translate(0, shift)
            self._placed += rest
        self.viewport().update()

    def _catch_up(self) -> None:
        if not self.isVisible():
            return
        self._rest.stop()
        before = self.sheets
        super()._refresh()
        self._known = {
            layout.derivation.title: layout for layout in self.derivations
        } or self._known
        if self.sheets != before and not self.problem:
            self._store.pointed = None  # It may be of a class or a row that has gone.
        self._typeset_next()

    def _lay_out(self, sheet: Sheet, room: int, least: Sequence[int]) -> SheetLayout:
        if not isinstance(sheet, Derivation):
            return super()._lay_out(sheet, room, least)
        layout = DerivationLayout(sheet, self.font(), room)
        if earlier := self._known.get(sheet.title):
            layout.follow(earlier)
        layout.lit, self._known[sheet.title] = self._store.pointed, layout
        return layout

    def _typeset_next(self) -> None:
        """One derivation at a time, of those in view or near it."""
        if self._rest.isActive() or not self.isVisible():
            return
        near = self.viewport().rect().translated(self._scroll).adjusted(0, 0, 0, AHEAD)
        waiting = (p.derivation for p in self.derivations if p.is_stale and p.box.intersects(near))
        wanted, worker = next(waiting, None), self._store.worker
        if wanted and (wanted != self._asked or TASK not in worker.tasks):
            self._asked = wanted
            self._store.run("", partial(formulas_of, [wanted]), partial(self._show, wanted), TASK)

    def _show(self, derivation: Derivation, formulas: dict[str, Formula]) -> None:
        for layout in self.derivations:
            if layout.derivation is derivation or layout.derivation == derivation:
                height = layout.box.height()
                layout.set_formulas(formulas)
                for below in self._placed[self._placed.index(layout) + 1 :]:
                    below.box.translate(0, layout.box.height() - height)
        if not self._store.in_gesture:
            self._fit_scroll_bars()
        self.viewport().update()
        self._typeset_next()

    def _on_scroll(self) -> None:
        self._point(None)
        self._typeset_next()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._typeset_next()

    def _point(self, mark: Mark | None) -> None:
        if mark != self._store.pointed:
            self._store.pointed = mark
            self._store.refresh()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        under = self._under(at)
        self._point(
            under.mark_at(at + self._scroll) if isinstance(under, DerivationLayout) else None
        )

    def leaveEvent(self, event: QEvent) -> None:
        self._point(None)

    def hideEvent(self, event: QHideEvent) -> None:
        self._store.pointed = None
