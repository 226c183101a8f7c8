"""Any file that the window can open, as a project or a page."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..analysis.scoring import read_for
from ..messages import InputError
from ..project import edits
from ..project.page import Page, TableSource
from ..project.view import View
from .stored.model_reading import read_model
from .stored.project_file import SUFFIX

MODEL_SUFFIX = ".json"


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def is_model(path: Path) -> bool:
    return path.suffix.lower() == MODEL_SUFFIX


def open_model(path: Path, beside: Page) -> Page:
    """Over the table that is open, if it can score that table."""
    saved = read_model(path)
    if saved.origin == "drawn" and edits.can_draw_from(saved.model):
        return edits.with_decision(edits.drawn_from(saved.model, View()), saved.decision)
    label, edited = saved.label or beside.settings.label, saved.origin != "fitted"
    alone = edits.from_model(saved.model, saved.decision, label, edited)
    if isinstance(source := beside.source, TableSource):
        with suppress(InputError):
            read_for(saved.model, source.table)
            page, rows = edits.applied(alone, replace(source, truth=None)), beside.settings.rows
            page = edits.with_rows(page, conditions=rows.conditions, excluded=rows.excluded)
            return replace(page, view=beside.view)
    return alone
