"""What a page has to export: its model with its figures, and its scored rows."""

from dataclasses import replace
from pathlib import Path

from ...analysis.canonical import canonical
from ...kinds import kind_of
from ...messages import InputError
from ...models.model import Discriminant, Model
from ...project.assessment import Assessment
from ...project.explanation import Explanation
from ...project.listing import Listing
from ...project.page import Imported
from ...project.results import Results
from ...project.scene import Scene
from ...project.sections.discriminant import MOST_COLUMNS, complete_rows
from ..stored.model_file import SavedModel
from .formats import export_model
from .spreadsheets import require_room, write_for_excel


def to_saved(results: Results, truth: bool = False) -> SavedModel:
    settings, state = results.settings, results.page.state
    if truth:
        model = replace(results.truth, kind=kind_of(results.truth))
        return SavedModel(model, settings.decision.for_truth, "drawn")
    if isinstance(state, Imported):
        return SavedModel(
            state.model,
            settings.decision,
            "edited" if state.is_edited else "fitted",
            label=settings.class_label,
        )
    fit = replace(Assessment(results).as_fit(), notes=results.notes)
    fit = fit if results.is_edited else replace(fit, model=_with_discriminants(results))
    return SavedModel.of(fit, settings, "edited" if results.is_edited else "fitted")


def export_parameters(path: Path, results: Results, truth: bool = False) -> None:
    export_model(path, to_saved(results, truth))


def export_scored(path: Path, results: Results) -> None:
    scene, model = Scene(results), _with_discriminants(results)
    require_room(path, table := Listing(scene).table, model)
    write_for_excel(path, table, model, scene.scored, results.data)


def _with_discriminants(results: Results) -> Model:
    """A fitted classifier gets the functions that Results reports, if its rows allow any."""
    model = results.model
    # They would cost a wide naive Bayes about as much as its fit.
    is_costly = model.kind.takes_categories and len(model.numeric) > MOST_COLUMNS
    if results.is_edited or not model.kind.classifies or is_costly:
        return model
    try:
        found = results.get(canonical, complete_rows(Explanation(Scene(results)))[1])
    except InputError:
        return model
    functions = map(Discriminant, found.constants.tolist(), map(tuple, found.raw.T.tolist()))
    return replace(model, discriminants=tuple(functions))
