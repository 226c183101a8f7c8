"""A document's parameters and scored rows, as files."""

from dataclasses import replace
from pathlib import Path

from engine.files import model_file
from engine.files.atomic import write_text
from engine.files.model_file import Origin, Saved
from engine.files.python_export import to_python
from engine.files.spreadsheets import write_parameters, write_scored
from engine.models.settings import CLASSIFIERS
from engine.project.assessment import Assessment
from engine.project.listing import Listing
from engine.project.results import Results
from engine.project.scene import Scene

PARAMETER_FORMATS = {".json": "Covary model", ".csv": "Tidy CSV", ".py": "Python function"}


def to_saved(results: Results, truth: bool = False) -> Saved:
    document, settings = results.document, results.settings
    if truth:
        kind = (
            settings.kind if len(results.truth.names) == 1 or settings.kind != "normal" else "qda"
        )
        return Saved(replace(results.truth, kind=kind), settings.threshold, "drawn")
    label = settings.label if settings.kind in CLASSIFIERS else None
    if document.imported:
        return Saved(results.model, settings.threshold, document.imported, label=label)
    divisor = "mle" if settings.kind == "mixture" else settings.estimator.divisor
    fit = Assessment(Scene(results)).as_fit()
    origin: Origin = "edited" if results.is_edited else "fitted"
    return Saved(results.model, settings.threshold, origin, fit, divisor, label)


def export_parameters(path: Path, results: Results, truth: bool = False) -> None:
    saved, suffix = to_saved(results, truth), path.suffix.lower()
    if suffix == ".csv":
        write_parameters(path, saved)
    else:
        write_text(path, to_python(saved) if suffix == ".py" else model_file.to_text(saved))


def export_scored(path: Path, results: Results) -> None:
    scene = Scene(results)
    write_scored(path, Listing(scene).table, results.model, scene.scored)
