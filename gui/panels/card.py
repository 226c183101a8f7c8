"""One class's name, colour and numbers, in the coordinates that are drawn."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QColorDialog, QFrame, QGridLayout, QToolButton

from engine.analysis.projection import correlation
from engine.models.locks import Parameter
from engine.models.model import Model
from engine.project import classes, edits
from engine.project.scene import ProjectedModel
from gui.controls import Field, NumberField
from gui.layout import button, label, row
from gui.plot import paint
from gui.store import Store

LOCKABLE: dict[Parameter, str] = {"priors": "weight", "means": "mean", "covariances": "covariance"}


class Card(QFrame):
    """The fields, locks and colour of one class."""

    def __init__(self, store: Store, index: int, dimension: int) -> None:
        super().__init__()
        self._store, self._index = store, index
        self._look: object = None
        self.setProperty("role", "card")
        self.swatch = button("", "Change the colour", self._recolour, "icon")
        self.name = Field(
            store, "the name", lambda page, text: classes.rename(page, self._model, index, text)
        )
        self.name.setProperty("role", "name")
        self.remove = button("", "Remove this class", self._remove, "icon")
        self.locks = {
            part: button(
                "",
                f"Lock this {name}: EM will move only the rest",
                partial(self._lock, part),
                "icon",
            )
            for part, name in LOCKABLE.items()
        }
        axes = range(dimension)
        self.prior = self._field(
            "the prior", lambda value: classes.with_prior(self._model, index, value)
        )
        self.means = [self._field(f"mean {a + 1}", partial(self._with_mean, a)) for a in axes]
        self.deviations = [
            self._field(f"standard deviation {a + 1}", partial(self._with_deviation, a))
            for a in axes
        ]
        self.correlation = self._field("the correlation", self._with_correlation)
        self.covariances = {
            (a, b): self._field(f"covariance {a + 1}, {b + 1}", partial(self._with_entry, a, b))
            for a in axes
            for b in axes
        }
        self._arrange(dimension)

    def _arrange(self, dimension: int) -> None:
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 4, 0, 2)
        grid.setSpacing(2)
        self.prior.setFixedWidth(56)
        prior = label("Prior π "), self.prior, self.locks["priors"]
        grid.addLayout(row(self.swatch, self.name, *prior, self.remove, spacing=0), 0, 0, 1, 4)
        lines: list[tuple[str, list[NumberField], QToolButton | None]] = []
        if dimension:
            lines += [("Mean μ", self.means, self.locks["means"]), ("SD σ", self.deviations, None)]
        if dimension == 2:
            lines.append(("Correlation ρ", [self.correlation], None))
        for a in range(dimension):
            title = "" if a else "Covariance Σ" if dimension == 2 else "Variance σ²"
            entries = [self.covariances[a, b] for b in range(dimension)]
            lines.append((title, entries, None if a else self.locks["covariances"]))
        for line, (title, fields, lock) in enumerate(lines, 1):
            grid.addWidget(label(title), line, 0)
            for place, field in enumerate(fields, 1):
                grid.addWidget(field, line, place)
            if lock:
                grid.addWidget(lock, line, 3)
        self.locks = {part: lock for part, lock in self.locks.items() if lock.parent()}

    def show_class(self, model: Model, drawn: ProjectedModel | None) -> None:
        index = self._index
        self.prior.show_number(model.gaussians.priors[index])
        if drawn and self.means:
            covariance = drawn.gaussians.covariances[index]
            for axis, (mean, deviation) in enumerate(zip(self.means, self.deviations, strict=True)):
                mean.show_number(drawn.gaussians.means[index, axis])
                deviation.show_number(covariance[axis, axis] ** 0.5)
            for place, field in self.covariances.items():
                field.show_number(covariance[place])
            if len(self.means) == 2:
                self.correlation.show_number(correlation(covariance))
        if not self._store.in_gesture:
            self._show_look(model, drawn)

    def _show_look(self, model: Model, drawn: ProjectedModel | None) -> None:
        store, index, page = self._store, self._index, self._store.page
        name, theme = model.names[index], store.theme
        style = page.style(name, index)
        lockable = model.kind.finds_components and page.table is not None
        locked = [edits.is_locked(page, model, index, part) for part in self.locks]
        turns = drawn is not None and store.scene.projection.freedom(model, index) == "full"
        removable = classes.are_free(page, model) and len(model.names) > 1
        self.name.show_text(name)
        if (look := (style, theme, lockable, locked, turns, removable)) == self._look:
            return
        self._look = look
        pixmap = QPixmap(48, 48)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(paint.marker(style.slot, 15).translated(24, 24), theme.colour(style))
        self.swatch.setIcon(QIcon(pixmap))
        self.remove.setIcon(theme.icon("remove", strong=False))
        self.remove.setVisible(removable)
        for lock, is_locked in zip(self.locks.values(), locked, strict=True):
            lock.setVisible(lockable)
            lock.setIcon(theme.icon("locked" if is_locked else "unlocked", strong=is_locked))
        for field in (self.correlation, *(f for (a, b), f in self.covariances.items() if a != b)):
            field.setEnabled(turns)

    @property
    def _model(self) -> Model:
        return self._store.results.draggable

    def _field(self, name: str, change: Callable[[float], Model]) -> NumberField:
        return NumberField(
            self._store, name, lambda page, value: edits.with_parameters(page, change(value))
        )

    def _with_mean(self, axis: int, value: float) -> Model:
        mean = self._store.scene.draggable.gaussians.means[self._index].copy()
        mean[axis] = value
        return self._store.scene.projection.with_mean(self._model, self._index, mean)

    def _with_deviation(self, axis: int, value: float) -> Model:
        return self._store.scene.projection.with_deviation(self._model, self._index, axis, value)

    def _with_correlation(self, value: float) -> Model:
        return self._store.scene.projection.with_correlation(self._model, self._index, value)

    def _with_entry(self, a: int, b: int, value: float) -> Model:
        return self._store.scene.projection.with_entry(self._model, self._index, (a, b), value)

    def _lock(self, part: Parameter) -> None:
        self._store.edit(
            "Lock or unlock", lambda page: edits.toggle_lock(page, self._model, self._index, part)
        )

    def _remove(self) -> None:
        self._store.edit(
            "Remove a class", lambda page: classes.remove(page, self._model, self._index)
        )

    def _recolour(self) -> None:
        store, index = self._store, self._index
        old = store.theme.colour(store.page.style(self.name.text(), index))
        if (colour := QColorDialog.getColor(old, self.window(), "Colour of the class")).isValid():
            store.edit(
                "Change a colour",
                lambda page: classes.recolour(page, self._model, index, colour.name()),
            )
