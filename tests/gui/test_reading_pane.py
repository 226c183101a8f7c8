"""The reading pane fits its width, says a thing once, and keeps nothing of the last page."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QLabel

from engine.sheets import Sheet
from gui.panels.sheet_layout import SheetLayout
from gui.theme import Theme
from tests.gui.test_lessons import edit, present, shown, words
from tests.helpers import DATA


def test_a_section_of_the_last_page_is_not_asked_about_this_one(user):
    user.tab("Error by sample size")
    user.tab("Working")
    user.with_file(DATA / "three_clusters.csv", "page from file")
    assert user.tab("Clusters").sheets
    user.tab("Working")
    user.command("drawn page")
    assert user.tab("Scores").sheets.sheets[0].title == "True error"


def test_why_there_is_no_fit_is_said_once_beside_the_canvas(user):
    panel = user.tab("Decisions")
    user.command("blank page")
    assert "at least two classes" in user.plot.problem
    assert words(user).count(user.plot.problem) == 1
    assert "0 classes" not in words(user)
    assert not panel.losses.isVisible()
    user.command("previous page")
    assert user.tab("Decisions").losses.isVisible()


def test_conventions_and_expected_values_fit_the_pane(user, tmp_path):
    lines = (DATA / "iris.csv").read_text().splitlines()
    lines[60] = lines[60][lines[60].index(",") :]
    (path := tmp_path / "gap.csv").write_text("\n".join(lines))
    user.open(path)
    user.command("qda")
    user.store.select(np.array([59]))
    sheets = user.tab("Working").sheets.sheets
    for title in ("Why is my number", "Expected values"):
        (sheet,) = (one for one in sheets if one.title.startswith(title))
        assert SheetLayout(sheet, user.window.font(), 350).box.width() <= 350
    x = np.loadtxt(DATA / "iris.csv", delimiter=",", skiprows=1, usecols=range(4))
    design = np.column_stack([np.ones(150), x[:, 1:]])
    weights = np.linalg.lstsq(design[:50], x[:50, 0])[0]
    assert sheet.rows[0][1:] == ["setosa", pytest.approx(design[59] @ weights)]


def test_phrases_wrap_only_if_the_sheet_then_fits(qapp):
    font = Theme().font()
    sheet = Sheet("", ["", "", ""], [["one two six", "one two six", "one two six"]])
    whole = SheetLayout(sheet, font, 1000).box.width()
    assert SheetLayout(sheet, font, whole - 40).box.width() <= whole - 40


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080)])
def test_a_presented_loss_matrix_names_its_classes_whole(user, size):
    user.open(DATA / "iris.csv")
    edit(user, "Losses", controls=[], section="Decisions")
    present(user, *size)
    labels = shown(user.window.stage, QLabel)
    assert [label.text() for label in labels].count("versicolor") == 2
    corner = next(label for label in labels if label.text().startswith("True"))
    first = next(label for label in labels if label.text() == "setosa" and label.x() > corner.x())
    assert first.mapTo(corner.parent(), QPoint()).x() - corner.sizeHint().width() >= 8
