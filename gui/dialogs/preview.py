"""What was understood of a table file, with the means to say otherwise."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from engine.files.reading.grid import Reader
from engine.files.reading.layout import LINES_TO_STUDY, Layout
from engine.files.reading.origins import TableOrigin
from engine.files.reading.readers import reader_for, sheet_names
from engine.files.reading.tables import ParsedTable, read_table
from engine.models.settings import Settings
from engine.project import edits
from engine.project.page import Page, Project
from gui.layout import column, holding, label, named, row, set_role
from gui.panels.columns import Columns
from gui.store import Store

ROWS_SHOWN, COLUMNS_SHOWN = 100, 60
CHOICES: dict[str, tuple[str, dict[str, str]]] = {
    "separator": (
        "Separator",
        {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"},
    ),
    "decimal": ("Decimal mark", {".": "Point (1.5)", ",": "Comma (1,5)"}),
    "encoding": (
        "Encoding",
        {
            "utf_8": "UTF-8",
            "utf_16": "UTF-16",
            "utf_16_le": "UTF-16 without a mark",
            "utf_32": "UTF-32",
            "cp1252": "Western (1252)",
            "cp1250": "Central European (1250)",
            "cp1251": "Cyrillic (1251)",
            "cp1253": "Greek (1253)",
            "cp1254": "Turkish (1254)",
            "cp1255": "Hebrew (1255)",
            "cp1256": "Arabic (1256)",
            "cp1257": "Baltic (1257)",
            "cp1258": "Vietnamese (1258)",
            "cp874": "Thai (874)",
            "cp932": "Japanese (Shift JIS)",
            "cp936": "Simplified Chinese (GBK)",
            "gb18030": "Simplified Chinese (GB18030)",
            "cp950": "Traditional Chinese (Big5)",
            "cp949": "Korean (949)",
            "cp850": "Western, DOS (850)",
            "mac_roman": "Mac Roman",
        },
    ),
    "sheet": ("Sheet", {}),
}


class Preview(QDialog):
    """Shows how a table will be read, and lets the user change its layout."""

    def __init__(
        self, parent: QWidget, origin: TableOrigin, main: Store, to_score: Sequence[str] = ()
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Open {origin.name}")
        self.resize(900, 540)
        self._origin, self.layout_chosen = origin, Layout()
        self._to_score = to_score
        self._store = Store(edits.blank(("x",)), self)
        self._store.theme = main.theme
        self._store.failed.connect(self._on_failure)
        self._store.changed.connect(self._show_notes)
        self._guessed: Settings | None = None
        self.boxes: dict[str, QComboBox] = {}
        self._form = QFormLayout()
        for key, (title, options) in CHOICES.items():
            box = self.boxes[key] = named(QComboBox(), title)
            for value, text in options.items():
                box.addItem(text, value)
            box.setCurrentIndex(-1)
            box.activated.connect(
                lambda index, key=key, box=box: self._choose(key, box.itemData(index))
            )
            self._form.addRow(title, box)
        self.header = named(QSpinBox(maximum=LINES_TO_STUDY), "Header row")
        self.header.setSpecialValueText("None")
        self.header.valueChanged.connect(partial(self._choose, "header_row"))
        self._form.addRow("Header row", self.header)
        self.columns, self.cells = Columns(self._store), named(QTableWidget(), "Preview")
        self.cells.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.message = label(wrap=True)
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Open | kinds.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.open_button = buttons.button(kinds.Open)
        side = holding(column(self._form, self.columns, None, spacing=8))
        side.setFixedWidth(270)
        self.setLayout(
            column(row(side, self.cells, spacing=10), self.message, buttons, margin=10, spacing=8)
        )
        self.finished.connect(self._store.worker.stop)
        self._form.setRowVisible(self.boxes["sheet"], False)
        self._store.run(
            "",
            lambda: (reader_for(origin), sheet_names(origin)),
            lambda pair: self._show_choices(*pair),
        )
        self._read()

    @property
    def roles(self) -> Settings | None:
        """The label and the columns, if the user changed them from the guess."""
        settings = self._store.page.settings
        return None if settings == self._guessed else settings

    def _choose(self, key: str, value: Any) -> None:
        self.layout_chosen = replace(self.layout_chosen, **{key: value})
        self._read()

    def _read(self) -> None:
        def read(layout: Layout) -> tuple[ParsedTable, Page]:
            parsed = read_table(self._origin, layout, preview=True, to_score=self._to_score)
            return parsed, edits.from_table(parsed.table)

        self.open_button.setEnabled(False)
        self._store.run(
            "", partial(read, self.layout_chosen), lambda pair: self._show(*pair), "read"
        )

    def _show_choices(self, reader: Reader, sheets: tuple[str, ...]) -> None:
        for name in sheets:
            self.boxes["sheet"].addItem(name, name)
        for key, field in (*self.boxes.items(), ("header_row", self.header)):
            self._form.setRowVisible(field, key in reader.choices)
        self._read()

    def _show(self, parsed: ParsedTable, page: Page) -> None:
        for key, box in self.boxes.items():
            box.setCurrentIndex(box.findData(getattr(parsed.layout, key)))
        self.header.blockSignals(True)
        self.header.setValue(parsed.layout.header_row or 0)
        self.header.blockSignals(False)
        columns = parsed.table.columns[:COLUMNS_SHOWN]
        self.cells.setColumnCount(len(columns))
        self.cells.setRowCount(min(len(parsed.table), ROWS_SHOWN))
        self.cells.setHorizontalHeaderLabels([one.name for one in columns])
        for place, one in enumerate(columns):
            for line, cell in enumerate(one.cells.head(ROWS_SHOWN).to_list()):
                self.cells.setItem(line, place, QTableWidgetItem("" if cell is None else str(cell)))
        self._guessed = page.settings
        self.columns.show()
        self.open_button.setEnabled(True)
        self._store.open(Project.of(page))

    def _show_notes(self) -> None:
        page, results = self._store.page, self._store.results
        if page.table is not None and self.open_button.isEnabled():
            read = results.available(lambda: results.data.notes) or ()
            set_role(self.message, "muted")
            self.message.setText("\n".join([*page.table.notes, *page.notes, *read][:6]))

    def _on_failure(self, text: str) -> None:
        self.columns.hide()
        self.cells.setRowCount(0)
        self.cells.setColumnCount(0)
        set_role(self.message, "warning")
        self.message.setText(text)
