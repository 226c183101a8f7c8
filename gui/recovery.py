"""A copy of unsaved work, kept on disk so that a crash does not lose it."""

import logging
from functools import partial
from pathlib import Path
from secrets import token_hex

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer
from PySide6.QtWidgets import QMessageBox, QWidget

from engine.files.stored.project_file import SUFFIX, read_project, write_project
from engine.project.page import Project
from gui.layout import message_box, open_dialog
from gui.session import Session
from gui.store import Store
from gui.worker import Task

DELAY_MS = 1_500


def data_folder() -> Path:
    return Path(
        QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    )


class Recovery(QObject):
    """Each window holds a lock beside its copy. A copy whose lock is free was left by a crash."""

    def __init__(self, window: QWidget, store: Store, session: Session) -> None:
        super().__init__(window)
        self._window, self._store, self._session = window, store, session
        self._folder = data_folder() / "recovery"
        self._path = self._folder / f"{token_hex(6)}{SUFFIX}"
        self._lock = _lock_of(self._path)
        self._timer = QTimer(self, interval=DELAY_MS, singleShot=True)
        self._timer.timeout.connect(self._write)
        session.moved.connect(self._schedule)

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _write(self) -> None:
        if "recovery" in self._store.worker.tasks or self._store.in_gesture:
            self._timer.start()
        elif self._session.is_modified:
            work = partial(self._keep, self._session.snapshot())
            self._store.worker.start(Task("recovery", "", work, self._written))
        else:
            self._forget(self._path)

    def _keep(self, project: Project) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # The data may be private.
        if self._lock.isLocked() or self._lock.tryLock(0):
            write_project(self._path, project)

    def _written(self, problem: object) -> None:
        if problem:
            logging.getLogger(__name__).warning("No recovery copy: %s", problem)
            self._store.refused.emit(f"Unsaved work is not protected against a crash: {problem}")

    def close(self) -> None:
        self._timer.stop()
        self._forget(self._path)
        self._lock.unlock()

    def _forget(self, path: Path) -> None:
        for leftover in self._folder.glob(f"*{path.name}*"):
            leftover.unlink(missing_ok=True)

    def offer(self) -> bool:
        """Ask about the newest copy that a crash left, and say whether there was one."""
        copies = sorted(self._folder.glob(f"*{SUFFIX}"), key=lambda path: -path.stat().st_mtime)
        for path in copies:
            if path != self._path and (lock := _lock_of(path)).tryLock(0):
                self._ask(path, lock)
                return True
        return False

    def _ask(self, path: Path, lock: QLockFile) -> None:
        text = "Covary did not close properly, and some work was not saved. Bring it back?"
        box = message_box(self._window, "Recover unsaved work", text, QMessageBox.Icon.Question)
        recover = box.addButton("Recover", QMessageBox.ButtonRole.AcceptRole)
        discard = box.addButton("Discard", QMessageBox.ButtonRole.DestructiveRole)
        box.addButton("Not now", QMessageBox.ButtonRole.RejectRole)
        box.setDefaultButton(recover)

        def adopt(project: Project) -> None:
            self.close()
            self._path, self._lock = path, lock
            self._session.recover(project)

        def answer() -> None:
            if box.clickedButton() is recover:
                use = lambda project: self._session.after_asking(partial(adopt, project))  # noqa: E731
                self._store.run("Recovering", partial(read_project, path), use)
                return
            if box.clickedButton() is discard:
                self._forget(path)
            lock.unlock()

        open_dialog(box, answer)


def _lock_of(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # Stale only once its process is gone, however long it has been.
    return lock
