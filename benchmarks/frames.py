"""From a mouse move to the painted frame, with the whole window live."""

import os
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PySide6.QtCore import QEvent, QObject, QPoint
from PySide6.QtWidgets import QApplication, QDialog
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

from benchmarks.samples import as_dataset, labelled, messages
from benchmarks.timing import as_covary_runs, seconds, shown, within
from benchmarks.window import opened_window
from engine.data.conditions import Condition
from engine.data.table import Table
from engine.files.stored.examples import examples
from engine.kinds import KINDS
from engine.project import choosing, classes, edits
from engine.project.page import Project
from engine.project.view import ProfileLook
from gui.plot.plot import Plot

MOVES = 120


class Paints(QObject):
    count = 0

    def eventFilter(self, watched, event):
        self.count += event.type() == QEvent.Type.Paint
        return False


def frame_times(user, start, act=None):
    """Drags in a loop of 40 pixels at 60 moves a second. Each move must end in a paint."""
    paints, times = Paints(), []
    for plot in user.window.findChildren(Plot):
        plot.viewport().installEventFilter(paints)
    user.press(start) if act is None else None
    for angle in np.arange(1, MOVES + 1) * 0.2:
        to = start + QPoint(round(40 * np.sin(angle)) + 5, round(20 - 20 * np.cos(angle)))
        began, before = time.perf_counter(), paints.count
        user.move(to) if act is None else act(angle)
        QApplication.processEvents()
        if paints.count > before:
            times.append(time.perf_counter() - began)
        time.sleep(max(began + 1 / 60 - time.perf_counter(), 0))
    assert len(times) > 0.8 * MOVES
    user.store.cancel()
    user.release(to)
    user.store.retry_cancelled()
    return np.array(times)


def _row(work, times, peer=None, is_hard=False):
    middle, high = np.quantile(times, [0.5, 0.95])
    own = f"{1000 * middle:.1f} / {1000 * high:.1f} / {1000 * times.max():.0f} ms"
    met = high <= 0.033 and times.max() <= 0.1 if is_hard else middle <= 0.01 and high <= 0.016
    compared = (shown(peer), f"{peer / middle:.0f}×") if peer else ("", "")
    return work, own, *compared, "– / 33 / 100 ms" if is_hard else "10 / 16 / – ms", bool(met)


def _peer_redraw(rows):
    """Refit, shade, trace and draw the points, reusing the figure."""
    x, y = labelled(rows, 2, 2)
    figure = Figure((7, 4.5), 100)
    canvas, axes = FigureCanvasAgg(figure), figure.add_subplot()
    xs, ys = np.meshgrid(*np.linspace(x.min(axis=0), x.max(axis=0), 150).T)

    def redraw():
        field = (
            QuadraticDiscriminantAnalysis().fit(x, y).predict_proba(np.c_[xs.ravel(), ys.ravel()])
        )
        axes.clear()
        axes.imshow(field[:, 1].reshape(xs.shape), extent=(xs.min(), xs.max(), ys.min(), ys.max()))
        axes.contour(xs, ys, field[:, 1].reshape(xs.shape), [0.5])
        for label in (0, 1):
            axes.plot(*x[y == label].T, ".")
        canvas.draw()

    return seconds(redraw)


def _drawn(key, rows):
    return edits.resampled(examples()[key].load().page, size=rows)


def _loaded(rows, columns, count, kind="qda"):
    page = edits.from_table(edits.as_table(as_dataset(*labelled(rows, columns, count))))
    page = edits.with_kind(page, KINDS[kind])
    return edits.with_mixture(page, components=(count, count)) if kind == "mixture" else page


def _show(user, page):
    user.store.open(Project.of(page))
    user.settle()


def _worst(user, work, grips, peer=None, is_hard=False):
    """The slowest of several kinds of handle."""
    page, runs = user.page, []
    for grip in grips:
        _show(user, page)
        runs.append(frame_times(user, grip()))
    return _row(work, max(runs, key=np.median), peer, is_hard)


def dragging():
    peers = {rows: _peer_redraw(rows) for rows in (300, 20_000, 1_000_000)}
    with as_covary_runs(), opened_window() as user:
        divider = lambda: user.grip(0, user.window.side.parameters.priors)  # noqa: E731
        mean = lambda: user.grip(("mean", 0))  # noqa: E731
        outline = lambda: user.at(user.plot, user.plot.ellipses[0].label_place(0.95))  # noqa: E731
        plane = [mean, lambda: user.grip(("end", 0, 0)), outline, divider]
        line = [mean, lambda: user.grip(("shoulder", 0, 1))]
        yield _first_screen(frame_times(user, mean()), peers[300])
        for rows, peer in peers.items():
            for source, page in (
                ("drawn", _drawn("qda", rows)),
                ("loaded", _loaded(rows, 4, 3)),
            ):
                _show(user, page)
                yield _worst(user, f"Drag in the plane, {rows:,} rows {source}", plane, peer)
        page = choosing.with_condition(user.page, Condition(user.page.table.names[0], ">", 0))
        _show(user, choosing.excluding(page, np.arange(0, 1_000_000, 7)))
        yield _worst(user, "Drag in the plane, 1,000,000 rows filtered", plane)
        for rows in (200, 1_000_000):
            _show(user, edits.with_view(_drawn("bayes", rows), hidden=frozenset()))
            yield _worst(
                user,
                f"Drag Bayes' rule on a line, {rows:,} rows drawn",
                [*line, divider, lambda: user.grip("probe") + QPoint(0, 9)],
            )
            _show(user, _loaded(rows, 1, 2, "normal"))
            on_surface = lambda: user.grip("curve", user.window.canvas.plane.current.surface)  # noqa: E731
            yield _worst(user, f"Drag a normal, {rows:,} rows loaded", [*line, on_surface])
        for rows in (300, 1_000_000):
            _show(user, _loaded(rows, 2, 3, "mixture"))
            yield _worst(user, f"Drag a mixture, {rows:,} rows loaded", [mean])
        look = {"shown": "Profile", "profile": ProfileLook(rows=True)}
        _show(user, edits.with_view(_loaded(1_000_000, 30, 3), **look))
        profile = user.window.canvas.made["Profile"].plot
        handles = [partial(user.grip, (part, 1, 2), profile) for part in ("mean", "right")]
        yield _worst(user, "Drag in Profile, 30 columns, 1,000,000 rows", handles)
        texts, y = messages(200_000)
        _show(
            user,
            edits.from_table(Table.of("t", {"text": texts, "label": [f"c{label}" for label in y]})),
        )
        bars, slider = user.window.canvas.plane.current.bars, user.window.side.options.smoothing
        knob = lambda: slider.mapTo(user.window, QPoint(slider.width() // 5 + 4, 7))  # noqa: E731
        yield _worst(
            user,
            "Drag a bar or the smoothing, 200,000 messages",
            [lambda: user.grip(("bar", bars.places[0], 0), bars), knob],
        )
        yield _pairs(user)
        _show(user, examples()["wine"].load().page)
        yield _worst(user, "Drag under biplot arrows, wine", [mean])
        _show(user, edits.with_view(_drawn("qda", 200), overlays=frozenset({"fan", "logistic"})))
        user.tab("Error by sample size")
        yield _row("Drag with the fan, the error chart and logistic", frame_times(user, mean()))
        yield from _hard_cases(user, mean)
    yield from _large_screens(peers[300])


def _first_screen(times, peer, work="Drag on the first screen", target=7.2):
    """The targets are twice the first release's speed, as multiples of the peer's."""
    ratio = peer / np.median(times)
    return *_row(work, times)[:2], shown(peer), f"{ratio:.1f}×", f"{target}×", bool(ratio >= target)


def _large_screens(peer):
    with as_covary_runs(), opened_window((1920, 1080)) as user:
        user.command("present")
        user.window.resize(1920, 1080)  # Without a window manager, full screen changes no size.
        user.settle()
        yield _row("Drag while presenting, 1920 × 1080", frame_times(user, user.grip(("mean", 0))))
    # Qt reads the scale once, as it starts.
    command, scaled = [sys.executable, "-m", __name__], os.environ | {"QT_SCALE_FACTOR": "2"}
    times = np.array(subprocess.check_output(command, env=scaled).split(), float)
    yield _first_screen(times, peer, "Drag on the first screen, 1920 × 1080 at scale 2", 3.6)


def _pairs(user):
    _show(user, edits.with_view(_loaded(1_000_000, 6, 3), shown="Pairs"))
    plot = user.window.canvas.made["Pairs"].plot
    grips = [lambda n=n: user.at(plot, plot.grips()[n].at) for n in (0, 1)]  # A mean, and an end.
    return _worst(user, "Drag in Pairs, 6 columns, 1,000,000 rows", grips)


def _hard_cases(user, mean):
    page = _drawn("qda", 1_000)
    while len(page.truth.names) < 10:
        page = classes.add(page, page.truth)
    for work, shown_document in (
        ("Drag with 10 classes drawn", page),
        ("Drag with 10 classes, 1,000,000 rows loaded", _loaded(1_000_000, 2, 10)),
        ("Drag with 40 classes, 4,000 rows loaded", _loaded(4_000, 2, 40)),
        ("Drag with 100 classes, 10,000 rows loaded", _loaded(10_000, 2, 100)),
        ("Drag with 100 classes, 100,000 × 10", _loaded(100_000, 10, 100)),
        (
            "Drag the truth under a mixture, 1,000,000 rows",
            edits.with_kind(_drawn("qda", 1_000_000), KINDS["mixture"]),
        ),
    ):
        _show(user, shown_document)
        yield _worst(user, work, [mean], is_hard=True)
    _show(user, _loaded(1_000_000, 2, 3, "mixture"))
    edited = edits.with_parameters(user.page, user.store.results.model)
    user.store.apply(
        "Search", replace(edited, settings=edits.with_mixture(edited, components=(4, 30)).settings)
    )
    user.wait_until(lambda: user.store.worker.tasks)
    yield _row("Drag while a fit runs, 1,000,000 rows", frame_times(user, mean()), is_hard=True)
    _show(user, _loaded(1_000_000, 2, 3))
    corner = user.at(user.plot, (user.plot.frame.width - 60, 20))
    yield _row("Pan, 1,000,000 rows", frame_times(user, corner), is_hard=True)
    zoom = lambda angle: user.plot.zoom(1 + 0.05 * np.cos(angle))  # noqa: E731
    yield _row("Zoom, 1,000,000 rows", frame_times(user, corner, zoom), is_hard=True)


def _longest_stall(user, act):
    """The longest time for which the window did not answer, and the time until all was done."""
    start = last = time.perf_counter()
    act()
    longest = 0
    for _ in range(3):
        while True:
            QApplication.processEvents()
            longest = max(longest, time.perf_counter() - last)
            time.sleep(0.001)
            last = time.perf_counter()
            if user.store.is_idle:
                break
    return longest, last - start


def tabs_and_dialogs():
    """Whatever else a user opens, on 1,000,000 rows."""
    with as_covary_runs(), opened_window() as user:
        window, actions = user.window, user.window.menus.actions

        def stall(work, act):
            longest, total = _longest_stall(user, act)
            for dialog in user.window.findChildren(QDialog):
                dialog.reject()
            return within(f"Longest stall: {work}", longest, 0.1, f" (done in {shown(total)})")

        _show(user, _loaded(1_000_000, 5, 2))
        for name in ("Working", "Results"):
            yield stall(f"open {name}", partial(window.reading.chosen.emit, name))
            yield _row(f"Drag with {name} open", frame_times(user, user.grip(("mean", 0))))
            user.command("fit")
        for name in ("Pairs", "Profile", "Parameters", "Rows"):
            yield stall(f"open {name}", partial(user.store.show_view, name))
        yield stall("sort by doubt", window.canvas.made["Rows"].doubtful.click)
        user.tab("Plane")
        yield stall(
            "click a point",
            lambda: user.click(user.grip(("mean", 0)) + QPoint(25, 5), settle=False),
        )
        for key in ("lda", "gallery", "copy figure", "mixture"):
            yield stall(actions[key].iconText().rstrip("…"), actions[key].trigger)
        yield stall("open EM", partial(window.reading.chosen.emit, "EM"))
        yield stall("E-step", window.canvas.transport.e_step.click)
        user.store.apply("Search", edits.with_mixture(user.page, components=(10, 30)))
        user.wait_until(user.window.status.cancel.isVisible)
        start, tasks = time.perf_counter(), list(user.store.worker.tasks.values())
        user.window.status.cancel.click()
        user.store.worker.stop()
        yield within(
            f"Cancel {len(tasks)} searches, until their threads end",
            time.perf_counter() - start,
            0.2,
        )


if __name__ == "__main__":
    with as_covary_runs(), opened_window((1920, 1080)) as scaled_user:
        print(*frame_times(scaled_user, scaled_user.grip(("mean", 0))))
