"""Handouts, exported through the window and read back from their files."""

import subprocess
import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtGui import QImage
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from engine import progress
from engine.project import edits
from engine.project.page import Project
from engine.project.slide import Slide
from gui.report import handout
from tests.gui.test_report import pdf_pages
from tests.helpers import example


def page(key, **changes):
    return replace(example(key).page, **changes)


def export(user, path, act="export handout"):
    user.with_file(path, act)
    user.settle()
    return [" ".join(text.split()) for text in pdf_pages(path)]


def test_each_page_has_its_words_its_view_and_its_section(user, tmp_path):
    caption = r"<b>Odd</b> costs $5 or $6, and $\frac{\mu}{\sigma}$ is maths."
    pages = (
        page("iris", title="<i>a&b</i> $x$", caption=caption, slide=Slide(section="Scores")),
        page("qda", slide=Slide(section="")),
        edits.blank(("x", "y")),
    )
    user.store.open(Project(pages))
    sheets = export(user, tmp_path / "h.pdf")
    assert sheets[0].startswith("1. <i>a&b</i> $x$ <b>Odd</b> costs $5 or $6, and is maths.")
    assert "Petal.Length" in sheets[0]  # The figure's axis, which is text and so a vector.
    assert "setosa 50 0 0" in " ".join(sheets[:-2])
    assert sheets[-2].startswith(f"2. {pages[1].title}")
    assert "Scores" not in sheets[-2]
    assert sheets[-1].startswith(f"3. {pages[2].name}")


def test_maths_is_drawn(user, tmp_path):
    ink = []
    for caption in ("Here", r"Here $\sum_i x_i$"):
        user.store.open(Project.of(page("qda", caption=caption, slide=Slide(section=""))))
        export(user, path := tmp_path / f"{len(ink)}.pdf")
        image = QImage.fromData(
            subprocess.check_output(["pdftoppm", "-png", "-r", "72", "-H", "106", path])
        ).convertToFormat(QImage.Format.Format_Grayscale8)
        ink.append((np.array(image.constBits()) < 128).sum())
    assert ink[1] > ink[0] + 10


@pytest.mark.parametrize("with_answers", [False, True])
def test_answers_stay_hidden_unless_ticked(user, tmp_path, with_answers):
    slide = Slide(section="Boundary", hides_answers=True)
    user.store.open(Project.of(page("ten-points", slide=slide)))
    user.command("answers")  # Showing them on screen does not put them in the students' copy.
    data = user.store.results.data
    slope = LinearDiscriminantAnalysis(solver="lsqr").fit(data.x.T, data.y).coef_[0, 0]
    user.command("export handout")
    if with_answers:
        user.click(box := user.dialog().checkBox(), box.rect().topLeft() + box.rect().center() / 8)
    text = " ".join(export(user, tmp_path / "h.pdf", lambda: user.answer("OK")))
    assert (f"{abs(slope):.4g}" in text) == with_answers
    assert ("Your working" in text) != with_answers
    assert ("The rows" in text) != with_answers


def test_a_long_caption_runs_over_sheets(user, tmp_path):
    caption = "\n".join(f"Line{number}." for number in range(80))
    user.store.open(Project.of(page("qda", caption=caption, slide=Slide(section=""))))
    sheets = export(user, tmp_path / "h.pdf")
    assert len(sheets) > 1
    assert [word for word in " ".join(sheets).split() if "Line" in word] == caption.split()


def test_cancel_leaves_the_old_file(user, tmp_path, monkeypatch):
    (path := tmp_path / "h.pdf").write_text("old")
    reached, freed, real = threading.Event(), threading.Event(), handout.leaves_of

    def slow(*arguments):
        reached.set()
        freed.wait(30)
        progress.report()
        return real(*arguments)

    def cancel():
        user.window.menus.actions["export handout"].trigger()
        user.wait_until(lambda: reached.is_set() and user.window.status.cancel.isVisible())
        user.click(user.window.status.cancel, settle=False)
        freed.set()

    monkeypatch.setattr(handout, "leaves_of", slow)
    user.with_file(path, cancel)
    user.settle()
    assert path.read_text() == "old"
