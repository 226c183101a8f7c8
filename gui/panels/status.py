"""The status bar: the pages, a hint or a refusal, the notes, and progress with Cancel."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMessageBox, QProgressBar, QSizePolicy, QStatusBar, QWidget

from engine.messages import Notes
from engine.project.guesses import guesses, other_notes
from gui.layout import as_tip, button, holding, label, message_box, open_dialog, row, set_role
from gui.observer import StoreObserver
from gui.store import Store


class Status(QStatusBar):
    """The line at the foot of the window."""

    def __init__(self, store: Store, pages: QWidget) -> None:
        super().__init__()
        self._store, self._pages = store, pages
        self._hint = ""
        self._notes: Notes = ()
        self.text = label()
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.text.setIndent(6)
        self.notes = button("", "", self._show_notes)
        self.task, self.progress = label(role="muted"), QProgressBar(textVisible=False)
        self.progress.setFixedSize(120, 10)
        self.progress.setAccessibleName("Progress")
        self.cancel = button("Cancel", "Stop the work in progress", store.cancel)
        self.busy = holding(row(self.task, self.progress, self.cancel, spacing=8))
        self.addWidget(pages)
        self.addWidget(self.text, 1)
        self.addPermanentWidget(self.notes)
        self.addPermanentWidget(self.busy)
        self.busy.hide()
        self.setSizeGripEnabled(False)
        self.setFixedHeight(self.cancel.sizeHint().height() + 6)
        self._watch = QTimer(self, interval=150)  # Work that ends sooner never shows.
        self._watch.timeout.connect(self._show_progress)
        self._refusal = QTimer(self, interval=6000, singleShot=True)
        self._refusal.timeout.connect(self._show_text)
        store.worker.changed.connect(self._on_work)
        store.hinted.connect(self._on_hint)
        store.refused.connect(self._on_refusal)
        store.recorded.connect(self._on_edit)
        StoreObserver(store, self, self._refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._pages.setMaximumWidth(self.width() // 2)  # The rest is for hints.

    def _refresh(self) -> None:
        if self._store.in_gesture:
            return
        results = self._store.results
        self._notes = other_notes(results.notes, results.available(lambda: guesses(results)) or ())
        self.notes.setText(f"Notes ({len(self._notes)})")
        self.notes.setAccessibleName("Notes")
        self.notes.setToolTip("<br>".join(map(as_tip, self._notes[:12])))
        self.notes.setVisible(bool(self._notes))
        self._show_text()

    def _show_text(self) -> None:
        """With nothing under the pointer, the latest note, which is the closest to the fit."""
        if not self._refusal.isActive():
            set_role(self.text, "" if self._hint else "muted")
            self.text.setText(self._hint or "".join(self._notes[-1:]))

    def _on_hint(self, text: str) -> None:
        self._hint = text
        self._show_text()

    def _on_refusal(self, text: str) -> None:
        set_role(self.text, "warning")
        self.text.setText(text)
        self._refusal.start()

    def _on_edit(self) -> None:
        self._refusal.stop()
        self._hint = ""
        self._show_text()

    def _on_work(self) -> None:
        if not self._store.worker.tasks:
            self._watch.stop()
            self.busy.hide()
        elif not self._watch.isActive():
            self._watch.start()

    def _show_progress(self) -> None:
        worker = self._store.worker
        tasks = [task for task in worker.tasks.values() if task.title]
        self.busy.setVisible(bool(tasks))
        if tasks:
            done = worker.done + sum(task.fraction or 0 for task in tasks)
            self.task.setText(f"{tasks[0].title}…")
            self.progress.setMaximum(100 if done else 0)
            self.progress.setValue(round(100 * done / (worker.done + len(tasks))))

    def _show_notes(self) -> None:
        text = "\n\n".join(self._notes[:30])
        box = message_box(self.window(), "Notes", text, QMessageBox.Icon.NoIcon)
        if len(self._notes) > 30:
            box.setDetailedText("\n".join(self._notes))
        open_dialog(box)
