"""A report as a Word document, with real tables, styles and numbered captions."""

import io
from copy import deepcopy
from datetime import UTC, datetime
from functools import lru_cache

import docx
from docx.document import Document as WordDocument
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Cm, Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from ... import progress
from ...sheets import Sheet
from .document import FONT, TEXT_WIDTH, Document, Heading, Illustration, Paragraph
from .typesetting import PADDING, TYPE_SIZE, Entry, Panel, legible, panels_of

# Each style's size, the space before and after it, and whether it is bold.
STYLES = {
    "Normal": (11, 0, 6, False),
    "Title": (18, 0, 10, True),
    "Heading 1": (13, 16, 4, True),
    "Caption": (10, 8, 4, False),
    "Table Text": (TYPE_SIZE, 1.5, 1.5, False),
    "Table Note": (9, 3, 10, False),
}
SHORT = 25  # A table with no more rows than this is kept on one page.


def word_document(document: Document) -> bytes:
    word = _blank(legible(document.title))
    for label, part in document.labelled():
        progress.report()
        match part:
            case Heading(text):
                word.add_heading(legible(text), 1)
            case Paragraph(text, lead, is_aside):
                paragraph = word.add_paragraph()
                if lead:
                    _add_run(paragraph, legible(f"{lead} "), "Strong")
                _add_run(paragraph, legible(text), "Emphasis" if is_aside else None)
                paragraph.paragraph_format.keep_with_next = is_aside
            case Illustration(title, caption, png, (width, height)):
                paragraph = word.add_paragraph()
                paragraph.paragraph_format.keep_with_next = True
                picture = paragraph.add_run().add_picture(io.BytesIO(png), Cm(width), Cm(height))
                picture._inline.docPr.set("descr", legible(title))
                _add_caption(word, label, f"{title} {caption}").paragraph_format.space_after = Pt(
                    12
                )
            case Sheet():
                for panel in panels_of(part):
                    _add_table(word, label, part.title, panel)
    word.save(content := io.BytesIO())
    return content.getvalue()


def _blank(title: str) -> WordDocument:
    word = docx.Document()
    about, page = word.core_properties, word.sections[0]
    about.title, about.author, about.comments = title[:255], "", ""
    about.created = about.modified = datetime.now(UTC)
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = Cm((21 - TEXT_WIDTH) / 2)
    for name, (size, before, after, is_bold) in STYLES.items():
        if name not in word.styles:
            word.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = word.styles["Normal"]
        style = word.styles[name]
        # The template's fonts and rules would overrule these.
        for old in style.element.xpath("w:rPr | w:pPr/w:pBdr"):
            old.getparent().remove(old)
        font, spacing = style.font, style.paragraph_format
        font.name, font.size, font.bold, font.color.rgb = FONT, Pt(size), is_bold, RGBColor(0, 0, 0)
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    _add_field(footer, "PAGE", "1")
    word.add_heading(title, 0)
    return word


def _element(tag: str, *children: BaseOxmlElement, **attributes: object) -> BaseOxmlElement:
    element: BaseOxmlElement = OxmlElement(
        f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()}
    )
    element.extend(children)
    return element


def _add_field(paragraph: WordParagraph, code: str, shown: str, style: str | None = None) -> None:
    paragraph._p.append(_element("fldSimple", _add_run(paragraph, shown, style), instr=code))


def _add_caption(word: WordDocument, label: str, text: str) -> WordParagraph:
    """Numbered by a field, so that Word renumbers it in the paper that it is moved to."""
    (noun, number), caption = label.split(), _add_paragraph(word, "Caption")
    _add_run(caption, f"{noun} ", "Strong")
    _add_field(caption, f"SEQ {noun} \\* ARABIC", number, "Strong")
    _add_run(caption, ". ", "Strong")
    _add_run(caption, legible(text).strip())
    return caption


def _add_table(word: WordDocument, label: str, title: str, panel: Panel) -> None:
    if panel.is_continued:
        _add_run(caption := _add_paragraph(word, "Caption"), f"{label} (continued)")
    else:
        caption = _add_caption(word, label, title)
    caption.paragraph_format.keep_with_next = True
    lines = [tuple(Entry(c.heading, c.heading) for c in panel.columns), *panel.rows]
    table, widths = word.add_table(0, len(panel.columns)), panel.widths
    table.autofit = False
    sides = (_element(side, w=round(20 * PADDING), type="dxa") for side in ("left", "right"))
    table._tbl.tblPr.xpath("w:tblLayout")[0].addnext(_element("tblCellMar", *sides))
    for table_column, width in zip(table.columns, widths, strict=True):
        table_column.width = Pt(width)
    last = len(lines) - 1
    for number, entries in enumerate(lines):
        progress.report()
        flags = map(_element, ["cantSplit", "tblHeader"][: 1 + (not number)])
        table._tbl.append(row := _element("tr", _element("trPr", *flags)))
        is_held = last <= SHORT or not 2 < number < last - 1
        for column, width, entry in zip(panel.columns, widths, entries, strict=True):
            indent = None if column.is_words else entry.indent
            row.append(cell := deepcopy(_cell(width, indent, not number, number == last, is_held)))
            cell[-1][-1].text = entry.text
    note = _add_paragraph(word, "Table Note")
    if panel.note:
        _add_run(note, "Note. ", "Emphasis")
        _add_run(note, panel.note)
    else:
        note.paragraph_format.space_after = Pt(0)


@lru_cache(256)
def _cell(
    width: float, indent: float | None, is_first: bool, is_last: bool, is_held: bool
) -> BaseOxmlElement:
    """A blank to copy, which is many times quicker than formatting each. Words have no indent."""
    rules = {"bottom": 8} if is_last else {"top": 8, "bottom": 4} if is_first else {}  # ⅛ points.
    look = _element("tcPr", _element("tcW", type="dxa", w=Pt(width).twips))
    if rules:
        borders = (_element(side, val="single", sz=size) for side, size in rules.items())
        look.append(_element("tcBorders", *borders))
    if is_first:
        look.append(_element("vAlign", val="bottom"))
    form = _element("pPr", _element("pStyle", val=_style_id("Table Text")))
    if is_held:
        form.append(_element("keepNext"))
    if indent is not None:
        form.extend([_element("ind", right=Pt(indent).twips), _element("jc", val="right")])
    return _element("tc", look, _element("p", form, _element("r")))


def _style_id(name: str) -> str:
    return name.replace(" ", "")


def _add_paragraph(word: WordDocument, style: str) -> WordParagraph:
    """By its name, python-docx would search all the styles for each paragraph and run."""
    paragraph = word.add_paragraph()
    paragraph._p.style = _style_id(style)
    return paragraph


def _add_run(paragraph: WordParagraph, text: str, style: str | None = None) -> BaseOxmlElement:
    run = paragraph.add_run(text)._r
    if style:
        run.style = _style_id(style)
    return run
