"""A seeded user who does anything at all. COVARY_ACTIONS sets how much; see docs/development.md."""

import gc
import os
import re
import threading
from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QLabel,
    QLineEdit,
    QMessageBox,
    QSlider,
    QTableView,
    QTreeWidget,
    QWidget,
)

from engine.files.stored.examples import examples
from engine.kinds import KINDS
from engine.sheets import as_text
from gui.caption import pieces
from gui.dialogs.page import PageDialog
from gui.panels.card import Card
from gui.panels.condition import ConditionDialog
from gui.panels.sheets import SheetView
from gui.plot.overlays import OVERLAYS
from gui.plot.plot import Plot
from tests.gui.driver import CTRL, PLAIN, SHIFT
from tests.helpers import DATA, SAMPLES

ACTIONS = int(os.environ.get("COVARY_ACTIONS", "300"))
TEXTS = [
    "0",
    "1",
    "2",
    "3",
    "7",
    "-1",
    "1/3",
    "0.999",
    "1e-9",
    "1e9",
    "1e99",
    "2-4",
    "400",
    "3000",
    "x",
    "",
    "free lunch",
    "<b>&",
    r"$\mu_1$ or $\frac{$",
]
FILES = [
    *sorted(DATA.glob("*.csv")),
    *sorted(SAMPLES.glob("version-*")),
    SAMPLES / "lda-redundant-columns.csv",
]
COMMANDS = [
    *KINDS,
    *KINDS,
    "fit",
    "fit",
    "undo",
    "undo",
    "redo",
    "add class",
    "resample",
    "keep",
    "draw",
    "unlock",
    "new plane",
    "new line",
    "shading",
    "ellipses",
    "points",
    "densities",
    "weighted",
    "fit view",
    "zoom in",
    "zoom out",
    "grid",
    "lasso",
    "exclude",
    "include all",
    "copy figure",
    "duplicate page",
    "duplicate page",
    "drawn page",
    "delete page",
    "next page",
    "previous page",
    "previous page",
    "move the page left",
]
ASKS_FOR_MORE = ("Change the colour", "Add…", "Remove…", "Test file…", "Copy ▾", "Start ▾")


class Monkey:
    def __init__(self, user, folder, seed):
        self.user, self.folder, self.random = user, folder, np.random.default_rng(seed)
        self.moves = [
            *[self.drag_grip] * 5,
            *[self.drag_anywhere] * 2,
            *[self.command] * 4,
            *[self.push] * 4,
            *[self.type] * 3,
            *[self.choose] * 2,
            *[self.switch_tab] * 2,
            self.slide,
            self.poke_list,
            self.keys,
            self.use_file,
            self.example,
            self.start_em,
            self.filter,
            self.several_gaussians,
            *[self.overlay] * 2,
            self.edit_page,
            *[self.present] * 2,
        ]

    def pick(self, items):
        return items[self.random.integers(len(items))] if len(items) else None

    def widget(self, kind):
        found = self.user.window.centralWidget().findChildren(kind)
        return self.pick(
            [
                w
                for w in found
                if w.isVisible() and w.isEnabled() and w.visibleRegion().contains(w.rect().center())
            ]
        )

    def point_in(self, widget):
        return QPoint(*self.random.integers([widget.width(), widget.height()]).tolist())

    def drag_from(self, start):
        offset = self.random.normal(0, self.pick([5, 40, 200]), 2).astype(int).tolist()
        self.user.drag(start, *offset, self.pick([PLAIN, PLAIN, SHIFT, CTRL]), steps=2)

    def drag_grip(self):
        plot = self.pick([self.widget(Plot), self.user.plot])
        grips = self.user.store.results.available(plot.grips) if plot else None
        if grip := self.pick([grip for grip in grips or () if plot.frame.rect.contains(*grip.at)]):
            start = self.user.at(plot, grip.at)
            self.drag_from(start) if grip.drag else self.user.click(start)

    def drag_anywhere(self):
        plot = self.widget(Plot) or self.user.window.canvas.stack
        start = plot.mapTo(self.user.window, self.point_in(plot))
        self.drag_from(start) if self.random.random() < 0.6 else self.user.click(start)

    def command(self):
        self.user.window.menus.actions[self.pick(COMMANDS)].trigger()
        if self.random.random() < 0.15:
            QApplication.processEvents()
            self.user.store.cancel()

    def push(self):
        button = self.widget(QAbstractButton)
        if button and button.accessibleName() not in ASKS_FOR_MORE:
            self.user.click(button, settle=False)

    def type(self):
        if field := self.widget(QLineEdit):
            self.user.type(field, self.pick(TEXTS))

    def choose(self):
        if (box := self.widget(QComboBox)) and box.count():
            self.user.choose(box, box.itemText(self.random.integers(box.count())))

    def slide(self):
        if slider := self.widget(QSlider):
            self.drag_from(slider.mapTo(self.user.window, self.point_in(slider)))

    def switch_tab(self):
        if pane := self.user.window.appearance.filling:  # The hidden pane's tabs are out of date.
            self.user.click(pane.fill)
        if self.user.window.appearance.is_presenting:
            self.user.key(Qt.Key.Key_F5)
        if self.user.store.conceals:
            self.user.key(Qt.Key.Key_F8)
        self.user.tab(self.pick(self.user.places()))

    def poke_list(self):
        if view := self.pick([self.widget(kind) for kind in (QTreeWidget, QTableView, SheetView)]):
            at = self.point_in(view)
            self.user.click(view, QPoint(10, at.y()) if isinstance(view, QTreeWidget) else at)
            if isinstance(view, QTableView):
                self.user.write(self.pick(TEXTS))
                self.user.key(self.pick([Qt.Key.Key_Return, Qt.Key.Key_Delete, Qt.Key.Key_Tab]))

    def keys(self):
        (self.widget(Plot) or self.user.window).setFocus()
        self.user.key(Qt.Key.Key_Tab)
        self.user.key(self.pick([Qt.Key.Key_Left, Qt.Key.Key_Up, Qt.Key.Key_Escape]))

    def use_file(self):
        key = self.pick(
            ["open", "open", "save as", "export json", "export rows", "test file", "score"]
        )
        if key.startswith(("save", "export")):
            name = {"save as": "p.covary", "export json": "m.json", "export rows": "s.csv"}[key]
            (path := self.folder / name).unlink(missing_ok=True)
        else:
            path = self.pick([*FILES, *self.folder.glob("*.*"), *self.folder.glob("*.*")])
        self.user.with_file(path, key)

    def example(self):
        self.user.example(self.pick(list(examples())), may_add=True)

    def several_gaussians(self):
        if self.user.page.is_drawn and (card := self.widget(Card)):
            card.actions()[0].trigger()
        else:
            self.user.example(self.pick(["mda", "noise"]))

    def filter(self):
        self.user.window.menus.actions["filter"].trigger()
        if dialog := self.user.dialog(ConditionDialog):
            self.user.settle()
            for box in dialog.findChildren(QComboBox):
                if box.isVisible() and box.count():
                    self.user.choose(box, box.itemText(self.random.integers(box.count())))
            for field in dialog.findChildren(QLineEdit):
                if field.isVisible():
                    QTest.keyClicks(field, self.pick(TEXTS))
            self.user.settle()
            if (ok := self.user.button("OK", dialog)).isEnabled():
                self.user.click(ok)

    def overlay(self):
        actions = (self.user.window.menus.actions[overlay.key] for overlay in OVERLAYS)
        if action := self.pick([action for action in actions if action.isEnabled()]):
            action.trigger()

    def edit_page(self):
        self.user.key(Qt.Key.Key_R, CTRL | SHIFT)
        if not (dialog := self.user.dialog(PageDialog)):
            return
        for field in (dialog.title, dialog.caption):
            QTest.keyClicks(field, self.pick(TEXTS))
        for box in (*dialog.layers.boxes.values(), *dialog.controls.boxes.values(), dialog.hides):
            if self.random.random() < 0.3:
                QTest.keyClick(box, Qt.Key.Key_Space)
        for box in (dialog.section, dialog.part):
            if box.isEnabled():
                self.user.choose(box, box.itemText(self.random.integers(box.count())))
        self.user.answer("OK", PageDialog)

    def present(self):
        keys, window = Qt.Key, self.user.window
        while_on = [keys.Key_F5, keys.Key_F5, keys.Key_F8, keys.Key_F9, keys.Key_PageDown]
        self.user.key(self.pick(while_on) if window.appearance.is_presenting else keys.Key_F5)
        window.showNormal()  # The screen of the tests is smaller than a projector's.
        window.resize(1280, 800)
        self.user.activate()

    def start_em(self):
        if (em := self.user.window.canvas.transport).isVisible():
            self.pick(list(em.starts.values())).trigger()

    def clear_away(self):
        """Stop any playing, and dismiss whatever has popped up."""
        if (player := self.user.window.player).is_playing:
            self.user.wait_until(partial(next, iter([False] * 50 + [True])))
            if player.is_playing:
                player.toggle()
        self.user.settle()
        while popup := QApplication.activePopupWidget():
            popup.close()
        while dialog := self.user.dialog(QDialog):
            discard = isinstance(dialog, QMessageBox) and dialog.button(
                QMessageBox.StandardButton.Discard
            )
            if dialog.windowTitle() == "Add a page?":
                self.pick(dialog.buttons()).click()
            else:
                discard.click() if discard else dialog.reject()
            self.user.activate()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def on_screen(window):
    texts = [
        w.text() for kind in (QLabel, QLineEdit) for w in window.findChildren(kind) if w.isVisible()
    ]
    return " ".join(
        texts
        + [as_text(view.sheets) for view in window.findChildren(SheetView) if view.isVisible()]
    )


def footprint(user):
    """With the history emptied and the same example open, so that only leaks could differ."""
    if user.window.appearance.is_presenting:
        user.command("present")
    user.store.open(examples()["qda"].load())
    user.settle()
    gc.collect()
    return len(user.window.findChildren(QWidget)), len(gc.get_objects())


@pytest.mark.parametrize("seed", [int(os.environ.get("COVARY_SEED", "0"))])
def test_nothing_breaks_whatever_is_done(user, qtbot, tmp_path, seed):
    (folder := tmp_path / "files").mkdir()
    list(pieces("$x$"))  # The typesetter is loaded once, with 30,000 objects that are no leak.
    monkey, store, seen, footprints = Monkey(user, folder, seed), user.store, [], []
    store.recorded.connect(lambda: seen.append(store.history.current))
    for number in range(1, ACTIONS + 1):
        with qtbot.captureExceptions() as errors:
            (move := monkey.pick(monkey.moves))()
            monkey.clear_away()
        if errors:
            raise AssertionError(f"Action {number}: {move.__name__}") from errors[0][1]
        assert not re.search(r"\bnan\b", on_screen(user.window), re.IGNORECASE), number
        assert not store.in_gesture
        if number % 50 == 0:
            assert_undo_retraces(store, seen)
        if number % max(ACTIONS // 4, 1) == 0:
            del seen[:]
            footprints.append(footprint(user))
    assert threading.active_count() <= 1 + 4 + 8  # The window's, the worker's and the row pool's.
    widgets, objects = np.transpose(footprints)
    assert widgets[-1] < widgets[1] + 200  # Tabs and views are made when first needed.
    assert objects[-1] < objects[1] + 30_000


def assert_undo_retraces(store, seen):
    """Undo gives back the pages that were there, in reverse order, and redo returns."""
    latest, steps = store.project.work, min(len(store.history.past), 5)
    earlier = iter(seen[::-1])
    for _ in range(steps):
        before = store.history.current
        store.undo()
        assert store.history.current is not before
        assert any(one.work == store.project.work for one in earlier) or not store.history.past
    for _ in range(steps):
        store.redo()
    assert store.project.work == latest
