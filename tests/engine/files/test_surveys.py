"""Survey exports, and the rows below a header that are not data."""

import csv

import openpyxl
import polars as pl
import pyreadstat
import pytest

from engine.files.reading.layout import Layout
from engine.files.reading.origins import Pasted
from engine.files.reading.tables import read_table
from engine.kinds import KINDS
from engine.kinds.defaults import default_settings
from tests.helpers import load

NAMES = ["StartDate", "Status", "Progress", "Duration (in seconds)", "ResponseId"]
NAMES += ["Q1_1", "Q1_2", "Q2", "UserLanguage"]
WORDING = ["Start Date", "Response Type", "Progress", "Duration (in seconds)", "Response ID"]
WORDING += ["From 0 to 100,\nrate - Sleep", "Rate - Mood", "Do you run?", "User Language"]
IMPORT_IDS = [f'{{"ImportId":"{name}"}}' for name in NAMES]
SLEEP = [34, 43, 36, 53, 32, 26, 35, 44]
ANSWERS = [[sleep, 90 - sleep + i % 3, "Yes" if i % 2 else "No"] for i, sleep in enumerate(SLEEP)]
RESPONSES = [
    [f"2024-03-0{i + 1} 10:00", i % 2, 100 - i % 3, 300 + i**3, f"R_{i}x", *row, "DEEN"[i % 2 :: 2]]
    for i, row in enumerate(ANSWERS)
]


def saved(path, rows):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    else:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else ",").writerows(rows)
    return path


def roles(table):
    settings, _ = default_settings(table, KINDS["nb"])
    return settings.label, [feature.name for feature in settings.columns]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx"])
@pytest.mark.parametrize("extra", [[WORDING, IMPORT_IDS], [WORDING], [IMPORT_IDS], []])
@pytest.mark.parametrize("kept", [slice(None), slice(4, 8), slice(5, 8)], ids=["all", "ID", "none"])
@pytest.mark.parametrize("title", [[], [["My survey"], []]])
def test_qualtrics(tmp_path, suffix, extra, kept, title):
    rows = [row[kept] for row in [NAMES, *extra, *RESPONSES]]
    table = load(saved(tmp_path / f"a.{suffix}", title + rows))
    assert table["Q1_1"].numbers.tolist() == SLEEP
    assert roles(table) == ("Q2", ["Q1_1", "Q1_2"])


def test_bookkeeping_is_named_and_can_be_chosen(tmp_path):
    path = saved(tmp_path / "a.csv", [NAMES, WORDING, IMPORT_IDS, *RESPONSES])
    table = read_table(path, Layout(header_row=1), to_score=["Q1_1"]).table
    assert len(table) == 8
    assert any("bookkeeping: “StartDate”, “Status”" in note for note in default_settings(table)[1])
    settings, _ = default_settings(table, label="Status", columns=["Progress"])
    assert (settings.label, settings.columns[0].name) == ("Status", "Progress")
    worded = read_table(path, Layout(header_row=2)).table
    assert (worded.names[-2], len(worded)) == ("Do you run?", 8)


def test_qualtrics_with_old_codes(tmp_path):
    names = ["V1", "V2", "V3", "V4", "V5", *NAMES[5:8]]
    table = load(saved(tmp_path / "a.csv", [row[:8] for row in [names, WORDING, *RESPONSES]]))
    assert (len(table), roles(table)) == (8, ("Q2", ["Q1_1", "Q1_2"]))


def test_qualtrics_as_spss(tmp_path):
    names = [name.replace(" (in seconds)", "__in_seconds_") for name in NAMES]
    pyreadstat.write_sav(pl.DataFrame(RESPONSES, names, orient="row"), tmp_path / "a.sav")
    assert roles(load(tmp_path / "a.sav")) == ("Q2", ["Q1_1", "Q1_2"])


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_surveymonkey(tmp_path, suffix):
    questions = ["Respondent ID", "Collector ID", "Start Date", "Rate", "", "Do you run?"]
    items = ["", "", "", "Sleep", "Mood", "Response"]
    rows = [[1100 + i**3, 501 + i % 2, "3/1/2024", *row] for i, row in enumerate(ANSWERS)]
    table = load(saved(tmp_path / f"a.{suffix}", [questions, items, *rows]))
    assert table["Rate - Sleep"].numbers.tolist() == SLEEP
    assert roles(table) == ("Do you run?", ["Rate - Sleep", "Rate - Mood"])


def test_a_first_response_without_bookkeeping_is_kept(tmp_path):
    rows = [NAMES, ["", "", "", "", "", *ANSWERS[0], ""], *RESPONSES[1:]]
    assert load(saved(tmp_path / "a.csv", rows))["Q1_1"].numbers.tolist() == SLEEP


def test_wording_in_another_language(tmp_path):
    wording = [
        "Startdatum",
        "Antworttyp",
        "Fortschritt",
        "Dauer",
        "Kennung",
        *WORDING[5:8],
        "Sprache",
    ]
    table = load(saved(tmp_path / "a.csv", [NAMES, wording, *RESPONSES]))
    assert table["Q1_1"].numbers.tolist() == SLEEP


def test_a_first_response_without_answers_is_kept():
    assert len(read_table(Pasted("Q1,Q2\nNA,NA\n1,2\n3,5\n4,4\n")).table) == 4


def test_a_table_of_projects_is_no_survey():
    text = "Progress,Duration,Finished,Status\n10,3.5,1,late\n80,4,0,ok\n35,9,0,late\n70,2,1,ok\n"
    table = read_table(Pasted(text)).table
    assert roles(table) == ("Status", ["Progress", "Duration", "Finished"])


@pytest.mark.parametrize("units", ["-,-,-", "–,–,", "cm,-,-"])
@pytest.mark.parametrize("to_score", [(), ("x", "y")])
def test_a_row_of_dashes_is_units(units, to_score):
    table = read_table(Pasted(f"x,y,k\n{units}\n1,2,a\n3,5,b\n4,4,a\n"), to_score=to_score).table
    assert table["k"].cells.to_list() == ["a", "b", "a"]


def test_dashes_are_scored_where_they_stand_for_gaps():
    assert len(read_table(Pasted("x,y\n-,-\n1,-\n3,5\n"), to_score=("x", "y")).table) == 3
