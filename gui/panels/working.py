"""The Working tab: the probe's place, and every number behind a posterior and a fit."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from engine.project.page import Page
from engine.project.sections import working_sheets
from gui.controls import NumberField
from gui.layout import column, holding, label, row
from gui.observer import StoreObserver
from gui.panels.working_view import WorkingView
from gui.store import Store


class Working(QWidget):
    """The sheets of working, under the probe's place."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.sheets = WorkingView(store, "Working", lambda: working_sheets(store.explanation))
        self.probe = [
            NumberField(store, f"the probe's {name}", partial(self._with_probe, axis))
            for axis, name in enumerate("xy")
        ]
        for field in self.probe:
            field.setFixedWidth(80)
        tip = self._tip = label("or click the canvas or a point", "muted")
        self._strip = holding(row(label("Probe"), *self.probe, tip, None, margin=3, spacing=6))
        self.setLayout(column(self._strip, self.sheets, spacing=0))
        StoreObserver(store, self, self._refresh)

    def _refresh(self) -> None:
        store = self._store
        explanation = store.explanation
        probe = store.results.available(lambda: explanation.probe if explanation.at_probe else None)
        self._strip.setVisible(probe is not None and not store.page.stepping)
        self._tip.setVisible(store.tool == "handles")
        if probe is not None:
            self.probe[1].setVisible(len(probe) > 1)
            for field, value in zip(self.probe, probe, strict=False):
                field.show_number(value)

    def _with_probe(self, axis: int, page: Page, value: float) -> Page:
        probe = self._store.explanation.probe.tolist()
        probe[axis] = value
        return replace(page, probe=tuple(probe))
