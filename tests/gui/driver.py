"""Uses the window as a person does: events go to the window, and Qt finds the widget."""

import time

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QGraphicsObject,
    QLineEdit,
    QMessageBox,
    QScrollArea,
)

from gui.dialogs.figure import FigureDialog
from gui.panels.fold import Fold
from gui.panels.results import applicable

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
SHIFT, CTRL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


class Driver:
    def __init__(self, window):
        self.window, self.store = window, window.store
        self._handle = window.windowHandle()
        self.activate()

    def activate(self):
        self.window.activateWindow()
        self.settle()

    def settle(self):
        """Wait until the window has nothing left to compute or draw."""
        for _ in range(3):
            self.wait_until(lambda: self.store.is_idle)

    def wait_until(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        QApplication.processEvents()
        while not condition():
            assert time.monotonic() < deadline, "Timed out."
            time.sleep(0.001)
            QApplication.processEvents()

    @property
    def page(self):
        return self.store.page

    @property
    def held(self):
        return self.store.results.draggable.gaussians

    @property
    def plot(self):
        return self.window.canvas.plot

    def example(self, key, may_add=False):
        self.command(f"example {key}")
        if (box := self.dialog()) and box.windowTitle() == "Add a page?" and not may_add:
            self.answer("Start a new project")

    def command(self, key):
        action = self.window.menus.actions[key]
        assert action.isEnabled(), key
        action.trigger()
        self.settle()

    def at(self, plot, pixel):
        """A plot's pixel, in the window's coordinates."""
        inside = plot.mapFromScene(plot.box.scenePos() + QPointF(*pixel))
        return plot.viewport().mapTo(self.window, inside)

    def at_data(self, *place):
        return self.at(self.plot, self.plot.frame.pixels(np.array(place, float)))

    def grip(self, key, plot=None):
        self.reveal(plot := plot or self.plot)
        return self.at(plot, next(grip.at for grip in plot.grips() if grip.key == key))

    def mean(self, name):
        handle = self.window.findChild(QGraphicsObject, f"mean:{name}")
        view = handle.scene().views()[0]
        return view.viewport().mapTo(self.window, view.mapFromScene(handle.scenePos()))

    def press(self, at, keys=PLAIN):
        self.move(at)
        QTest.mousePress(self._handle, LEFT, keys, at)

    def move(self, to, keys=PLAIN):
        if keys == PLAIN:
            QTest.mouseMove(self._handle, to)
        else:  # QTest.mouseMove cannot hold a key down.
            place = QPointF(to), QPointF(self.window.mapToGlobal(to))
            event = QMouseEvent(QEvent.Type.MouseMove, *place, Qt.MouseButton.NoButton, LEFT, keys)
            QApplication.sendEvent(self._handle, event)
        QApplication.processEvents()

    def release(self, at, keys=PLAIN):
        QTest.mouseRelease(self._handle, LEFT, keys, at)
        self.settle()

    def drag(self, start, right, down, keys=PLAIN, steps=3):
        self.press(start)
        for step in range(1, steps + 1):
            self.move(start + QPoint(right * step // steps, down * step // steps), keys)
        self.release(start + QPoint(right, down), keys)

    def click(self, target, at=None, settle=True):
        if not isinstance(target, QPoint):
            self.reveal(target, at)
            assert target.isVisible()
            assert target.isEnabled()
            handle, top = target.window().windowHandle(), target.window()
            QTest.mouseClick(handle, LEFT, PLAIN, target.mapTo(top, at or target.rect().center()))
        else:
            QTest.mouseClick(self._handle, LEFT, PLAIN, target)
        if settle:
            self.settle()

    def button(self, text, within=None):
        buttons = (within or self.window).findChildren(QAbstractButton)
        return next(b for b in buttons if b.isVisible() and b.text().replace("&", "") == text)

    def push(self, text, settle=True):
        self.click(self.button(text), settle=settle)

    def key(self, key, keys=PLAIN):
        QTest.keyClick(self._handle, key, keys)
        self.settle()

    def write(self, text):
        for character in text:
            QTest.keyClick(self._handle, character)

    def type(self, field, text):
        self.click(field)
        self.key(Qt.Key.Key_A, CTRL)
        self.write(text)
        self.key(Qt.Key.Key_Return)

    def choose(self, box, text):
        self.reveal(box)
        index = box.findText(text)
        assert index >= 0, text
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(index, 0))
        QTest.keyClick(box.view(), Qt.Key.Key_Return)
        self.activate()

    def places(self):
        """The names of the views, tabs and sections that are on offer."""
        bars = self.window.canvas.bar, self.window.reading.bar
        tabs = [b.tabText(i) for b in bars for i in range(b.count()) if b.isTabVisible(i)]
        return tabs + [section.title for section in applicable(self.store) if "Results" in tabs]

    def tab(self, name):
        """Go to a view of the canvas, a tab of the reading pane, or a section of Results."""
        assert name in self.places(), name
        for pane in (self.window.canvas, self.window.reading):
            for index in range(pane.bar.count()):
                if pane.bar.tabText(index) == name:
                    if not pane.isVisible():
                        self.click(self.window.appearance.filling.fill)
                    self.click(pane.bar, pane.bar.tabRect(index).center())
                    return pane.made[name]
        page = self.tab("Results")
        if not (fold := page.folds[name]).is_open:
            self.click(fold.toggle)
        page.verticalScrollBar().setValue(fold.y())
        self.settle()
        return fold.body

    def visit_all(self):
        for name in (names := self.places()):
            self.tab(name)
        self.tab("Plane")
        return names

    def reveal(self, widget, at=None):
        """Unfold and scroll until a widget can be reached."""
        around = widget
        while around := around.parentWidget():
            is_inside = isinstance(around, Fold) and around.body is not None
            if is_inside and not around.is_open and around.body.isAncestorOf(widget):
                self.click(around.toggle)
            elif isinstance(around, QScrollArea) and around.widget().isAncestorOf(widget):
                place = widget.mapTo(around.widget(), at or widget.rect().center())
                around.ensureVisible(place.x(), place.y(), 0, 20)

    def click_cell(self, view, sheet, row, column):
        spots = (
            QPoint(x, y) for y in range(0, view.height(), 6) for x in range(0, view.width(), 6)
        )
        wanted = view.sheets[sheet], row, column
        self.click(view.viewport(), next(at for at in spots if view.cell_at(at) == wanted))

    def dialog(self, kind=QMessageBox):
        return next((d for d in self.window.findChildren(kind) if d.isVisible()), None)

    def answer(self, text, kind=QMessageBox):
        """Press a button of the dialog that is showing, and give its message."""
        dialog = self.dialog(kind)
        message = dialog.text() if kind is QMessageBox else ""
        self.click(self.button(text, dialog))
        self.activate()
        return message

    def with_file(self, path, act):
        """Do something that asks for a file, and type this one into the dialog."""

        def fill_in():
            dialog = QApplication.activeModalWidget()
            if isinstance(dialog, QFileDialog):
                dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
                # Later, so that this timer can answer if the dialog asks about replacing a file.
                QTimer.singleShot(0, dialog, dialog.accept if next(tries, None) else dialog.reject)
            elif isinstance(dialog, QMessageBox) and isinstance(dialog.parent(), QFileDialog):
                dialog.buttons()[0].click()
            elif isinstance(dialog, FigureDialog) or (
                dialog and dialog.parent() is not self.window
            ):
                dialog.accept() if next(tries, None) else dialog.reject()

        tries = iter(range(1, 20))
        timer = QTimer(interval=10)
        timer.timeout.connect(fill_in)
        timer.start()
        try:
            act() if callable(act) else self.window.menus.actions[act].trigger()
        finally:
            timer.stop()
        self.activate()

    def open(self, path):
        self.with_file(path, lambda: self.push("Open data…", settle=False))
        if (box := self.dialog()) and box.windowTitle() == "Unsaved work":
            self.discard()

    def discard(self):
        self.click(self.dialog().button(QMessageBox.StandardButton.Discard))
        self.activate()
