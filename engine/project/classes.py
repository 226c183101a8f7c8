"""Edits of the classes themselves: their priors, names, colours and number."""

from dataclasses import replace
from itertools import count
from string import ascii_uppercase

import numpy as np

from ..data.labels import MOST_CLASSES
from ..data.levels import natural_order, spelling_key
from ..data.roles import Feature
from ..messages import InputError, quoted
from ..models.decision import Decision
from ..models.discrete import LevelProbabilities
from ..models.model import Model
from ..models.settings import MOST_COMPONENTS, Priors
from ..sheets import formatted
from ..stats.arrays import Floats, Ints
from ..stats.families import VVV
from ..stats.gaussians import Gaussians
from . import edits, rows
from .page import Page
from .view import Style


def with_priors(model: Model, priors: Floats) -> Model:
    """One for each outcome. The components of a class keep their shares of it."""
    weights = priors[model.classes] * model.shares_of_class
    noise = model.noise and replace(model.noise, prior=float(priors[-1]))
    return replace(model, gaussians=replace(model.gaussians, priors=weights), noise=noise)


def with_prior(model: Model, index: int, prior: float) -> Model:
    """The other classes share what is left in proportion. Noise keeps its own."""
    whole = 1 - model.noise.prior if model.noise else 1
    if not 0 <= prior <= whole or (len(model.names) == 1 and prior != whole):
        total = f"{formatted(whole)}, as the rest is noise" if model.noise else "1"
        raise InputError(f"A prior lies between 0 and 1, and all of them add up to {total}.")
    priors = model.outcome_priors.copy()
    priors[: len(model.names)] = _shared_out(model.priors, index, prior, whole)
    return with_priors(model, priors)


def with_share(model: Model, component: int, share: float) -> Model:
    """A component's part in its class, whose prior stays as it is."""
    members = np.flatnonzero(model.classes == model.classes[component])
    if not 0 <= share <= 1:
        raise InputError("A share lies between 0 and 1.")
    weights, place = model.gaussians.priors.copy(), members.tolist().index(component)
    weights[members] = weights[members].sum() * _shared_out(weights[members], place, share, 1)
    return model.with_gaussians(replace(model.gaussians, priors=weights))


def _shared_out(old: Floats, index: int, value: float, whole: float) -> Floats:
    others = np.arange(len(old)) != index
    shares = old * others
    shares = shares if shares.any() else others.astype(float)
    return np.where(others, (whole - value) * shares / (shares.sum() or 1), value)


def are_free(page: Page, model: Model) -> bool:
    """Whether classes can come and go. Those of a labelled table follow from its rows."""
    return page.table is None or model.kind.finds_components


def unused_name(names: tuple[str, ...], stem: str = "Class") -> str:
    letters = ascii_uppercase if stem == "Class" else ""
    numbered = (f"{stem} {number}" for number in count(len(names) + 1))
    return next((x for x in letters if x not in names), None) or next(
        x for x in numbered if x not in names
    )


def with_new_style(page: Page, names: tuple[str, ...], new: str) -> Page:
    """Give `new` the first colour that none of `names` has."""
    fixed = edits.with_styles_fixed(page, names)
    if new in names:
        return fixed
    taken = {fixed.style(name, 0).slot for name in names}
    style = Style(new, next(slot for slot in count() if slot not in taken))
    return edits.with_view(fixed, styles=(*(s for s in fixed.view.styles if s.name != new), style))


def add(page: Page, model: Model) -> Page:
    size, gaussians = len(model.names), model.gaussians
    is_mixture = model.kind.finds_components and not page.is_drawn
    if len(gaussians) >= (most := MOST_COMPONENTS if is_mixture else MOST_CLASSES):
        raise InputError(f"There can be at most {most}.")
    name = unused_name(model.names, "Component" if is_mixture else "Class")
    wider = replace(
        model, names=(*model.names, name), families=model.families and (*model.families, VVV)
    )
    components = np.append(np.arange(len(gaussians)), len(gaussians) - 1)
    grown = _keeping(wider, components, np.append(model.classes, size))
    priors = np.append(gaussians.priors * size, gaussians.priors.sum()) / (size + 1)
    means = np.vstack([gaussians.means, _open_place(gaussians)])
    grown = grown.with_gaussians(Gaussians(priors, means, grown.gaussians.covariances))
    return _resized(with_new_style(page, model.names, name), grown)


def remove(page: Page, model: Model, index: int) -> Page:
    if len(model.names) == 1:
        raise InputError("The last class cannot be removed.")
    rest = _keeping(with_prior(model, index, 0), np.flatnonzero(model.classes != index))
    return _resized(edits.with_styles_fixed(page, model.names), rest)


def add_gaussian(page: Page, model: Model, index: int) -> Page:
    """To a drawn class. It stands next to the class's last, so that other classes' rows stay."""
    if not page.is_drawn:
        raise InputError("Only a drawn class can be given another Gaussian.")
    if len(model.gaussians) >= MOST_COMPONENTS:
        raise InputError(f"There can be at most {MOST_COMPONENTS} Gaussians.")
    members = np.flatnonzero(model.classes == index)
    new = int(members[-1]) + 1
    grown = _keeping(model, np.insert(np.arange(len(model.gaussians)), new, new - 1))
    priors = np.insert(model.gaussians.priors, new, 0)
    means = np.insert(model.gaussians.means, new, _open_place(model.gaussians), axis=0)
    grown = grown.with_gaussians(Gaussians(priors, means, grown.gaussians.covariances))
    return edits.with_parameters(page, with_share(grown, new, 1 / (len(members) + 1)))


def remove_gaussian(page: Page, model: Model, component: int) -> Page:
    """The rest of its class take its weight."""
    if (model.classes == model.classes[component]).sum() == 1:
        return remove(page, model, int(model.classes[component]))
    kept = np.delete(np.arange(len(model.gaussians)), component)
    rest = _keeping(with_share(model, component, 0), kept)
    return edits.with_parameters(page, rest) if page.is_drawn else _resized(page, rest)


def rename(page: Page, model: Model, index: int, text: str) -> Page:
    old, name = model.names[index], " ".join(text.split())
    others = {spelling_key(other) for other in model.outcomes if other != old}
    if name in ("", "?", "NA") or spelling_key(name) in others:
        raise InputError(
            "A class needs a name that no other has, and that does not mean “missing”."
        )
    if name == old:
        return page
    fixed = edits.with_styles_fixed(page, model.names)
    kept = (style for style in fixed.view.styles if style.name != name)
    page = edits.with_view(
        fixed, styles=tuple(replace(s, name=name) if s.name == old else s for s in kept)
    )
    page = edits.with_decision(page, page.settings.decision.renamed(model.names, old, name))
    renamed = replace(model, names=tuple(name if other == old else other for other in model.names))
    if page.table is None:
        return edits.with_parameters(_with_prior_renamed(page, old, name), renamed)
    if model.kind.finds_components:
        mixture = page.settings.mixture.with_names(renamed, page.settings.columns)
        named = replace(page, settings=replace(page.settings, mixture=mixture))
        return (
            edits.with_parameters(named, renamed) if named.parameters or named.stepping else named
        )
    if model.kind.has_one_class or page.is_imported:
        raise InputError("This name does not come from the table, and cannot be changed.")
    page = rows.rename_label(_with_prior_renamed(page, old, name), old, name)
    # A table's classes stand in the order of their names, which may now be another.
    keys = [natural_order(renamed.names[owner]) for owner in model.classes]
    reordered = _keeping(renamed, np.array(sorted(range(len(keys)), key=keys.__getitem__)))
    return edits.with_parameters(page, reordered) if page.parameters else page


def recolour(page: Page, model: Model, index: int, colour: str) -> Page:
    fixed, name = edits.with_styles_fixed(page, model.names), model.names[index]
    styles = tuple(replace(s, colour=colour) if s.name == name else s for s in fixed.view.styles)
    return edits.with_view(fixed, styles=styles)


def add_answer(page: Page, model: Model, text: str) -> Page:
    """A new yes/no feature, for a model that is being built without data."""
    name = " ".join(text.split())
    if not name or name in {feature.name for feature in model.features}:
        raise InputError(f"A feature needs a name of its own; {quoted(name)} is not one.")
    even = LevelProbabilities(
        Feature(name, "yes/no", None, ("no", "yes")), np.full((len(model.gaussians), 2), 0.5)
    )
    return edits.with_parameters(page, replace(model, discrete=(*model.discrete, even)))


def remove_answer(page: Page, model: Model, column: int) -> Page:
    if len(model.features) == 1:
        raise InputError("The last feature cannot be removed.")
    rest = model.discrete[:column] + model.discrete[column + 1 :]
    return edits.with_parameters(page, replace(model, discrete=rest))


def _keeping(model: Model, components: Ints, classes: Ints | None = None) -> Model:
    """These components, in their own classes or in those given. Classes follow their order."""
    owned = (model.classes[components] if classes is None else classes).tolist()
    kept = list(dict.fromkeys(owned))
    has_owners = len(kept) < len(owned) or model.families
    return replace(
        model,
        names=tuple(model.names[index] for index in kept),
        gaussians=model.gaussians[components],
        discrete=tuple(replace(column, phi=column.phi[components]) for column in model.discrete),
        owners=tuple(map(kept.index, owned)) if has_owners else None,
        families=model.families and tuple(model.families[index] for index in kept),
    )


def _with_prior_renamed(page: Page, old: str, new: str) -> Page:
    given = page.settings.options.priors
    if isinstance(given, str):
        return page
    return _with_given(page, tuple((new if name == old else name, p) for name, p in given))


def _with_given(page: Page, priors: Priors) -> Page:
    options = replace(page.settings.options, priors=priors)
    return replace(page, settings=replace(page.settings, options=options))


def _resized(page: Page, model: Model) -> Page:
    if not isinstance(page.settings.options.priors, str):  # They were for other classes.
        page = _with_given(page, "shares")
    kept = page.settings.decision.among(model.names)
    page = edits.with_decision(page, Decision(losses=kept.losses, reject=kept.reject))
    if model.kind.finds_components and not page.is_drawn:
        page = edits.with_component_count(page, model, locks=())
    return edits.with_parameters(page, model)


def _open_place(gaussians: Gaussians) -> Floats:
    """A spot among or beside the classes that none of them is near."""
    spread = 2 * gaussians.deviations.mean(axis=0)
    low, high = gaussians.means.min(axis=0) - spread, gaussians.means.max(axis=0) + spread
    spots = np.random.default_rng(0).uniform(low, high, (64, gaussians.dimension))
    nearest = gaussians.distances(spots.T).min(axis=0)
    spot: Floats = spots[np.abs(nearest - 9).argmin()]
    return spot
