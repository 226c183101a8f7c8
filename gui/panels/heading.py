"""A column's name and unit."""

from PySide6.QtWidgets import QFormLayout, QLineEdit, QMenu, QWidget

from engine.data.headings import Heading
from engine.messages import quoted
from engine.project import choosing
from engine.project.page import Page
from gui.layout import named, open_dialog
from gui.panels.asking import Asking
from gui.store import Store


class HeadingDialog(Asking):
    """Renames one column, and gives it a unit."""

    def __init__(self, parent: QWidget, store: Store, column: str) -> None:
        super().__init__(parent, "Name and unit")
        self._store, self._column, heading = store, column, store.page.heading(column)
        self.name = named(QLineEdit(heading.name, placeholderText=column), "Name")
        self.unit = named(QLineEdit(heading.unit, placeholderText="such as mm"), "Unit")
        form = QFormLayout()
        for field in (self.name, self.unit):
            form.addRow(field.accessibleName(), field)
            field.textEdited.connect(self.check)
        self.name.selectAll()
        self.fill(form)
        self.check()

    def _renamed(self, page: Page) -> Page:
        return choosing.with_heading(
            page, Heading(self._column, self.name.text(), self.unit.text())
        )

    def verdict(self) -> str:
        self._renamed(self._store.page)
        return f"Model files and scored rows keep the file's name, {quoted(self._column)}."

    def apply(self) -> None:
        self._store.edit("Rename a column", self._renamed)


def offer_heading(menu: QMenu, store: Store, column: str) -> None:
    window = (menu.parentWidget() or menu).window()
    menu.addAction("Name and unit…", lambda: open_dialog(HeadingDialog(window, store, column)))
