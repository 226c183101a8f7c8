"""`covary fit` and `covary predict`."""

import argparse
import codecs
import csv
import math
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from engine.analysis.scoring import read_for, score
from engine.data.roles import Transform
from engine.data.table import Table
from engine.files.atomic import refuse_to_overwrite, write_text
from engine.files.exports.spreadsheets import write_scored
from engine.files.reading.layout import Layout
from engine.files.reading.numbers import Decimal
from engine.files.reading.tables import read_table
from engine.files.stored.model_file import SavedModel, read_model, to_text
from engine.messages import OUT_OF_MEMORY, InputError
from engine.models.fitting import fit_table
from engine.models.settings import (
    CLASSIFIERS,
    MOST_SMOOTHING,
    TITLES,
    FitOptions,
    MixtureSettings,
    default_settings,
    parse_components,
)
from engine.stats.family import Divisor, Family, Shape
from engine.version import VERSION

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "spaces": " "}
DECIMAL_MARKS: dict[str, Decimal] = {"point": ".", "comma": ","}

# The default of each option that only some models use, and those models.
MODEL_OPTIONS: dict[str, tuple[object, tuple[str, ...]]] = {
    "divisor": ("mle", ("normal", *CLASSIFIERS)),
    "priors": ("shares", tuple(CLASSIFIERS)),
    "smoothing": (1.0, ("nb",)),
    "shrinkage": (0.0, ("qda",)),
    "components": (None, ("mixture",)),
    "covariance": ("full", ("mixture",)),
    "shared": (False, ("mixture",)),
}


def main(arguments: Sequence[str]) -> int:
    try:
        options = _parser().parse_args(arguments)
        options.run(options)
    except InputError as error:
        _say([f"Error: {error}"])
        return 2
    except MemoryError:
        _say([f"Error: {OUT_OF_MEMORY}"])
        return 2
    return 0


def _fit(options: argparse.Namespace) -> None:
    table = _read(options)
    settings, notes = default_settings(table, options.model, options.label, options.columns)
    _say(notes)
    settings = replace(
        settings,
        columns=tuple(replace(column, transform=options.transform) for column in settings.columns),
        options=FitOptions(options.divisor, options.priors, options.smoothing, options.shrinkage),
        mixture=MixtureSettings(
            options.components, Family(options.covariance, options.shared), options.seed
        ),
        threshold=options.threshold,
        positive=options.positive,
    )
    fit = fit_table(table, settings)
    settings.decision.check(fit.model.names)
    _say(fit.notes)
    if idle := [
        f"--{name}"
        for name, (usual, kinds) in MODEL_OPTIONS.items()
        if getattr(options, name) != usual and settings.kind not in kinds
    ]:
        _say([f"No effect on this model: {', '.join(idle)}."])
    write_text(options.output, to_text(SavedModel.of(fit, settings)))


def _predict(options: argparse.Namespace) -> None:
    saved = read_model(options.model)
    refuse_to_overwrite(options.output, [options.model])
    table = _read(options, saved.model.columns)
    data = read_for(saved.model, table)
    scored = score(saved.model, data, saved.decision)
    _say(data.notes + scored.notes)
    write_scored(options.output, table, saved.model, scored)


def _read(options: argparse.Namespace, to_score: Sequence[str] = ()) -> Table:
    refuse_to_overwrite(options.output, [options.data])
    layout = Layout(
        SEPARATORS.get(options.separator),
        DECIMAL_MARKS.get(options.decimal),
        options.encoding,
        options.header_row,
        options.sheet,
    )
    table = read_table(options.data, layout, to_score=to_score).table
    _say(table.notes)
    return table


def _say(lines: Iterable[str]) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "covary",
        description="Gaussian generative models. Without a command, `covary [FILE]` opens the "
        "window, with a table, model or project.",
    )
    parser.add_argument("--version", action="version", version=f"Covary {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    fit = commands.add_parser("fit", help="fit a model to a table")
    add = fit.add_argument
    add("data", type=Path, metavar="DATA")
    add("--model", required=True, choices=TITLES)
    add("-o", "--output", required=True, type=Path, metavar="MODEL.json")
    add("--label", metavar="COLUMN", help="the class column (default: guessed)")
    add("--columns", type=names, metavar="A,B", help="columns to model (default: all that suit)")
    add("--divisor", choices=get_args(Divisor), help="n, or n - 1 (default: mle)")
    add(
        "--priors",
        type=priors,
        metavar="A=0.7,B=0.3",
        help="default: class shares",
    )
    add("--positive", metavar="CLASS", help="of two classes (default: the second by name)")
    add("--threshold", type=float, default=0.5, metavar="P", help="for the positive class")
    add("--transform", choices=get_args(Transform), help="applied to numeric columns")
    add("--smoothing", type=smoothing, metavar="ALPHA", help="naive Bayes (default: 1)")
    add("--shrinkage", type=shrinkage, help="QDA: 0 none, 1 LDA, 2 diagonal")
    add("--components", type=parse_components, metavar="K|LOW-HIGH", help="default: 1-9, by BIC")
    add("--covariance", choices=get_args(Shape), help="mixture (default: full)")
    add("--shared", action="store_true", help="one covariance for all components")
    add("--seed", type=whole_number, default=0, metavar="N", help="for random starts (default: 0)")

    fit.set_defaults(run=_fit, **{name: usual for name, (usual, _) in MODEL_OPTIONS.items()})

    predict = commands.add_parser("predict", help="score a table with a saved model")
    predict.set_defaults(run=_predict)
    predict.add_argument("model", type=Path, metavar="MODEL.json")
    predict.add_argument("data", type=Path, metavar="DATA")
    predict.add_argument("-o", "--output", required=True, type=Path, metavar="SCORED.csv")

    for command in (fit, predict):
        add = command.add_argument_group(
            "reading DATA (default: as found in the file)"
        ).add_argument
        add("--separator", choices=SEPARATORS)
        add("--decimal", choices=DECIMAL_MARKS)
        add("--encoding", type=encoding)
        add("--header-row", type=whole_number, metavar="N", help="0 if there is no header")
        add("--sheet", metavar="NAME", help="of a workbook (default: the largest)")
    return parser


# argparse puts the names of these in its messages: "invalid priors value: …".


def names(text: str) -> list[str]:
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True), [])]


def priors(text: str) -> str | tuple[tuple[str, float], ...]:
    if text in ("shares", "equal"):
        return text
    pairs = (item.rpartition("=") for item in names(text))
    return tuple((name.strip(), _number(value, 1)) for name, _, value in pairs)


def smoothing(text: str) -> float:
    return _number(text, MOST_SMOOTHING)


def shrinkage(text: str) -> float:
    return _number(text, 2)


def whole_number(text: str) -> int:
    _number(text, math.inf)
    return int(text)


def encoding(text: str) -> str:
    try:
        "".encode(text)
    except LookupError as error:
        raise argparse.ArgumentTypeError(error) from error
    return codecs.lookup(text).name


def _number(text: str, most: float) -> float:
    if not 0 <= float(text) <= most:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and {most:g}")
    return float(text)
