import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog, QLabel, QLineEdit, QTreeWidget
from scipy.stats import norm

from engine import api
from engine.analysis.fields import normals
from engine.analysis.surface import normal_likelihood
from engine.files.stored.project_file import read_project
from engine.project import edits
from engine.project.sections.working import expected_values
from tests.helpers import DATA, SAMPLES


def test_a_row_in_the_margin_is_explained_and_can_be_dropped(user):
    user.example("gaps")
    assert user.store.results.fit.rows == 153
    user.click(user.at_data(56, user.plot.margins[1]))
    assert user.store.selection.tolist() == [4]
    assert "Expected values in row 5" in [
        sheet.title for sheet in expected_values(user.store.explanation)
    ]
    user.push("Drop them")
    assert user.store.results.fit.rows == 116
    user.push("Use them")
    assert user.store.results.fit.rows == 153


def test_a_doubtful_code_is_asked_about_and_a_pile_is_censored(user, tmp_path):
    random = np.random.default_rng(0)
    ages, scores = random.integers(20, 81, 300), random.normal(1, 1, 300).clip(0).round(3)
    ages[:6] = 99
    path = tmp_path / "t.csv"
    path.write_text(
        "age,score,group\n"
        + "".join(f"{a},{s},{'ab'[a % 2]}\n" for a, s in zip(ages, scores, strict=True))
    )
    notes = " ".join(api.fit(api.read_table(path), "lda").notes)
    assert "--missing-codes=99." in notes
    assert "--floor" in notes
    assert "--ceiling" not in notes
    user.open(path)
    user.push("Yes, no answer")
    assert np.isnan(user.store.results.data.x[0]).sum() == 6
    user.push("Censor them")
    assert (user.store.results.data.sides[1] < 0).tolist() == (scores == 0).tolist()
    user.command("undo")
    assert user.store.results.data.sides is None


def test_the_likelihood_of_a_normal_counts_the_cells_below_a_limit(user):
    user.example("limits")
    user.store.edit("One column", lambda page: edits.without_column(page, "copper"))
    user.command("normal")
    results = user.store.results
    x, sides = results.data.x[0], results.data.sides[0]
    right = np.nansum(np.where(sides < 0, norm.logcdf(x, 2, 1.5), norm.logpdf(x, 2, 1.5)))
    curve = normals(np.array([2.0]), np.array([1.5]))
    assert normal_likelihood(results.stats).at(curve)[0] == pytest.approx(right)
    user.push("Treat as gaps")
    assert user.held.means[0, 0] == pytest.approx(np.nanmean(x[sides == 0]))


def test_a_ceiling_is_declared_from_the_menu_of_a_column(user):
    user.example("gaps")
    columns = user.window.side.data.findChild(QTreeWidget)
    user.click(columns.viewport(), QPoint(columns.viewport().width() - 10, 6))
    menu = QApplication.activePopupWidget()
    menu.setActiveAction(next(a for a in menu.actions() if a.text() == "Censor at a ceiling…"))
    QTest.keyClick(menu, Qt.Key.Key_Return)
    user.settle()
    QTest.keyClicks(user.dialog(QInputDialog).findChild(QLineEdit), "90")
    user.answer("OK", QInputDialog)
    above = user.page.table["temperature_F"].numbers >= 90
    assert (user.store.results.data.sides[0] > 0).tolist() == above.tolist()


def opened(user, tmp_path, **columns):
    pl.DataFrame(columns).write_csv(tmp_path / "t.csv")
    user.open(tmp_path / "t.csv")


def column_menu(user, name, entry):
    columns = user.window.side.data.findChild(QTreeWidget)
    (item,) = columns.findItems(name, Qt.MatchFlag.MatchExactly)
    at = QPoint(columns.viewport().width() - 10, columns.visualItemRect(item).center().y())
    user.click(columns.viewport(), at)
    menu = QApplication.activePopupWidget()
    menu.setActiveAction(next(a for a in menu.actions() if a.text() == entry))
    QTest.keyClick(menu, Qt.Key.Key_Return)
    user.settle()


def lines(user):
    return [a.text() for a in user.window.reading.guesses.findChildren(QLabel) if a.isVisible()]


def test_the_guess_of_a_label_outlasts_a_change_of_columns(user):
    user.open(DATA / "iris.csv")
    columns = user.window.side.data.findChild(QTreeWidget)
    user.click(columns.viewport(), QPoint(10, 8))
    assert len(user.page.settings.columns) == 3
    user.push("Use no label")
    assert user.page.settings.label is None
    assert user.page.settings.kind.finds_components
    assert len(user.page.settings.columns) == 3
    assert not lines(user)


def test_counts_are_given_up_and_declared_again(user):
    user.open(DATA / "crabs.csv")
    user.command("normal")
    assert user.store.results.fit.rows == 1000
    user.push("Treat it as a measurement")
    assert user.store.results.fit.rows == 29
    user.push("Count by it")
    assert user.store.results.fit.rows == 1000
    column_menu(user, "frequency", "Counts the rows")
    assert user.store.results.fit.rows == 29
    column_menu(user, "frequency", "Counts the rows")
    assert user.store.results.fit.rows == 1000


def test_a_plain_code_is_kept_and_others_are_declared(user, tmp_path):
    x = np.random.default_rng(0).normal(50, 5, 200).round(1)
    x[:5] = 999
    opened(user, tmp_path, weight=x, group=["a", "b"] * 100)
    assert user.store.results.fit.rows == 195
    user.push("Keep it as a number")
    assert user.store.results.fit.rows == 200
    user.push("Treat it as no answer")
    column_menu(user, "weight", "Codes for no answer…")
    field = user.dialog(QInputDialog).findChild(QLineEdit)
    assert field.text() == "999"
    QTest.keyClicks(field, f"999 {x[9]}")
    user.answer("OK", QInputDialog)
    assert user.store.results.fit.rows == 195 - (x == x[9]).sum()


def test_rows_that_are_left_out_suggest_no_codes_and_count_no_gaps(user, tmp_path):
    x, y = np.random.default_rng(0).normal(50, 5, (2, 200)).round(1)
    x[:5] = 999
    opened(user, tmp_path, weight=x, height=[*y[:-1], None], group=["a", "b"] * 100)
    assert "6 rows with gaps are used." in lines(user)
    user.store.select(np.arange(5))
    user.command("exclude")
    assert lines(user) == ["1 row with gaps is used.", "“group” is taken as the class label."]
    column_menu(user, "weight", "Codes for no answer…")
    assert user.dialog(QInputDialog).findChild(QLineEdit).text() == ""


def test_coded_categories_are_read_as_numbers_and_back(user, tmp_path):
    random = np.random.default_rng(0)
    region = random.choice([1, 2, 3, 4, 5], 600, p=[0.4, 0.05, 0.1, 0.05, 0.4])
    opened(user, tmp_path, region=region, x=random.normal(size=600), group=["a", "b"] * 300)
    user.command("nb")
    assert user.store.results.model.discrete[0].feature.levels == ("1", "2", "3", "4", "5")
    user.push("Read as numbers")
    assert user.held.means[:, 0] == pytest.approx([region[::2].mean(), region[1::2].mean()])
    user.push("Read as categories")
    assert len(user.store.results.model.discrete) == 1


def test_a_project_of_version_1_can_use_its_rows_with_gaps(user):
    old = read_project(SAMPLES / "version-1.covary").page.settings.rows
    user.example("gaps")
    user.store.edit("As of old", lambda page: edits.with_settings(page, rows=old))
    user.settle()
    assert user.store.results.fit.rows == 116
    user.push("Use them")
    assert user.store.results.fit.rows == 153


def test_the_lasso_and_the_tools_reach_the_margin(user):
    user.example("gaps")
    temperatures, ozone = user.store.results.data.x
    gaussians, frame = user.held, user.plot.frame
    assert gaussians.means[0, 1] + 2.45 * gaussians.deviations[0, 1] < frame.y[1]

    def in_margin(x, down=0):
        return user.at_data(x, user.plot.margins[1]) + QPoint(0, down)

    user.command("lasso")
    user.press(in_margin(55, -5))
    for corner in ((60, -5), (60, 5), (55, 5)):
        user.move(in_margin(*corner))
    user.release(in_margin(55, 5))
    lacking = np.flatnonzero(np.isnan(ozone) & (temperatures < 60))
    assert user.store.selection.tolist() == lacking.tolist()
    user.command("unlock")
    user.push("Move")
    user.drag(in_margin(56), (in_margin(54) - in_margin(56)).x(), -40)
    assert user.store.results.data.x[:, 4] == pytest.approx([54, np.nan], abs=0.2, nan_ok=True)
    user.push("Erase")
    user.click(in_margin(54))
    assert len(user.page.table) == 152
    user.command("undo")
    user.command("undo")
    user.push("Drop them")
    assert user.store.scene.points.margins == (False, False)
