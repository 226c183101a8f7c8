"""A document's parameters and scored rows, as files."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from engine.files import model_file
from engine.files.atomic import write_text
from engine.files.model_file import Saved
from engine.files.python_export import to_python
from engine.files.spreadsheets import write_parameters, write_scored
from engine.models.model import Model
from engine.models.settings import CLASSIFIERS, Kind
from engine.project.assessment import Assessment
from engine.project.listing import Listing
from engine.project.results import Results
from engine.project.scene import Scene

# For each suffix, the format's name and what writes it.
PARAMETER_FORMATS: dict[str, tuple[str, Callable[[Path, Saved], None]]] = {
    ".json": ("Covary model", lambda path, saved: write_text(path, model_file.to_text(saved))),
    ".csv": ("Tidy CSV", write_parameters),
    ".py": ("Python function", lambda path, saved: write_text(path, to_python(saved))),
}


def to_saved(results: Results, truth: bool = False) -> Saved:
    document, settings = results.document, results.settings
    if truth:
        return Saved(replace(results.truth, kind=_kind_of(results.truth)), origin="drawn")
    if document.imported:
        return Saved(
            results.model, settings.decision, document.imported, label=settings.class_label
        )
    fit = Assessment(Scene(results)).as_fit()
    return Saved.of(
        replace(fit, notes=results.notes), settings, "edited" if results.is_edited else "fitted"
    )


def _kind_of(truth: Model) -> Kind:
    """The model that drawn classes are an instance of, whichever is being fitted to them."""
    kinds = {structure: kind for kind, structure in CLASSIFIERS.items()}
    return "normal" if len(truth.names) == 1 else kinds.get(truth.structure, "qda")


def export_parameters(path: Path, results: Results, truth: bool = False) -> None:
    PARAMETER_FORMATS[path.suffix.lower()][1](path, to_saved(results, truth))


def export_scored(path: Path, results: Results) -> None:
    scene = Scene(results)
    write_scored(path, Listing(scene).table, results.model, scene.scored)
