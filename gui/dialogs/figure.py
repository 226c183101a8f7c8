"""Asks how a figure should look, and shows it."""

from dataclasses import replace
from typing import get_args

from PySide6.QtCore import QSize, QSizeF, Qt, QTimer
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from engine.project.figures import CENTIMETRES, LONGEST, SHORTEST, centimetres
from engine.project.view import FigureStyle, LegendPlace
from gui.layout import column, label, named, row
from gui.plot.figure import pixels_of, type_size
from gui.plot.state import PlotState
from gui.plot.subject import Subject

PREVIEW = QSize(500, 420)
PLACES: tuple[LegendPlace, ...] = get_args(LegendPlace)
PAUSE_MS = 120  # The preview waits for a pause in typing.


class FigureDialog(QDialog):
    """The words, size and shades of a figure, beside a preview. It ends in a copy or an export."""

    def __init__(
        self, parent: QWidget, subject: Subject, state: PlotState, style: FigureStyle
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export the figure")
        self._subject, self._state, self._given = subject, state, style
        self._own_titles = [" ".join(title.split("\n")) for title in subject.shown[0].titles]
        self.wants_copy = False
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._show_preview)
        form = QFormLayout()
        self._add_words(form, style)
        self._add_size(form, style)
        self.greyscale = QCheckBox("Greyscale, for print")
        self.greyscale.setChecked(style.greyscale)
        self.greyscale.toggled.connect(self._changed)
        form.addRow("", self.greyscale)
        self.preview, self.summary = named(label(), "Preview"), label(role="muted")
        self.preview.setFixedSize(PREVIEW)
        for part in (self.preview, self.summary):
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        both = row(column(form, None), column(self.preview, self.summary), spacing=16)
        self.setLayout(column(both, self._buttons(), margin=12, spacing=10))
        self._show_preview()

    def _add_words(self, form: QFormLayout, style: FigureStyle) -> None:
        self.title = QLineEdit(style.title, placeholderText="None", maxLength=300)
        self.title.setMinimumWidth(230)
        self.axes = [
            QLineEdit(own if chosen is None else chosen, maxLength=max(len(own), 80))
            for own, chosen in zip(self._own_titles, (style.x_title, style.y_title), strict=True)
        ]
        self.legend = QComboBox()
        self.legend.addItems(["Automatic", *(place.capitalize() for place in PLACES[1:])])
        self.legend.setCurrentIndex(PLACES.index(style.legend))
        self.legend.currentIndexChanged.connect(self._changed)
        for field in (self.title, *self.axes):
            field.textChanged.connect(self._changed)
        plots = self._subject.shown
        for title, widget, applies in (
            ("Title", self.title, True),
            ("x axis", self.axes[0], plots[0].getAxis("bottom").isVisible()),
            ("y axis", self.axes[1], plots[0].getAxis("left").isVisible()),
            ("Legend", self.legend, True),
        ):
            form.addRow(title, widget)
            form.setRowVisible(widget, applies)
        self._form = form

    def _add_size(self, form: QFormLayout, style: FigureStyle) -> None:
        self.sides = [named(QDoubleSpinBox(), name) for name in ("Width", "Height")]
        self._unit = style.unit
        self._show_sides(centimetres(style))
        self.unit = named(QComboBox(), "Unit")
        self.unit.addItems(list(CENTIMETRES))
        self.unit.setCurrentText(style.unit)
        self.unit.currentIndexChanged.connect(self._convert)
        self.dpi = QSpinBox(minimum=50, maximum=2400, singleStep=50, suffix=" dpi")
        self.dpi.setValue(style.dpi)
        self.dpi.setToolTip("For PNG and for copying. PDF and SVG are sharp at any size")
        self.dpi.valueChanged.connect(self._changed)
        for box in self.sides:
            box.valueChanged.connect(self._changed)
        form.addRow("Size", row(self.sides[0], label("×"), self.sides[1], self.unit))
        form.addRow("Resolution", self.dpi)

    def _buttons(self) -> QDialogButtonBox:
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        roles = QDialogButtonBox.ButtonRole
        buttons.addButton("Export…", roles.AcceptRole).setDefault(True)
        buttons.addButton("Copy", roles.ActionRole).clicked.connect(self._copy)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        return buttons

    @property
    def chosen(self) -> FigureStyle:
        x_title, y_title = (
            None if field.text() == own else field.text()
            for field, own in zip(self.axes, self._own_titles, strict=True)
        )
        return replace(
            self._given,
            title=self.title.text().strip(),
            x_title=x_title,
            y_title=y_title,
            legend=PLACES[self.legend.currentIndex()],
            size=(self.sides[0].value(), self.sides[1].value()),
            unit=self._unit,
            dpi=self.dpi.value(),
            greyscale=self.greyscale.isChecked(),
        )

    def _show_sides(self, sides: tuple[float, float]) -> None:
        unit = CENTIMETRES[self._unit]
        for box, side in zip(self.sides, sides, strict=True):
            box.setRange(SHORTEST / unit, LONGEST / unit)
            box.setValue(side / unit)

    def _convert(self) -> None:
        sides = centimetres(self.chosen)
        self._unit = "cm" if self.unit.currentText() == "cm" else "in"
        self._show_sides(sides)

    def _changed(self) -> None:
        self._pause.start()

    def _copy(self) -> None:
        self.wants_copy = True
        self.accept()

    def _show_preview(self) -> None:
        style, ratio = self.chosen, self.devicePixelRatioF()
        size = QSizeF(*centimetres(style))
        size.scale(QSizeF(PREVIEW) * ratio, Qt.AspectRatioMode.KeepAspectRatio)
        with self._subject.figure(self._state, style) as figure:
            picture = QPixmap.fromImage(figure.image(size.toSize()))
            has_legend = any(plot.legend_entries() for plot in figure.plots)
        picture.setDevicePixelRatio(ratio)
        self.preview.setPixmap(picture)
        self._form.setRowVisible(self.legend, has_legend)
        pixels = pixels_of(style)
        self.summary.setText(
            f"{pixels.width():,} × {pixels.height():,} pixels, with {type_size(style):.0f} pt type"
        )
