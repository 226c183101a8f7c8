import re
import struct
from contextlib import closing
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QImage, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.files.stored.examples import examples
from engine.messages import InputError
from engine.project.figures import plot_key, style_of, with_style
from engine.project.results import Results
from engine.project.scene import Scene
from engine.project.view import FigureStyle, Style
from gui.dialogs.figure import FigureDialog
from gui.plot import paint
from gui.plot.figure import Figure
from gui.plot.state import PlotState
from gui.plot.views import view_of
from gui.theme import Theme
from tests.gui.driver import CTRL, PLAIN


def figure_of(example, **style):
    state = PlotState(Scene(Results(examples()[example].load().page)), Theme(dark=True))
    return closing(Figure(view_of, state, FigureStyle("", **style)))


def texts(svg):
    found = ElementTree.fromstring(svg).iterfind(".//{*}text")
    return [element.text.strip() for element in found if element.text]


def channels(image):
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)
    return pixels[..., :3].astype(int)


def choose_from_menu(user, plot, text, by_key=False):
    user.reveal(plot)
    at, handle = plot.mapTo(user.window, plot.rect().center()), user.window.windowHandle()
    if by_key:  # The platform turns the menu key into this event.
        plot.setFocus()
        event = QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, at, handle.mapToGlobal(at))
        QApplication.sendEvent(handle, event)
    else:
        QTest.mouseClick(handle, Qt.MouseButton.RightButton, PLAIN, at)
    menu = QApplication.activePopupWidget()
    action = next(action for action in menu.actions() if action.text() == text)
    user.click(menu, menu.actionGeometry(action).center())


def export(user, plot, path):
    user.with_file(path, lambda: choose_from_menu(user, plot, "Export the figure…"))
    return path.read_bytes()


def in_dialog(user, act, button):
    """Open the canvas's dialog, `act` in it, and leave by a button."""

    def fill_in():
        dialog = user.dialog(FigureDialog)
        try:
            dialog.activateWindow()
            act(dialog)
        finally:
            user.click(user.button(button, dialog), settle=False)

    QTimer.singleShot(0, fill_in)
    user.command("export figure")
    user.activate()


def retype(field, text):
    QTest.keyClick(field, Qt.Key.Key_A, CTRL)
    QTest.keyClicks(field, text)


def test_each_format_has_the_true_size(qapp):
    with figure_of("qda", size=(5, 4), unit="in", dpi=150) as figure:
        png, pdf, svg = figure.png(), figure.pdf(), ElementTree.fromstring(figure.svg())
    assert struct.unpack(">II", png[16:24]) == (750, 600)
    assert struct.unpack_from(">IIB", png, png.index(b"pHYs") + 4) == (5906, 5906, 1)  # A metre.
    box = re.search(rb"/MediaBox \[(.*?)\]", pdf)[1].split()
    assert list(map(float, box)) == [0, 0, 360, 288]
    assert (svg.get("width"), svg.get("height")) == ("12.7cm", "10.16cm")


@pytest.mark.parametrize(("size", "points"), [((7, 6), 7), ((16, 11), 9)])
def test_type_has_a_size_for_print(qapp, size, points):
    with figure_of("qda", size=size) as figure:
        svg = ElementTree.fromstring(figure.svg())
    key = next(e for e in svg.iterfind(".//{*}text") if e.text.strip() == "Fitted boundary")
    per_unit = size[0] / 2.54 * 72 / float(svg.get("viewBox").split()[2])
    assert float(key.get("font-size")) * per_unit == pytest.approx(points, abs=0.05)


def test_resolution_changes_only_the_sharpness(qapp):
    pictures = []
    for dpi in (100, 400):
        with figure_of("qda", size=(4, 3), unit="in", dpi=dpi) as figure:
            pictures.append(channels(figure.image()).reshape(30, dpi // 10, 40, dpi // 10, 3))
    coarse, fine = (picture.mean(axis=(1, 3)) for picture in pictures)
    assert np.abs(coarse - fine).max() < 40
    assert coarse[0, 0].tolist() == [255] * 3  # Though the state's theme is dark.


def test_an_image_too_large_to_hold_is_refused(qapp):
    with figure_of("qda", size=(100, 100), dpi=2400) as figure:
        with pytest.raises(InputError, match="PDF or SVG"):
            figure.png()
        assert figure.pdf().startswith(b"%PDF")


@pytest.mark.parametrize("example", ["iris", "bayes", "spam", "likelihood", "noise"])
def test_greyscale_has_no_hue(qapp, example):
    with figure_of(example, greyscale=True, dpi=72) as figure:
        assert np.ptp(channels(figure.image()), axis=2).max() <= 1


def test_classes_differ_in_print_by_shade_and_dash(qapp):
    greys = [Theme(grey=True).colour(Style("", slot, "#ff0000")) for slot in range(6)]
    assert np.diff(sorted(grey.red() for grey in greys)).min() >= 20
    assert len({tuple(paint.pen(grey, 2).dashPattern()) for grey in greys}) == 6
    with figure_of("iris", greyscale=True) as grey, figure_of("iris") as coloured:
        patterns = [set(re.findall(rb'dasharray="([\d.,]+)', f.svg())) for f in (grey, coloured)]
    assert len(patterns[0] - patterns[1]) >= 2


def test_words_stay_text_and_the_legend_goes_where_it_is_told(qapp):
    words = {"title": "<b>A</b> & B", "x_title": "<i>x</i> &amp;", "y_title": ""}
    with figure_of("iris", legend="none", **words) as figure:
        found, own = texts(figure.svg()), figure.plots[0].titles
    assert {"<b>A</b> & B", "<i>x</i> &amp;"} <= set(found)
    assert not {"setosa", *own} & set(found)
    with figure_of("iris", legend="none", dpi=60) as figure:
        bare = channels(figure.image())
    for place in ("top left", "top right", "bottom left", "bottom right"):
        with figure_of("iris", legend=place, dpi=60) as figure:
            down, across = np.nonzero((np.abs(channels(figure.image()) - bare) > 60).any(axis=2))
        assert (np.median(down) < bare.shape[0] / 2) == ("top" in place)
        assert (np.median(across) < bare.shape[1] / 2) == ("left" in place)


@pytest.mark.parametrize("place", ["auto", "top left"])
def test_an_svg_fills_the_key_to_the_shading(qapp, place):
    with figure_of("qda", legend=place) as figure:
        groups = list(ElementTree.fromstring(figure.svg()).iterfind(".//{*}g"))
    assert any(len(g) and g.get("fill", "").startswith("url(") for g in groups)


def test_words_do_not_follow_a_plot_to_other_axes():
    first, second = plot_key("Canvas", "a", "b"), plot_key("Canvas", "a", "c")
    style = FigureStyle(first, "Title", "A", "B", size=(8, 6), greyscale=True)
    page = with_style(examples()["iris"].load().page, style)
    assert style_of(page, first) == style
    assert style_of(page, second) == FigureStyle(second, size=(8, 6), greyscale=True)
    assert style_of(page, other := plot_key("ROC curve", "a", "b")) == FigureStyle(other)
    assert len(with_style(page, replace(style, dpi=600)).view.figures) == 1


def test_choices_are_previewed_copied_and_saved_with_the_project(user, tmp_path):
    def restyle(dialog):
        before = dialog.preview.pixmap().toImage()
        retype(dialog.title, "Three species")
        retype(dialog.axes[0], "Length (cm)")
        retype(dialog.sides[0], "10.16")
        retype(dialog.sides[1], "7.62")
        QTest.keyClick(dialog.unit, Qt.Key.Key_Down)
        retype(dialog.dpi, "200")
        QTest.keyClick(dialog.greyscale, Qt.Key.Key_Space)
        user.wait_until(lambda: dialog.summary.text().startswith("800 × 600 pixels"), 10)
        assert dialog.preview.pixmap().toImage() != before

    user.example("iris")
    in_dialog(user, lambda dialog: retype(dialog.title, "Never mind"), "Cancel")
    assert user.page.view.figures == ()
    in_dialog(user, restyle, "Copy")
    assert QApplication.clipboard().image().size().toTuple() == (800, 600)
    assert QApplication.clipboard().image().allGray()
    user.with_file(project := tmp_path / "work.covary", "save")
    user.example("qda")
    user.open(project)
    assert {"Three species", "Length (cm)"} <= set(
        texts(export(user, user.plot, tmp_path / "a.svg"))
    )
    assert user.page.view.figures[0].size == (4, 3)


def test_a_figure_has_the_zoom_and_the_selection(user, tmp_path):
    def ticks():
        found = texts(export(user, user.plot, tmp_path / "a.svg"))
        return [float(t.replace("−", "-")) for t in found if re.fullmatch(r"−?[\d.]+", t)]

    user.example("iris")
    whole, at = ticks(), QPointF(user.mean("setosa"))
    turn = QPoint(), QPoint(0, 900), Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(user.window.windowHandle(), QWheelEvent(at, at, *turn, False))
    ends = user.plot.frame.x + user.plot.frame.y
    assert min(ends) - 0.2 <= min(zoomed := ticks())
    assert max(zoomed) <= max(ends) + 0.2 < max(whole)
    plain = export(user, user.plot, tmp_path / "b.svg")
    user.store.select(np.array([0, 1]))
    ring = f'stroke="{Theme().accent.name()}"'.encode()
    assert export(user, user.plot, tmp_path / "c.svg").count(ring) > plain.count(ring)


def test_a_chart_is_exported_with_its_criterion(user, tmp_path):
    user.example("automatic")
    choice = user.tab("Number of clusters")
    user.choose(choice.criterion, "AIC")
    found = texts(export(user, choice.plot, tmp_path / "a.svg"))
    assert {"AIC", "Components", choice.plot.leaders[0].code} <= set(found)
    assert user.page.view.figures == ()  # Nothing was chosen, so there is nothing to save.


def test_the_menu_key_copies_and_a_table_has_no_figure(user):
    user.example("iris")
    QApplication.clipboard().clear()
    choose_from_menu(user, user.plot, "Copy the figure", by_key=True)
    assert QApplication.clipboard().image().dotsPerMeterX() == 11811
    user.tab("Rows")
    refusals = []
    user.store.refused.connect(refusals.append)
    user.command("copy figure")
    assert refusals == ["This view has no plot to make a figure of."]


def test_the_commands_export_the_view_that_is_showing(user, tmp_path):
    user.example("iris")
    for view, words in (("Pairs", "Density"), ("Profile", "Mean ± 1 SD, standardised")):
        user.tab(view)
        user.with_file(path := tmp_path / f"{view}.svg", "export figure")
        assert {words, "Sepal.Width", "virginica"} <= set(texts(path.read_bytes()))


def test_ellipses_over_many_rows_keep_their_dashes(user, tmp_path):
    x = np.random.default_rng(0).normal(size=(2000, 2))
    lines = (f"{a + 3 * (n % 2)},{b},{'AB'[n % 2]}" for n, (a, b) in enumerate(x))
    (data := tmp_path / "many.csv").write_text("\n".join(["a,b,label", *lines]))
    user.open(data)
    style = FigureStyle("", legend="none", greyscale=True)
    with closing(Figure(view_of, PlotState(Scene(Results(user.page))), style)) as figure:
        assert re.search(rb'dasharray="\d', figure.svg())


def test_a_figure_marks_a_mean_with_its_classs_marker_and_not_a_handle(user):
    with figure_of("qda") as figure:
        plot = figure.plots[0]
        at = plot.box.scenePos() + QPointF(*plot.ellipses[1].centre)
        drawn = plot.grab().toImage().pixelColor(plot.mapFromScene(at))
        assert drawn == plot.theme.colour(plot.draggable.styles[1])  # A handle has a white cross.
