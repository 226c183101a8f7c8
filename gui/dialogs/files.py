"""Choosing a file. The dialogs start in the folder of the most recent one."""

from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from engine.files.atomic import stamp_of
from engine.files.reading.readers import READERS
from engine.files.stored.project_file import SUFFIX
from engine.messages import InputError

PATTERNS = {one.name: " ".join(f"*{s}" for s in one.suffixes) for one in READERS if one.suffixes}
TABLES = " ".join(PATTERNS.values())
FORMATS = "".join(f"{name} ({patterns});;" for name, patterns in PATTERNS.items())
TABLE_FILTER = f"Tables ({TABLES});;{FORMATS}All files (*)"
OPEN_FILTER = f"Tables, models and projects ({TABLES} *.json *{SUFFIX});;{FORMATS}All files (*)"
MOST_RECENT = 10


def recent() -> list[Path]:
    stored = QSettings().value("recent", [], list)
    return [Path(text) for text in stored] if isinstance(stored, list) else []


def remember(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent()])
    QSettings().setValue("recent", [str(one) for one in paths][:MOST_RECENT])


def choose_to_read(window: QWidget, title: str, filters: str = TABLE_FILTER) -> Path | None:
    folder = str(paths[0].parent) if (paths := recent()) else ""
    chosen, _ = QFileDialog.getOpenFileName(window, title, folder, filters)
    return Path(chosen) if chosen else None


def choose_to_write(window: QWidget, title: str, stem: str, kinds: dict[str, str]) -> Path | None:
    """Raises `InputError` rather than give a file that the dialog has not asked about replacing."""
    folder = paths[0].parent if (paths := recent()) else Path.home()
    dialog = QFileDialog(window, title, str(folder / stem))
    filters = {f"{text} (*{suffix})": suffix for suffix, text in kinds.items()}
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(filters))
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda text: dialog.setDefaultSuffix(filters.get(text, "")))
    accepted = dialog.exec()
    dialog.deleteLater()
    if not accepted:
        return None
    path = Path(dialog.selectedFiles()[0])
    if path.suffix.lower() not in kinds:  # As in "run 1.5", where ".5" is no suffix.
        suffix = filters.get(dialog.selectedNameFilter(), next(iter(kinds)))
        if stamp_of(path := path.with_name(path.name + suffix)):
            raise InputError(f"{path.name} already exists. Give its whole name to replace it.")
    return path
