"""A report as a Word document, with real tables, styles and numbered captions."""

import io
from datetime import UTC, datetime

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
                    paragraph.add_run(legible(f"{lead} "), "Strong")
                paragraph.add_run(legible(text), "Emphasis" if is_aside else None)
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
    paragraph._p.append(_element("fldSimple", paragraph.add_run(shown, style)._r, instr=code))


def _add_caption(word: WordDocument, label: str, text: str) -> WordParagraph:
    """Numbered by a field, so that Word renumbers it in the paper that it is moved to."""
    (noun, number), caption = label.split(), word.add_paragraph(style="Caption")
    caption.add_run(f"{noun} ", "Strong")
    _add_field(caption, f"SEQ {noun} \\* ARABIC", number, "Strong")
    caption.add_run(". ", "Strong")
    caption.add_run(legible(text).strip())
    return caption


def _add_table(word: WordDocument, label: str, title: str, panel: Panel) -> None:
    if panel.is_continued:
        caption = word.add_paragraph(f"{label} (continued)", "Caption")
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
    text_style, last = word.styles["Table Text"].style_id, len(lines) - 1
    for number, entries in enumerate(lines):
        progress.report()
        row = table.add_row()
        row._tr.get_or_add_trPr().extend(
            map(_element, ["cantSplit", "tblHeader"][: 1 + (not number)])
        )
        rules = {0: {"top": 8, "bottom": 4}, last: {"bottom": 8}}.get(number, {})  # ⅛ points.
        is_held = last <= SHORT or not 2 < number < last - 1
        for cell, column, entry in zip(row.cells, panel.columns, entries, strict=True):
            if rules:
                borders = (_element(side, val="single", sz=size) for side, size in rules.items())
                cell._tc.get_or_add_tcPr().append(_element("tcBorders", *borders))
            if not number:
                cell._tc.get_or_add_tcPr().append(_element("vAlign", val="bottom"))
            paragraph = cell.paragraphs[0]
            paragraph._p.style = text_style  # By name, each cell would search all the styles.
            paragraph.add_run(entry.text)
            form = paragraph.paragraph_format
            form.keep_with_next = is_held or None
            if not column.is_words:
                form.alignment, form.right_indent = WD_ALIGN_PARAGRAPH.RIGHT, Pt(entry.indent)
    note = word.add_paragraph(style="Table Note")
    if panel.note:
        note.add_run("Note. ", "Emphasis")
        note.add_run(panel.note)
    else:
        note.paragraph_format.space_after = Pt(0)
