"""Between a page and its stored record, field by field."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from ...data.conditions import Condition
from ...data.encoding import encode
from ...data.roles import Feature, usual_kind
from ...data.row_choice import RowChoice, RowIds
from ...data.table import Table
from ...kinds import KINDS
from ...messages import InputError, listed, quoted
from ...models.decision import Decision
from ...models.grid import Cell, SavedSearch
from ...models.locks import Lock
from ...models.model import Fit, Model
from ...models.names import ComponentNames
from ...models.settings import FitOptions, MixtureSettings, Selection, Settings
from ...project import edits
from ...project.page import (
    DrawnSample,
    Edited,
    Fitted,
    Imported,
    NoData,
    Page,
    Source,
    State,
    Stepping,
    TableSource,
)
from ...scheduler import attempt
from ...stats.families import BY_CODE
from ...stats.family import Family
from . import model_reading, model_writing, schema
from .model_file import SavedModel
from .views import loaded_slide, loaded_view, stored_slide, stored_view

Known = TypeVar("Known")


def stored_page(page: Page, place_of: Callable[[Table], int]) -> schema.Page:
    return schema.Page(
        _stored_source(page.source, place_of),
        _stored_settings(page.settings, page.table),
        _stored_state(page.state),
        page.probe,
        page.case,
        page.pinned,
        stored_view(page.view),
        page.title,
        page.caption,
        page.notes,
        _stored_search(page.search) if page.search else None,
        stored_slide(page.slide),
    )


def loaded_page(stored: schema.Page, tables: Sequence[Table]) -> Page:
    source = _source(stored.source, tables)
    page = Page(
        source,
        _settings(stored.settings, source.table if isinstance(source, TableSource) else None),
        _state(stored.state),
        stored.probe,
        stored.case,
        stored.pinned,
        loaded_view(stored.view),
        stored.title,
        stored.caption,
        stored.notes,
        attempt(lambda: _search(stored.search)).value,  # What is lost can be searched for again.
        loaded_slide(stored.slide),
    )
    if isinstance(page.state, Imported):  # Its file may have given it the name of another kind.
        page = replace(page, settings=replace(page.settings, kind=page.state.model.kind))
    _check(page)
    return page


def _stored_model(model: Model) -> schema.ModelFile:
    return model_writing.to_json(SavedModel(model))


def _model(content: schema.ModelFile) -> Model:
    return model_reading.from_json(content).model


def _stored_search(search: SavedSearch) -> schema.Search:
    fit = search.fit
    cells = tuple(
        schema.Cell(
            c.family.code,
            c.count,
            c.bic,
            c.aic,
            c.icl,
            c.is_spurious,
            c.entropy,
            c.smallest,
            c.is_rough,
        )
        for c in search.cells
    )
    return schema.Search(
        search.fingerprint, cells, _stored_model(fit.model), fit.rows, fit.log_likelihood, fit.notes
    )


def _search(stored: schema.Search | None) -> SavedSearch | None:
    if stored is None or not (model := _model(stored.model)).kind.finds_components:
        return None
    cells = tuple(
        Cell(
            _known(c.family, BY_CODE),
            c.components,
            c.bic,
            c.aic,
            c.icl,
            c.spurious,
            c.entropy,
            c.smallest,
            c.rough,
        )
        for c in stored.cells
    )
    fit = Fit(model, stored.rows, stored.log_likelihood, stored.notes)
    return SavedSearch(stored.fingerprint, cells, fit)


def _stored_source(
    source: Source, place_of: Callable[[Table], int]
) -> schema.NoData | schema.DrawnSample | schema.TableSource:
    match source:
        case NoData():
            return schema.NoData()
        case DrawnSample():
            return schema.DrawnSample(_stored_model(source.truth), source.size, source.seed)
        case TableSource():
            return schema.TableSource(
                place_of(source.table),
                source.unlocked,
                _stored_model(source.truth) if source.truth else None,
                source.validation,
                None if source.test is None else place_of(source.test),
            )


def _source(
    stored: schema.NoData | schema.DrawnSample | schema.TableSource, tables: Sequence[Table]
) -> Source:
    match stored:
        case schema.NoData():
            return NoData()
        case schema.DrawnSample():
            return DrawnSample(_model(stored.truth), stored.size, stored.seed)
        case schema.TableSource():
            return TableSource(
                tables[stored.table],
                stored.unlocked,
                _model(stored.truth) if stored.truth else None,
                stored.validation,
                None if stored.test is None else tables[stored.test],
            )


def _stored_state(
    state: State,
) -> schema.Fitted | schema.Edited | schema.Imported | schema.Stepping:
    match state:
        case Fitted():
            return schema.Fitted()
        case Edited():
            return schema.Edited(_stored_model(state.model))
        case Imported():
            return schema.Imported(_stored_model(state.model), state.is_edited)
        case Stepping():
            start = _stored_model(state.start) if isinstance(state.start, Model) else state.start
            return schema.Stepping(start, state.seed, state.step)


def _state(stored: schema.Fitted | schema.Edited | schema.Imported | schema.Stepping) -> State:
    match stored:
        case schema.Fitted():
            return Fitted()
        case schema.Edited():
            return Edited(_model(stored.model))
        case schema.Imported():
            return Imported(model := _model(stored.model), model, stored.edited)
        case schema.Stepping():
            start = _model(stored.start) if isinstance(stored.start, dict) else stored.start
            return Stepping(start, stored.seed, stored.step)


def _stored_settings(settings: Settings, table: Table | None) -> schema.Settings:
    options, mixture, within = settings.options, settings.mixture, settings.within_classes
    guessed_from = table if settings.kind.takes_categories else None  # Other models guess nothing.
    return schema.Settings(
        model=settings.kind.key,
        label=settings.label,
        columns=tuple(_stored_column(feature, guessed_from) for feature in settings.columns),
        divisor=options.divisor,
        priors=options.priors,
        smoothing=options.smoothing,
        shrinkage=options.shrinkage,
        components=mixture.components,
        family=mixture.family.code if mixture.family else None,
        noise=mixture.noise,
        standardised=mixture.standardised,
        class_components=within.components,
        class_family=within.family.code if within.family else None,
        class_seed=within.seed,
        unlabelled=options.unlabelled,
        seed=mixture.seed,
        locks=tuple(schema.Lock(k.component, k.part, k.values) for k in mixture.locks),
        component_names=tuple(
            schema.ComponentNames(n.names, n.family.code, n.columns, n.profile)
            for n in mixture.named
        ),
        threshold=settings.decision.threshold,
        positive=settings.decision.positive,
        losses=settings.decision.losses,
        reject=settings.decision.reject,
        threshold_held=settings.decision.is_held,
        missing=settings.rows.missing,
        counts=settings.rows.counts,
        conditions=tuple(
            schema.Condition(c.column, c.test, c.number, c.values, c.codes)
            for c in settings.rows.conditions
        ),
        excluded=settings.rows.excluded.bits,
        label_codes=settings.rows.label_codes,
        selection=_stored_selection(settings.selection, table) if settings.selection else None,
        tuned_shrinkage=settings.tuned_shrinkage,
    )


def _settings(stored: schema.Settings, table: Table | None) -> Settings:
    return Settings(
        _known(stored.model, KINDS),
        stored.label,
        tuple(_feature(column, table) for column in stored.columns),
        FitOptions(
            stored.divisor, stored.priors, stored.smoothing, stored.shrinkage, stored.unlabelled
        ),
        MixtureSettings(
            stored.components,
            _family(stored.family),
            stored.seed,
            tuple(Lock(k.component, k.part, k.values) for k in stored.locks),
            tuple(
                ComponentNames(n.names, _known(n.family, BY_CODE), n.columns, n.profile)
                for n in stored.component_names
            ),
            stored.noise,
            stored.standardised,
        ),
        Decision(
            stored.threshold, stored.positive, stored.losses, stored.reject, stored.threshold_held
        ),
        RowChoice(
            stored.missing,
            stored.counts,
            tuple(
                Condition(c.column, c.test, c.number, c.values, c.missing_codes)
                for c in stored.conditions
            ),
            RowIds(stored.excluded),
            stored.label_codes,
        ),
        MixtureSettings(stored.class_components, _family(stored.class_family), stored.class_seed),
        _selection(stored.selection, table) if stored.selection else None,
        stored.tuned_shrinkage,
    )


def _stored_selection(made: Selection, table: Table | None) -> schema.Selection:
    guessed_from = table if made.kind.takes_categories else None
    candidates = tuple(_stored_column(feature, guessed_from) for feature in made.candidates)
    return schema.Selection(made.kind.key, made.label, candidates, made.chosen)


def _selection(stored: schema.Selection, table: Table | None) -> Selection:
    candidates = tuple(_feature(column, table) for column in stored.candidates)
    classifiers = {key: kind for key, kind in KINDS.items() if kind.classifies}
    return Selection(_known(stored.model, classifiers), stored.label, candidates, stored.chosen)


def _stored_column(feature: Feature, table: Table | None) -> schema.Column:
    return schema.Column(
        feature.name,
        feature.kind,
        feature.transform,
        feature.levels,
        missing_codes=feature.codes,
        floor=feature.floor,
        ceiling=feature.ceiling,
        reads_limits=feature.reads_limits,
        guessed_kind=None if feature.kind else _guess(feature.name, table),
    )


def _guess(name: str, table: Table | None) -> schema.ColumnKind | None:
    return usual_kind(table[name]) if table is not None and name in table else None


def _feature(stored: schema.Column, table: Table | None) -> Feature:
    """A guess that still stands stays a guess, so that it follows edits of the cells."""
    kind, guessed = stored.kind, stored.guessed_kind
    if guessed and guessed != _guess(stored.name, table):
        kind = guessed
    return Feature(
        stored.name,
        kind,
        stored.transform,
        stored.levels,
        codes=stored.missing_codes,
        floor=stored.floor,
        ceiling=stored.ceiling,
        reads_limits=stored.reads_limits,
    )


def _family(code: str | None) -> Family | None:
    return None if code is None else _known(code, BY_CODE)


def _known(key: str, registry: Mapping[str, Known]) -> Known:
    if key not in registry:
        raise InputError(f"It names {quoted(key)}, which is none of {listed(registry, 20)}.")
    return registry[key]


def _check(page: Page) -> None:
    """Refuse values that are each possible, but that Covary would never have written together."""
    settings, truth, parameters = page.settings, page.truth, page.parameters
    low, _ = settings.mixture.components or (1, 1)
    checks = {
        "data": page.has_rows or page.is_imported,
        "true model": truth is None or edits.can_draw_from(truth),
        "model": parameters is None or parameters.kind is settings.kind,
        "locks": all(lock.component < low for lock in settings.mixture.locks),
        "view": all(start < end for start, end in page.view.box or ()),
    }
    for what, holds in checks.items():
        if not holds:
            raise InputError(f"It is damaged: its {what} cannot be right.")
    # A test table or the view may lack a column, as columns can be chosen after them.
    modelled = truth.columns if truth else []
    if page.table is not None:
        modelled = [feature.name for feature in settings.columns]
        page.table.require([*filter(None, [settings.label, settings.rows.counts]), *modelled])
        page.table.require([condition.column for condition in settings.rows.conditions])
    if page.has_rows and parameters and (absent := set(parameters.columns) - set(modelled)):
        raise InputError(
            f"It is damaged: its parameters need {listed(sorted(absent))}, which it does not model."
        )
    if page.table is not None and isinstance(page.state, Edited) and settings.kind.classifies:
        _check_classes(page.state.model, page.table, settings)


def _check_classes(model: Model, table: Table, settings: Settings) -> None:
    features = model.features if settings.rows.missing == "drop" else ()  # Gaps can cost a class.
    data = attempt(lambda: encode(table, features, settings.label, None, settings.rows)).value
    if data is not None and set(data.classes) != set(model.names):
        raise InputError(
            f"It is damaged: its parameters are for the classes {listed(model.names)}, but its "
            f"table has {listed(data.classes) if data.classes else 'none'}."
        )
