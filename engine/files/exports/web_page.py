"""A report as one HTML file that needs no other, and tables as HTML for the clipboard."""

import base64
import html
import math
from collections.abc import Iterable

from ...sheets import Sheet, inert
from .document import FONT, Document, Heading, Illustration, Paragraph, Part
from .typesetting import PADDING, TYPE_SIZE, Column, Entry, columns_of, legible

SCREEN_SIZE = 11  # Of a table's type, in points.
STYLE = f"""
body {{ font: 12pt/1.4 "{FONT}", "Liberation Serif", Times, serif; color: #000; background: #fff;
  max-width: 18cm; margin: 2em auto; padding: 0 1em; overflow-wrap: break-word; }}
h1 {{ font-size: 1.6em; line-height: 1.2; }}
h2 {{ font-size: 1.2em; margin: 1.6em 0 0.3em; break-after: avoid; }}
p {{ margin: 0.5em 0; }}
figure {{ margin: 1.3em 0; }}
figure > div {{ overflow-x: auto; }}
figcaption p {{ font-size: 11pt; margin: 0.3em 0; }}
figcaption:first-child {{ break-after: avoid; }}
table {{ min-width: 60%; font-size: {SCREEN_SIZE}pt; line-height: 1.25; }}
tr, figure:has(img) {{ break-inside: avoid; }}
img {{ max-width: 100%; }}
.note {{ font-size: 10pt; }}
"""
# On each cell, as Word reads no style sheet from the clipboard, and no rule of a whole row.
THICK, THIN = "1pt solid black", "0.5pt solid black"


def web_page(document: Document) -> bytes:
    title = _text(document.title)
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title>\n<style>{STYLE}</style>\n</head>\n<body>\n<h1>{title}</h1>",
        *(_part(label, part) for label, part in document.labelled()),
        "</body>\n</html>\n",
    ]
    return "\n".join(lines).encode()


def as_html(sheets: Iterable[Sheet]) -> str:
    """To paste. Word takes the numbers as printed, and a spreadsheet takes them in full."""
    parts = (
        f"<p><b>{_text(inert(sheet.title))}</b></p>" * bool(sheet.title)
        + (_table(sheet, to_paste=True) if sheet.rows else "")
        + "".join(f"<p>{_text(inert(line))}</p>" for line in sheet.caption.splitlines())
        for sheet in sheets
    )
    return (
        '<html xmlns:x="urn:schemas-microsoft-com:office:excel"><head><meta charset="utf-8">'
        f"</head><body>{'<p></p>'.join(parts)}</body></html>"
    )


def _text(text: str) -> str:
    return html.escape(legible(text))


def _part(label: str, part: Part) -> str:
    match part:
        case Heading(text):
            return f"<h2>{_text(text)}</h2>"
        case Paragraph(text, lead, is_aside):
            words = f"<b>{_text(lead)}</b> " * bool(lead) + _text(text)
            return f"<p><i>{words}</i></p>" if is_aside else f"<p>{words}</p>"
        case Illustration(title, caption, png, (width, _)):
            source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
            return (
                f'<figure><p><img alt="{_text(title)}" style="width:{width:.1f}cm" src="{source}">'
                f"</p>\n{_caption(label, f'{title} {caption}')}</figure>"
            )
        case Sheet():
            note = f'<p class="note"><i>Note.</i> {_text(part.caption)}</p>' * bool(part.caption)
            return f"<figure>{_caption(label, part.title)}<div>{_table(part)}</div>{note}</figure>"


def _caption(label: str, text: str) -> str:
    """In a paragraph, as word processors know no figcaption."""
    return f"<figcaption><p><b>{label}.</b> {_text(text.strip())}</p></figcaption>\n"


def _table(sheet: Sheet, to_paste: bool = False) -> str:
    columns, last = columns_of(sheet), len(sheet.rows) - 1

    def cell(tag: str, column: Column, entry: Entry, rules: str) -> str:
        side = "left" if column.is_words else "right"
        right = PADDING + entry.indent * SCREEN_SIZE / TYPE_SIZE
        style = f"{rules}text-align:{side};padding:2pt {right:.1f}pt 2pt 8pt"
        if not isinstance(entry.cell, str) or (tag == "td" and not column.is_words):
            style += ";white-space:nowrap"
        if not to_paste:
            return f'<{tag} style="{style}">{_text(entry.text)}</{tag}>'
        # Excel reads the first of each pair of marks, and LibreOffice the second.
        if isinstance(entry.cell, str):
            marks = f'style="{style};mso-number-format:\'\\@\'" sdnum="1033;0;@"'
            return f"<{tag} {marks}>{_text(inert(entry.text))}</{tag}>"
        exact = f' x:num="{entry.cell}" sdval="{entry.cell}"' * math.isfinite(entry.cell)
        return f'<{tag} style="{style}"{exact}>{_text(entry.text)}</{tag}>'

    above = f"border-top:{THICK};border-bottom:{THIN};font-weight:normal;vertical-align:bottom;"
    head = "".join(cell("th", c, Entry(c.heading, c.heading), above) for c in columns)
    rows = (
        "".join(
            cell("td", c, c.entries[row], f"border-bottom:{THICK};" * (row == last))
            for c in columns
        )
        for row in range(last + 1)
    )
    body = "".join(f"<tr>{row}</tr>\n" for row in rows)
    return (
        '<table style="border-collapse:collapse">\n'
        f"<thead><tr>{head}</tr></thead>\n<tbody>\n{body}</tbody></table>"
    )
