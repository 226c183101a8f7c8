"""Reports, read back from their files."""

import base64
import csv
import html
import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import closing
from dataclasses import replace

import docx
import numpy as np
import pytest
from PySide6.QtCore import QPoint, QTimer
from PySide6.QtGui import QContextMenuEvent, QImage
from PySide6.QtWidgets import QApplication
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from engine import api, cli
from engine.files.exports.document import Document
from engine.files.exports.web_page import as_html
from engine.files.stored.project_file import write_project
from engine.project.figures import plot_key, with_style
from engine.project.page import Project
from engine.project.results import Results
from engine.project.scene import Scene
from engine.project.view import FigureStyle
from engine.sheets import PValue, Share, Sheet, formatted, printed
from gui.panels.sheets import SheetView
from gui.plot.figure import Figure
from gui.plot.state import PlotState
from gui.plot.views import view_of
from gui.report.publishing import publish, write_report
from gui.worker import Task
from tests.helpers import DATA, table_of

ODD = "<b>a&b</b>", "=1+1\x07"


def report(*arguments):
    return cli.main(["report", *map(str, arguments)], publish)


def tables_in(page):
    return [
        [
            [html.unescape(cell) for cell in re.findall(r"<t[hd] [^>]*>(.*?)</t", row)]
            for row in rows
        ]
        for table in re.findall(r"<table.*?</table>", page, re.S)
        if (rows := re.findall(r"<tr>.*?</tr>", table))
    ]


def word_tables(path):
    return [[[c.text for c in row.cells] for row in t.rows] for t in docx.Document(path).tables]


def pdf_pages(path):
    if not shutil.which("pdftotext"):
        pytest.skip("Reading a PDF takes Poppler.")
    command = ["pdftotext", "-layout", "-enc", "UTF-8", path, "-"]
    return subprocess.check_output(command, encoding="utf-8").split("\f")[:-1]


@pytest.fixture
def files(tmp_path, qapp):
    """A table and a test file with odd names, and the test's confusion by scikit-learn."""
    random, y = np.random.default_rng(0), np.arange(80) % 2
    train, test = (random.normal(size=(80, 2)) + y[:, None] for _ in range(2))
    for name, x in (("train.csv", train), ("test.csv", test)):
        with (tmp_path / name).open("w", newline="") as file:
            rows = ([*row, ODD[label]] for row, label in zip(x.tolist(), y, strict=True))
            csv.writer(file).writerows([["<script>", "v", "group"], *rows])
    predicted = LinearDiscriminantAnalysis().fit(train, y).predict(test)
    confusion = [
        [ODD[a].replace("\x07", " "), *(str(sum((y == a) & (predicted == b))) for b in (0, 1))]
        for a in (0, 1)
    ]
    return [tmp_path / "train.csv", "--model", "lda", "--test", tmp_path / "test.csv"], confusion


def test_html_needs_no_display_and_no_other_file(files, tmp_path):
    arguments, confusion = files
    bare = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "QT_QPA_PLATFORM")}
    command = [sys.executable, "main.py", "report", *arguments, "-o", tmp_path / "r.html"]
    subprocess.run(command, check=True, env=bare)
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert confusion in [table[1:] for table in tables_in(page)]
    assert "<script" not in page
    assert ODD[0] not in page
    assert "Click a" not in page
    headings = re.findall("<h2>(.*?)</h2>", page)
    assert {"Boundary", "Assumptions"} < {*headings}  # Though they are folded in the window.
    assert headings[-1] == "Methods"
    sources = re.findall(r'src="([^"]*)"', page)
    assert all(source.startswith("data:image/png") for source in sources)
    for noun, count in (("Figure", len(sources)), ("Table", len(tables_in(page)))):
        assert re.findall(rf"<b>{noun} (\d+)", page) == [str(n + 1) for n in range(count)]
    assert page.count('alt="ROC curve') == 1


def test_word_has_real_tables_and_figures(files, tmp_path):
    arguments, confusion = files
    path = tmp_path / "r.docx"
    assert report(*arguments, "-o", path) == 0
    assert confusion in [table[1:] for table in word_tables(path)]
    word = docx.Document(path)
    assert len(word.inline_shapes) >= 3
    assert any("the 80 rows of “test.csv”" in paragraph.text for paragraph in word.paragraphs)


def test_pdf_has_text(files, tmp_path):
    arguments, confusion = files
    path = tmp_path / "r.pdf"
    assert report(*arguments, "-o", path) == 0
    lines = [line.split() for page in pdf_pages(path) for line in page.splitlines()]
    assert confusion[0] in lines


def test_a_large_table_continues_with_its_headings(tmp_path, qapp):
    header = ["Name", *(f"c{j}" for j in range(14))]
    rows = [[f"r{i}", *(i + j / 100 + 100 for j in range(14))] for i in range(70)]
    document = Document("Large", (Sheet("Wide and long", header, rows),))
    for suffix in ("docx", "pdf"):
        write_report(tmp_path / f"r.{suffix}", document)
    first, second = word_tables(tmp_path / "r.docx")
    whole = [left + right[1:] for left, right in zip(first, second, strict=True)]
    assert whole == [header, *([row[0], *(f"{x:.3f}" for x in row[1:])] for row in rows)]
    assert all(
        t._tbl.xpath("w:tr[1]//w:tblHeader") for t in docx.Document(tmp_path / "r.docx").tables
    )
    pages = pdf_pages(tmp_path / "r.pdf")
    assert len(pages) > 2
    assert all(page.split()[:4] == ["Table", "1", "(continued)", "Name"] for page in pages[1:])
    assert len(re.findall(r"\d{3}\.\d{3}", "".join(pages))) == 70 * 14


def test_words_wrap_before_a_table_is_parted(tmp_path):
    row = ["several words " * 4, "and more words " * 4, *[1.5] * 7]
    write_report(tmp_path / "r.docx", Document("T", (Sheet("T", [*"abcdefghi"], [row]),)))
    assert len(word_tables(tmp_path / "r.docx")) == 1


def test_only_paper_cuts_a_table_short(tmp_path, qapp):
    document = Document("Long", (Sheet("Long", ["n"], [[n] for n in range(310)]),))
    for suffix in ("docx", "html"):
        write_report(tmp_path / f"r.{suffix}", document)
    assert "first 300 of 310 rows" in docx.Document(tmp_path / "r.docx").paragraphs[-1].text
    assert len(tables_in((tmp_path / "r.html").read_text(encoding="utf-8"))[0]) == 311


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (0.98, "0.980"),
        (0.0064847, "0.00648"),
        (-1289.797, "−1,289.797"),
        (1.2e-7, "1.20e−7"),
        (Share(0.044), "4.40%"),
        (Share(0.9997), "99.97%"),
        (Share(0.00879), "0.879%"),
        (PValue(0.05), "0.050"),
        (float("nan"), "–"),
    ],
)
def test_statistics_keep_three_digits(cell, text):
    assert printed(cell) == text
    assert formatted(0.98) == "0.98"  # The window is as it was.


def test_naive_bayes_reports_its_chances(tmp_path, qapp):
    (data := tmp_path / "d.csv").write_text("cough,ill\n" + "yes,a\n" * 6 + "no,a\nno,b\n" * 2)
    options = "--model", "nb", "--label", "ill", "--counts", "none"
    assert report(data, *options, "-o", tmp_path / "r.html") == 0
    tables = tables_in((tmp_path / "r.html").read_text(encoding="utf-8"))
    assert tables[0][1][1:] == ["0.700", "0.250"]  # (6 + 1) / (8 + 2), and 1 / (2 + 2).


def test_a_project_keeps_its_figure_style(tmp_path, qapp):
    page = api.set_up(table_of(np.random.default_rng(0).normal(size=(30, 2))), "normal")
    names = [column.name for column in page.settings.columns]
    style = FigureStyle(plot_key("Canvas", *names), "Mine", size=(4, 3), unit="in", dpi=100)
    page = with_style(page, replace(style, greyscale=True))
    write_project(tmp_path / "p.covary", Project.of(page))
    assert report(tmp_path / "p.covary", "-o", tmp_path / "r.html") == 0
    text = (tmp_path / "r.html").read_text(encoding="utf-8")
    image = QImage.fromData(base64.b64decode(re.search('base64,([^"]*)', text)[1]))
    assert (image.width(), image.height(), image.allGray()) == (400, 300, True)
    assert "<b>Figure 1.</b> Mine." in text
    assert tables_in(text)[0][1][1] == printed(float(page.table[names[0]].numbers.mean()))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("data.csv -o r.html", "needs --model"),
        ("data.csv --model lda -o r.txt", "must end in one of .docx"),
        ("p.covary --seed 1 -o r.html", "has its own model"),
        ("data.csv --model lda --test old.html -o old.html", "would overwrite"),
        ("data.csv --model lda --test other.csv -o old.html", "no column"),
        ("data.csv --model lda --threshold 0.3 -o old.html", "needs two classes"),
    ],
)
def test_refusals_write_nothing(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(DATA / "iris.csv", "data.csv")
    shutil.copy(DATA / "penguins.csv", "other.csv")
    (tmp_path / "old.html").write_text("old")
    assert report(*arguments.split()) == 2
    assert message in capsys.readouterr().err
    assert (tmp_path / "old.html").read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 3


def test_the_window_writes_what_the_command_does(user, files, tmp_path):
    user.open(data := files[0][0])
    user.with_file(tmp_path / "w.html", "export report")
    user.wait_until((tmp_path / "w.html").exists)
    assert report(data, "--model", user.page.settings.kind.key, "-o", tmp_path / "c.html") == 0
    window, command = ((tmp_path / f"{n}.html").read_text(encoding="utf-8") for n in "wc")
    assert tables_in(window) == tables_in(command)
    assert window.count("<img") == command.count("<img") > 1


def test_cancel_leaves_the_old_report(user, tmp_path):
    user.example("iris")
    (path := tmp_path / "r.html").write_text("old")
    worker, gate = user.window.store.worker, threading.Event()
    for key in range(2):  # The report waits its turn behind these.
        worker.start(Task(key, "", lambda: gate.wait(60), bool))
    cancel = user.window.statusBar().cancel

    def cancel_once_offered():
        if cancel.isVisible() and not gate.is_set():
            user.click(cancel, settle=False)
            gate.set()

    timer = QTimer(user.window, interval=20)
    timer.timeout.connect(cancel_once_offered)
    timer.start()
    user.with_file(path, "export report")
    assert gate.is_set()
    assert path.read_text() == "old"


@pytest.mark.parametrize("choice", ["Let it finish", "Quit anyway"])
def test_quitting_asks_about_a_report_on_its_way(user, tmp_path, choice):
    user.example("iris")
    window, gate, path = user.window, threading.Event(), tmp_path / "r.html"
    for key in range(2):  # The report waits its turn behind these.
        window.store.worker.start(Task(key, "", lambda: gate.wait(60), bool))

    def quit_once_under_way():
        if len(window.store.worker.tasks) > 2 and not QApplication.activeModalWidget():
            timer.stop()
            window.menus.actions["quit"].trigger()
            box = user.dialog()
            asked.append(box and box.text())
            gate.set()  # First, as quitting waits for the threads.
            if box:
                user.click(user.button(choice, box), settle=False)

    timer, asked = QTimer(window, interval=20), []
    timer.timeout.connect(quit_once_under_way)
    timer.start()
    user.settle = lambda: user.wait_until(lambda: window.store.is_idle or not window.isVisible())
    user.with_file(path, "export report")
    assert "still being made" in asked[0]
    assert window.isVisible() == path.exists() == (choice == "Let it finish")


def test_a_table_s_figure_has_a_probe_only_if_one_was_placed(qapp):
    page = api.set_up(api.read_table(DATA / "iris.csv"), "lda", columns=["Petal.Length"])

    def probe(page):
        with closing(Figure(view_of, PlotState(Scene(Results(page))), FigureStyle(""))) as figure:
            return figure.plots[0].probe

    assert probe(page) is None
    assert probe(replace(page, probe=(4.0,))) is not None


def test_a_section_pastes_as_tables(user):
    user.example("iris")
    user.tab("Means and spreads")
    view = user.window.reading.results.folds["Means and spreads"].findChild(SheetView)
    for choice, count in (("Copy for Word", 1), ("Copy the whole section for Word", 3)):
        at = QPoint(20, 20)
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, view.mapToGlobal(at))
        QApplication.sendEvent(view.viewport(), event)
        menu = QApplication.activePopupWidget()
        action = next(action for action in menu.actions() if action.text() == choice)
        user.click(menu, menu.actionGeometry(action).center())
        content = QApplication.clipboard().mimeData()
        tables = tables_in(content.html())
        assert len(tables) == count
        assert ["5.006", "5.936", "6.588"] in [row[1:] for row in tables[0]]
        assert "\t5.00" in content.text()


def test_pasted_text_is_no_formula_and_numbers_are_whole():
    page = as_html([Sheet("T", ["a", "b"], [["=1+1", 1 / 3]])])
    assert tables_in(page)[0][1] == ["'=1+1", "0.333"]
    assert f'x:num="{1 / 3}"' in page
