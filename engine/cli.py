"""`covary fit`, `predict` and `export`: thin layers over `engine.api`."""

import argparse
import codecs
import csv
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import get_args

from . import api
from .data.roles import Transform
from .files.atomic import refuse_to_overwrite
from .files.exports.formats import EXPORTS
from .files.exports.suffixes import require_suffix
from .files.reading.layout import Decimal, Layout
from .files.stored.model_writing import write_model
from .kinds import KINDS
from .messages import OUT_OF_MEMORY, InputError
from .models.settings import parse_components
from .stats.family import Divisor
from .version import VERSION

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "spaces": " "}
DECIMAL_MARKS: dict[str, Decimal] = {"point": ".", "comma": ","}


def main(arguments: Sequence[str]) -> int:
    try:
        options = _parser().parse_args(arguments)
        inputs = (vars(options).get(name) for name in ("data", "saved"))
        refuse_to_overwrite(options.output, filter(None, inputs))
        options.run(options)
    except InputError as error:
        _say([f"Error: {error}"])
        return 2
    except MemoryError:
        _say([f"Error: {OUT_OF_MEMORY}"])
        return 2
    return 0


def _fit(options: argparse.Namespace) -> None:
    require_suffix(options.output, [".json"])
    table = api.read_table(options.data, _layout(options))
    given = {name: getattr(options, name) for name in options.choices if name in options}
    try:
        saved = api.fit(table, options.model, **given)
    except InputError:
        _say(table.notes)  # How the file was read may be the cause.
        raise
    _say(saved.notes)
    of_others = {name for kind in KINDS.values() for name in kind.options}
    if idle := [name for name in given if name in of_others - {*saved.model.kind.options, "seed"}]:
        _say([f"No effect on this model: --{', --'.join(idle)}."])
    write_model(options.output, saved)


def _predict(options: argparse.Namespace) -> None:
    saved = api.load(options.saved)
    table = api.read_table(options.data, _layout(options), for_model=saved)
    _say(table.notes)
    scored = api.predict(saved, table)
    _say(scored.notes)
    api.save_scored(saved, table, scored, options.output)


def _export(options: argparse.Namespace) -> None:
    api.export(api.load(options.saved), options.output)


def _layout(options: argparse.Namespace) -> Layout:
    return Layout(
        SEPARATORS.get(options.separator),
        DECIMAL_MARKS.get(options.decimal),
        options.encoding,
        options.header_row,
        options.sheet,
    )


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
    fit.add_argument("data", type=Path, metavar="DATA")
    fit.add_argument("--model", required=True, choices=KINDS)
    fit.add_argument("-o", "--output", required=True, type=Path, metavar="MODEL.json")
    fit.set_defaults(run=_fit, choices=_add_fit_options(fit))

    predict = commands.add_parser("predict", help="score a table with a model or a project")
    predict.set_defaults(run=_predict)
    predict.add_argument("saved", type=Path, metavar="MODEL")
    predict.add_argument("data", type=Path, metavar="DATA")
    predict.add_argument("-o", "--output", required=True, type=Path, metavar="SCORED.csv")

    export = commands.add_parser(
        "export", help="write a model or a project's model in another form"
    )
    export.set_defaults(run=_export)
    export.add_argument("saved", type=Path, metavar="MODEL")
    suffixes = "|".join(form.suffix for form in EXPORTS)
    export.add_argument("-o", "--output", required=True, type=Path, metavar=f"FILE{suffixes}")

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


def _add_fit_options(command: argparse.ArgumentParser) -> list[str]:
    """Gives their names, which are those of `api.fit`. Its defaults apply to any not given."""
    group = command.add_argument_group("the model", argument_default=argparse.SUPPRESS)
    add = group.add_argument
    # fmt: off
    options = [
        add("--label", metavar="COLUMN", help="the class column (default: guessed)"),
        add("--columns", type=names, metavar="A,B", help="those to model (default: all that suit)"),
        add("--transform", choices=get_args(Transform), help="applied to numeric columns"),
        add("--missing", choices=("use", "drop"), help="rows with gaps (default: use)"),
        add("--missing-codes", type=codes, metavar="A,B|none",
            help='numbers that mean "no answer" (default: those that plainly do)'),
        add("--counts", type=count_column, metavar="COLUMN|none",
            help="how many times each row occurs (default: as in a plain frequency table)"),
        add("--floor", type=names, metavar="A,B", help="columns censored at their lowest value"),
        add("--ceiling", type=names, metavar="A,B", help="columns censored at their highest value"),
        add("--categories", type=optional_names, metavar="A,B|none",
            help="numbers that are codes (default: for nb, those that plainly are)"),
        add("--divisor", choices=get_args(Divisor), help="n, or n - 1 (default: mle)"),
        add("--priors", type=priors, metavar="A=0.7,B=0.3", help="default: class shares"),
        add("--positive", metavar="CLASS", help="of two classes (default: the second by name)"),
        add("--threshold", type=float, metavar="P", help="for the positive class (default: 0.5)"),
        add("--smoothing", type=float, metavar="ALPHA", help="naive Bayes (default: 1)"),
        add("--shrinkage", type=float, help="QDA: 0 none, 1 LDA, 2 diagonal"),
        add("--components", type=parse_components, metavar="K|LOW-HIGH",
            help="for mda, per class (default: from 1 until BIC stops improving)"),
        add("--covariance", choices=api.COVARIANCES, metavar="FAMILY",
            help=f"{', '.join(api.COVARIANCES)} (default: auto)"),
        add("--noise", action=argparse.BooleanOptionalAction,
            help="a component for outliers (default: when auto finds wild rows)"),
        add("--unlabelled", choices=("use", "ignore"), help="rows with no label (default: ignore)"),
        add("--shared", action="store_true", help="one covariance for all components"),
        add("--seed", type=int, metavar="N", help="for random starts (default: 0)"),
    ]
    # fmt: on
    return [option.dest for option in options]


# argparse puts the names of these in its messages: "invalid priors value: …".


def names(text: str) -> list[str]:
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True), [])]


def optional_names(text: str) -> list[str]:
    return [] if text == "none" else names(text)


def codes(text: str) -> list[float]:
    return [float(code) for code in optional_names(text)]


def count_column(text: str) -> str | bool:
    return text != "none" and text


def priors(text: str) -> str | tuple[tuple[str, float], ...]:
    if text in ("shares", "equal"):
        return text
    pairs = (item.rpartition("=") for item in names(text))
    return tuple((name.strip(), float(value)) for name, _, value in pairs)


def whole_number(text: str) -> int:
    if int(text) < 0:
        raise argparse.ArgumentTypeError(f"{text} is below 0")
    return int(text)


def encoding(text: str) -> str:
    try:
        "".encode(text)
    except LookupError as error:
        raise argparse.ArgumentTypeError(error) from error
    return codecs.lookup(text).name
