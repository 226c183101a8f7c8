"""Answers and words, in naive Bayes or latent classes: the bars beside a case to try."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QInputDialog, QLineEdit, QMenu, QScrollBar, QWidget

from engine.data.roles import Feature
from engine.project import cases, classes
from engine.project.page import Page
from engine.project.scene import NO_ROWS
from engine.sheets import percent
from gui.binding import bound
from gui.controls import Field
from gui.layout import as_menu_text, button, column, label, named, row, set_role
from gui.observer import StoreObserver
from gui.plot.bars import Bars
from gui.plot.waterfall import WaterfallPlot
from gui.store import Store

MOST_FIELDS = 4


class EvidenceView(QWidget):
    """Each feature's probabilities as bars, beside the evidence in one case."""

    def __init__(self, store: Store, under: QWidget | None = None) -> None:
        """With something to go `under` it, it is part of a tall page."""
        super().__init__()
        self._store = store
        self.bars, self.waterfall = bound(store, Bars), bound(store, WaterfallPlot)
        self.search = named(QLineEdit(placeholderText="Search features"), "Search features")
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(self._on_search)
        self._scroll = named(QScrollBar(Qt.Orientation.Vertical), "Scroll the features")
        self._scroll.valueChanged.connect(self._on_scroll)
        self.bars.scrolled.connect(self._scroll.setValue)
        self.bars.listed.connect(self._on_listed)
        self.add = button("Add…", "Add a yes/no feature", self._ask_for_feature)
        self.remove = button("Remove…", "Remove a feature", self._offer_removal)
        self.verdict, self.remarks = (
            label(role="strong", wrap=True),
            label(role="warning", wrap=True),
        )
        self._heading = label("TRY A CASE", "heading")
        self.clear = button("Clear", "Start from a case with nothing known", self._clear)
        self.fields: dict[str, QLineEdit] = {}
        self._typed: tuple[Feature, ...] = ()
        self._form = QFormLayout()
        left = column(
            row(self.search, self.add, self.remove), row(self.bars, self._scroll, spacing=0)
        )
        right = column(row(self._heading, None, self.clear), self._form, self.verdict, self.remarks)
        right.addWidget(self.waterfall, 1)
        both = (row if under is None else column)(margin=4, spacing=8)
        both.addLayout(left, 1)
        both.addLayout(right, 1)
        if under is not None:
            self.bars.setFixedHeight(280)
            self.waterfall.setFixedHeight(240)
            both.addWidget(under)
        self.setLayout(both)
        StoreObserver(store, self, self._refresh)

    def _refresh(self) -> None:
        store = self._store
        for widget in (self.add, self.remove):
            widget.setVisible(not store.page.has_rows)
        for answer in (self.verdict, self.waterfall):
            answer.setVisible(not store.conceals)
        if (case := store.results.available(lambda: store.explanation.case)) is None:
            self.verdict.clear()
            self.remarks.hide()
            return
        model, cells, picked = store.results.model, store.explanation.cells, store.explanation.row
        typed = [feature for feature in model.features if feature.kind == "text"]
        if (wanted := (*typed, *model.numeric)[:MOST_FIELDS]) != self._typed:
            self._make_fields(wanted)
        for name, field in self.fields.items():
            text = cells[name].text[0] or ""
            if isinstance(field, Field):
                field.show_text(text)
            elif field.text().strip() != text:
                field.setText(text)
        self._heading.setText("TRY A CASE" if picked is None else f"ROW {picked + 1:,}")
        posteriors = model.posteriors(store.explanation.encoded)[0][:, 0].tolist()
        likeliest = sorted(zip(posteriors, model.outcomes, strict=True), reverse=True)[:3]
        probabilities = "   ".join(f"{name} {percent(posterior)}" for posterior, name in likeliest)
        set_role(self.verdict, "large" if store.theme.is_large else "strong")
        self.verdict.setText("No posterior" if case.vetoed else probabilities)
        self.remarks.setText(" ".join(case.remarks))
        self.remarks.setVisible(bool(case.remarks) and not store.conceals)

    def _make_fields(self, features: tuple[Feature, ...]) -> None:
        self._typed, self.fields = features, {}
        while self._form.rowCount():
            self._form.removeRow(0)
        for feature in features:
            field: QLineEdit = Field(
                self._store, feature.name, partial(self._with_cell, feature.name)
            )
            if feature.kind == "text":  # Live with each key; half a number would mean nothing.
                field = named(QLineEdit(placeholderText="Type a message"), feature.name)
                field.textEdited.connect(partial(self._on_typed, feature.name))
            self.fields[feature.name] = field
            self._form.addRow(label(feature.title[:20]), field)

    def _with_cell(self, name: str, page: Page, text: str) -> Page:
        changed = cases.with_cell(page, self._store.explanation.cells, name, text)
        self._store.selection = NO_ROWS
        return changed

    def _on_typed(self, name: str, text: str) -> None:
        self._store.edit("Try a case", lambda page: self._with_cell(name, page, text), merge=True)

    def _clear(self) -> None:
        self._store.selection = NO_ROWS
        self._store.edit("Clear the case", cases.cleared)

    def _on_search(self, text: str) -> None:
        self.bars.search = text
        self._scroll.setValue(0)
        self.bars.refresh()

    def _on_scroll(self, first: int) -> None:
        self.bars.first = first
        self.bars.refresh()

    def _on_listed(self, count: int, room: int) -> None:
        self._scroll.setMaximum(max(count - room, 0))
        self._scroll.setPageStep(room)

    def _ask_for_feature(self) -> None:
        name, accepted = QInputDialog.getText(self, "Add a feature", "Name of the yes/no feature:")
        if accepted:
            model = self._store.results.model
            self._store.edit("Add a feature", lambda page: classes.add_answer(page, model, name))

    def _offer_removal(self) -> None:
        menu, model = QMenu(self), self._store.results.model
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for index, probabilities in enumerate(model.discrete[:100]):
            change = partial(classes.remove_answer, model=model, column=index)
            remove = partial(self._store.edit, "Remove a feature", change, False)
            menu.addAction(as_menu_text(probabilities.feature.name), remove)
        menu.popup(self.remove.mapToGlobal(self.remove.rect().bottomLeft()))
