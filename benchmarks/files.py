"""Start-up and large files, each in a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from benchmarks.samples import labelled, write_csv
from benchmarks.timing import seconds, shown, within
from benchmarks.window import opened_window, until_drawn


def _in_a_process(*arguments):
    command = [sys.executable, "-m", "benchmarks.files", *map(str, arguments)]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return json.loads(
        subprocess.run(command, check=True, capture_output=True, env=environment).stdout
    )


def files():
    starts = [_in_a_process("start", time.time()) for _ in range(5)]
    yield within("Start to first drawn frame, warm", median(starts), 1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.csv")
        times = _in_a_process("job", write_csv(path, *labelled(1_000_000, 5, 3)))
        for (work, limit), own in zip(
            {
                "open to drawn classifier": 1.5,
                "export scored rows": 3,
                "save the project": 1,
                "reopen it": 1,
            }.items(),
            times,
            strict=True,
        ):
            yield within(f"1,000,000 × 6 file: {work}", own, limit)
        (small, _), (large, peak) = (
            _in_a_process("scale", write_csv(path, *labelled(rows, 2, 3)))
            for rows in (10**6, 10**7)
        )
        work = "10,000,000 × 2: load, fit, drag, undo"
        yield (
            f"{work}, against 1,000,000",
            shown(large),
            shown(small),
            f"{large / small:.1f}× as long",
            "12× as long",
            large <= 12 * small,
        )
        yield f"{work}: peak memory", f"{peak / 1e9:.2f} GB", "", "", "1.5 GB", peak < 1.5e9


def _job(user, path):
    opener, project = user.window.opener, path.with_suffix(".covary")
    times = [until_drawn(user, lambda: opener.open(path))]
    user.settle()
    times += [
        seconds(lambda key=key, to=to: user.with_file(to, key), 1)
        for key, to in (("export rows", path.with_name("out.csv")), ("save", project))
    ]
    return [*times, until_drawn(user, lambda: opener.open(project))]


def _scale(user, path):
    start = time.perf_counter()
    user.window.opener.open(path)
    user.settle()
    user.drag(user.grip(("mean", 0)), 40, 20)
    user.command("undo")
    peak = next(
        line for line in Path("/proc/self/status").read_text().splitlines() if "VmHWM" in line
    )
    return time.perf_counter() - start, int(peak.split()[1]) * 1024


if __name__ == "__main__":
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    task, argument = sys.argv[1:]
    with opened_window() as user:
        if task == "start":
            user.wait_until(lambda: user.window.windowHandle().isExposed() and user.plot.displayed)
            print(time.time() - float(argument))
        else:
            print(json.dumps({"job": _job, "scale": _scale}[task](user, Path(argument))))
