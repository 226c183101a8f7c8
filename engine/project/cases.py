"""Edits of the case that naive Bayes is tried on."""

from dataclasses import replace

from ..analysis.evidence import Place
from ..data.encoding import match_levels
from ..data.table import Table
from ..data.words import words_of
from ..models.model import Model
from .page import Page


def with_cell(page: Page, cells: Table, name: str, text: str) -> Page:
    """`cells` is the case as it stands, which may be a row of the table."""
    case = {column.name: column.text[0] or "" for column in cells.columns} | {name: text}
    return replace(page, case=tuple(pair for pair in case.items() if pair[1]))


def toggle(page: Page, model: Model, place: Place, cells: Table) -> Page:
    """A word or a category goes in or out; a yes/no answer goes yes, no, not given."""
    feature = model.discrete[place[0]].feature
    level, text = feature.levels[place[1]], cells[feature.name].text[0] or ""
    if feature.kind == "text":
        words = words_of(text)
        without = " ".join(word for word in words if word != level)
        new = without if level in words else f"{text} {level}".strip()
    elif feature.kind == "yes/no":
        new = (feature.levels[1], "", feature.levels[0])[
            match_levels([text], feature.levels)[0] + 1
        ]
    else:
        new = "" if match_levels([text], feature.levels) == [place[1]] else level
    return with_cell(page, cells, feature.name, new)


def cleared(page: Page) -> Page:
    return replace(page, case=())
