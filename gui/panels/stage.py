"""Beside the canvas of a presented page: the controls and the section that it names."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QBoxLayout, QLabel, QLineEdit, QSizePolicy, QWidget

from engine.kinds import KINDS
from engine.project import edits
from engine.project.page import Page
from engine.project.presenting import controls_of, narrowed, section_of
from engine.project.sections import RESULTS
from gui.binding import bound
from gui.controls import NumberField, Slider
from gui.layout import SidePanel, action_button, column, holding, label, row
from gui.panels.curtain import Curtain
from gui.panels.data import DataPanel
from gui.panels.em import Em
from gui.panels.form import Form
from gui.panels.guesses import GuessStrip
from gui.panels.options import Options
from gui.panels.parameters import Parameters
from gui.panels.priors import PriorsBar
from gui.panels.results import body_of
from gui.panels.section import ChartView, SectionView
from gui.panels.sheets import SheetView
from gui.panels.working import Working
from gui.plot.axes import BasePlot
from gui.store import Store

Actions = Mapping[str, QAction]
WIDTHS = (
    330,
    420,
)  # For a few controls, and for the model buttons or a section, before the theme's scale.
LOWEST = 170  # Of a section. With more controls than leave it that, the stage scrolls.
MOST_IN_STRIP, UNBOUNDED = 2, 2**24 - 1
WIDEST = 0.58  # Of the window, for a table that would be cut off.


class Threshold(Form):
    """The posterior above which the positive class is predicted."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.number = NumberField(store, "the threshold", edits.with_threshold)
        self.number.setFixedWidth(56)
        self.slider = Slider(
            store, "the threshold", lambda page, at: edits.with_threshold(page, (at + 1) / 100), 98
        )
        self.add("Threshold", row(self.number, self.slider), self._has_two_classes)

    @property
    def _classes(self) -> tuple[str, ...]:
        results = self.store.results
        return results.available(lambda: results.data.classes) or ()

    def _has_two_classes(self, _: Page) -> bool:
        return len(self._classes) == 2

    def show_values(self, page: Page) -> None:
        self.slider.show_position(round(100 * page.settings.decision.cut(self._classes)) - 1)

    def show_live_values(self, page: Page) -> None:
        self.number.show_number(page.settings.decision.cut(self._classes))


class _Filling(QWidget):
    """Gives a section the height that is left, whatever its plots would like."""

    def __init__(self, part: QWidget, scale: float) -> None:
        super().__init__()
        self.setLayout(column(part))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.setMinimumHeight(round(LOWEST * scale))

    def hasHeightForWidth(self) -> bool:
        return False


def _parameters(store: Store, actions: Actions) -> QWidget:
    cards = Parameters(store, actions)
    if inside := cards.widget():
        inside.setProperty("role", "paper")
    return _Filling(cards, store.theme.scale)


def _models(_: Store, actions: Actions) -> QWidget:
    line = row(*(action_button(actions[kind]) for kind in KINDS), None, spacing=3)
    line.setContentsMargins(8, 2, 0, 2)
    return holding(line)


def _option(key: str, store: Store, _: Actions) -> QWidget:
    options = Options(store)
    options.more.setChecked(True)
    return options.only(key)


def _priors(store: Store, _: Actions) -> QWidget:
    line = row(label("Priors π"), bound(store, PriorsBar), spacing=8)
    line.setContentsMargins(8, 2, 8, 4)
    return holding(line)


_OPTIONS = "divisor", "unlabelled", "smoothing", "shrinkage", "components", "noise", "merge"
# How each of `CONTROLS` is made. The others are in the banner or the canvas, and ask `Store.shows`.
MAKERS: dict[str, Callable[[Store, Actions], QWidget]] = {
    "models": _models,
    "priors": _priors,
    "sample": lambda store, actions: DataPanel(store, actions).only("sample"),
    "truth": lambda store, actions: DataPanel(store, actions).only("truth"),
    **{key: partial(_option, key) for key in _OPTIONS},
    "threshold": lambda store, _: Threshold(store),
    "guesses": lambda store, _: GuessStrip(store),
    "parameters": _parameters,
}


class Stage(SidePanel):
    """Makes its parts when a page first needs them, and takes no room if there are none."""

    lies_flat = Signal(bool)  # As a strip under the canvas, which a control or two can share.

    def __init__(self, store: Store, actions: Actions) -> None:
        super().__init__("Controls of the page", 0)
        self._store, self._actions = store, actions
        self.controls: dict[str, QWidget] = {}
        self.section: QWidget | None = None
        self._named: object = None
        self._scale, self._is_strip = 1.0, False
        self._extra = 0  # Width for the tables of this page.
        self._laid_out = QTimer(self, singleShot=True, interval=30)
        self._laid_out.timeout.connect(self._make_room)
        self._column = column(None, margin=4, spacing=2)
        self.fill(self._column)
        if inside := self.widget():
            inside.setProperty("role", "paper")
            inside.installEventFilter(self)
        self.hide()
        store.changed.connect(self._refresh)

    def _refresh(self) -> None:
        store, page, scale = self._store, self._store.page, self._store.theme.scale
        if store.in_gesture or scale == self._scale == 1:
            return
        keys = [key for key in controls_of(page) if key in MAKERS and scale > 1]
        if "parameters" in keys:  # The cards have a bar of their own.
            keys = [key for key in keys if key != "priors"]
        title = section_of(store.explanation, store.tab) if scale > 1 else ""
        named = (title, page.slide.part, store.conceals, store.opened, scale) if scale > 1 else None
        if named != self._named or keys != list(self.controls):
            self._arrange(keys, title, named)
        is_wide = bool(title) or "models" in keys or "parameters" in keys
        width = round(scale * WIDTHS[is_wide]) + self._extra
        self.setMaximumWidth(UNBOUNDED if self._is_strip else width)
        self.setVisible(bool(self.controls or self.section))
        self._laid_out.start()

    def _make_room(self) -> None:
        views = (view for view in self.findChildren(SheetView) if view.isVisible())
        cut = max((view.horizontalScrollBar().maximum() for view in views), default=0)
        more = min(cut + 10, round(WIDEST * self.window().width()) - self.width())
        if cut and more > 0 and not self._store.in_gesture:
            self._extra += more
            self.setMaximumWidth(self.maximumWidth() + more)

    def _arrange(self, keys: list[str], title: str, named: object) -> None:
        """Controls that stay are kept, as one of them may be in the middle of its click."""
        store, scale = self._store, self._store.theme.scale
        for key in list(self.controls):
            if key not in keys or scale != self._scale:
                _discard(self.controls.pop(key))
        self.controls = {
            key: self.controls.get(key) or MAKERS[key](store, self._actions) for key in keys
        }
        if named != self._named:
            if self.section:
                _discard(self.section)
            body = self._section(title) if named else None
            self.section, self._extra = _Filling(body, scale) if body else None, 0
        self._named, self._scale = named, scale
        while self._column.takeAt(0):
            pass
        parts = (*self.controls.values(), *filter(None, [self.section]))
        fills = [isinstance(part, _Filling) for part in parts]
        is_strip = self._is_strip = len(parts) <= MOST_IN_STRIP and not any(fills)
        ways = QBoxLayout.Direction
        self._column.setDirection(ways.LeftToRight if is_strip else ways.TopToBottom)
        for part, share in zip(parts, fills, strict=True):
            self._column.addWidget(part, share or is_strip)
        self._column.addStretch(MOST_IN_STRIP - len(parts) if is_strip else 0)
        self.lies_flat.emit(is_strip)
        self._enlarge()
        QTimer.singleShot(0, self, store.refresh)  # For the parts that have just been made.

    def _section(self, title: str) -> QWidget | None:
        store, part = self._store, self._store.page.slide.part
        if store.conceals:
            return Curtain(store)
        if title in ("Working", "EM"):
            return Working(store) if title == "Working" else Em(store)
        if (section := next((one for one in RESULTS if one.title == title), None)) is None:
            return None
        panel = SidePanel(title, 0)
        if part:
            panel.fill(column(SectionView(store, narrowed(section, part)), None))
        else:
            heading = label(title, "heading")
            heading.setContentsMargins(10, 4, 0, 0)
            panel.fill(column(heading, body_of(store, self._actions, section), None, spacing=2))
        if inside := panel.widget():
            inside.setProperty("role", "paper")
        return panel

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._enlarge()
        return super().eventFilter(watched, event)

    def _enlarge(self) -> None:
        """Sizes that were fixed for ordinary type grow with the type, once."""
        for part in self.findChildren(QWidget):
            if _is_sized_by_hand(part) and not part.property("enlarged"):
                part.setProperty("enlarged", True)
                if part.minimumWidth() == part.maximumWidth():
                    part.setFixedWidth(round(part.minimumWidth() * self._scale))
                if part.minimumHeight() == part.maximumHeight():
                    part.setFixedHeight(round(part.minimumHeight() * self._scale))
        height = self._column.sizeHint().height()
        self.setMaximumHeight(height if self._is_strip else UNBOUNDED)


def _is_sized_by_hand(part: QObject) -> bool:
    is_chart = isinstance(part.parent(), ChartView)  # It minds the scale itself.
    return isinstance(part, QLabel | QLineEdit | BasePlot) and not is_chart


def _discard(part: QWidget) -> None:
    part.hide()
    part.deleteLater()
