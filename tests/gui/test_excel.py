"""Workbooks from the window's Export menu."""

import openpyxl


def test_scored_rows_are_a_workbook_unless_asked_otherwise(user, tmp_path):
    user.example("iris")
    user.with_file(tmp_path / "out", "export rows")
    user.settle()
    header, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    assert (header[-3:], len(rows)) == (("atypical", "LD1", "LD2"), 150)


def test_the_model_can_be_a_calculator(user, tmp_path):
    user.example("iris")
    user.with_file(tmp_path / "out", "export excel")
    user.settle()
    header = next(openpyxl.load_workbook(tmp_path / "out.xlsx").worksheets[0].values)
    assert header[:5] == (*user.store.results.model.columns, "predicted")
