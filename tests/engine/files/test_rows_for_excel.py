"""Scored rows as Excel opens them: a workbook, or a CSV in the manner of the source."""

import codecs
import json

import numpy as np
import openpyxl
import polars as pl
import pytest
from sklearn.datasets import load_iris

from engine import api
from engine.cli import main
from engine.data.table import Table
from engine.files.exports.outputs import export_scored
from engine.files.stored.project_file import read_project, write_project
from engine.messages import InputError
from engine.project import edits
from engine.project.page import Project
from engine.project.results import Results
from tests.engine.files.test_outputs import open_model
from tests.engine.files.test_scored_rows import TRAINING, lines_of, write
from tests.helpers import example, load

X, Y = load_iris(return_X_y=True)
IRIS = [[*"abcd", "k"], *([*x, f"k{y}"] for x, y in zip(X.tolist(), Y, strict=True))]
# SPSS's unstandardised coefficients for Fisher's irises, with the constant last.
SPSS = np.array([[-0.829, -1.534, 2.201, 2.810, -2.105], [0.024, 2.165, -0.932, 2.839, -6.661]])


def cells_of(path):
    return [list(row) for row in openpyxl.load_workbook(path).active.values]


def scored_workbook(folder, training, data, *options):
    source, model, out = write(folder / "t.csv", training), folder / "m.json", folder / "s.xlsx"
    command = ["fit", str(source), "--model", "lda", "--label", "k", *options, "-o", str(model)]
    assert main(command) == 0
    assert main(["predict", str(model), str(write(folder / "d.csv", data)), "-o", str(out)]) == 0
    return out


def test_numbers_are_numbers_and_text_is_text(tmp_path):
    data = [
        ["=name", "x", "zip", "card", "age", "phone"],
        ["=1+1", "01.5", "02134", "1234567890123456", "31", "+4420"],
        ["<r>&</r>", "<2", "90210", "7", "NA", "(12)"],
        ["http://a.example", "$8", "10001", "8", "-4.5", ""],
    ]
    path = scored_workbook(tmp_path, TRAINING, data)
    header, *rows = cells_of(path)
    assert header == [*data[0], "predicted", "p_a", "p_b", "atypical", "LD1"]
    assert [row[:7] for row in rows] == [
        ["=1+1", 1.5, "02134", "1234567890123456", 31, "+4420", "a"],
        ["<r>&</r>", "<2", "90210", "7", "NA", "(12)", "a"],
        ["http://a.example", 8, "10001", "8", -4.5, None, "b"],
    ]
    assert (rows[0][7], rows[0][9], rows[1][10]) == (pytest.approx(1), False, None)
    cells = [cell for row in openpyxl.load_workbook(path).active for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)


@pytest.mark.parametrize(
    "options", [(), ("--divisor", "unbiased", "--priors", "k0=.8,k1=.1,k2=.1")]
)
def test_discriminant_scores_are_spsss_from_a_model_file(tmp_path, options):
    header, *rows = cells_of(scored_workbook(tmp_path, IRIS, IRIS, *options))
    scores = np.array([row[-2:] for row in rows])
    assert header[-3:] == ["atypical", "LD1", "LD2"]
    assert scores == pytest.approx(X @ SPSS[:, :4].T + SPSS[:, 4], abs=0.01)
    within = scores - np.array([scores[k == Y].mean(axis=0) for k in range(3)])[Y]
    assert within.T @ within / 147 == pytest.approx(np.eye(2))

    fitted = edits.from_table(load(tmp_path / "t.csv"))
    imported = open_model(tmp_path / "m.json", fitted)
    write_project(tmp_path / "p.covary", Project.of(imported))
    for page in (fitted, read_project(tmp_path / "p.covary").page):
        export_scored(tmp_path / "w.xlsx", Results(page))
        again = [row[-2:] for row in cells_of(tmp_path / "w.xlsx")[1:]]
        assert np.array(again) == pytest.approx(scores)


def test_discriminants_that_do_not_fit_the_columns_are_named(tmp_path):
    scored_workbook(tmp_path, TRAINING, TRAINING)
    content = json.loads((tmp_path / "m.json").read_text())
    content["discriminants"][0]["weights"].append(1)
    (tmp_path / "m.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match="discriminants"):
        api.load(tmp_path / "m.json")


@pytest.mark.parametrize(
    ("separator", "mark", "written"),
    [(",", ".", ","), (";", ",", ";"), (";", ".", ";"), ("\t", ",", ";"), ("\t", ".", ",")],
)
def test_the_windows_csv_is_written_as_the_source_was(tmp_path, separator, mark, written):
    lines = [[str(cell).replace(".", mark) for cell in line] for line in IRIS]
    page = edits.from_table(load(write(tmp_path / "a.csv", lines, separator)))
    write_project(tmp_path / "p.covary", Project.of(page))
    export_scored(path := tmp_path / "s.csv", Results(read_project(tmp_path / "p.covary").page))
    assert path.read_bytes().startswith(codecs.BOM_UTF8)
    found = lines_of(path, None, written, "utf-8-sig")
    assert [line[:5] for line in found] == lines
    assert found[1][-2].startswith(f"-8{mark}06")
    assert load(path)["LD1"].numbers[0] == pytest.approx(-8.0618, abs=1e-4)


@pytest.mark.parametrize("name", ["s.csv", "s.xlsx"])
def test_a_scored_file_reopens_without_covarys_columns_in_the_model(tmp_path, name):
    export_scored(tmp_path / name, Results(edits.from_table(load(write(tmp_path / "a.csv", IRIS)))))
    settings = edits.from_table(load(tmp_path / name)).settings
    assert (settings.label, [column.name for column in settings.columns]) == ("k", [*"abcd"])


def test_a_drawn_sample_is_written_too(tmp_path):
    results = example("ten-points")
    export_scored(tmp_path / "s.xlsx", results)
    assert len(cells_of(tmp_path / "s.xlsx")) == len(results.data) + 1


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"x": pl.Series(np.ones(2**20))}, "1,048,575 rows, not 1,048,576"),
        ({"x": ["1"], "note": ["a" * 32_768]}, "Row 1 has a cell longer"),
    ],
)
def test_what_excel_cannot_hold_is_refused(tmp_path, cells, cause):
    saved = api.fit(load(write(tmp_path / "a.csv", TRAINING)), "lda", label="k")
    table = Table.of("t", cells)
    with pytest.raises(InputError, match=cause):
        api.save_scored(saved, table, api.predict(saved, table), tmp_path / "s.xlsx")
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]
