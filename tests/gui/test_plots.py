"""Plots on their own, with no store and no window."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pyqtgraph as pg
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QGraphicsTextItem

from engine.files.stored.examples import examples
from engine.project import edits
from engine.project.results import Results
from engine.project.scene import Scene
from gui.plot.figure import Figure
from gui.plot.items import Legend, LegendEntry
from gui.plot.plane import Plane
from gui.plot.state import PlotState
from gui.plot.views import view_of
from gui.theme import Theme


def scene_of(example):
    return Scene(Results(examples()[example].load().page))


def shown(qtbot, plot):
    qtbot.addWidget(plot)
    plot.resize(600, 400)
    with qtbot.waitExposed(plot):
        plot.show()
    return plot


def on_screen(plot, pixel):
    return plot.mapFromScene(plot.box.scenePos() + QPointF(*pixel))


def test_two_plots_draw_two_scenes(qtbot):
    states = PlotState(scene_of("lda")), PlotState(scene_of("qda"), Theme(dark=True))
    plots = [shown(qtbot, Plane(state)) for state in states]
    assert plots[0].draggable.model is not plots[1].draggable.model
    for plot, state in zip(plots, states, strict=True):
        picture, truth = plot.grab().toImage(), state.page.truth
        assert picture.pixelColor(3, 3) == state.theme.paper
        for mean, style in zip(truth.gaussians.means, state.scene.styles(truth.names), strict=True):
            on_handle = on_screen(plot, plot.frame.pixels(mean) + 4)
            assert picture.pixelColor(on_handle) == state.theme.colour(style)


def test_a_drag_is_signalled_and_changes_nothing(qtbot):
    plot = shown(qtbot, Plane(PlotState(scene_of("qda"))))
    means, pages = plot.draggable.gaussians.means.copy(), []
    plot.previewed.connect(lambda _, page: pages.append(page))
    start, end = (on_screen(plot, plot.frame.pixels(means[0]) + np.array([x, 0])) for x in (0, 30))
    QTest.mousePress(plot.viewport(), Qt.MouseButton.LeftButton, pos=start)
    QTest.mouseMove(plot.viewport(), end)
    with qtbot.waitSignal(plot.committed):
        QTest.mouseRelease(plot.viewport(), Qt.MouseButton.LeftButton, pos=end)
    assert_allclose(pages[-1].truth.gaussians.means[0], means[0] + [30 / plot.frame.scale[0], 0])
    assert_allclose(plot.draggable.gaussians.means, means)


@pytest.mark.parametrize(
    ("example", "words"),
    [("qda", "Fitted boundary"), ("bayes", "True posterior"), ("spam", "Log odds")],
)
def test_a_figure_needs_only_a_scene(qapp, example, words):
    with closing(Figure(view_of, PlotState(scene_of(example)))) as figure:
        assert words in figure.svg().decode()


def test_a_legend_shows_a_name_as_text(qtbot):
    page = examples()["qda"].load().page
    page = edits.with_source(page, truth=replace(page.truth, names=("<b>A</b>", "B &amp; C")))
    plot = shown(qtbot, Plane(PlotState(Scene(Results(page)))))
    assert {title for _, title, _ in plot.strip.placed} >= {"<b>A</b>", "B &amp; C"}


def test_a_legend_follows_its_entries(qtbot):
    plot = shown(qtbot, pg.PlotWidget())
    legend, theme, sizes = Legend(plot.getViewBox(), keeps_picture=True), Theme(), []
    for titles in (["A", "B"], ["A", "A long title", "C", "D"], ["E"], [], ["A", "B"]):
        legend.list_entries([LegendEntry(title, theme.ink) for title in titles], theme, (1, 1), 2)
        QApplication.processEvents()
        texts = [item for item in plot.scene().items() if legend.isAncestorOf(item)]
        texts = [item for item in texts if isinstance(item, QGraphicsTextItem)]
        assert [t.toPlainText() for t in sorted(texts, key=lambda t: t.scenePos().y())] == titles
        sizes.append(legend.geometry())
    assert sizes[0] == sizes[-1]
    assert sizes[1].contains(sizes[0])
