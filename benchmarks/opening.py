"""Prints the seconds and peak bytes of opening a table, in a process that loads no peer."""

import json
import sys
import time
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from benchmarks.window import opened_window

if __name__ == "__main__":
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    with opened_window() as user:
        start = time.perf_counter()
        user.window.opener.open(Path(sys.argv[1]))
        user.settle()
        status = Path("/proc/self/status").read_text().splitlines()
        peak = int(next(line for line in status if "VmHWM" in line).split()[1]) * 1024
        print(json.dumps([time.perf_counter() - start, peak]))
