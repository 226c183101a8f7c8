"""Merging a mixture's components into one named cluster, and separating them again."""

import re
from dataclasses import replace
from itertools import count

from ..models.decision import Decision
from ..models.model import Model
from . import edits
from .classes import with_new_style
from .page import Page


def merge(page: Page, model: Model, one: int, other: int) -> Page:
    """The new cluster has the look of the earlier of the two."""
    first, second = (model.names[index] for index in sorted((one, other)))
    numbers = [re.fullmatch(r"(?:Component|Cluster) ([0-9 +]+)", name) for name in (first, second)]
    joined = " + ".join(number[1] for number in numbers if number)
    name = _unused(f"Cluster {joined}" if all(numbers) else f"{first} + {second}", model.names)
    page = edits.with_styles_fixed(page, model.names)
    styles = (style for style in page.view.styles if style.name != name)
    page = edits.with_view(page, styles=(*styles, replace(page.style(first, 0), name=name)))
    names = [name if owner in (one, other) else model.names[owner] for owner in model.classes]
    return _named(page, model.with_names(names))


def separate(page: Page, model: Model, index: int) -> Page:
    """Each of the cluster's components goes by its number again."""
    names = [model.names[owner] for owner in model.classes]
    taken = tuple(name for name in model.names if name != model.names[index])
    page = edits.with_styles_fixed(page, model.names)
    for place, owner in enumerate(model.classes):
        if owner == index:
            names[place] = _unused(f"Component {place + 1}", taken)
            page, taken = with_new_style(page, taken, names[place]), (*taken, names[place])
    return _named(page, model.with_names(names))


def part_name(model: Model, component: int) -> str:
    """What tells a component from the others of its class, if there are any."""
    members = [k for k, owner in enumerate(model.classes) if owner == model.classes[component]]
    noun = "Gaussian" if model.numeric else "Part"
    return f"{noun} {members.index(component) + 1}" if len(members) > 1 else ""


def _unused(stem: str, taken: tuple[str, ...]) -> str:
    names = (f"{stem} ({number})" if number > 1 else stem for number in count(1))
    return next(name for name in names if name not in taken)


def _named(page: Page, model: Model) -> Page:
    """Nothing is refitted. A threshold was between other clusters."""
    mixture = page.settings.mixture.with_names(model, page.settings.columns)
    page = replace(page, settings=replace(page.settings, mixture=mixture, decision=Decision()))
    is_own = (page.parameters or page.stepping) and not page.is_drawn
    return edits.with_parameters(page, model) if is_own else page
