"""Every row that is scored comes out as it went in."""

import csv

import numpy as np
import pytest

from engine.cli import main
from engine.files.exports import spreadsheets
from engine.files.exports.outputs import export_scored
from engine.files.reading import text as text_reader
from engine.files.reading.layout import Ambiguous
from engine.files.stored.project_file import read_project, write_project
from engine.project import edits, rows
from engine.project.edits import from_table
from engine.project.page import Project
from engine.project.results import Results
from tests.engine.files.test_tables import save_workbook
from tests.helpers import load

TRAINING = [["x", "k"], [1.5, "a"], [2.5, "a"], [7.5, "b"], [8.25, "b"]]
PEOPLE = [
    ["name", "x", "choices", "share", "ward", "phone", "k"],
    *(
        [f"P{n}", f"{n - 3}.50", f"1,{n % 3 + 2}", "12%", f"({n})", "600 000 000", "ab"[n % 2]]
        for n in range(12)
    ),
    ["Max", "1e0", "3", "-5%", "7", "007", "a"],
]


def write(path, lines, separator=","):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows(lines)
    return path


def lines_of(path, width=None, separator=",", encoding="utf-8"):
    with path.open(newline="", encoding=encoding) as file:
        return [line[:width] for line in csv.reader(file, delimiter=separator)]


def predict(folder, data, training=TRAINING, kind="lda"):
    model, scored = folder / "m.json", folder / f"scored {data.stem}.csv"
    source = write(folder / "training.csv", training)
    assert main(["fit", str(source), "--model", kind, "--label", "k", "-o", str(model)]) == 0
    assert main(["predict", str(model), str(data), "-o", str(scored)]) == 0
    return scored


@pytest.fixture(params=["small", "large"])
def _size(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(text_reader, "PIECE", 150)
        monkeypatch.setattr(text_reader, "LARGE", 150)
        monkeypatch.setattr(spreadsheets, "ROWS_AT_A_TIME", 5)


@pytest.mark.usefixtures("_size")
@pytest.mark.parametrize(
    ("lines", "separator"),
    [
        (PEOPLE, ","),
        ([[cell.replace(".", ",") for cell in line] for line in PEOPLE], ";"),
        ([["firm", "x"], ["A", "1"], ["B", "2"], ["# 1 Cars", "4"], ["Total", "5"]], ","),
        ([["x", "fee"], ["", ""], ["1", "1,234"], ["2", "2,345"]], "\t"),
        ([["t", "x"], ['5" nail', "1"], ["", ""], ["pin", "2"]], "\t"),
    ],
)
def test_predict_keeps_every_row_and_cell(tmp_path, lines, separator):
    scored = predict(tmp_path, write(tmp_path / "a.csv", lines, separator))
    assert lines_of(scored, len(lines[0])) == lines


def test_a_true_total_and_a_footnote_are_not_scored(tmp_path):
    lines = [["firm", "x"], ["A", "1"], ["# checked"], ["B", "2"], ["Total", "3"], ["Source: us"]]
    scored = predict(tmp_path, write(tmp_path / "a.csv", lines))
    assert lines_of(scored, 1) == [["firm"], ["A"], ["B"]]


def test_messages_that_look_like_comments_are_scored(tmp_path):
    training = [["text", "k"], *([f"win cash now {n}", "ab"[n % 2]] for n in range(9))]
    texts = ["win", "# 1 prize", "hello", "Note: win cash", "* win a prize"]
    lines = [["text", "k"], *([text, ""] for text in texts)]
    scored = predict(tmp_path, write(tmp_path / "a.csv", lines), training, "nb")
    assert lines_of(scored, 2) == lines


def test_a_workbooks_cells_come_out_as_they_show(tmp_path):
    lines = [["id", "x", "note"], [1234567890123456, 1.234, "a, b"], [7, 2, "#N/A"]]
    scored = predict(tmp_path, save_workbook(tmp_path / "a.xlsx", {"Data": lines}))
    assert lines_of(scored, 3) == [list(map(str, line)) for line in lines]


def test_the_guard_is_no_part_of_a_value_or_a_name(tmp_path):
    training = [["=stain", "k"], *[["+ve", "a"], ["-ve", "b"]] * 3]
    once = predict(tmp_path, write(tmp_path / "a.csv", training), training, "nb")
    twice = predict(tmp_path, once, training, "nb")
    assert lines_of(once, 1)[:3] == [["'=stain"], ["'+ve"], ["'-ve"]]
    assert lines_of(twice, 1) == lines_of(once, 1)
    assert [line[-4] for line in lines_of(twice)] == ["predicted", *"ababab"]


def test_the_points_in_covarys_scores_do_not_settle_the_other_columns_mark(tmp_path):
    lines = [["x", "y"], ["1,016", "0,5"], ["8,125", "2"]]
    scored = predict(tmp_path, write(tmp_path / "a.csv", lines, ";"))
    assert load(scored)["x"].numbers.tolist() == [1.016, 8.125]
    scored = predict(tmp_path, write(tmp_path / "b.csv", [["x", "k"], ["1,016", "a"]], ";"))
    with pytest.raises(Ambiguous):
        load(scored)


@pytest.mark.usefixtures("_size")
def test_spelling_survives_edits_and_a_project(tmp_path):
    lines = [[cell.replace(".", ",") for cell in line] for line in PEOPLE]
    page = edits.with_source(from_table(load(write(tmp_path / "a.csv", lines, ";"))), unlocked=True)
    page = rows.write(rows.erase(page, np.array([0, 5])), [1], {"ward": ["9"]})
    del lines[6], lines[1]
    lines[2][4] = "9"
    write_project(tmp_path / "a.covary", Project.of(page))
    export_scored(tmp_path / "s.csv", Results(read_project(tmp_path / "a.covary").page))
    assert lines_of(tmp_path / "s.csv", 7, ";", "utf-8-sig") == lines
