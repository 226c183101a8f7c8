"""Files that declare their columns: SPSS, Stata, SAS, Parquet, ARFF and Orange."""

import datetime as dt
import subprocess
import sys
from decimal import Decimal

import numpy as np
import polars as pl
import pyreadstat
import pytest

from engine.files.reading.tables import read_table
from engine.files.stored.project_file import read_project, write_project
from engine.kinds import KINDS
from engine.kinds.defaults import default_settings
from engine.messages import InputError
from engine.project import edits
from engine.project.page import Project
from tests.helpers import SAMPLES, fit, load

TRIALS = ("sav", "zsav", "por", "dta", "xpt", "sas7bdat")


def cells(table):
    return {column.name: column.text.to_list() for column in table.columns}


def roles(table, kind=None):
    settings, _ = default_settings(table, KINDS.get(kind))
    return settings.label, [feature.name for feature in settings.columns]


def written(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return load(tmp_path / name)


@pytest.mark.parametrize("suffix", TRIALS)
def test_missing_codes_are_gaps_and_dates_are_not_modelled(suffix):
    table = load(SAMPLES / f"trial.{suffix}")
    age, seen, dose, often, mood, arm = table.columns
    rows = np.arange(1, 25)
    assert np.array_equal(
        age.numbers, np.where(np.isin(rows, [2, 3]), np.nan, 30 + rows * 5 % 13), equal_nan=True
    )
    assert dose.numbers.tolist() == (1.5 + rows * 7 % 11 / 4).tolist()
    assert seen.text.to_list() == ["2024-03-01", "2024-03-02", "2024-03-03"] * 8
    assert often.numbers.tolist() == [1, 2, 4, 7, 5, 3] * 4
    assert roles(table, "nb") == (arm.name, [age.name, dose.name, often.name, mood.name])


@pytest.mark.parametrize("suffix", ["sav", "zsav", "dta"])
def test_a_code_becomes_its_labels_and_a_scale_stays_numbers(suffix):
    table = load(SAMPLES / f"trial.{suffix}")
    assert cells(table)["arm"] == ["placebo"] * 12 + ["traité"] * 12
    assert cells(table)["mood"] == ["1", "2", "3", None] * 6
    assert "“mood”" in table.notes[0]


@pytest.mark.parametrize(
    ("values", "labels", "read"),
    [
        ([1, 7], {1: "never", 7: "always"}, ["1", "7"]),
        ([1, 5] * 10, {1: "yes", 5: "no"}, ["yes", "no"] * 10),
        ([2], {1: "m", 2: "f", 9: "refused"}, ["f"]),
        ([1, 9], {1: "m", 2: "f", 9: "refused"}, ["m", "refused"]),
        ([999], {999: "refused"}, [None]),
        ([0, 2.5], {0: "none"}, ["0.0", "2.5"]),
        ([1, 2, 3], {1: "a", 2: "other", 3: "other"}, ["a", "other (2)", "other (3)"]),
        (["m", "x", ""], {"m": "male"}, ["male", "x", None]),
    ],
)
def test_which_labels_are_applied(tmp_path, values, labels, read):
    frame = pl.DataFrame({"v": values}, strict=False)
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels={"v": labels})
    assert cells(load(tmp_path / "a.sav")) == {"v": read}


@pytest.mark.parametrize("suffix", [*TRIALS, "parquet", "arff"])
@pytest.mark.parametrize("content", [b"", b"x,y\n1,2\n" * 200], ids=["empty", "text"])
def test_another_kind_of_file_is_refused_by_name(tmp_path, suffix, content):
    (tmp_path / f"a.{suffix}").write_bytes(content)
    with pytest.raises(InputError, match=f"“a.{suffix}”: It is damaged"):
        load(tmp_path / f"a.{suffix}")


@pytest.mark.parametrize("suffix", ["sav", "zsav", "dta", "sas7bdat"])
def test_a_file_that_was_cut_short_is_refused(tmp_path, suffix):
    whole = (SAMPLES / f"trial.{suffix}").read_bytes()
    (tmp_path / f"a.{suffix}").write_bytes(whole[: len(whole) * 3 // 4])
    with pytest.raises(InputError, match="damaged"):
        load(tmp_path / f"a.{suffix}")


def test_damage_that_crashes_the_library_is_a_message(tmp_path):
    damaged = bytearray((SAMPLES / "trial.sav").read_bytes())
    damaged[570] = 255  # A segmentation fault in pyreadstat 1.3.9.
    (tmp_path / "a.sav").write_bytes(damaged)
    with pytest.raises(InputError, match="It is damaged"):
        load(tmp_path / "a.sav")


def test_parquet_types(tmp_path):
    pl.DataFrame(
        {
            "__index_level_0__": [7, 3],
            "single": pl.Series([5.1, None], dtype=pl.Float32),
            "double": [0.1 + 0.2, float("nan")],
            "small": pl.Series([1, 200], dtype=pl.UInt8),
            "huge": pl.Series([2**64 - 1, 5], dtype=pl.UInt64),
            "money": [Decimal("1.25"), Decimal("2.50")],
            "wait": [dt.timedelta(minutes=1), dt.timedelta(milliseconds=500)],
            "flag": [True, None],
            "day": [dt.date(2024, 1, 2), dt.date(2024, 1, 3)],
            "moment": [dt.datetime(2024, 1, 2, 3, 4, 5, tzinfo=dt.UTC), None],
            "hour": [dt.time(9, 30), None],
            "nothing": [None, None],
            "list": [[1], [2]],
            "bytes": [b"\xff", b""],
            "^a.*$": [" x ", ""],
            "site": pl.Series(["1", "2"], dtype=pl.Categorical),
        }
    ).write_parquet(tmp_path / "a.parquet")
    table = load((tmp_path / "a.parquet").rename(tmp_path / "a[1].parquet"))
    assert cells(table) == {
        "__index_level_0__": ["7", "3"],
        "single": ["5.1", None],
        "double": ["0.30000000000000004", None],
        "small": ["1", "200"],
        "huge": ["18446744073709551615", "5"],
        "money": ["1.25", "2.5"],
        "wait": ["60.0", "0.5"],
        "flag": ["true", None],
        "day": ["2024-01-02", "2024-01-03"],
        "moment": ["2024-01-02 03:04:05", None],
        "hour": ["09:30:00", None],
        "nothing": [None, None],
        "^a.*$": ["x", None],
        "site": ["1", "2"],
    }
    assert "“list” and “bytes”" in table.notes[0]
    assert roles(table) == ("site", ["single", "double", "small", "huge", "money", "wait"])


def test_whole_numbers_stay_numbers_through_a_fit_an_edit_and_a_project(tmp_path):
    x, kind = [3, 5, 4, 10, 14, 12], [0.0, 0.0, 0.0, 1.0, 1.0, 1.0]
    pl.DataFrame({"x": x, "kind": kind}).write_parquet(tmp_path / "a.parquet")
    table = load(tmp_path / "a.parquet")
    assert table["x"].cells.dtype.is_numeric()
    model = fit(table, "lda").model
    assert (model.names, model.gaussians.means.tolist()) == (("0", "1"), [[4], [12]])
    assert table.with_cells([0], {"x": ["2.5"]})["x"].numbers.tolist() == [2.5, *x[1:]]
    write_project(tmp_path / "p.covary", Project.of(edits.from_table(table)))
    assert cells(read_project(tmp_path / "p.covary").page.table) == cells(table)


def test_a_small_file_of_too_many_rows_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("engine.files.reading.frames.MOST_ROWS", 10)
    pl.DataFrame({"x": [0] * 11}).write_parquet(tmp_path / "a.parquet")
    for path in (tmp_path / "a.parquet", SAMPLES / "trial.sav", SAMPLES / "trial.xpt"):
        with pytest.raises(InputError, match="limit of 10 rows"):
            load(path)


ARFF = """\ufeff% A comment, with 'a quote
@RELATION\tsome seeds
@ATTRIBUTE\t'seed\\'s length'\tREAL % in mm
@attribute "50% width" integer [0,10]
@attribute plot {1, 2, 3}
@attribute picked date "yyyy-MM-dd"
@attribute 'the kind' { 'big, round', "5% small" }

@data
1.5, 2.5, 3, 2024-01-02, 'big, round' % The first.
% Another comment.
?,4,1,"2024-01-03",'5% small'
{0 7, 3 2024-01-02}
{1 6, 2 2, 3 ?, 4 '5% small'}
"""


def test_arff(tmp_path):
    table = written(tmp_path, "a.arff", ARFF)
    assert cells(table) == {
        "seed's length": ["1.5", None, "7.0", "0.0"],
        "50% width": ["2.5", "4.0", "0.0", "6.0"],
        "plot": ["3", "1", "1", "2"],
        "picked": ["2024-01-02", "2024-01-03", "2024-01-02", None],
        "the kind": ["big, round", "5% small"] * 2,
    }
    assert roles(table) == ("the kind", ["seed's length", "50% width"])
    settings, _ = default_settings(table, KINDS["nb"])
    assert [(f.name, f.kind) for f in settings.columns[2:]] == [("plot", "category")]


def test_nominal_numbers_alone_get_naive_bayes(tmp_path):
    header = "@relation r\n@attribute a {0,1}\n@attribute b {2,4,6}\n@data\n"
    settings, _ = default_settings(written(tmp_path, "a.arff", header + "0,2\n1,4\n1,6\n0,6\n"))
    assert (settings.kind.key, settings.label, settings.columns[0].name) == ("nb", "b", "a")


@pytest.mark.parametrize("row", ["1,2", "x,2,3,?,?", "1,2,9,?,?", "{9 1}", "'5%',1"])
def test_a_bad_arff_row_is_refused_by_its_line(tmp_path, row):
    with pytest.raises(InputError, match="line 15"):
        written(tmp_path, "a.arff", ARFF + row)


@pytest.mark.parametrize(
    "header",
    [
        "grade\tlength\twidth\tplot\tprice\tlot\tspecies\n"
        "1 2\tcontinuous\tc\td\tc\tc\tdiscrete\n"
        "class\t\tunit=mm\t\tmeta\ti\tm\n",
        "cD#grade\tC#length\twidth\tD#plot\tmC#price\ti#lot\tmD#species\n",
    ],
    ids=["three rows", "one row"],
)
def test_orange(tmp_path, header):
    rows = [f"{i % 2 + 1}\t{i}.5\t{i * i}\t{i % 3}\t{i}.1\t{i}.2\t{'ab'[i // 3]}" for i in range(6)]
    table = written(tmp_path, "a.tab", header + "\n".join(rows))
    assert table["length"].numbers.tolist() == [0.5, 1.5, 2.5, 3.5, 4.5, 5.5]
    assert roles(table) == ("grade", ["length", "width"])


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("x\ty\nc\tc\n\n1.5\t2\n3\t4\n", 2),
        ("x\ty\n1.5\ta\n2\tb\n3\ta\n4\tb\n", 4),
        ("cap\tstem\nc\ts\nm\tw\nc\ts\nm\tw\n", 4),
    ],
    ids=["no flags", "plain", "letters"],
)
def test_only_oranges_header_rows_are_skipped(tmp_path, text, rows):
    assert len(written(tmp_path, "a.tab", text)) == rows


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_workbooks_from_libreoffice(suffix):
    table = read_table(SAMPLES / f"plants.{suffix}").table
    assert cells(table) == {
        "sown": ["2024-03-01", "2024-03-02", "2024-03-03", "2024-03-04"],
        "height": ["1.5", "0.001", None, "6"],
        "share": ["0.12", "0.5", "0.25", "#DIV/0!"],
        "kind": ["rosé", "rosé", "white", "white"],
    }


def test_the_readers_are_not_imported_at_start_up():
    code = "import sys, engine.cli; print({'arff', 'pyreadstat', 'narwhals'} & set(sys.modules))"
    found = subprocess.check_output([sys.executable, "-c", code], cwd=SAMPLES.parents[1], text=True)
    assert found.strip() == "set()"
