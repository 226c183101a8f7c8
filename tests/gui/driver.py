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
)

from gui.dialogs.figure_size import FigureSize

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
        return self.window.canvas.views.plot

    def example(self, key):
        self.command(f"example {key}")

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
        plot = plot or self.plot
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
        index = box.findText(text)
        assert index >= 0, text
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(index, 0))
        QTest.keyClick(box.view(), Qt.Key.Key_Return)
        self.activate()

    def tab(self, name):
        bar = self.window.tabs.tabBar()
        index = next(i for i in range(bar.count()) if bar.tabText(i) == name)
        assert bar.isTabVisible(index), name
        self.click(bar, bar.tabRect(index).center())
        return self.window.tabs.made[name]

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
            elif isinstance(dialog, FigureSize) or (dialog and dialog.parent() is not self.window):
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
