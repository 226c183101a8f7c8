"""Any file that the window can open, as a page."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from engine.analysis.scoring import read_for
from engine.data.table import Table
from engine.files.stored.model_file import read_model
from engine.files.stored.project_file import SUFFIX, read_project
from engine.messages import InputError
from engine.models.settings import Settings, guess_model
from engine.project import edits
from engine.project.page import Page, View

MODEL_SUFFIX = ".json"


def is_table(path: Path) -> bool:
    return path.suffix.lower() not in (SUFFIX, MODEL_SUFFIX)


def open_saved(path: Path, beside: Page) -> Page:
    """A project, or a model: over the table that is open, if it can score that table."""
    if path.suffix.lower() == SUFFIX:
        return read_project(path)
    saved = read_model(path)
    if saved.origin == "drawn" and edits.can_draw_from(saved.model):
        return edits.with_decision(edits.drawn_from(saved.model, View()), saved.decision)
    label, edited = saved.label or beside.settings.label, saved.origin != "fitted"
    alone = edits.from_model(saved.model, saved.decision, label, edited)
    if beside.table is not None:
        with suppress(InputError):
            read_for(saved.model, beside.table)
            shown = edits.applied(alone, beside.table)
            return replace(shown, view=beside.view, unlocked=beside.unlocked, test=beside.test)
    return alone


def open_table(table: Table, roles: Settings | None = None) -> Page:
    """With the label and columns of `roles`, if the user chose them."""
    page = edits.from_table(table)
    if roles is None:
        return page
    table.require([feature.name for feature in roles.columns])
    return replace(page, settings=replace(roles, kind=guess_model(table, roles)), notes=())
