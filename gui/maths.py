"""LaTeX typeset as vectors, for the screen and for print."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from threading import Lock
from xml.etree import ElementTree

from PySide6.QtCore import QByteArray, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter
from PySide6.QtSvg import QSvgRenderer

from engine.messages import InputError, quoted

LONGEST = 4000  # Characters of LaTeX, which take about a second.

_EM = 100  # The size at which all is typeset, to be scaled when drawn.
_font_in_use = Lock()  # Glyphs are read through one cursor, which threads would share.
_TEXT = re.compile(r"\\text\{((?:[^{}\\]|\\.|\{\})*)\}")
_ESCAPE = re.compile(r"\\(text[a-z]+)(?:\{\}| ?)|\\([&%$#_{} ])")
_NAMED = {
    "textbackslash": "\\",
    "textasciitilde": "~",
    "textasciicircum": "^",
    "textless": "<",
    "textgreater": ">",
    "textbar": "|",
}


@dataclass(frozen=True)
class Formula:
    """Typeset maths. Its measures are in ems: multiply them by the font's size."""

    svg: str
    width: float
    ascent: float  # Above the baseline.
    descent: float

    def draw(self, painter: QPainter, baseline: QPointF, size: float, colour: QColor | str) -> None:
        """From the left end of the baseline, with an em of `size` of the painter's units."""
        top, height = baseline.y() - self.ascent * size, (self.ascent + self.descent) * size
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        renderer = _renderer(self.svg, QColor(colour).name())
        renderer.render(painter, QRectF(baseline.x(), top, self.width * size, height))
        painter.restore()


@lru_cache(maxsize=2048)
def typeset(latex: str, inline: bool = False) -> Formula:
    """Maths without its dollars. Inline, fractions and sums are small enough for a sentence."""
    if len(latex) > LONGEST:
        raise InputError(f"A formula can have at most {LONGEST:,} characters.")
    braces = re.sub(r"\\.", "", latex)
    if braces.count("{") != braces.count("}"):
        raise InputError(f"The braces in {quoted(latex)} do not pair up.")
    # Loading its font is slow.
    from ziamath.config import config  # noqa: PLC0415
    from ziamath.zmath import Math  # noqa: PLC0415

    config.svg2 = False  # Qt draws no <symbol>.
    try:
        with _font_in_use:
            svg = Math(_mathml(latex, inline), size=_EM).svgxml()
    except InputError:
        raise
    except Exception as error:  # The parser's errors have no common class.
        raise InputError(f"{quoted(latex)} is not complete LaTeX.") from error
    _, top, width, height = (float(part) / _EM for part in svg.attrib["viewBox"].split())
    return Formula(ElementTree.tostring(svg, encoding="unicode"), width, -top, height + top)


def _mathml(latex: str, inline: bool) -> ElementTree.Element:
    from ziamath.escapes import unescape  # noqa: PLC0415
    from ziamath.tex import tex2mml  # noqa: PLC0415

    # The converter neither undoes LaTeX's escapes in \text nor makes XML's, so words go round it.
    words: dict[str, str] = {}

    def set_aside(match: re.Match[str]) -> str:
        key = f"words{len(words)}"
        words[key] = _ESCAPE.sub(lambda found: found[2] or _NAMED.get(found[1], ""), match[1])
        return rf"\text{{{key}}}"

    root = ElementTree.fromstring(unescape(tex2mml(_TEXT.sub(set_aside, latex), inline)))
    for element in root.iter():
        if element.text in words:
            element.text = words[element.text].replace(" ", "\N{NO-BREAK SPACE}")
        elif re.fullmatch(r"\\[A-Za-z]+", element.text or ""):
            raise InputError(f"{element.text} is not a command of LaTeX that Covary knows.")
        if element.tag.endswith("mtable"):  # Or a matrix's numbers would run together.
            element.attrib.setdefault("columnspacing", "0.75em")
        for before, sign in pairwise(element):
            if before.text in ("(", "[") and sign.text == "−":
                sign.set("form", "prefix")
    return root


@lru_cache(maxsize=512)
def _renderer(svg: str, colour: str) -> QSvgRenderer:
    return QSvgRenderer(QByteArray(svg.replace('"black"', f'"{colour}"').encode()))
