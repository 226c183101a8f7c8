"""The dialog that words a page, and chooses what it shows."""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QWidget,
)

from engine.project import paging
from engine.project.presenting import CONTROLS, named_controls, parts_of, sections_on_offer
from engine.project.sections import RESULTS
from engine.project.slide import Slide
from gui.caption import faults
from gui.layout import column, label, named, row
from gui.observer import StoreObserver
from gui.panels.asking import Asking
from gui.panels.caption import CaptionLabel
from gui.store import Store

ADVICE = r"Put maths between $ signs, such as $\mu_1$. A price such as $5 stays text."
WIDTH = 460


class Ticks(QListWidget):
    """A list of things to tick, by key. A click anywhere on a line ticks it."""

    def __init__(self, name: str, titles: Mapping[str, str], ticked: set[str]) -> None:
        super().__init__()
        self.lines = {key: QListWidgetItem(self) for key in titles}
        self._first = ticked & set(titles)
        self.boxes = {key: QCheckBox(title) for key, title in titles.items()}
        for key, box in self.boxes.items():
            box.setChecked(key in ticked)
            self.lines[key].setSizeHint(box.sizeHint())
            self.setItemWidget(self.lines[key], box)
        self.setAccessibleName(name)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFixedSize(WIDTH // 2 - 4, 190)

    @property
    def changed(self) -> set[str]:
        return self._first ^ {key for key, box in self.boxes.items() if box.isChecked()}


class PageDialog(Asking):
    """The open page's title and caption, its layers, and what is beside it when presented."""

    def __init__(self, parent: QWidget, store: Store, layers: Mapping[str, QAction]) -> None:
        super().__init__(parent, "Edit the page")
        self._store, page = store, store.page
        self.title = named(QLineEdit(page.title, placeholderText=page.name), "Title")
        self.caption = named(QPlainTextEdit(page.caption, tabChangesFocus=True), "Caption")
        self.caption.setFixedHeight(5 * self.fontMetrics().lineSpacing())
        self.preview = CaptionLabel(store, 1.1 / store.theme.scale, 0.25)
        offered = {key: action for key, action in layers.items() if action.isEnabled()}
        self.layers = Ticks(
            "Layers",
            {key: action.iconText() for key, action in offered.items()},
            {key for key, action in offered.items() if action.isChecked()},
        )
        self.controls = Ticks(
            "Controls",
            {key: control.title for key, control in CONTROLS.items() if control.applies(page)},
            set(named_controls(page)),
        )
        self.section, self.part = named(QComboBox(), "Section"), named(QComboBox(), "Part")
        self.part.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.section.addItem("Automatic", None)
        self.section.addItem("Nothing", "")
        own = filter(None, [page.slide.section])
        for title in dict.fromkeys([*sections_on_offer(store.explanation), *own]):
            self.section.addItem(title, title)
        if page.slide.section is not None:
            self.section.setCurrentIndex(self.section.findData(page.slide.section))
        self.hides = QCheckBox("Hide the answers until they are asked for")
        self.hides.setChecked(page.slide.hides_answers)
        self._part = page.slide.part
        self._arrange()
        self._rest = QTimer(self, singleShot=True, interval=150)  # Typesetting waits for a pause.
        self._rest.timeout.connect(self.check)
        self.caption.textChanged.connect(self._rest.start)
        self.title.textChanged.connect(lambda _: self._rest.start())
        self.section.activated.connect(lambda _: self._choose_part(""))
        self.part.activated.connect(lambda _: self._choose_part(self.part.currentData()))
        StoreObserver(store, self, self._list_parts)
        self.title.selectAll()
        self.title.setFocus()
        self.check()

    def _arrange(self) -> None:
        words = QFormLayout()
        for field in (self.title, self.caption):
            words.addRow(field.accessibleName(), field)
        words.addRow("", self.preview)
        lists = row(
            column(label("Layers", "heading"), self.layers),
            column(label("Controls when presenting", "heading"), self.controls),
            spacing=8,
        )
        beside = row(label("Beside the canvas"), self.section, self.part, spacing=8)
        beside.setStretchFactor(self.part, 1)
        self.fill(words, lists, beside, self.hides)

    def _choose_part(self, title: str) -> None:
        self._part = title
        self._list_parts()

    def _list_parts(self) -> None:
        """Again as results arrive, since a chart is known only once it has been worked out."""
        chosen = [one for one in RESULTS if one.title == self.section.currentData()]
        about = self._store.explanation
        found = [title for one in chosen if one.applies(about) for title in parts_of(one, about)]
        titles = list(dict.fromkeys(["", *found, self._part]))
        if titles != [self.part.itemData(index) for index in range(self.part.count())]:
            self.part.clear()
            for title in titles:
                self.part.addItem(title or "All of it", title)
        self.part.setCurrentIndex(titles.index(self._part))
        self.part.setEnabled(len(titles) > 1)

    def verdict(self) -> str:
        title, caption = self.title.text(), self.caption.toPlainText()
        self.preview.show_text("\n".join(text for text in (title, caption) if "$" in text))
        fault = next(faults(f"{title}\n{caption}"), None)
        return f"{fault} It is shown as typed." if fault else ADVICE

    def apply(self) -> None:
        page = paging.renamed(self._store.page, self.title.text(), self.caption.toPlainText())
        controls = page.slide.controls
        if changed := self.controls.changed:
            controls = tuple(key for key in CONTROLS if key in changed ^ set(named_controls(page)))
        slide = Slide(controls, self.section.currentData(), self._part, self.hides.isChecked())
        page = replace(paging.with_layers_switched(page, self.layers.changed), slide=slide)
        if slide.hides_answers:
            self._store.conceal()
        self._store.apply("Edit a page", page)
