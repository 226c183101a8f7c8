"""Tables as people really save them."""

import openpyxl
import pytest

from engine.data.encoding import encode, match_levels
from engine.files.reading import encodings
from engine.files.reading import text as text_reader
from engine.files.reading.layout import Ambiguous, Layout
from engine.files.reading.readers import sheet_names
from engine.files.reading.tables import read_table
from engine.files.reading.text import read_cells
from engine.messages import InputError
from tests.engine.files.test_tables import CLEAN, COLUMNS, cells, read, save_workbook
from tests.helpers import SAMPLES


def merged_workbook(path, rows, ranges):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for area in ranges:
        book.active.merge_cells(area)
    book.save(path)
    return read_table(path).table


@pytest.mark.parametrize(
    ("header", "body"),
    [
        ("amount,age,fraud", "1.5,20,legit\n2.5,30,fraud\n"),
        ("x,c", "1.5,a\n2.5,c\n"),
        ("x,c", "lost,a\n2.5,c\n1.5,a\n3.5,c\n"),
        ("message,spam", "see you soon,ham\nwin a prize,spam\n"),
        ("colour,ripe", "red,ripe\ngreen,raw\n"),
    ],
)
def test_a_name_may_also_be_a_value(header, body):
    table = read(f"{header}\n{body * 6}")
    assert (",".join(table.names), len(table)) == (header, 6 * body.count("\n"))


def test_a_header_in_two_rows(tmp_path):
    names = ("Group", "Before Height", "Before Mass", "After Height", "After Mass", "Sex")
    rows = [
        ["Predictions one"],
        ["Group", "Before", None, "After", None, "Sex"],
        [None, "Height", "Mass", "Height", "Mass", None],
        *[["a", 1.5, 2, 3, 4, "f"], ["b", 5.5, 6, 7, 8, "m"]] * 3,
    ]
    text = "".join(",".join(str(cell or "") for cell in row) + "\n" for row in rows)
    sheet = merged_workbook(
        tmp_path / "a.xlsx", rows, ["A1:F1", "A2:A3", "F2:F3", "B2:C2", "D2:E2"]
    )
    repeated = text.replace("Before,,After,", "Before,Before,After,After")
    lower = text.replace(",Sex", ",").replace("Mass,\n", "Mass,Sex\n")
    for table in (sheet, read(lower), read(text), read(text, header_row=3), read(repeated)):
        assert table.names == names
        assert table["After Height"].numbers.tolist() == [3, 7] * 3


def test_merged_labels_fill_their_rows_and_no_others(tmp_path):
    rows = [
        [],
        [None, "site", "x"],
        *([None, s, x] for x, s in enumerate(["n", "", "", "s", "", ""])),
    ]
    table = merged_workbook(tmp_path / "a.xlsx", rows, ["B3:B5", "B6:B7"])
    assert table["site"].text.to_list() == ["n", "n", "n", "s", "s", None]


@pytest.mark.parametrize("suffix", ["ods", "xls"])
def test_merged_cells_in_other_formats(suffix):
    assert cells(read_table(SAMPLES / f"merged.{suffix}").table) == {
        "Site": ["north"] * 3 + ["south"] * 2,
        "Before Mass": ["1"] * 5,
        "Before Age": ["2"] * 5,
        "After Mass": ["3"] * 5,
        "After Age": ["4"] * 5,
    }


@pytest.mark.parametrize(
    "messages",
    [
        ['"lunch at one', "see you", 'the 12"', "bye"],
        ['"lunch at one', "see you", "bye"],
        ['"Hi" she said', '"so', '"and', "bye"],
    ],
)
def test_a_stray_quote_between_tabs_is_a_character(messages):
    assert cells(read("k\ttext\n" + "".join(f"a\t{m}\n" for m in messages)))["text"] == messages
    assert cells(read("text\tk\n" + "".join(f"{m}\ta\n" for m in messages)))["text"] == messages


def test_a_cell_in_quotes_between_tabs_may_span_lines():
    assert cells(read('t\tk\n"a\nb"\tu\n5" nail\tv\n'))["t"] == ["a\nb", '5" nail']


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ('x,y\n1.016,"1,2"\n1.027,2\n', [1.016, 1.027]),
        ("x\ty\n1.016\t1,2\n1.027\t3\n", [1.016, 1.027]),
        ("x\ty\n1.016\t0,25\n1.027\t3\n", [1016, 1027]),
        ("x;y\n1.016;164,2\n1.027;3\n", [1016, 1027]),
        ("x\ty\n1,016\t1.5\n1,027\t3\n", [1016, 1027]),
    ],
)
def test_only_real_evidence_of_a_mark_carries_to_another_column(text, values):
    assert read(text)["x"].numbers.tolist() == values


@pytest.mark.parametrize(
    "text",
    [
        "x\ty\n1.016\t2,1\n1.027\t3,5\n",
        "x;y\n1,016;1.2\n1,027;2.1\n",
        "x\ty\tz\n1,016\t0,5\t0.5\n",
        "x\tk\n1.016\ta\n1.027\ta\n2,1\tb\n",
    ],
)
def test_weak_or_conflicting_evidence_of_a_mark_is_asked_about(text):
    with pytest.raises(Ambiguous, match="decimal mark"):
        read(text)


@pytest.mark.parametrize("last", ["250.1", "V10"])
def test_codes_stay_apart_in_a_large_file(monkeypatch, last):
    monkeypatch.setattr(text_reader, "PIECE", 100)
    monkeypatch.setattr(text_reader, "LARGE", 100)
    codes = ["250.10", "250.1", "250"] * 40 + [last]
    table = read("code,k\n" + "".join(f"{code},a\n" for code in codes))
    assert table["code"].text.to_list() == codes
    assert set(table["code"].levels.names) == set(codes)


def test_a_legacy_code_page_is_assumed_aloud(tmp_path, monkeypatch):
    path = tmp_path / "a.csv"
    path.write_bytes(CLEAN.replace("b", "мир").encode("cp1251"))
    monkeypatch.setattr(encodings.sys, "platform", "linux")
    (note,) = read_table(path).table.notes
    assert all(part in note for part in ("Windows-1252", "“ìèð”", "--encoding"))
    chosen = read_table(path, Layout(encoding="cp1251"))
    assert chosen.is_plain
    assert chosen.table["kind"].text[1] == "мир"
    monkeypatch.setattr(encodings.sys, "platform", "win32")
    monkeypatch.setattr(encodings.locale, "getencoding", lambda: "cp1251")
    assert "Windows-1251 is assumed. If “мир”" in read_table(path).table.notes[0]


@pytest.mark.parametrize("error", ["#N/A", "#DIV/0!", "#VALUE!", "#REF!"])
def test_a_spreadsheets_error_is_no_class(error):
    table = read(CLEAN + f"5.5,60,{error}\n")
    data = encode(table, (), "kind")
    assert (data.classes, data.y.tolist()) == (("a", "b"), [0, 1, 0, 1, -1])
    assert table["kind"].values(10) == ("a", "b")


def test_a_stored_model_with_guarded_values_still_knows_them():
    assert match_levels(["-ve", "+ve"], ["'+ve", "'-ve"]) == [1, 0]


def test_a_row_that_starts_with_an_error_is_kept_where_there_is_no_header():
    table = read("1.5,2\n#N/A,3\n2.5,4\n", header_row=0)
    assert table["Column 2"].numbers.tolist() == [2, 3, 4]


def test_a_file_of_scores_alone():
    assert read("predicted,p_a,atypical\na,0.5,false\n")["p_a"].numbers.tolist() == [0.5]


def test_debts_as_accountants_write_them():
    table = read("x\tk\n$(2.25)\ta\n$ (1,000.50)\ta\n(3.5) €\ta\n-$4\ta\n$-5\ta\n6.5-\ta\n")
    assert table["x"].numbers.tolist() == [-2.25, -1000.5, -3.5, -4, -5, -6.5]


def test_a_hidden_sheet_is_read_only_by_name(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", {"Data": [["x"], [1]], "Old": [["z"], [7], [8]]})
    book = openpyxl.load_workbook(path)
    book["Old"].sheet_state = "hidden"
    book.save(path)
    assert read_table(path).table.names == ("x",)
    assert read_table(path, Layout(sheet="Old")).table.names == ("z",)


def test_what_a_file_holds_counts_for_more_than_its_name(tmp_path):
    path = tmp_path / "a.xls"
    path.write_text(CLEAN.replace(",", "\t"))
    assert (cells(read_table(path).table), sheet_names(path)) == (COLUMNS, ())
    assert cells(read_table(save_workbook(path, {"Data": [["x"], [1]]})).table) == {"x": ["1"]}
    path.write_text("<html><table><tr><td>1</td></tr></table></html>")
    with pytest.raises(InputError, match="web page"):
        read_table(path)


@pytest.mark.parametrize(("separator", "word"), [(",", "word "), ("\t", "word, ")])
def test_very_long_text_is_one_cell(separator, word):
    essay = word * 25_000 + "end"
    table = read(f"text{separator}k\n{essay}{separator}a\n{essay}{separator}b\n")
    assert cells(table) == {"text": [essay] * 2, "k": ["a", "b"]}


def test_max_is_a_person_unless_his_numbers_are_the_largest():
    people = "name,x\n" + "".join(f"P{n},{n}.5\n" for n in range(12))
    assert len(read(people + "Max,3.5\nTotal,75.5\n")) == 13
    assert len(read(people + "Mean,6\nSD,3.61\nMax,11.5\n")) == 12


@pytest.mark.parametrize(
    ("text", "block"),
    [
        ("1,234.50\n2,000.25\n", [["1234.50", "2000.25"]]),
        ("price\n1,234.50\n2,000.25\n", [["price", "1234.50", "2000.25"]]),
        ("Smith, J\nJones, K\n", [["Smith, J", "Jones, K"]]),
        ("Smith,J", [["Smith,J"]]),
        ("May 5, 2024\nMay 6, 2024\n", [["May 5, 2024", "May 6, 2024"]]),
        ("Room 1\nRoom 2\n", [["Room 1", "Room 2"]]),
        ("'+ve\n'-ve\n", [["+ve", "-ve"]]),
        ("1.5 2.5\n3.5 4.5\n", [["1.5", "3.5"], ["2.5", "4.5"]]),
    ],
)
def test_one_pasted_column_stays_one(text, block):
    assert read_cells(text) == block


def test_unclear_pasted_cells_get_advice_that_can_be_followed():
    with pytest.raises(InputError, match=r"“1,234” could be .* thousands\. Copy the cells without"):
        read_cells("1,234\n5,678\n")
    assert read_cells("1,2340\n5,6780\n") == [["1.2340", "5.6780"]]
