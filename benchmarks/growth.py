"""How the time of each feature grows, from a usual table to one of ten times the size.

Each visit runs in the window, in a process of its own, so that first uses pay for their imports.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.samples import labelled
from benchmarks.timing import shown
from benchmarks.window import opened_window
from engine.data.conditions import Condition
from engine.project import choosing, edits, selection

MOST_GROWTH = 15  # Sorting ten times the rows takes over ten times as long.
LONGEST_STALL = 0.1
WORTH_A_ROW = 0.25  # Seconds. Quicker steps share one row.
AXES = "rows", "columns", "classes"


def table(rows, columns, classes):
    x, y = labelled(rows, columns, classes)
    names = pl.Series([f"class {index}" for index in range(classes)])
    return pl.DataFrame({f"x{index}": c.round(4) for index, c in enumerate(x.T)}).with_columns(
        kind=names.gather(y)
    )


def some(frame, share):
    return pl.Series(np.random.default_rng().random(len(frame)) < share)


def opening(user, frame, path):
    frame.write_csv(path)
    return partial(user.window.opener.open, path)


def editing(user, change, *arguments, **changes):
    return lambda: user.store.apply("Edit", change(user.page, *arguments, **changes))


def commanding(user, key):
    return user.window.menus.actions[key].trigger


def looking(user):
    """At each view and section, which is then folded so that later steps do not pay for it."""
    for name in user.places():
        yield name, partial(user.tab, name)
        if fold := user.tab("Results").folds.get(name):
            user.click(fold.toggle)
        user.tab("Plane")


def exporting(user, folder, *files):
    for key, name in files:
        yield f"export {name}", partial(user.with_file, folder / name, f"export {key}")


def classifier(user, frame, folder):
    yield "open to finished Results", opening(user, frame, folder / "rows.csv")
    yield from looking(user)
    yield "filter", editing(user, choosing.with_condition, Condition("x0", ">", -3))
    yield "logistic regression", editing(user, edits.toggle_overlay, "logistic")
    yield "reject option", editing(user, edits.with_reject, 0.8)
    found = selection.path(user.store.frozen())
    yield "adopt the stepwise selection", editing(user, selection.adopted, found)
    yield "validate it", partial(user.tab, "Scores")
    yield "duplicate the page", commanding(user, "duplicate page")
    yield "LDA", commanding(user, "lda")
    yield "turn the page", partial(user.store.turn_to, 0)
    reports = [("report", f"report.{suffix}") for suffix in ("html", "docx", "pdf")]
    others = ("rows", "scored.xlsx"), ("excel", "calculator.xlsx"), ("figure", "figure.png")
    yield from exporting(user, folder, *reports, *others)


def incomplete(user, frame, folder):
    """With gaps in two columns, a detection limit in a third, and counts."""
    limit = frame["x2"].quantile(0.1)
    frame = frame.with_columns(
        *(pl.when(some(frame, 0.9)).then(name) for name in ("x0", "x1")),
        x2=pl.when(pl.col("x2") < limit).then(pl.lit(f"<{limit}")).otherwise("x2"),
        count=1 + some(frame, 0.5).cast(int),
    )
    yield "open to finished Results", opening(user, frame, folder / "rows.csv")
    yield "use the counts", editing(user, edits.with_counts, "count")
    yield from looking(user)


def few_labels(user, frame, folder):
    frame = frame.with_columns(pl.when(some(frame, 0.2)).then("kind"))
    yield "open to finished Results", opening(user, frame, folder / "rows.csv")
    yield "learn from unlabelled rows", editing(user, edits.with_options, unlabelled="use")
    yield "ignore them", editing(user, edits.with_options, unlabelled="ignore")
    yield "MDA, validated", commanding(user, "mda")
    yield from looking(user)


def mixture(user, frame, folder):
    yield "open to finished Results", opening(user, frame.drop("kind"), folder / "rows.csv")
    yield from looking(user)
    user.tab("Intervals")
    yield "bootstrap intervals", editing(user, edits.toggle_request, "intervals")
    yield from exporting(user, folder, ("report", "report.pdf"))
    yield "start EM", editing(user, edits.start_run, "random rows", 3)
    yield from exporting(user, folder, ("em", "film.gif"))


def latent_classes(user, frame, folder):
    answers = frame.drop("kind").select((pl.all() > 0).replace_strict({True: "yes", False: "no"}))
    yield "open", opening(user, answers, folder / "rows.csv")
    yield "use no label", editing(user, edits.with_label, None)
    yield "find the classes", commanding(user, "mixture")
    yield from looking(user)


def readers(user, frame, folder):
    import pyreadstat  # noqa: PLC0415 - the window's own process never loads it

    for suffix, write in {
        "parquet": frame.write_parquet,
        "xlsx": frame.write_excel,
        "sav": lambda path: pyreadstat.write_sav(frame, str(path)),
        "dta": lambda path: pyreadstat.write_dta(frame, str(path)),
    }.items():
        write(path := folder / f"rows.{suffix}")
        yield f"open .{suffix}", partial(user.window.opener.open, path)


# A visit, its usual rows, columns and classes, and which of the three is made ten times as many.
VISITS = [
    (classifier, (300, 5, 3), 0),
    (classifier, (5_000, 5, 2), 0),
    (classifier, (3_000, 5, 3), 1),
    (classifier, (3_000, 5, 2), 2),
    (incomplete, (3_000, 5, 3), 0),
    (few_labels, (300, 5, 3), 0),
    (mixture, (300, 4, 3), 0),
    (latent_classes, (300, 8, 3), 0),
    (readers, (10_000, 5, 3), 0),
]


def _cpu():
    """With that of the child process that reads SPSS and Stata files."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def timed(user, act):
    """CPU seconds until the window is idle, and the most that its own thread took at a stretch."""
    beats = [time.thread_time()]
    pulse = QTimer(interval=10)
    pulse.timeout.connect(lambda: beats.append(time.thread_time()))
    pulse.start()
    start = _cpu()
    act()
    for _ in range(3):
        QApplication.processEvents()
        while not user.store.is_idle:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    pulse.stop()
    return _cpu() - start, np.diff([*beats, time.thread_time()]).max()


def steps(name, *size):
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    with opened_window() as user, tempfile.TemporaryDirectory() as folder:
        user.store.failed.connect(sys.exit)
        for step, act in globals()[name](user, table(*map(int, size)), Path(folder)):
            yield step, timed(user, act)


def _in_a_process(visit, size):
    command = [sys.executable, "-m", "benchmarks.growth", visit.__name__, *map(str, size)]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return json.loads(subprocess.check_output(command, env=environment))


def growth():
    """In CPU time. A step's longest stall is that of the larger table."""
    for visit, usual, axis in VISITS:
        larger = [count * (10 if place == axis else 1) for place, count in enumerate(usual)]
        before, after = (_in_a_process(visit, size) for size in (usual, larger))
        title = "{}, {:,} × {}, {} classes, 10× the {}".format(
            visit.__name__.replace("_", " ").capitalize(), *usual, AXES[axis]
        )
        both = {step: (before[step][0], *after[step]) for step in after if step in before}
        quick = [both.pop(step) for step in list(both) if both[step][1] < WORTH_A_ROW]
        if quick:
            both[f"the slowest of {len(quick)} other steps"] = np.max(quick, axis=0)
        for step, (small, large, stall) in both.items():
            yield (
                f"{title}: {step}",
                f"{shown(large)} (longest stall {shown(stall)})",
                shown(small),
                f"{large / small:.1f}× as long",
                f"{MOST_GROWTH}× as long; {shown(LONGEST_STALL)}",
                bool(large <= MOST_GROWTH * small and stall <= LONGEST_STALL),
            )


if __name__ == "__main__":
    print(json.dumps(dict(steps(*sys.argv[1:]))))
