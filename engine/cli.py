"""`covary fit`, `predict`, `report` and `export`: thin layers over `engine.api`."""

import argparse
import codecs
import csv
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from . import api
from .analysis.scoring import read_for
from .data.pairing import matched
from .data.roles import Transform
from .files.atomic import refuse_to_overwrite
from .files.exports.formats import EXPORTS
from .files.exports.report import REPORTS, Outline, outline_of, require_report_suffix
from .files.exports.spreadsheets import require_room
from .files.exports.suffixes import require_suffix
from .files.opening import is_project
from .files.reading import tables
from .files.reading.layout import Decimal, Layout
from .files.stored.model_writing import write_model
from .files.stored.project_file import read_project
from .kinds import KINDS
from .messages import OUT_OF_MEMORY, InputError
from .models.settings import parse_components
from .project import edits
from .project.guesses import advice
from .project.page import Page, Project
from .project.results import Results
from .stats.family import Divisor
from .version import VERSION

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "spaces": " "}
DECIMAL_MARKS: dict[str, Decimal] = {"point": ".", "comma": ","}
BOOTSTRAPS = frozenset({"intervals", "bootstrap test"})

Publisher = Callable[[Path, Outline], None]


def main(arguments: Sequence[str], publish: Publisher | None = None) -> int:
    """`report` needs `publish` to draw its figures and write it, which the engine cannot do."""
    try:
        options = _parser().parse_args(arguments, argparse.Namespace(publish=publish))
        inputs = (vars(options).get(name) for name in ("data", "saved", "test"))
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
    try:
        saved = api.fit(table, options.model, **_given(options))
    except InputError:
        _say(table.notes)  # How the file was read may be the cause.
        raise
    _say(saved.notes)
    _say_idle(options)
    write_model(options.output, saved)


def _given(options: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(options, name) for name in options.choices if name in options}


def _say_idle(options: argparse.Namespace) -> None:
    of_others = {name for kind in KINDS.values() for name in kind.options}
    of_others -= {*KINDS[options.model].options, "seed"}
    if idle := [name for name in _given(options) if name in of_others]:
        _say([f"No effect on this model: --{', --'.join(idle)}."])


def _report(options: argparse.Namespace) -> None:
    require_report_suffix(options.output)
    project = _project(options)
    results = Results(page := project.page)
    try:
        model = results.model
    except InputError:
        _say(page.table.notes if page.table is not None else ())
        raise
    _say(results.notes + advice(results))
    if options.model:
        page.settings.decision.check(model.names)
        _say_idle(options)
    if options.test:
        page = _with_test(results, options.test, _layout(options))
    if options.bootstrap:
        page = edits.with_view(page, requested=page.view.requested | BOOTSTRAPS)
    options.publish(options.output, outline_of(project.with_page(page), results.scheduler))


def _project(options: argparse.Namespace) -> Project:
    if is_project(options.data):
        if options.model or _given(options):
            raise InputError("A project has its own model. Give no --model, nor options of a fit.")
        return read_project(options.data)
    if not options.model:
        raise InputError(f"A table needs --model, which is one of {', '.join(KINDS)}.")
    table = api.read_table(options.data, _layout(options))
    try:
        return Project.of(api.set_up(table, options.model, **_given(options)))
    except InputError:
        _say(table.notes)
        raise


def _with_test(results: Results, path: Path, layout: Layout) -> Page:
    page, model, label = results.page, results.model, results.settings.class_label
    if page.table is None or model.kind.has_one_class:
        raise InputError("--test needs a classifier or a mixture that is fitted to a table.")
    wanted = [*model.columns, *filter(None, [label])]
    read = tables.read_table(path, replace(layout, sheet=None), to_score=wanted).table
    table, notes = matched(read, wanted)
    _say(table.notes + notes + read_for(model, table, label).notes)
    return edits.with_test(page, table)


def _predict(options: argparse.Namespace) -> None:
    saved = api.load(options.saved)
    table = api.read_table(options.data, _layout(options), for_model=saved)
    _say(table.notes)
    require_room(options.output, table, saved.model)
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
    predict.add_argument("-o", "--output", required=True, type=Path, metavar="SCORED.csv|.xlsx")

    report = commands.add_parser("report", help="write the results for a table or a project")
    add = report.add_argument
    add("data", type=Path, metavar="DATA|PROJECT")
    add("--model", choices=KINDS, help="required for a table")
    add("--test", type=Path, metavar="FILE", help="rows to judge the model on")
    add("--bootstrap", action="store_true", help="add the bootstrap's intervals and test (slow)")
    add("-o", "--output", required=True, type=Path, metavar=f"REPORT{'|'.join(REPORTS)}")
    report.set_defaults(run=_report, choices=_add_fit_options(report))

    export = commands.add_parser(
        "export", help="write a model or a project's model in another form"
    )
    export.set_defaults(run=_export)
    export.add_argument("saved", type=Path, metavar="MODEL")
    suffixes = "|".join(form.suffix for form in EXPORTS)
    export.add_argument("-o", "--output", required=True, type=Path, metavar=f"FILE{suffixes}")

    for command in (fit, predict, report):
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
        add("--select", choices=("stepwise",), help="keep the columns that a classifier needs"),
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
        add("--loss", type=losses, metavar="TRUE:PREDICTED=5,...",
            help="what mistakes cost; predicts the class of least expected loss (default: 1 each)"),
        add("--reject", type=float, metavar="P",
            help="give no class to a row whose largest posterior is under P"),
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


def losses(text: str) -> dict[str, float]:
    pairs = [item.rpartition("=") for item in names(text)]
    found = {mistake.strip(): float(value) for mistake, _, value in pairs}
    if len(found) < len(pairs):
        raise argparse.ArgumentTypeError("a mistake is given twice")
    return found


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
