"""Small widgets that show a value from the page and turn a change into an edit."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence, QWheelEvent
from PySide6.QtWidgets import QApplication, QComboBox, QLineEdit, QSlider, QToolTip

from engine.data.typed import parse_number
from engine.messages import InputError
from engine.project.page import Page
from engine.scheduler import Pending
from engine.sheets import formatted
from gui.layout import as_tip, reason, set_role
from gui.store import Store

Change = Callable[[Page, Any], Page]


class Field(QLineEdit):
    """What cannot be accepted is explained at the field, and changes nothing."""

    def __init__(self, store: Store, name: str, change: Change) -> None:
        super().__init__()
        self.store, self._change, self._value = store, change, ""
        self.setAccessibleName(name)
        self.setMinimumWidth(36)
        self.editingFinished.connect(self._accept)

    def show_text(self, text: str) -> None:
        self._value = text
        if not (self.isModified() and self.hasFocus()) and text != self.text():
            self.setText(text)
            self.setCursorPosition(0)

    def parse(self, text: str) -> Any:
        return text

    def _accept(self) -> None:
        if not self.isModified():
            return
        try:
            page = self._change(self.store.page, self.parse(self.text()))
        except (InputError, Pending) as problem:
            set_role(self, True, "wrong")
            below = self.mapToGlobal(self.rect().bottomLeft())
            QToolTip.showText(below, as_tip(reason(problem)), self)
            self.store.refused.emit(reason(problem))
        else:
            self._revert()
            self.store.apply(f"Set {self.accessibleName()}", page)

    def _revert(self) -> None:
        if self.property("wrong"):
            set_role(self, False, "wrong")
        self.setText(self._value)
        self.setCursorPosition(0)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._revert()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent):
            keys = QKeySequence.StandardKey
            if event.type() == QEvent.Type.ShortcutOverride:
                if not self.isModified() and (event.matches(keys.Undo) or event.matches(keys.Redo)):
                    return False  # With nothing typed, these are meant for the page.
            elif event.key() == Qt.Key.Key_Escape and self.isModified():
                self._revert()
                return True
        return super().event(event)


class NumberField(Field):
    """Shows four digits; with the focus, all of them, ready to be copied."""

    def __init__(
        self, store: Store, name: str, change: Change, whole: tuple[int, int] | None = None
    ) -> None:
        super().__init__(store, name, change)
        self._whole, self._number = whole, 0.0

    def show_number(self, number: float) -> None:
        self._number = int(number) if self._whole else float(number)
        exact = self.hasFocus() and not self._whole
        self.show_text(repr(self._number).removesuffix(".0") if exact else formatted(self._number))

    def parse(self, text: str) -> float:
        number = parse_number(text, whole=self._whole is not None)
        if self._whole is None:
            return number
        low, high = self._whole
        if not low <= number <= high:
            raise InputError(f"This must be from {low:,} to {high:,}.")
        return int(number)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.show_number(self._number)
        super().focusInEvent(event)
        if event.reason() == Qt.FocusReason.MouseFocusReason:
            QTimer.singleShot(0, self, self._select_unless_typed)  # After the click has landed.

    def _select_unless_typed(self) -> None:
        if self.hasFocus() and not self.isModified():
            self.selectAll()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.show_number(self._number)


class Choice(QComboBox):
    """A drop-down list whose choice is an edit of the page."""

    def __init__(
        self, store: Store, name: str, change: Change, options: Mapping[Any, str] | None = None
    ) -> None:
        super().__init__()
        self._options: list[tuple[Hashable, str]] = []
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(4)
        self.setMaxVisibleItems(20)
        self.offer(options or {})
        self.activated.connect(
            lambda index: store.edit(
                f"Set {name}", lambda page: change(page, self._options[index][0])
            )
        )

    def offer(self, options: Mapping[Any, str]) -> None:
        if list(options.items()) != self._options:
            self._options = list(options.items())
            self.clear()
            self.addItems(list(options.values()))

    def show_value(self, value: Hashable) -> None:
        keys = [key for key, _ in self._options]
        self.setCurrentIndex(keys.index(value) if value in keys else -1)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 500))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling a panel must not change a setting on the way.


class Slider(QSlider):
    """One drag is one undo step. `change` takes the slider's position."""

    def __init__(self, store: Store, name: str, change: Change, most: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._store, self._change = store, change
        self.setAccessibleName(name)
        self.setMaximum(most)
        self.valueChanged.connect(self._moved)
        self.sliderReleased.connect(store.commit)

    def show_position(self, position: int, most: int | None = None) -> None:
        if not self.isSliderDown():
            self.blockSignals(True)
            self.setMaximum(self.maximum() if most is None else most)
            self.setValue(position)
            self.blockSignals(False)

    def _moved(self, position: int) -> None:
        name = f"Set {self.accessibleName()}"
        page = self._change(self._store.page, position)
        if self.isSliderDown():
            self._store.preview(name, page)
        else:
            self._store.apply(name, page, merge=True)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def finish_typing() -> None:
    """Accept what is being typed, so that a command acts on what the user sees."""
    field = QApplication.focusWidget()
    if isinstance(field, QLineEdit) and field.isModified():
        field.clearFocus()
