"""Shares out the frames of a drag among the views that need not follow each one."""

from time import perf_counter

from PySide6.QtCore import QObject, Signal

PERIOD = 0.1  # Seconds from one sweep to the next, at least.
SHARE = 0.05  # Of the time, at most, goes on sweeps.
SLICE = 0.001  # Once a frame has given this many seconds to a sweep, the rest must wait.


class Pacer(QObject):
    """A sweep refreshes each such view once, a few of them in each frame."""

    due = Signal()  # Each view that this sweep has not reached should ask if there is time.
    swept = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.sweep = 0
        self._began = self._spent = self._deadline = 0.0
        self._is_unfinished = self._has_served = False

    def restart(self) -> None:
        """All views have just been refreshed."""
        self._began, self._spent, self._is_unfinished = perf_counter(), 0.0, False

    def advance(self) -> None:
        """Do one frame's part."""
        now = perf_counter()
        if not self._is_unfinished:
            if now - self._began < max(PERIOD, self._spent / SHARE):
                return
            self.sweep, self._began, self._spent = self.sweep + 1, now, 0.0
        self._deadline, self._is_unfinished, self._has_served = now + SLICE, False, False
        self.due.emit()
        self._spent += perf_counter() - now
        if not self._is_unfinished:
            self.swept.emit()

    def has_time(self) -> bool:
        """The first to ask in a frame has, however busy the machine."""
        self._is_unfinished = self._has_served and perf_counter() > self._deadline
        self._has_served = True
        return not self._is_unfinished
