import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog, QLineEdit, QTreeWidget
from scipy.stats import norm

from engine import api
from engine.analysis.fields import normals
from engine.analysis.surface import normal_likelihood
from engine.project import edits
from engine.project.sections.working import expected_values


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
    columns = user.window.data_panel.findChild(QTreeWidget)
    user.click(columns.viewport(), QPoint(columns.viewport().width() - 10, 6))
    menu = QApplication.activePopupWidget()
    menu.setActiveAction(next(a for a in menu.actions() if a.text() == "Censor at a ceiling…"))
    QTest.keyClick(menu, Qt.Key.Key_Return)
    user.settle()
    QTest.keyClicks(user.dialog(QInputDialog).findChild(QLineEdit), "90")
    user.answer("OK", QInputDialog)
    above = user.page.table["temperature_F"].numbers >= 90
    assert (user.store.results.data.sides[0] > 0).tolist() == above.tolist()
