"""SPSS, Stata and SAS files, whose numbers may be codes that have labels."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import nullcontext
from itertools import pairwise
from pathlib import Path
from typing import Any

import polars as pl

from ... import progress
from ...data.table import Declared
from ...messages import InputError, listed
from .frames import has_suffix
from .grid import Frame, Reader
from .readstat import read_apart

FEW_ROWS = 20

# The pyreadstat function that reads each.
FORMATS = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}
_NO_ANSWER = re.compile(
    r"(?i)refus(ed|al)( to answer)?|(don.?t|do not) know|dk|no (answer|response)|missing|unknown"
    r"|not (applicable|answered|asked|stated)|n/?a|prefer not to (say|answer)"
)


def _read(path: Path) -> Frame:
    if isinstance(found := read_apart(FORMATS[path.suffix.lower()], path, progress.report), str):
        raise InputError(found)
    coded, value_labels = found
    columns, categories, unanswered = [], [], []
    for values in coded:
        given = value_labels.get(values.name, {})
        # Stata labels its missing values, .a to .z, under their letters.
        is_text = values.dtype == pl.String
        labels = {c: s.strip() for c, s in given.items() if isinstance(c, str) == is_text and s}
        if not labels or values.dtype.is_temporal():
            columns.append(values)
            continue
        codes = values if is_text else values.cast(pl.Float64)
        labels = labels if is_text else {float(code): text for code, text in labels.items()}
        gaps = [code for code, text in labels.items() if _NO_ANSWER.fullmatch(text)]
        if is_text or _is_category(codes.drop_nulls(), labels, gaps):
            names = _distinct(labels)
            columns.append(codes.replace_strict(names, default=codes, return_dtype=pl.String))
            categories.append(values.name)
        elif (is_gap := codes.is_in(gaps)).any():
            columns.append(codes.set(is_gap, None))
            unanswered.append(values.name)
        else:
            columns.append(values)
    note = f"Codes that are labelled as no answer count as missing in {listed(unanswered)}."
    return Frame(columns, Declared(categories=frozenset(categories)), (note,) if unanswered else ())


def _is_category(codes: pl.Series, labels: Mapping[float, str], gaps: list[float]) -> bool:
    """A scale has labels for only some of its values, or labels that repeat the numbers."""
    answers = sorted(labels.keys() - gaps)
    if not answers or any(labels[code] == f"{code:g}" for code in answers):
        return False
    # A few rows can all fall on the labelled ends or middle of a scale: 1, 4 and 7.
    is_spaced = all(b - a > 1 for a, b in pairwise(answers)) and 2 < answers[-1] - answers[0] <= 10
    if len(codes) < FEW_ROWS and (is_spaced or len(labels) == 1):
        return False
    return codes.is_in(list(labels)).all()


def _distinct(labels: Mapping[Any, str]) -> dict[Any, str]:
    """Codes that share a label stay apart."""
    uses = Counter(labels.values())
    return {
        code: text if uses[text] == 1 else f"{text} ({str(code).removesuffix('.0')})"
        for code, text in labels.items()
    }


LABELLED = Reader(
    name="SPSS, Stata and SAS",
    suffixes=tuple(FORMATS),
    choices=(),
    supports=lambda origin: has_suffix(origin, *FORMATS),
    open=lambda path, _: nullcontext(_read(path)),
)
