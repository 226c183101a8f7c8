"""What a page has to export: its model with its figures, and its scored rows."""

from dataclasses import replace
from pathlib import Path

from ...kinds import kind_of
from ...project.assessment import Assessment
from ...project.listing import Listing
from ...project.page import Imported
from ...project.results import Results
from ...project.scene import Scene
from ..stored.model_file import SavedModel
from .formats import export_model
from .spreadsheets import write_scored


def to_saved(results: Results, truth: bool = False) -> SavedModel:
    settings, state = results.settings, results.page.state
    if truth:
        return SavedModel(replace(results.truth, kind=kind_of(results.truth)), origin="drawn")
    if isinstance(state, Imported):
        return SavedModel(
            state.model,
            settings.decision,
            "edited" if state.is_edited else "fitted",
            label=settings.class_label,
        )
    fit = replace(Assessment(results).as_fit(), notes=results.notes)
    return SavedModel.of(fit, settings, "edited" if results.is_edited else "fitted")


def export_parameters(path: Path, results: Results, truth: bool = False) -> None:
    export_model(path, to_saved(results, truth))


def export_scored(path: Path, results: Results) -> None:
    scene = Scene(results)
    write_scored(path, Listing(scene).table, results.model, scene.scored)
