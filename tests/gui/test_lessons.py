"""A lesson is written, saved, opened again and presented, as a lecturer would."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QLabel, QTableView

from engine.project.presenting import CONTROLS
from engine.project.slide import Slide
from gui.caption import Caption, pieces
from gui.dialogs.page import PageDialog
from gui.maths import Formula
from gui.panels.card import Card
from gui.panels.em import Em
from gui.panels.section import SectionView
from gui.panels.sheets import SheetView
from gui.theme import Theme
from tests.gui.driver import CTRL, SHIFT

Key = Qt.Key


def edit(user, title="", caption="", controls=None, section=None, part=None, layers=(), hide=False):
    user.key(Key.Key_R, CTRL | SHIFT)
    dialog = user.dialog(PageDialog)
    for field, text in ((dialog.title, title), (dialog.caption, caption)):
        QTest.keyClick(field, Key.Key_A, CTRL)
        QTest.keyClicks(field, text)
    for key, box in dialog.controls.boxes.items():
        if controls is not None and box.isChecked() != (key in controls):
            tick(user, dialog.controls, key)
    for key in layers:
        tick(user, dialog.layers, key)
    for box, text in ((dialog.section, section), (dialog.part, part)):
        if text:
            user.choose(box, text)
    if hide:
        user.click(dialog.hides, QPoint(6, dialog.hides.height() // 2))
    user.answer("OK", PageDialog)


def tick(user, ticks, key):
    ticks.scrollToItem(ticks.lines[key])
    user.click(ticks.boxes[key], QPoint(6, ticks.boxes[key].height() // 2))


def present(user, width=1280, height=720):
    user.key(Key.Key_F5)
    assert user.window.appearance.is_presenting
    user.window.showNormal()  # The screen of the tests is smaller than a projector's.
    user.window.resize(width, height)
    user.activate()


def shown(widget, kind):
    return [part for part in widget.findChildren(kind) if part.isVisible()]


def words(user):
    labels = [label.text() for label in shown(user.window, QLabel)]
    return " ".join(labels + [str(view.sheets) for view in shown(user.window, SheetView)])


def test_a_lesson_of_five_pages_is_written_saved_reopened_and_presented(user, tmp_path):
    window, path = user.window, tmp_path / "lesson.covary"
    edit(user, "Two classes", r"Drag $\mu_1$. It costs $5.", ["sample"], "Nothing", layers=["grid"])
    user.key(Key.Key_D, CTRL)
    user.key(Key.Key_2, CTRL)
    edit(user, r"One $\Sigma$", "Switch.", ["models", "priors"], "Scores", "True error")
    user.key(Key.Key_D, CTRL)
    user.key(Key.Key_6, CTRL)
    edit(user, "No labels", "Step.", ["transport"], "EM")
    user.key(Key.Key_N, CTRL | SHIFT)
    edit(user, "By hand", "Follow it.", ["parameters"], "Working")
    user.key(Key.Key_D, CTRL)
    edit(user, "Homework", "Where is the boundary?", [], "Boundary", hide=True)
    user.push("Show the answers")
    user.with_file(path, "save")
    written = user.store.project.keys
    user.example("iris", may_add=True)
    user.answer("Start a new project")
    user.open(path)
    assert not set(written) & set(user.store.project.keys)

    assert [page.slide for page in user.store.project.pages] == [
        Slide(("sample",), ""),
        Slide(("models", "priors"), "Scores", "True error"),
        Slide(("transport",), "EM"),
        Slide(("parameters",), "Working"),
        Slide((), "Boundary", hides_answers=True),
    ]
    present(user)
    banner, stage = window.banner, window.stage
    for _ in range(4):
        user.key(Key.Key_Left)
    assert (banner.title.text(), banner.number.text()) == ("Two classes", "1 / 5")
    formulas = [piece for _, piece in banner.caption.caption.placed if isinstance(piece, Formula)]
    assert (len(formulas), banner.model.text(), stage.section) == (1, "QDA", None)
    assert "grid" in user.page.view.hidden
    assert [button.text() for button in shown(stage, QAbstractButton)] == ["Resample"]
    seed = user.page.source.seed
    user.push("Resample")
    assert user.page.source.seed != seed

    user.key(Key.Key_PageDown)
    (view,) = shown(stage, SectionView)
    (before,) = view.sheets
    assert (before.title, banner.model.text()) == ("True error", "LDA")
    size = user.plot.size()
    user.drag(user.mean("A"), 40, -30)
    assert view.sheets[0].rows != before.rows
    assert user.plot.size() == size
    user.click(user.button("Naive Bayes", stage))
    assert banner.model.text() == "Naive Bayes"

    user.key(Key.Key_Right)
    user.push("E-step")
    assert user.page.stepping.step == 1
    assert shown(stage, Em)
    assert stage.verticalScrollBar().maximum() == 0

    user.key(Key.Key_PageDown)
    user.type(shown(stage, Card)[0].means[0], "-2.5")
    assert user.held.means[0, 0] == -2.5
    assert user.plot.probe is not None

    user.key(Key.Key_PageDown)
    assert (banner.number.text(), user.plot.boundary, user.plot.true_boundary) == ("5 / 5", [], [])
    user.push("Show the answers")
    assert user.plot.boundary
    assert shown(stage, SectionView)[0].sheets
    user.key(Key.Key_Escape)
    assert (banner.isVisible(), stage.isVisible()) == (False, False)
    assert window.reading.isVisible()


def test_hidden_answers_show_nowhere_until_they_are_asked_for(user):
    user.example("ten-points")
    window, probe = user.window, user.page.probe
    assert "Log-likelihood" in words(user)
    edit(user, "Homework", hide=True)
    plot = user.plot
    assert (plot.boundary, plot.ellipses, plot.problem) == ([], [], "")
    assert plot.probe_readout().count("P(") == 0
    assert tuple(plot.probe) == probe
    assert not any(card.isVisible() for card in window.side.parameters.cards)
    assert not shown(window, SheetView)
    assert "Log-likelihood" not in words(user)
    assert not window.menus.actions["export report"].isEnabled()
    user.command("copy figure")
    assert window.status.text.text() == "Copied the figure."
    rows = user.tab("Rows").findChild(QTableView).model()
    hidden_columns, steps = rows.columnCount(), len(user.store.history.past)
    user.push("Show the answers")
    assert rows.columnCount() > hidden_columns
    assert len(user.store.history.past) == steps
    user.tab("Plane")
    assert "P(0 | x) = 0.5819" in plot.probe_readout()
    user.key(Key.Key_F8)
    assert plot.boundary == []


@pytest.mark.parametrize("example", ["five-points", "by-hand", "likelihood", "automatic"])
def test_what_is_given_stays_when_the_answers_are_hidden(user, example):
    user.example(example)
    given = user.page.parameters
    edit(user, "Homework", hide=True)
    results = user.store.results
    assert (results.available(lambda: results.draggable) is None) == (given is None)
    assert "likelihood" not in words(user).replace("max. likelihood", "")
    assert "%" not in words(user)
    assert not user.window.canvas.transport.isVisible()


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (1920, 1080)])
def test_every_control_is_large_and_whole(user, width, height):
    user.example("penguins")
    edit(user, "All", "Words. " * 40, set(CONTROLS) - {"parameters"}, "Scores")
    present(user, width, height)
    assert user.window.size().toTuple() == (width, height)
    parts = shown(user.window, QAbstractButton)
    assert {"Naive Bayes", "Fit", "Choose"} <= {part.text() for part in parts}
    for part in (part for part in parts if part.text()):
        assert part.font().pixelSize() >= height / 44
        assert part.width() >= part.sizeHint().width(), part.text()


@pytest.mark.parametrize(
    ("text", "formulas", "rest"),
    [
        ("From $5 to $10, or 5$ and 6$.", 0, "From $5 to $10, or 5$ and 6$."),
        ("US$5/US$6 <b>&amp;", 0, "US$5/US$6 <b>&amp;"),
        ("$5 buys $x_1$.", 1, "$5 buys ."),
        (r"$\frac{1$ and $\nonsense$", 0, r"$\frac{1$ and $\nonsense$"),
        (r"\$x\$ $$\sum_i x_i$$", 1, "$x$ "),
    ],
)
def test_only_good_maths_is_typeset(qapp, text, formulas, rest):
    found = list(pieces(text))
    assert sum(isinstance(piece, Formula) for piece in found) == formulas
    assert "".join(piece for piece in found if isinstance(piece, str)) == rest


def test_a_caption_keeps_every_letter_within_its_width(qapp):
    text = "Some words, " + "long" * 30 + "\n\nand $a+b+c+d+e+f+g+h+i+j+k+l+m+n$."
    caption = Caption(text, Theme().font(), 120)
    kept = "".join(piece for _, piece in caption.placed if isinstance(piece, str))
    assert "".join(kept.split()) == "Somewords," + "long" * 30 + "and."
    assert 100 < caption.width <= 120 + 1e-6
