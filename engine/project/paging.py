"""Edits of the list of pages. Each acts on the open page, and gives a new project."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import get_args

import numpy as np

from ..data.roles import Feature
from ..data.table import Column, Table
from ..kinds.qda import QDA
from ..messages import InputError
from ..models.model import Model
from ..stats.families import VVV
from ..stats.gaussians import Gaussians
from . import edits
from .page import Page, PageKey, Project
from .view import Layer, OverlayName, View


def added(project: Project, pages: Sequence[Page]) -> Project:
    """After the open page. The first of them is opened."""
    return _spliced(project, project.current + 1, project.current + 1, pages)


def swapped(project: Project, page: Page) -> Project:
    """Other contents in the open page's place."""
    page = with_words_of(page, project.page)
    return _spliced(project, project.current, project.current + 1, [page])


def with_words_of(page: Page, old: Page) -> Page:
    """Under the title of the page that it replaces, and any caption written for that."""
    is_stock = old.caption in ("", edits.TABLE_CAPTION, edits.APPLIED_CAPTION)
    caption = page.caption if is_stock else old.caption
    return replace(page, title=old.title, caption=caption, slide=old.slide)


def copy_of(page: Page) -> Page:
    """It shares the table until the rows of either page are edited."""
    return replace(page, title=page.title and f"{page.title.removesuffix(' (copy)')} (copy)")


def renamed(page: Page, title: str, caption: str) -> Page:
    return replace(page, title=" ".join(title.split()), caption=caption.strip())


def with_layers_switched(page: Page, names: Collection[str]) -> Page:
    """Each of these layers and overlays goes on if it was off, and off if it was on."""
    layers, overlays = ({n for n in get_args(kind) if n in names} for kind in (Layer, OverlayName))
    view = page.view
    return edits.with_view(page, hidden=view.hidden ^ layers, overlays=view.overlays ^ overlays)


def moved(project: Project, place: int) -> Project:
    order = list(range(len(project.pages)))
    place = min(max(place, 0), len(order) - 1)
    order.insert(place, order.pop(project.current))
    pages, keys = zip(*((project.pages[i], project.keys[i]) for i in order), strict=True)
    return replace(project, pages=pages, keys=keys, current=place)


def removed(project: Project) -> Project:
    if len(project.pages) == 1:
        raise InputError("The last page cannot be deleted.")
    return _spliced(project, project.current, project.current + 1, [])


def fresh_sample() -> Page:
    """Two round classes in the plane, to be dragged into shape."""
    means, covariances = np.array([[-1.5, 0.0], [1.5, 0.0]]), np.tile(np.eye(2), (2, 1, 1))
    columns = Feature("x", "number"), Feature("y", "number")
    truth = Model(QDA, ("A", "B"), columns, Gaussians(np.full(2, 0.5), means, covariances), VVV)
    return edits.drawn_from(truth, View())


def _spliced(project: Project, start: int, stop: int, new: Sequence[Page]) -> Project:
    shared = (_sharing(page, project) for page in new)
    pages = (*project.pages[:start], *shared, *project.pages[stop:])
    keys = (*project.keys[:start], *(PageKey() for _ in new), *project.keys[stop:])
    return Project(pages, min(start, len(pages) - 1), keys=keys)


def _sharing(page: Page, project: Project) -> Page:
    """A file that is opened a second time is still one table."""
    held = dict.fromkeys(other.table for other in project.pages if other.table is not None)
    if (own := page.table) is None or own in held:
        return page
    twin = next((table for table in held if _are_twins(table, own)), None)
    return page if twin is None else edits.with_source(page, table=twin)


def _are_twins(one: Table, other: Table) -> bool:
    return (
        (one.name, one.names, one.notes) == (other.name, other.names, other.notes)
        and np.array_equal(one.row_ids, other.row_ids)
        and all(map(_read_alike, one.columns, other.columns))
    )


def _read_alike(one: Column, other: Column) -> bool:
    return (
        (one.markers, one.spelling.comma) == (other.markers, other.spelling.comma)
        and one.cells.equals(other.cells, check_dtypes=True)
        and one.spelling.exceptions.equals(other.spelling.exceptions)
    )
