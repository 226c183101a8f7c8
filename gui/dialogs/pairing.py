"""Pairing a model's columns with those of a table that names them differently."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QStringListModel
from PySide6.QtWidgets import QComboBox, QFormLayout, QFrame, QScrollArea, QWidget

from engine.data.pairing import Pairing, paired
from engine.data.table import Table
from engine.messages import counted, quoted
from gui.layout import holding, label, named
from gui.panels.asking import Asking

MOST_ASKED = 200


class PairingDialog(Asking):
    """Asks for the table's column in place of each that could not be matched."""

    def __init__(
        self,
        parent: QWidget,
        table: Table,
        pairing: Pairing,
        lacking: Mapping[str, str],  # Each with the name that the user knows it by.
        use: Callable[[Table], object],
    ) -> None:
        super().__init__(parent, "Pair the columns")
        self._table, self._pairs, self._use = table, pairing.pairs, use
        taken = set(pairing.pairs.values())
        self._free = [name for name in table.names if name not in taken]
        offered = QStringListModel(["Choose…", *self._free], self)
        likely = Pairing.of(list(lacking.values()), self._free).pairs
        self.choices: dict[str, QComboBox] = {}
        form = QFormLayout()
        form.addRow(label("In the model", "heading"), label("In the table", "heading"))
        for name, shown in lacking.items():
            choice = self.choices[name] = named(QComboBox(), shown)
            choice.setModel(offered)
            choice.setMaximumWidth(260)
            choice.setCurrentIndex(self._free.index(likely[shown]) + 1 if shown in likely else 0)
            choice.activated.connect(self.check)
            form.addRow(label(shown[:40]), choice)
        form.setContentsMargins(0, 0, 0, 0)
        form.setHorizontalSpacing(16)
        area = QScrollArea(widgetResizable=True)
        area.setFrameShape(QFrame.Shape.NoFrame)
        area.setWidget(inside := holding(form))
        area.setFixedHeight(min(inside.sizeHint().height(), 320))
        area.setMinimumWidth(inside.sizeHint().width() + 16)
        cause = f"{quoted(table.name)} has no clear match for {counted(len(lacking), 'column')}."
        self.cause = label(f"{cause} {pairing.problem}".strip(), wrap=True)
        self.fill(self.cause, area)
        self.check()

    def _paired(self) -> Table:
        chosen = {name: self._free[box.currentIndex() - 1] for name, box in self.choices.items()}
        return paired(self._table, self._pairs | chosen)

    def verdict(self) -> str | None:
        if not all(box.currentIndex() for box in self.choices.values()):
            return None
        self._paired()
        return "Each must be in the same unit as the model's."

    def apply(self) -> None:
        self._use(self._paired())
