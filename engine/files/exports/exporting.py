"""A page's parameters and scored rows, as files."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from engine.files.atomic import write_text
from engine.files.exports.python_function import to_python
from engine.files.exports.spreadsheets import write_parameters, write_scored
from engine.files.stored import model_file
from engine.files.stored.model_file import SavedModel
from engine.models.model import Model
from engine.models.settings import CLASSIFIERS, Kind
from engine.project.assessment import Assessment
from engine.project.listing import Listing
from engine.project.results import Results
from engine.project.scene import Scene

# For each suffix, the format's name and what writes it.
PARAMETER_FORMATS: dict[str, tuple[str, Callable[[Path, SavedModel], None]]] = {
    ".json": ("Covary model", lambda path, saved: write_text(path, model_file.to_text(saved))),
    ".csv": ("Tidy CSV", write_parameters),
    ".py": ("Python function", lambda path, saved: write_text(path, to_python(saved))),
}


def to_saved(results: Results, truth: bool = False) -> SavedModel:
    page, settings = results.page, results.settings
    if truth:
        return SavedModel(replace(results.truth, kind=_kind_of(results.truth)), origin="drawn")
    if page.imported:
        return SavedModel(
            results.model, settings.decision, page.imported, label=settings.class_label
        )
    fit = Assessment(Scene(results)).as_fit()
    return SavedModel.of(
        replace(fit, notes=results.notes), settings, "edited" if results.is_edited else "fitted"
    )


def _kind_of(truth: Model) -> Kind:
    """The model that drawn classes are an instance of, whichever is being fitted to them."""
    kinds = {family: kind for kind, family in CLASSIFIERS.items()}
    return "normal" if len(truth.names) == 1 else kinds.get(truth.family, "qda")


def export_parameters(path: Path, results: Results, truth: bool = False) -> None:
    PARAMETER_FORMATS[path.suffix.lower()][1](path, to_saved(results, truth))


def export_scored(path: Path, results: Results) -> None:
    scene = Scene(results)
    write_scored(path, Listing(scene).table, results.model, scene.scored)
