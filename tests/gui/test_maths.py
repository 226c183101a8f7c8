import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage, QPainter

from engine.messages import InputError
from gui.maths import typeset


def inked(latex):
    image = QImage(400, 200, QImage.Format.Format_RGB32)
    image.fill("white")
    with QPainter(image) as painter:
        typeset(latex).draw(painter, QPointF(20, 100), 40, "#ff0000")
    pixels = {(x, y): image.pixelColor(x, y) for x in range(400) for y in range(200)}
    assert all(colour.red() == 255 for colour in pixels.values())
    return [place for place, colour in pixels.items() if colour.green() < 128]


def test_a_letter_stands_on_the_baseline_in_its_colour(qapp):
    xs, ys = zip(*inked("H"), strict=True)
    assert max(ys) == pytest.approx(99.5, abs=1)
    assert min(ys) == pytest.approx(100 - 40 * typeset("H").ascent, abs=1.5)
    assert max(xs) == pytest.approx(20 + 40 * typeset("H").width, abs=3)


def test_a_fraction_hangs_below_the_baseline(qapp):
    assert max(y for _, y in inked(r"\frac{1}{2}")) > 110


def test_escaped_words_are_typeset_as_they_were_written(qapp):
    assert typeset(r"\text{\&}").width < 1


@pytest.mark.parametrize("latex", [r"\frac{1}{", "x^", r"\nonsense x", "a}", "", "x" * 5000])
def test_bad_latex_is_refused(latex):
    with pytest.raises(InputError):
        typeset(latex)
