"""Filtering, excluding, renaming and pairing, by real events."""

from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from engine.project import edits
from gui.dialogs.pairing import PairingDialog
from gui.panels.condition import ConditionDialog
from gui.panels.heading import HeadingDialog
from tests.gui.driver import CTRL, LEFT, PLAIN, SHIFT
from tests.helpers import DATA

IRIS = pl.read_csv(DATA / "iris.csv")


@pytest.fixture
def iris(user):
    user.open(DATA / "iris.csv")
    user.store.apply("Axes", edits.with_axes(user.page, "columns", ("Sepal.Length", "Sepal.Width")))
    user.settle()
    return user


def used(user):
    return user.store.results.fit.rows


def retype(field, text):
    field.selectAll()
    QTest.keyClicks(field, text)


def lasso(user, corners, keys=PLAIN):
    first, *rest = (user.at_data(*corner) for corner in corners)
    user.press(first, keys)
    for place in rest:
        user.move(place)
    user.release(rest[-1], keys)


def test_conditions_are_added_changed_and_removed(iris):
    iris.push("Filter…")
    dialog = iris.dialog(ConditionDialog)
    for text, message in (("x", "not a number"), ("0", "No row"), ("6,5", "Keeps 115 of 150")):
        retype(dialog.field, text)
        assert message in dialog.message.text()
        assert iris.button("OK", dialog).isEnabled() == (text == "6,5")
    iris.answer("OK", ConditionDialog)
    colour = iris.store.scene.point_styles[2]
    iris.push("Filter…")
    dialog = iris.dialog(ConditionDialog)
    iris.choose(dialog.column, "Species")
    for place in (1, 2):
        box = dialog.ticks.visualItemRect(dialog.ticks.item(place))
        iris.click(dialog.ticks.viewport(), QPoint(10, box.center().y()))
    iris.answer("OK", ConditionDialog)
    assert (used(iris), iris.store.scene.point_styles[1]) == (65, colour)
    assert [row[1] for row in iris.tab("Scores").sheets.sheets[1].rows] == [65, 35, 50]
    iris.push("Sepal.Length < 6.5")
    retype(iris.dialog(ConditionDialog).field, "7")
    iris.answer("OK", ConditionDialog)
    assert used(iris) == 87
    iris.push("×")
    assert used(iris) == 100
    iris.key(Qt.Key.Key_Z, CTRL)
    assert used(iris) == 87


def test_lassoed_rows_are_excluded_and_included_again(iris):
    iris.push("Lasso")
    lasso(iris, [(6.95, 2.45), (8, 2.45), (8, 3.95), (6.95, 3.95)])
    long = np.flatnonzero(IRIS["Sepal.Length"] >= 7)
    assert iris.store.selection.tolist() == long.tolist()
    lasso(iris, [(4.35, 2.15), (4.65, 2.15), (4.5, 2.5)], SHIFT)
    assert iris.store.selection.tolist() == [41, *long]
    iris.push("Exclude")
    assert (used(iris), iris.store.tool) == (136, "handles")
    assert np.isnan(iris.store.scene.points.at[0]).sum() == len(iris.store.scene.left_out.classes)
    assert iris.plot.legend_entries()[-1].title == "Left out"
    iris.click(iris.at_data(4.5, 2.3))
    iris.tab("Rows")
    iris.push("Include again")
    assert used(iris) == 137
    iris.push("13 rows excluded")
    assert iris.store.selection.tolist() == long.tolist()
    iris.push("×")
    assert used(iris) == 150


def test_escape_drops_a_lasso(iris):
    iris.push("Lasso")
    iris.press(iris.at_data(5, 2.5))
    for corner in ((7, 2.5), (6, 4)):
        iris.move(iris.at_data(*corner))
    iris.key(Qt.Key.Key_Escape)
    iris.release(iris.at_data(6, 4))
    assert not len(iris.store.selection)


def test_on_a_line_the_lasso_takes_an_interval(iris):
    iris.store.apply("One", edits.with_columns(iris.page, iris.page.settings.columns[:1]))
    iris.key(Qt.Key.Key_L, CTRL)
    lasso(iris, [(6.95, 0.1), (8.05, 0.1)])
    iris.key(Qt.Key.Key_K, CTRL)
    assert used(iris) == 137


def test_rows_picked_in_a_sorted_list_are_excluded_and_greyed(iris):
    tab = iris.tab("Rows")
    header, place = tab.grid.horizontalHeader(), tab.model.first_own
    iris.click(header.viewport(), QPoint(header.sectionViewportPosition(place) + 20, 8))
    iris.click(tab.grid.viewport(), tab.grid.visualRect(tab.model.index(0, place)).center())
    iris.click(iris.button("Exclude", tab))
    assert np.flatnonzero(iris.store.results.left_out.flags).tolist() == [13]
    greys = [tab.model.index(line, 0).data(Qt.ItemDataRole.ForegroundRole) for line in (0, 1)]
    assert [grey is not None for grey in greys] == [True, False]


def rename(user, name, unit):
    tab = user.tab("Rows")
    header = tab.grid.horizontalHeader()
    at = QPoint(header.sectionViewportPosition(tab.model.first_own) + 20, 8)
    reason = QContextMenuEvent.Reason.Mouse
    QApplication.sendEvent(header.viewport(), QContextMenuEvent(reason, at, header.mapToGlobal(at)))
    menu = user.dialog(QMenu)
    QTest.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(menu.actions()[0]).center())
    dialog = user.dialog(HeadingDialog)
    retype(dialog.name, name)
    retype(dialog.unit, unit)
    user.answer("OK", HeadingDialog)
    user.tab("Plane")
    return tab


def test_a_renamed_column_is_shown_so_and_can_be_typed_in(iris):
    tab = rename(iris, "Sepal", "cm")
    assert iris.plot.getAxis("bottom").labelText == "Sepal (cm)"
    assert tab.model.headerData(tab.model.first_own, Qt.Orientation.Horizontal) == "Sepal (cm)"
    columns = iris.window.side.data.columns.list
    item = columns.topLevelItem(0)
    assert item.text(0) == "Sepal (cm)"
    iris.click(columns.viewport(), QPoint(10, columns.visualItemRect(item).center().y()))
    assert "Sepal.Length" not in iris.store.results.model.columns
    iris.tab("Rows")
    iris.push("Unlock rows")
    cell = tab.model.index(0, tab.model.first_own)
    iris.click(tab.grid.viewport(), tab.grid.visualRect(cell).center())
    iris.write("6")
    iris.key(Qt.Key.Key_Return)
    assert iris.page.table["Sepal.Length"].numbers[0] == 6


@pytest.mark.parametrize("command", ["score", "test file"])
def test_other_names_are_matched_or_paired(iris, tmp_path, command):
    names = ["sepal_length", "SW", "petal length", "Petal-Width", "species"]
    other = IRIS.rename(dict(zip(IRIS.columns, names, strict=True))).with_columns(PETALLENGTH=0)
    other.write_csv(path := tmp_path / "other.csv")
    iris.with_file(path, command)
    dialog = iris.dialog(PairingDialog)
    assert list(dialog.choices) == ["Sepal.Width", "Petal.Length"]
    assert "“petal length” and “PETALLENGTH” could each be" in dialog.cause.text()
    for box in dialog.choices.values():
        assert not iris.button("OK", dialog).isEnabled()
        iris.choose(box, "SW")
    assert "can stand for only one" in dialog.message.text()
    iris.choose(dialog.choices["Petal.Length"], "petal length")
    iris.answer("OK", PairingDialog)
    if iris.dialog():
        iris.discard()
    assert (iris.page.test or iris.page.table).name == "other.csv"
    assert iris.store.assessment.performance(iris.page.settings.kind).errors == 3
    notes = iris.page.test and iris.tab("Scores").sheets.sheets[0].caption
    assert "“SW” as “Sepal.Width”" in (notes or " ".join(iris.store.results.notes))


def test_a_table_with_too_few_columns_to_pair_is_refused(iris, tmp_path):
    IRIS.select("Sepal.Length", "Sepal.Width").write_csv(path := tmp_path / "narrow.csv")
    iris.with_file(path, "score")
    assert "no column “Petal.Length” and “Petal.Width”" in iris.answer("OK")


def test_a_saved_project_keeps_its_choices_and_its_figure_shows_them(iris, tmp_path):
    rename(iris, "<b>Sepal", "cm")
    iris.click(iris.at_data(4.5, 2.3))
    iris.push("Exclude")
    iris.with_file(project := tmp_path / "p.covary", "save")
    iris.example("qda")
    iris.open(project)
    assert used(iris) == 149
    iris.with_file(figure := tmp_path / "figure.svg", "export figure")
    words = "".join(ElementTree.parse(figure).getroot().itertext())
    assert "<b>Sepal (cm)" in words
    assert "Left out" in words


def test_a_comparison_says_how_many_rows_it_drops_for_being_empty(user, tmp_path):
    gappy = IRIS.clone()
    for row in range(4):
        gappy[row, "Sepal.Length"] = None
    gappy.write_csv(path := tmp_path / "gaps.csv")
    user.open(path)
    user.push("Filter…")
    dialog, said = user.dialog(ConditionDialog), "4 rows with no value to compare are left out."
    retype(dialog.field, "7")
    assert dialog.message.text() == f"Keeps 133 of 150 rows.\n{said}"
    user.answer("OK", ConditionDialog)
    assert said in user.tab("Scores").sheets.sheets[1].caption
