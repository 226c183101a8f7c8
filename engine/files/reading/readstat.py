"""Running ReadStat in a process of its own, because a damaged file can crash it.

This file is also that process's script, so it imports nothing else of Covary's.
"""

import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl

FLAG = "--readstat"  # The self-contained app has no interpreter but itself: see main.py.
MOST_CELLS = 100_000_000  # They arrive as Python objects.

# The cells, with every declared or special missing value empty, and each column's value labels.
Coded = tuple[pl.DataFrame, dict[str, dict[Any, str]]]


def read_apart(function: str, path: Path, while_waiting: Callable[[], object]) -> Coded | str:
    """What this function of pyreadstat reads, or else a sentence on why it could not."""
    script = [FLAG] if getattr(sys, "frozen", False) else ["-P", __file__]
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder, "answer")
        command = [sys.executable, *script, function, str(path), str(answer)]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            while child.poll() is None:
                while_waiting()
                time.sleep(0.02)
        finally:
            child.kill()
            child.wait()
        if child.returncode:
            return "It is damaged, or too large for the memory: the reader stopped."
        with answer.open("rb") as file:
            found: Coded | str = pickle.load(file)
        return found


def main(function: str, path: str, answer: str) -> int:
    import pyreadstat  # noqa: PLC0415 - only this process needs it

    try:
        found = _read(pyreadstat, function, Path(path))
    except Exception as error:  # Damage surfaces as any kind of error.
        found = f"It is damaged, or is not the format that its name says ({str(error)[:80]})."
    with Path(answer).open("wb") as file:
        pickle.dump(found, file)
    return 0


def _read(pyreadstat: Any, function: str, path: Path) -> Coded | str:
    read = getattr(pyreadstat, function)
    _, about = read(path, metadataonly=True, output_format="polars")
    if (about.number_rows or 0) * about.number_columns > MOST_CELLS:
        return f"It has more than the limit of {MOST_CELLS:,} cells."
    cells, about = read(path, output_format="polars")
    catalog = path.with_suffix(".sas7bcat")  # SAS keeps the labels in a file of their own.
    if function != "read_sas7bdat" or not catalog.exists():
        return cells, about.variable_value_labels
    formats = pyreadstat.read_sas7bcat(catalog, output_format="polars")[1].value_labels
    return cells, {name: formats.get(key, {}) for name, key in about.variable_to_label.items()}


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
