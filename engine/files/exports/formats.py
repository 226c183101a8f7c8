"""The forms that a model can be exported in. The dialog, the menu and `export` list them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...messages import InputError, quoted
from ..stored.model_file import SavedModel
from ..stored.model_writing import write_model
from .calculator import write_calculator
from .python_function import write_python
from .spreadsheets import write_parameters


@dataclass(frozen=True)
class Export:
    """One form of a model as a file."""

    key: str
    suffix: str
    title: str  # As in "Parameters as …".
    write: Callable[[Path, SavedModel], None]


EXPORTS = (
    Export("json", ".json", "a model file", write_model),
    Export("csv", ".csv", "tidy CSV", write_parameters),
    Export("python", ".py", "a Python function", write_python),
    Export("excel", ".xlsx", "an Excel calculator", write_calculator),
)


def export_model(path: Path, saved: SavedModel) -> None:
    """In the form that the path's suffix names."""
    for export in EXPORTS:
        if export.suffix == path.suffix.lower():
            return export.write(path, saved)
    suffixes = ", ".join(export.suffix for export in EXPORTS)
    raise InputError(f"{quoted(path.name)} must end in one of {suffixes}.")
