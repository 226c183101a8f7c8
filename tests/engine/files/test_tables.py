import zipfile

import numpy as np
import openpyxl
import pytest

from engine.files.reading import text as text_reader
from engine.files.reading import typed
from engine.files.reading.layout import MOST_COLUMNS, Ambiguous, Layout
from engine.files.reading.origins import Pasted, check_unpacked_size
from engine.files.reading.readers import sheet_names
from engine.files.reading.tables import read_table
from engine.files.reading.text import read_cells
from engine.messages import InputError

CLEAN = "x,y,kind\n1.5,20,a\n2.5,30,b\n3.25,45,a\n4.5,50,b\n"
COLUMNS = {
    "x": ["1.5", "2.5", "3.25", "4.5"],
    "y": ["20", "30", "45", "50"],
    "kind": ["a", "b", "a", "b"],
}
HEADER, BODY = CLEAN.split("\n", 1)
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def read(text, **layout):
    return read_table(Pasted(text), Layout(**layout)).table


def cells(table):
    return {column.name: column.text.to_list() for column in table.columns}


def each_line(pattern, text=CLEAN):
    return "".join(pattern.format(line) + "\n" for line in text.splitlines())


def save_workbook(path, sheets, corner=(1, 1)):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for down, row in enumerate(rows):
            for across, value in enumerate(row):
                sheet.cell(corner[0] + down, corner[1] + across, value)
    book.save(path)
    return path


SAME_TABLE = {
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "spaces and decimal commas": SEMICOLONS.replace(";", " "),
    "semicolons and decimal commas": SEMICOLONS,
    "quoted decimal commas": each_line('"{}"', SEMICOLONS).replace(";", '","'),
    "declared separator": "sep=;\n" + SEMICOLONS,
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "spaces around cells": CLEAN.replace(",", " ,\xa0"),
    "spaces before quotes": each_line('"{}"').replace(",", '", "'),
    "trailing separators": each_line("{},,"),
    "trailing separators below the header": HEADER + "\n" + each_line("{},", BODY),
    "away from A1": ",,,,\n,,,,\n" + each_line(",,{}"),
    "empty rows and columns": CLEAN.replace(",", ",,").replace("\n", "\n\n,,,,\n"),
    "NumPy's header": "# " + CLEAN.replace(",", " "),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_other_forms_give_the_clean_table_without_a_question(form):
    reading = read_table(Pasted(SAME_TABLE[form]))
    assert cells(reading.table) == COLUMNS
    assert reading.is_plain


EXTRA_LINES = {
    "My study": "My study\n\n" + CLEAN,
    "Plants 2024 by Jo": "Plants, 2024, by Jo\n" + CLEAN,
    "Samples 4": "Samples,4\nRun by,Jo\n\n" + CLEAN,
    "Size Class": "Size,,Class\n" + CLEAN,
    "Mesures, été": "Mesures, été\n" + SEMICOLONS,
    "# made": "# made, by, hand, today\n" * 9 + CLEAN,
    "# checked": CLEAN.replace("3.25", "# checked, twice, by, Jo\n3.25"),
    "# new day": CLEAN.replace("3.25", "# new day of the trial\n3.25").replace(",", " "),
    "cm kg": f"{HEADER}\ncm,kg,\n{BODY}",
    "mm pcs": f"{HEADER}\nmm,pcs,\n{BODY}",
    "(cm) [N]": f"{HEADER}\n(cm),[N],-\n{BODY}",
    "--- ---": each_line("|{}|", f"{HEADER}\n---,---,---\n{BODY}").replace(",", "|"),
    "```": f"```csv\n{CLEAN}```\n",
    "x y kind": CLEAN.replace("3.25", HEADER + "\n3.25"),
    "Total 145": CLEAN + "Total,145,\n",
    "Mean 36": CLEAN + "\nMean,36,\nSource: our lab\n",
    "Measured in the spring": CLEAN + "\nMeasured in the spring\n",
}


@pytest.mark.parametrize("line", EXTRA_LINES)
def test_lines_that_are_not_data_are_skipped_and_named(line):
    reading = read_table(Pasted(EXTRA_LINES[line]))
    assert cells(reading.table) == COLUMNS
    assert line in " ".join(reading.table.notes)
    assert not reading.is_plain


def test_a_row_of_sums_without_a_label_is_a_total():
    table = read(CLEAN + "1,5,a\n12.75,150,\n")
    assert table["y"].numbers.tolist() == [20, 30, 45, 50, 5]
    assert "12.75 150" in table.notes[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x\n1\n2\n", {"x": ["1", "2"]}),
        ("x\n1,5\n2\n3,25\n", {"x": ["1.5", "2", "3.25"]}),
        ("x\n1,5\n", {"x": ["1.5"]}),
        ("body mass\n1.5\n2\n", {"body mass": ["1.5", "2"]}),
        ("x,y\n1,2\n", {"x": ["1"], "y": ["2"]}),
        ("x;y\n1,5;2,5\n", {"x": ["1.5"], "y": ["2.5"]}),
        ("x y\n1 2\n", {"x": ["1"], "y": ["2"]}),
        ("x,y\n?,NA\n", {"x": ["?"], "y": ["NA"]}),
        ("x,y,z\n1\n", {"x": ["1"], "y": [None], "z": [None]}),
        ("x,y\n<0.5,\n1,2\n", {"x": ["<0.5", "1"], "y": [None, "2"]}),
        ("x,k\nlost,a\n1,a\n2,b\n", {"x": ["lost", "1", "2"], "k": ["a", "a", "b"]}),
        ("x,y\n#DIV/0!,Inf\n1,2\n", {"x": ["#DIV/0!", "1"], "y": ["Inf", "2"]}),
        ("x,y\n1.5 cm,2*\n1,2\n", {"x": ["1.5 cm", "1"], "y": ["2*", "2"]}),
        ("a,b\n\nu,v\n\nw,z\n", {"a": ["u", "w"], "b": ["v", "z"]}),
        ("x,y\n1,2\n-,-\n", {"x": ["1", "-"], "y": ["2", "-"]}),
        ("k,x\nGood,1\nPoor,2\nAverage,3\n", {"k": ["Good", "Poor", "Average"], "x": [*"123"]}),
        ("a,b\nyes,no\nno,no\n", {"a": ["yes", "no"], "b": ["no", "no"]}),
        ("who,tags\nJo,a;b\nAl,c;d\n", {"who": ["Jo", "Al"], "tags": ["a;b", "c;d"]}),
        ("room,k\nRoom 1 a,u\nRoom 2 b,v\n", {"room": ["Room 1 a", "Room 2 b"], "k": ["u", "v"]}),
        ("list\tk\n1,2,3\tu\n4,5,6\tv\n", {"list": ["1,2,3", "4,5,6"], "k": ["u", "v"]}),
        ("text\nhi, you\nwell, no\n", {"text": ["hi, you", "well, no"]}),
        ('text\n"hi, you"\nno\n', {"text": ["hi, you", "no"]}),
        ("text\nCall 0800 now\n", {"text": ["Call 0800 now"]}),
        ("text,k\n# 1 fan,u\nhi,v\n", {"text": ["# 1 fan", "hi"], "k": ["u", "v"]}),
        ('t,k\n"a, ""b""\nc",u\n5" nail,v\n', {"t": ['a, "b"\nc', '5" nail'], "k": ["u", "v"]}),
        ('t,k\n"a, ""b""\nc",u\nd,v\n', {"t": ['a, "b"\nc', "d"], "k": ["u", "v"]}),
        ("the x  k\n1.5    a b\n2.5    c\n", {"the x": ["1.5", "2.5"], "k": ["a b", "c"]}),
        (",x\n0,1.5\n1,2.5\n", {"Column 1": ["0", "1"], "x": ["1.5", "2.5"]}),
    ],
)
def test_small_and_odd_tables_keep_every_cell(text, expected):
    table = read(text)
    assert cells(table) == expected
    assert not table.notes


@pytest.mark.parametrize(
    "text",
    [
        BODY,
        "1,2\n1.5,2.5\n3.5,1.5\n",
        "NA,20,a\n" + BODY,
        "lost,lost,a\n" + BODY,
        "7,,\n" + BODY,
        "ham\thello there\nspam\twin now\nham\tsee you\n",
        "1.5\n",
    ],
)
def test_without_a_header_the_first_row_is_data(text):
    table = read(text)
    assert len(table) == text.count("\n")
    assert table.names[0] == "Column 1"


@pytest.mark.parametrize(
    "text",
    [
        "0,1\n" + "0.5,1.5\n" * 6,
        "country,2019,2020\nPeru,1,2\nChad,3,4\n",
        "400.5,410.5,420.5,kind\n" + "1,2,3,a\n4,5,6,b\n" * 5,
        "id,2020\n1,5\n2,7\n",
    ],
)
def test_numbers_as_names_are_owned_up_to(text):
    table = read(text)
    assert ",".join(table.names) == text.split("\n")[0]
    assert "taken as the column names" in table.notes[0]


def test_details_above_a_table_of_text():
    assert read("Exported,today\n\nq1,q2\ny,n\nn,y\ny,y\n").names == ("q1", "q2")


def test_decimal_commas_between_spaces_need_no_header():
    assert read("1,5 2,5\n3,5 4,5\n")["Column 2"].numbers.tolist() == [2.5, 4.5]


def test_a_row_equal_to_numeric_names_is_kept():
    assert len(read("0,1\n0,1\n2,3\n", header_row=1)) == 2


def test_row_names_from_r_do_not_shift_the_columns():
    table = read('"x" "y"\n"1" 1.5 7\n"2" 2.5 8\n')
    assert cells(table) == {"Column 1": ["1", "2"], "x": ["1.5", "2.5"], "y": ["7", "8"]}


def test_repeated_names_are_numbered():
    assert read("x,x,x\n1,2,4\n").names == ("x", "x (2)", "x (3)")


@pytest.mark.parametrize(
    ("written", "values"),
    [
        (["1.234,5", "2,5", "1.000"], [1234.5, 2.5, 1000]),
        (["1,234.5", "2.5", "1,000"], [1234.5, 2.5, 1000]),
        (["1 234,5", "−2,5", "1,5E-3"], [1234.5, -2.5, 0.0015]),
        (["$5.50", "($2.25)", "12%"], [5.5, -2.25, 12]),
        (["1.5", "2,5", "３.５"], [1.5, 2.5, 3.5]),
    ],
)
def test_numbers_as_people_write_them(written, values):
    table = read("x\tk\n" + "".join(f"{cell}\ta\n" for cell in written))
    assert table["x"].numbers.tolist() == values


def test_dropping_a_sign_or_a_thousands_mark_is_noted():
    assert read("x\n0.5\n12%\n").notes == ("Numbers such as “12%” are read as “12”.",)


@pytest.mark.parametrize(
    ("text", "as_point", "as_comma"),
    [
        ("x\tk\n1,234\ta\n", 1234, 1.234),
        ("x;k\n1.234;a\n", 1.234, 1234),
        ("1,5\n2,25\n", 1, 1.5),
        ("x\tk\n1\ta\n1,234\ta\n" + "1\ta\n" * 30_000, 1, 1),
    ],
    ids=["comma", "point", "one column or two", "one cell among many"],
)
def test_an_unclear_mark_is_asked_about(text, as_point, as_comma):
    with pytest.raises(Ambiguous, match="decimal mark"):
        read(text)
    assert read(text, decimal=".").columns[0].numbers[0] == as_point
    assert read(text, decimal=",").columns[0].numbers[0] == as_comma


def test_strays_and_gaps_leave_a_column_numeric():
    column = read("x;k\n<0,5;a\n<0,5;a\nn/a;b\n<0,5;b\n1,5;a\n;b\n")["x"]
    assert column.is_numeric
    assert column.strays.tolist() == [0, 1, 3]
    np.testing.assert_equal(column.numbers, [np.nan] * 4 + [1.5, np.nan])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no rows"),
        ("x,y\n", "no rows below"),
        (CLEAN + "5,5,60,a\n", "has 4 cells"),
        (CLEAN + BODY * 30 + "5,5,60,a\n", "has 4 cells"),
        ('t,k\n"hi,u\nyo,v\n', "never closed"),
        ('t,k\n"hi,u\nyo,v\n"bye,u\nso,v\n', "never closed"),
        ("x y z\n1 2 3\n4 6\n7 8 9\n", "Row 2 has 2 cells"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "has 4 cells"),
        ("x\0y\n1\n", "null character"),
        ("1," * MOST_COLUMNS + "1\n", "limit of 25,000 columns"),
        ("x," * 9_000 + "x\n" + "1,2\n" * 9_000, "far fewer cells"),
    ],
    ids=range(11),
)
def test_what_cannot_be_read_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_too_many_rows_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(text_reader, "MOST_ROWS", 3)
    (tmp_path / "long.csv").write_text(CLEAN)
    with pytest.raises(InputError, match="limit of 3 rows"):
        read_table(tmp_path / "long.csv")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("word", ["café", "Größe", "µm", "±", "EUR €", "a’s"])
def test_encodings(tmp_path, encoding, word):
    (tmp_path / "a.csv").write_bytes(CLEAN.replace("b", word).encode(encoding))
    assert cells(read_table(tmp_path / "a.csv").table) == COLUMNS | {"kind": ["a", word] * 2}


def test_a_file_read_in_pieces_is_the_same(monkeypatch):
    text = "x;note\n" + '1,5;"two\nlines"\n2,25;one\nNA;\n' * 40
    whole = read(text)
    monkeypatch.setattr(text_reader, "PIECE", 100)
    monkeypatch.setattr(text_reader, "LARGE", 100)
    assert cells(read(text)) == cells(whole)
    assert whole["x"].text.to_list() == ["1.5", "2.25", "NA"] * 40


@pytest.mark.parametrize("corner", [(1, 1), (4, 3), (500, 40)])
def test_a_workbook_gives_its_largest_sheet_or_the_chosen_one(tmp_path, corner):
    rows = [["x", "y", "kind"], [1.5, 20, "a"], [2.5, 30, "b"], [3.25, 45, "a"], [4.5, 50, "b"]]
    path = save_workbook(tmp_path / "a.xlsx", {"Notes": [["z"], [7]], "Data": rows}, corner)
    assert sheet_names(path) == ("Notes", "Data")
    assert cells(read_table(path).table) == COLUMNS
    assert cells(read_table(path, Layout(sheet="Notes")).table) == {"z": ["7"]}


def test_a_workbooks_own_numbers_are_never_thousands(tmp_path):
    rows = [["x"], ["1,5"], ["2,5"], [1.234]]
    table = read_table(save_workbook(tmp_path / "a.xlsx", {"Data": rows})).table
    assert table["x"].numbers.tolist() == [1.5, 2.5, 1.234]


@pytest.mark.parametrize("block", [1, 10_000])
def test_a_decimal_mark_applies_only_to_a_workbooks_text(tmp_path, monkeypatch, block):
    monkeypatch.setattr(typed, "BLOCK", block)
    monkeypatch.setattr(typed, "LARGE", block)
    names = ["x", "y", "code"]
    rows = [names, *[[1.234, 2.125, "1.234e0"], ["1.234", 3, "a"], names, ["2,5", 0.5, "b"]] * 60]
    path = save_workbook(tmp_path / "a.xlsx", {"Data": rows})
    table = read_table(path, Layout(separator=";", decimal=",")).table
    assert table["x"].numbers.tolist() == [1.234, 1234, 2.5] * 60
    assert table["y"].numbers.tolist() == [2.125, 3, 0.5] * 60
    assert table["code"].text.to_list() == ["1.234e0", "a", "b"] * 60


def test_a_workbooks_numbers_do_not_settle_the_mark_of_its_text(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", {"Data": [["x"], [1.5], [2.5], ["1,234"]]})
    with pytest.raises(Ambiguous, match="1,234"):
        read_table(path)


def test_a_workbooks_numbers_keep_their_digits(tmp_path):
    shown = ["0", "-20", "100.5", "0.1234567890123", "1e-07", "1234567890123456", "1e+22"]
    path = save_workbook(tmp_path / "a.xlsx", {"Data": [["x"], *([float(x)] for x in shown)]})
    assert cells(read_table(path).table) == {"x": shown}


def test_a_few_cells_that_span_a_whole_sheet_are_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "x", 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="spans 1,048,576 rows and 16,384 columns"):
        read_table(tmp_path / "a.xlsx")


def test_the_unpacked_size_is_limited(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", {"Data": [["x"], [1]]})
    with zipfile.ZipFile(path) as archive, pytest.raises(InputError, match="Unpacked"):
        check_unpacked_size(archive, most=100)


@pytest.mark.parametrize(
    ("text", "block"),
    [
        ("1\r\n\r\n3\r\n", [["1", "", "3"]]),
        ("\t2\n\t\nTotal\t4,5", [["", "", "Total"], ["2", "", "4.5"]]),
        ("1,5\n2,5\n", [["1.5", "2.5"]]),
        ("1.5,a\n2.5,b\n", [["1.5", "2.5"], ["a", "b"]]),
        ("New York", [["New York"]]),
    ],
)
def test_pasted_cells_keep_their_places(text, block):
    assert read_cells(text) == block
