from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF
from PySide6.QtGui import QFontMetricsF

from engine.data.table import Table
from engine.project import edits
from engine.project.page import Project
from gui.plot import pies


def show(user, columns):
    cells = {name: [str(cell) for cell in column] for name, column in columns.items()}
    user.store.open(Project.of(edits.from_table(Table.of("t", cells))))
    user.settle()


def show_classes(user, count, names=("height", "weight"), stretch=1.0):
    random, y = np.random.default_rng(1), np.repeat(np.arange(count), 12)
    x = (y[:, None] + random.normal(size=(len(y), 2)) * 0.4) * [1, stretch]
    columns = dict(zip(names, x.T.round(3), strict=False))
    show(user, {**columns, "species": [f"Kind {label}" for label in y]})


def titles(plot):
    return [title for _, title, _ in plot.strip.placed]


def picture(user):
    """(height, width, 3) of the window."""
    image = user.window.grab().toImage()
    pixels = np.array(image.constBits()).reshape(image.height(), image.width(), 4)
    return pixels[..., 2::-1].astype(int)


def test_the_fitted_ellipses_of_lda_are_drawn_with_the_pooled_covariance(user):
    user.example("qda")
    user.push("LDA")
    assert {"True 95% ellipses", "Fitted ellipses"} <= set(titles(user.plot))
    data = user.store.results.data
    groups = [data.x[:, data.y == label] for label in (0, 1)]
    pooled = sum(np.cov(rows, bias=True) * rows.shape[1] for rows in groups) / len(data)
    drawn = picture(user)
    user.command("fitted")
    assert "Fitted ellipses" not in titles(user.plot)
    top, left = (corner := user.at(user.plot, (0, 0))).y(), corner.x()
    inside = np.s_[
        top : top + int(user.plot.frame.height), left : left + int(user.plot.frame.width)
    ]
    down, across = np.nonzero(np.abs(drawn - picture(user))[inside].max(axis=2) > 40)
    dots = user.plot.frame.data(np.column_stack([across, down]) + 0.5)
    offsets = dots[:, None] - [rows.mean(axis=1) for rows in groups]
    radii = np.sqrt(np.einsum("dci,ij,dcj->dc", offsets, np.linalg.inv(pooled), offsets))
    is_on = np.abs(radii - np.sqrt(-2 * np.log(0.05))) < 0.08
    assert is_on.any(axis=1).all()
    assert is_on.sum(axis=0).min() > 200


def test_the_fitted_curves_of_one_column_switch_off(user):
    user.example("bayes")
    assert {"True curve", "Fitted curve"} <= set(titles(user.plot))
    user.command("fitted")
    assert "Fitted curve" not in titles(user.plot)


@pytest.mark.parametrize("count", [2, 10, 40])
def test_the_legend_names_every_class_outside_the_axes(user, count):
    show_classes(user, count)
    plot, metrics = user.plot, QFontMetricsF(user.plot.theme.font(0.92))
    assert {f"Kind {label}" for label in range(count)} <= set(titles(plot))
    assert sum("95%" in title for title in titles(plot)) == 1
    assert plot.strip.geometry().bottom() <= plot.box.geometry().top()
    for _, title, start in plot.strip.placed:
        assert plot.strip.rect().contains(start + QPointF(metrics.horizontalAdvance(title), 6))
    assert plot.frame.height > 0.7 * plot.height()


def test_the_legend_and_the_axes_hold_still_in_a_drag(user):
    user.example("qda")
    plot, before = user.plot, (user.plot.frame, user.plot.strip.placed)
    assert "Misclassified" in titles(plot)
    user.press(user.mean("B"))
    user.move(corner := user.at(plot, (plot.frame.width - 10, 10)))
    assert "Misclassified" not in [entry.title for entry in plot.legend_entries()]
    assert (plot.frame, plot.strip.placed) == before
    user.release(corner)
    assert "Misclassified" not in titles(plot)
    assert plot.frame == before[0]


def test_the_key_to_the_shading_runs_towards_the_class_that_it_names(user):
    user.example("ten-points")
    key = next(entry for entry, _, _ in user.plot.strip.placed if entry.ramp)
    assert key.title == "P(1 | x) 0–1"
    at = user.at_data(7.3, 2.2)
    assert abs(user.window.grab().toImage().pixelColor(at).hue() - key.ramp[-1].hue()) < 8
    user.command("shading")
    assert key.title not in titles(user.plot)


def test_the_grid_lies_on_round_values(user):
    user.example("ten-points")
    drawn = picture(user)
    xs = [user.plot.frame.data(np.array([line.x1(), 0]))[0] for line in user.plot.grid.lines]
    assert xs[:4] == pytest.approx(round(xs[0]) + np.arange(4))
    user.command("grid")
    at = user.at_data(1, 6.5)
    changes = np.abs(drawn - picture(user))[at.y()].max(axis=1)
    assert changes[at.x() - 1 : at.x() + 2].any()
    assert not changes[at.x() + 3 : at.x() + 20].any()


def test_the_probes_label_hides_no_row_wherever_it_is_dropped(user):
    user.example("ten-points")
    plot = user.plot
    rows = plot.frame.pixels(user.store.results.data.x.T)
    for place in ((3.4, 3.4), (3.6, 5.2), (0.6, 3.4), (7.4, 6.2), (4.4, 3.3)):
        offset = user.at_data(*place) - user.grip("probe")
        user.drag(user.grip("probe"), offset.x(), offset.y())
        plot.grab()
        [(words, box)] = plot.labels.written
        assert words.startswith("P(")
        assert plot.frame.rect.contains(box)
        assert not any(box.intersects(QRectF(x - 6, y - 6, 12, 12)) for x, y in rows)


def test_cutoffs_never_overprint(user):
    show_classes(user, 12, ["height"])
    plot = user.window.canvas.plane.current.posteriors
    plot.grab()
    boxes = [box for _, box in plot.labels.written]
    assert len(boxes) >= 12
    assert not any(one.intersects(other) for one, other in combinations(boxes, 2))


def test_a_pie_has_slices_in_proportion_to_the_shares():
    owners = pies.slices(np.array([[0.5, 0.5, 0], [0.21, 0.09, 0.7], [0, 0, 1]]).T)
    counts = [np.bincount(row, minlength=3).tolist() for row in owners.T]
    assert counts == [[5, 5, 0], [2, 1, 7], [0, 0, 10]]


def test_a_row_that_two_components_share_shows_both_colours(user):
    user.example("slow")
    user.push("E-step")
    scene, plot = user.store.scene, user.plot
    assert "Shared, by responsibility" in titles(plot)
    for layer in ("boundary", "ellipses"):
        user.command(layer)
    even = np.flatnonzero(np.abs(scene.shares[0] - 0.5) < 0.1)
    at = user.at_data(*scene.points.at[:, even[scene.points.at[0, even].argmax()]])
    image = user.window.grab().toImage()
    for side, colour in zip((1, -2), plot.colours(scene.point_styles), strict=True):
        assert abs(image.pixelColor(at + QPoint(side, 0)).hue() - colour.hue()) < 15


def test_no_ring_covers_a_row(user):
    x = [0, 1, 0, 1, 0.5, 0.2, 9, 10, 9, 10, 9.5, 9.2, 0.3, 0.62, 0.94]
    y = [0, 0, 1, 1, 0.1, 0.7, 9, 9, 10, 10, 9.1, 9.7, 2, 2, 2]
    show(user, {"u": x, "v": y, "species": ["a"] * 6 + ["b"] * 6 + ["b", "a", "b"]})
    user.push("LDA")
    for layer in ("boundary", "ellipses"):
        user.command(layer)
    assert "Misclassified" in titles(user.plot)
    red, _, blue = picture(user)[(at := user.at_data(0.62, 2)).y(), at.x() - 2 : at.x() + 2].T
    assert (blue - red > 80).all()


@pytest.mark.parametrize(
    ("names", "stretch", "are_equal"),
    [
        (("height (cm)", "span (cm)"), 1.6, True),
        (("x", "y"), 1.6, True),
        (("height (cm)", "weight (kg)"), 1.6, False),
        (("height", "weight"), 1.6, False),
        (("height (cm)", "span (cm)"), 30, False),
    ],
)
def test_scales_are_equal_only_in_one_unit(user, names, stretch, are_equal):
    show_classes(user, 5, names, stretch)
    frame = user.plot.frame
    assert np.isclose(*np.abs(frame.scale), rtol=0.01) == are_equal
    filled = np.ptp(frame.pixels(user.store.results.data.x.T), axis=0) / (2 * frame.centre)
    assert (filled.max() if are_equal else filled.min()) > 0.7


def test_derived_axes_have_equal_scales(user):
    user.example("iris")
    user.store.apply("Axes", replace(user.page, view=replace(user.page.view, axes="principal")))
    user.settle()
    assert np.isclose(*np.abs(user.plot.frame.scale), rtol=0.01)
