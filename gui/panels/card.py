"""One Gaussian's numbers in the coordinates that are drawn, under its class's name and colour."""

from collections.abc import Callable
from functools import lru_cache, partial
from html import escape

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QColorDialog, QFrame, QGridLayout, QSizePolicy, QToolButton

from engine.analysis.projection import Projection, correlation
from engine.models.locks import Parameter
from engine.models.model import Model
from engine.project import classes, clusters, edits
from engine.project.scene import ProjectedModel
from engine.project.view import Style
from gui.controls import Field, NumberField
from gui.layout import button, column, holding, label, row
from gui.panels.sentence import Sentence
from gui.plot import paint
from gui.store import Store
from gui.theme import Theme

ADD_GAUSSIAN = "Add a Gaussian to this class"
LOCKABLE: dict[Parameter, str] = {"priors": "weight", "means": "mean", "covariances": "covariance"}


@lru_cache(maxsize=256)
def swatch(theme: Theme, style: Style) -> QIcon:
    """A class's marker, in its colour."""
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillPath(paint.marker(style.slot, 15).translated(24, 24), theme.colour(style))
    return QIcon(pixmap)


class Card(QFrame):
    """The fields, locks and colour of one Gaussian. The first of a class also has its name."""

    def __init__(
        self, store: Store, dimension: int, toggle: Callable[[], object] | None = None
    ) -> None:
        """A folded card is one of no dimensions. `toggle` asks for the other form in its place."""
        super().__init__()
        self.fold = button("", "Fold or unfold", toggle, "icon") if toggle else None
        self._store, self._index, self._class = store, 0, 0
        self._look: object = None
        self.setProperty("role", "card")
        self.swatch = button("", "Change the colour", self._recolour, "icon")
        self.name = Field(
            store,
            "the name",
            lambda page, text: classes.rename(page, self._model, self._class, text),
        )
        self.name.setProperty("role", "name")
        self.remove = button("", "Remove this class", self._remove, "icon")
        self.add_gaussian = button("+", ADD_GAUSSIAN, self._add_gaussian, "icon")
        self._adding = QAction(ADD_GAUSSIAN, self)
        self._adding.triggered.connect(self._add_gaussian)
        self.addAction(self._adding)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.remove_gaussian = button("", "Remove this component", self._remove_gaussian, "icon")
        self.locks = {part: self._lock_button(part) for part in LOCKABLE}
        self._share_lock, self._number = self._lock_button("priors"), label(role="muted")
        axes = range(dimension)
        self.prior = self._field(
            "the prior", lambda value: classes.with_prior(self._model, self._class, value)
        )
        self.share = self._field(
            "the share", lambda value: classes.with_share(self._model, self._index, value)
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
        self.headings = [Sentence("", "muted") for _ in range(dimension + 1)] if dimension else []
        self._arrange(dimension)

    def _lock_button(self, part: Parameter) -> QToolButton:
        tip = f"Lock this {LOCKABLE[part]}: EM will move only the rest"
        return button("", tip, partial(self._lock, part), "icon")

    def _arrange(self, dimension: int) -> None:
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 2 if self.fold else 4, 0, 2)
        grid.setSpacing(2)
        self.prior.setFixedWidth(56)
        prior = label("π " if self.fold else "Prior π "), self.prior, self.locks["priors"]
        ends = self.add_gaussian, self.remove
        self._of_class = holding(row(self.swatch, self.name, *prior, *ends, spacing=0))
        self.share.setFixedWidth(56)
        share = label("Share of class "), self.share, self._share_lock
        self._of_part = holding(row(self._number, None, *share, self.remove_gaussian, spacing=0))
        heading = row(column(self._of_class, self._of_part, spacing=2), spacing=0)
        if self.fold:
            heading.insertWidget(0, self.fold, 0, Qt.AlignmentFlag.AlignBottom)
        grid.addLayout(heading, 0, 0, 1, 4)
        lines: list[tuple[str, list[NumberField], QToolButton | None]] = []
        if dimension:
            lines += [("Mean μ", self.means, self.locks["means"]), ("SD σ", self.deviations, None)]
        if dimension == 2:
            lines.append(("Correlation ρ", [self.correlation], None))
        for a in range(dimension):
            title = "" if a else "Covariance Σ" if dimension == 2 else "Variance σ²"
            entries = [self.covariances[a, b] for b in range(dimension)]
            lines.append((title, entries, None if a else self.locks["covariances"]))
        for place, words in enumerate(self.headings):
            if place:  # The fields set the widths, whatever a column is called.
                words.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            words.hide()
            grid.addWidget(words, 1, place)
        for line, (title, fields, lock) in enumerate(lines, 2):
            grid.addWidget(label(title), line, 0)
            for place, field in enumerate(fields, 1):
                grid.addWidget(field, line, place)
            if lock:
                grid.addWidget(lock, line, 3)
        self.locks = {part: lock for part, lock in self.locks.items() if lock.parent()}

    def name_coordinates(self, projection: Projection | None) -> None:
        """Head each column of fields with its axis, or with None leave them bare."""
        titles = short = ("", *projection.titles) if projection else ()
        if projection and projection.is_oblique:
            kinds, axes = zip(*(title.split(" ", 1) for title in projection.titles), strict=True)
            short = kinds[0], *(axis.partition(" (")[0] for axis in axes)
        for heading, words, title in zip(self.headings, short, titles, strict=False):
            heading.setText(" ".join(words.split()))
            heading.setToolTip(title and f"<p>{escape(title)}</p>")
        for heading in self.headings:
            heading.setVisible(projection is not None)

    def show_component(self, model: Model, drawn: ProjectedModel | None, index: int) -> None:
        self._index, self._class = index, int(model.classes[index])
        self.prior.show_number(model.priors[self._class])
        if model.owners is not None:
            self.share.show_number(model.shares_of_class[index])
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
        name, theme = model.names[self._class], store.theme
        style = page.style(name, self._class)
        members = np.flatnonzero(model.classes == self._class).tolist()
        has_parts, is_free = len(members) > 1, classes.are_free(page, model)
        self._of_class.setVisible(index == members[0])
        self._of_part.setVisible(has_parts)
        self._number.setText(clusters.part_name(model, index))
        self.remove_gaussian.setVisible(is_free)
        self._adding.setVisible(page.is_drawn)
        self.add_gaussian.setVisible(page.is_drawn and store.assessment.compares_mixtures)
        lockable = model.kind.finds_components and page.table is not None
        locked = [edits.is_locked(page, model, index, part) for part in self.locks]
        turns = drawn is not None and store.scene.projection.freedom(model, index) == "full"
        removable = is_free and len(model.names) > 1
        self.name.show_text(name)
        if (look := (style, theme, lockable, locked, turns, removable, has_parts)) == self._look:
            return
        self._look = look
        self.swatch.setIcon(swatch(theme, style))
        if self.fold:
            self.fold.setIcon(theme.icon("unfolded" if self.means else "folded"))
        for cross in (self.remove, self.remove_gaussian):
            cross.setIcon(theme.icon("remove", strong=False))
        self.remove.setVisible(removable)
        for lock, is_locked in zip(self.locks.values(), locked, strict=True):
            lock.setVisible(lockable)
            lock.setIcon(theme.icon("locked" if is_locked else "unlocked", strong=is_locked))
        self._share_lock.setIcon(self.locks["priors"].icon())
        self._share_lock.setVisible(lockable)
        self.locks["priors"].setVisible(lockable and not has_parts)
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
            "Remove a class", lambda page: classes.remove(page, self._model, self._class)
        )

    def _add_gaussian(self) -> None:
        self._store.edit(
            "Add a Gaussian", lambda page: classes.add_gaussian(page, self._model, self._class)
        )

    def _remove_gaussian(self) -> None:
        self._store.edit(
            "Remove a component",
            lambda page: classes.remove_gaussian(page, self._model, self._index),
        )

    def _recolour(self) -> None:
        store, index = self._store, self._class
        old = store.theme.colour(store.page.style(self.name.text(), index))
        if (colour := QColorDialog.getColor(old, self.window(), "Colour of the class")).isValid():
            store.edit(
                "Change a colour",
                lambda page: classes.recolour(page, self._model, index, colour.name()),
            )
