"""A report as PDF, set line by line so that a title never parts from what it names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QFont,
    QImage,
    QPageSize,
    QPainter,
    QPdfWriter,
    QPicture,
    QTextCharFormat,
    QTextLayout,
    QTextOption,
)

from engine import progress
from engine.files.exports.document import FONT, Document, Heading, Illustration, Paragraph, Part
from engine.files.exports.typesetting import (
    PADDING,
    ROOM,
    TYPE_SIZE,
    Entry,
    Panel,
    legible,
    panels_of,
)
from engine.sheets import Sheet

# Lengths are in points. Type is laid out ten times as large, as Qt rounds its size to pixels.
FINE = 10
PAGE_WIDTH, PAGE_HEIGHT, MARGIN = 595.0, 842.0, 64.0  # A4.
DEPTH = PAGE_HEIGHT - 2 * MARGIN
SHORT = 25  # A table with no more rows than this is kept on one page.


@dataclass(frozen=True)
class Strip:
    """A line of text, a row of a table or a figure: the least that goes on one page."""

    height: float
    texts: Sequence[tuple[float, float, QTextLayout, int]] = ()  # At x and y, one line of each.
    rules: Sequence[QRectF] = ()
    figure: Illustration | None = None
    picture: tuple[QPicture, float] | None = None  # Vectors, and the points to each of its pixels.
    holds_next: bool = False
    before: float = 0.0  # Space, except at the top of a page.
    repeats: Sequence["Strip"] = field(default=())  # Above it, if it starts a page.


def pdf_document(document: Document) -> bytes:
    strips = lines_of(document.title, 18, lead=document.title, is_held=True)
    for label, part in document.labelled():
        progress.report()
        strips += strips_of(label, part)
    return pdf_of(document.title, [strips])


def pdf_of(title: str, chapters: Sequence[list[Strip]], footer: str = "") -> bytes:
    """Each chapter starts a page. The `footer` goes before each page's number."""
    pages = (page for strips in chapters for page in _pages(strips))
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(legible(title))
    writer.setCreator("Covary")
    writer.setResolution(QPicture().logicalDpiX())  # At any other, Qt would rescale pictures.
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for number, page in enumerate(pages, 1):
            progress.report()
            if number > 1:
                writer.newPage()
            for top, strip in page:
                _paint(painter, strip, MARGIN + top)
            folio = lines_of(f"{footer}{number}", 9, align=Qt.AlignmentFlag.AlignHCenter)[0]
            _paint(painter, folio, MARGIN + DEPTH + 20)
    return bytes(buffer.data().data())


def _pages(strips: list[Strip]) -> Iterator[list[tuple[float, Strip]]]:
    needs = [strip.before + strip.height for strip in strips]  # With all that each holds on to.
    for place in reversed(range(len(strips) - 1)):
        needs[place] += needs[place + 1] * strips[place].holds_next
    page: list[tuple[float, Strip]] = []
    top = 0.0
    for strip, need in zip(strips, needs, strict=True):
        is_free = not (page and page[-1][1].holds_next) and need <= DEPTH
        due = [strip]
        if page and top + (need if is_free else strip.before + strip.height) > DEPTH:
            yield page
            page, top, due = [], 0.0, [*strip.repeats, strip]
        for one in due:
            top += one.before * bool(page)
            page.append((top, one))
            top += one.height
    yield page


def _paint(painter: QPainter, strip: Strip, top: float) -> None:
    painter.save()
    painter.scale(*[painter.device().logicalDpiX() / 72 / FINE] * 2)
    painter.translate(FINE * (PAGE_WIDTH - ROOM) / 2, FINE * top)
    for x, y, layout, line in strip.texts:
        layout.lineAt(line).draw(painter, QPointF(x, y) * FINE)
    painter.scale(FINE, FINE)
    for rule in strip.rules:
        painter.fillRect(rule, Qt.GlobalColor.black)
    if figure := strip.figure:
        width, height = (side / 2.54 * 72 for side in figure.size)
        painter.drawImage(QRectF(0, 0, width, height), QImage.fromData(figure.png))
    if strip.picture:
        picture, scale = strip.picture
        painter.scale(scale, scale)
        picture.play(painter)
    painter.restore()


def strips_of(label: str, part: Part) -> list[Strip]:
    match part:
        case Heading(text):
            return lines_of(text, 13, lead=text, before=18, is_held=True)
        case Paragraph(text, lead, is_aside):
            words = f"{lead} {text}".strip()
            return lines_of(words, 11, lead=lead, before=5, is_italic=is_aside, is_held=is_aside)
        case Illustration(title, caption, _, (_, height)):
            figure = Strip(height / 2.54 * 72, figure=part, holds_next=True, before=12)
            return [
                figure,
                *lines_of(f"{label}. {title} {caption}", 10, lead=f"{label}.", before=4),
            ]
        case Sheet():
            return [s for panel in panels_of(part) for s in _table(label, part.title, panel)]


def _table(label: str, title: str, panel: Panel) -> Iterator[Strip]:
    widths, rows = panel.widths, panel.rows

    def row_of(entries: Sequence[Entry], above: float = 0, below: float = 0) -> Strip:
        texts, left, height = [], 0.0, 0.0
        cells = []
        for column, entry, width in zip(panel.columns, entries, widths, strict=True):
            side = Qt.AlignmentFlag.AlignLeft if column.is_words else Qt.AlignmentFlag.AlignRight
            room = width - 2 * PADDING - entry.indent
            cells.append((left + PADDING, lines_of(entry.text, TYPE_SIZE, room=room, align=side)))
            left, height = left + width, max(height, sum(line.height for line in cells[-1][1]))
        for x, lines in cells:
            y = 1.5 + (height - sum(line.height for line in lines) if above else 0)
            for line in lines:  # A heading sits on its rule.
                texts.append((x, y, *line.texts[0][2:]))
                y += line.height
        rules = [QRectF(0, y, left, t) for y, t in ((-above, above), (height + 3, below)) if t]
        return Strip(height + 3 + below, texts, rules, holds_next=bool(above), before=4 * above)

    header = row_of([Entry(c.heading, c.heading) for c in panel.columns], 1, 0.5)
    name, opening = label or title, f"{label}." if label else title
    continued = lines_of(f"{name} (continued)", 10, lead=name, before=12, is_held=True)
    first = lines_of(
        f"{label}. {title}" if label else title, 10, lead=opening, before=12, is_held=True
    )
    yield from (*(continued if panel.is_continued else first), header)
    for number, entries in enumerate(rows, 1):
        is_last = number == len(rows)
        is_held = len(rows) <= SHORT or not 2 < number < len(rows) - 1
        yield replace(
            row_of(entries, below=is_last),
            holds_next=bool(panel.note) if is_last else is_held,
            repeats=(*continued, header),
        )
    if panel.note:
        yield from lines_of(f"Note. {panel.note}", 9, before=3)
    yield Strip(0, before=4)


def font_of(size: float) -> QFont:
    font = QFont([FONT, "Liberation Serif", "Times"])
    font.setStyleHint(QFont.StyleHint.Serif)
    font.setPixelSize(round(size * FINE))
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setStyleStrategy(QFont.StyleStrategy.PreferNoShaping)  # Ligatures would spoil a search.
    return font


def lines_of(
    text: str,
    size: float,
    *,
    lead: str = "",  # The start of the text, to be set in bold.
    before: float = 0.0,
    is_italic: bool = False,
    is_held: bool = False,
    room: float = ROOM,
    align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft,
) -> list[Strip]:
    font = font_of(size)
    font.setItalic(is_italic)
    layout, option, bold = QTextLayout(legible(text), font), QTextOption(align), QTextCharFormat()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    bold.setFontWeight(QFont.Weight.Bold)
    start = QTextLayout.FormatRange()
    start.start, start.length, start.format = 0, len(legible(lead).encode("utf-16-le")) // 2, bold
    layout.setFormats([start])
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(room * FINE)
    layout.endLayout()
    count = layout.lineCount()
    return [
        Strip(
            1.2 * size,
            [(0, 0, layout, number)],
            # No line is left alone at the foot or the top of a page.
            holds_next=is_held or (count > 1 and number in (0, count - 2)),
            before=before * (not number),
        )
        for number in range(count)
    ]
