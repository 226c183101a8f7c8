"""From a spreadsheet to a validated model and its results."""

import csv
import xml.etree.ElementTree as ET

import numpy as np
import openpyxl
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication

from gui.dialogs.pairing import PairingDialog
from gui.dialogs.preview import Preview
from tests.gui.driver import CTRL, LEFT, PLAIN
from tests.helpers import DATA, SAMPLES


def test_a_file_is_dropped_or_pasted(user):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(DATA / "house_votes_84.csv")])
    at, copy = QPointF(600, 300), Qt.DropAction.CopyAction
    QApplication.sendEvent(
        user.window.windowHandle(), QDragEnterEvent(at, copy, dropped, LEFT, PLAIN)
    )
    QApplication.sendEvent(user.window.windowHandle(), QDropEvent(at, copy, dropped, LEFT, PLAIN))
    user.settle()
    assert (user.dialog(Preview), user.page.settings.kind.key, len(user.page.table)) == (
        None,
        "nb",
        435,
    )
    QApplication.clipboard().setText("size\n1,5\n2,5\n2\n6,5\n")
    user.window.canvas.plane.current.bars.setFocus()
    user.key(Qt.Key.Key_V, CTRL)
    assert user.store.results.data.x.tolist() == [[1.5, 2.5, 2, 6.5]]


def test_what_is_ambiguous_is_asked(user, tmp_path):
    (tmp_path / "d.tsv").write_text("mass\tkind\n1,250\ta\n2,500\ta\n3,125\tb\n4,750\tb\n")
    user.open(tmp_path / "d.tsv")
    preview = user.dialog(Preview)
    user.wait_until(lambda: "could be a fraction" in preview.message.text())
    assert not preview.open_button.isEnabled()
    user.choose(preview.boxes["decimal"], "Comma (1,5)")
    user.wait_until(preview.open_button.isEnabled)
    user.answer("Open", Preview)
    assert user.held.means[:, 0].tolist() == [1.875, 3.9375]


@pytest.mark.parametrize(
    ("word", "encoding", "choice"),
    [("мир", "cp1251", "Cyrillic (1251)"), ("女性、", "cp932", "Japanese (Shift JIS)")],
    ids=["garbled", "not decoded"],
)
def test_a_legacy_code_page_is_offered(user, tmp_path, word, encoding, choice):
    (tmp_path / "d.csv").write_bytes(f"x,k\n1.5,a\n2,a\n4,{word}\n6,{word}\n".encode(encoding))
    user.open(tmp_path / "d.csv")
    preview = user.dialog(Preview)
    user.wait_until(lambda: "choose its encoding" in preview.message.text())
    user.choose(preview.boxes["encoding"], choice)
    user.wait_until(preview.open_button.isEnabled)
    user.answer("Open", Preview)
    assert user.store.results.model.names == ("a", word)


def test_a_workbook_offers_its_sheets(user, tmp_path):
    book = openpyxl.Workbook()
    for sheet, rows in ((book.active, 30), (book.create_sheet("Second"), 8)):
        for row in [("x", "group"), *((i * i / 4, "ab"[i % 2]) for i in range(rows))]:
            sheet.append(row)
    book.save(tmp_path / "b.xlsx")
    user.open(tmp_path / "b.xlsx")
    preview = user.dialog(Preview)
    user.wait_until(lambda: preview.boxes["sheet"].count() == 2)
    assert [key for key, box in preview.boxes.items() if box.isVisible()] == ["decimal", "sheet"]
    user.choose(preview.boxes["sheet"], "Second")
    user.wait_until(lambda: preview.cells.rowCount() == 8 and preview.open_button.isEnabled())
    user.answer("Open", Preview)
    assert user.held.means[:, 0].tolist() == [3.5, 5.25]


def test_an_spss_file_opens_with_its_labels(user):
    user.open(SAMPLES / "trial.sav")
    preview = user.dialog(Preview)
    user.wait_until(preview.open_button.isEnabled)
    assert not any(box.isVisible() for box in preview.boxes.values())
    user.answer("Open", Preview)
    assert user.store.results.model.names == ("placebo", "traité")
    assert user.store.results.model.columns == ["age", "dose", "often", "mood"]


def test_the_preview_of_a_table_to_score_has_the_rows_that_are_scored(user, tmp_path):
    user.example("ten-points")
    (tmp_path / "t.csv").write_text("Cases\nx1,x2\n1,2\n,\n3,5\n")
    user.with_file(tmp_path / "t.csv", "score")
    preview = user.dialog(Preview)
    user.wait_until(preview.open_button.isEnabled)
    assert preview.cells.rowCount() == 3
    user.answer("Open", Preview)
    assert len(user.page.table) == 3


def test_bad_input_is_named_and_changes_nothing(user, tmp_path):
    (tmp_path / "<i>.json").write_text("{")
    before = user.page
    user.open(tmp_path / "<i>.json")
    assert user.dialog().textFormat() == Qt.TextFormat.PlainText
    assert user.answer("OK").startswith("“<i>.json”")
    assert user.page is before


def test_columns_are_ticked_and_never_change_with_the_model(user):
    user.example("penguins")
    columns = user.window.side.data.columns.list
    box = columns.visualItemRect(columns.topLevelItem(0))
    user.click(columns.viewport(), box.topLeft() + QPointF(10, box.height() / 2).toPoint())
    assert "“island” holds text" in user.plot.problem
    user.push("Naive Bayes")
    assert [feature.kind for feature in user.store.results.model.features] == ["number"] * 4 + [
        "category"
    ]
    assert len(user.tab("Evidence").bars.places) == 3
    assert user.tab("Scores").sheets.sheets[0].rows[0][1] == "–"


def test_validation_and_a_confusion_cell_that_selects_its_rows(user):
    user.example("wine")
    scores = user.tab("Scores")
    assert scores.sheets.sheets[0].title == "10-fold cross-validation"
    user.choose(scores.method, "Leave-one-out")
    assert [row[3] for row in scores.sheets.sheets[0].rows[:2]] == [2, 1]
    user.click_cell(scores.sheets.view, 1, 1, 2)
    assert user.store.selection.tolist() == [96]
    user.click_cell(scores.sheets.view, 1, 0, 0)
    assert user.tab("Rows").model.rowCount() == 59
    user.tab("Plane")
    assert user.plot.selected.shape == (2, 59)


def test_rows_sort_by_doubt_and_share_their_selection(user):
    user.example("iris")
    rows = user.tab("Rows")
    user.click(rows.doubtful)
    user.click(rows.grid.viewport(), rows.grid.visualRect(rows.model.index(0, 1)).center())
    assert user.store.selection.tolist() == [
        user.store.scene.scored.posteriors.max(axis=0).argmin()
    ]
    user.tab("Plane")
    assert user.plot.selected.shape == (2, 1)


def test_the_threshold_moves_the_boundary(user):
    user.type(user.window.side.data.rows, "2000")
    user.push("Keep sample")
    scores, boundary = user.tab("Scores"), np.vstack(user.plot.boundary)
    user.drag(user.grip("threshold", scores.roc), -12, 40)
    assert user.page.settings.decision.threshold > 0.7
    assert not np.array_equal(np.vstack(user.plot.boundary), boundary)
    user.type(scores.threshold, "0.2")
    edge = user.plot.frame.data(user.plot.boundary[0][10])
    joint = np.exp(user.held.log_joint(edge[:, None]))
    assert joint[1, 0] / joint.sum() == pytest.approx(0.2)


def test_a_test_file_and_scoring_another_table(user, tmp_path):
    user.example("ten-points")
    (tmp_path / "t.csv").write_text("x2,x1,class\n3.4,3.4,1\n1,1,0\n90,90,1\n")
    scores = user.tab("Scores")
    user.with_file(tmp_path / "t.csv", "test file")
    assert [row[3] for row in scores.sheets.sheets[0].rows] == [1, 0, 0]
    (tmp_path / "bad.csv").write_text("x1,z\n1,2\n3,5\n")
    user.with_file(tmp_path / "bad.csv", "score")
    assert list(user.dialog(PairingDialog).choices) == ["x2"]
    user.answer("Cancel", PairingDialog)
    user.with_file(tmp_path / "t.csv", "score")
    user.discard()
    user.with_file(tmp_path / "out.csv", "export rows")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        first, _, far = csv.DictReader(file)
    assert (float(first["p_1"]), first["atypical"], far["atypical"]) == (
        pytest.approx(0.41807, abs=5e-6),
        "false",
        "true",
    )


def test_the_shrinkage_is_chosen_by_cross_validation(user):
    user.example("iris")
    user.push("QDA")
    user.push("More ▸")
    user.push("Choose")
    assert 0 < user.page.settings.options.shrinkage <= 1
    assert user.store.assessment.chosen_again == "Each fold repeats the choice of shrinkage."


@pytest.mark.parametrize("key", ["qda", "bayes", "spam"])
def test_figures(user, tmp_path, key):
    user.example(key)
    for suffix in ("png", "svg", "pdf"):
        user.with_file(tmp_path / f"f.{suffix}", "export figure")
    user.command("copy figure")
    assert QImage(tmp_path / "f.png").size() == QApplication.clipboard().image().size()
    assert 1500 < QImage(tmp_path / "f.png").width() <= 1890  # At most 16 cm, at 300 dpi.
    assert (tmp_path / "f.pdf").read_bytes().startswith(b"%PDF")
    words = {
        element.text.strip() for element in ET.parse(tmp_path / "f.svg").iterfind(".//{*}text")
    }
    assert words >= ({"claim", "Posterior"} if key == "spam" else {"A", "B"})


@pytest.mark.parametrize("title", ["Normal", "LDA", "QDA", "Naive Bayes", "Mixture"])
def test_every_tab_shows_a_loaded_model_whose_rows_are_all_deleted(user, tmp_path, title):
    user.command("keep")
    user.push(title)
    user.with_file(tmp_path / "model.json", "export json")
    user.open(tmp_path / "model.json")
    grid = user.tab("Rows").grid
    user.click(grid.viewport(), grid.visualRect(grid.model().index(0, 0)).center())
    user.key(Qt.Key.Key_A, CTRL)
    user.key(Qt.Key.Key_Delete)
    assert user.page.is_imported
    assert len(user.page.table) == 0
    user.visit_all()
    if title == "Mixture":
        assert user.tab("Clusters").sheets[0].rows[0][2] == 0


@pytest.mark.parametrize("deviation", ["1e12", "1e99"])
@pytest.mark.parametrize("axes", ["Principal axes", "Discriminant axes"])
def test_a_class_too_thin_for_oblique_axes_is_explained_and_kept(user, axes, deviation):
    user.example("iris")
    user.push("QDA")
    user.tab("Working")
    for card in user.window.side.parameters.cards:
        user.type(card.deviations[0], deviation)
    box = user.window.canvas.plane.axes
    columns, edited = box.currentText(), user.held
    user.choose(box, axes)
    assert "too thin to draw on these axes" in user.plot.problem
    user.choose(box, columns)
    assert not user.plot.problem
    assert user.held.covariances.tolist() == edited.covariances.tolist()


def test_the_positive_class_is_a_choice_that_survives_renaming(user):
    user.command("keep")
    scores = user.tab("Scores")
    user.type(scores.threshold, "0.1")
    (a, missed), (_, b) = (row[1:] for row in scores.sheets.sheets[1].rows)

    def shows(sensitivity, positive):
        sheet = scores.sheets.sheets[2]
        is_right = sheet.rows[3][:2] == ["Sensitivity", sensitivity / 100]
        return is_right and f"“{positive}” is positive" in sheet.caption

    assert shows(b, "B")
    user.type(user.window.side.parameters.cards[0].name, "Z")
    assert shows(b, "B")
    user.choose(scores.positive, "Z")
    assert shows(a, "Z")
    assert (scores.threshold.text(), scores.sheets.sheets[1].rows[1][1]) == ("0.9", missed)
