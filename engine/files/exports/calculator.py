"""The calculator workbook: a model that classifies new cases in Excel, by formulas alone."""

from pathlib import Path

from ...data.roles import Feature
from ...messages import InputError, counted, listed
from ...models.decision import verdicts
from ...sheets import formatted
from ...version import VERSION
from ..stored.model_file import SavedModel
from .calculator_model import ModelSheet
from .calculator_working import CALCULATOR, ROWS, WorkingSheet
from .workbook import HEADER, PROBABILITY, Book, Style, Worksheet, new_workbook, put, width_for

MOST_COLUMNS = 150  # Each adds a term to a formula, which can have 8,192 characters.
MOST_MEANS = 2_000
_RULED = {"border": 1, "border_color": "#D9DEE5", "align": "center"}
_OTHERWISE = "Score the rows in Covary, or export the model as a Python function."


def write_calculator(path: Path, saved: SavedModel) -> None:
    _require_small(saved)
    with new_workbook(path) as book:
        front, about, numbers, steps = map(
            book.add_worksheet, (CALCULATOR, "About", "Model", "Working")
        )
        model = ModelSheet(book, numbers, saved)
        working = WorkingSheet(book, steps, saved, model)
        _write_inputs(book, front, saved, model)
        _write_answers(book, front, saved, working)
        _write_about(book, about, saved)
        # Without a password: it only keeps a stray key from changing the answers.
        numbers.protect(options={"format_columns": True})
        steps.protect(options={"format_columns": True})


def _require_small(saved: SavedModel) -> None:
    model = saved.model
    columns, components = len(model.features), len(model.gaussians)
    if texts := [feature.name for feature in model.features if feature.kind == "text"]:
        raise InputError(
            f"Excel's formulas cannot split the free text in {listed(texts)} into words. "
            f"{_OTHERWISE}"
        )
    if not 0 < columns <= MOST_COLUMNS:
        raise InputError(
            f"A calculator holds 1 to {MOST_COLUMNS} columns, not {columns:,}. {_OTHERWISE}"
        )
    if components * columns > MOST_MEANS:
        raise InputError(
            f"With {counted(columns, 'column')}, a calculator holds {MOST_MEANS // columns:,} "
            f"classes or components, not {components:,}. {_OTHERWISE}"
        )


def _write_inputs(book: Book, sheet: Worksheet, saved: SavedModel, model: ModelSheet) -> None:
    header = book.add_format(HEADER | {"align": "center"})
    # As text, or Excel would turn the category 007 into 7, and 1-2 into a date.
    number, text = (book.add_format(_RULED | {"num_format": form}) for form in ("General", "@"))
    sheet.freeze_panes(1, 0)
    sheet.set_row(0, 22)
    sheet.hide_gridlines(2)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    for place, feature in enumerate(saved.model.features):
        put(sheet, 0, place, feature.name, header)
        sheet.set_column(place, place, width_for(feature.name, *feature.levels))
        for row in range(1, ROWS + 1):
            sheet.write_blank(row, place, None, text if feature.levels else number)
        if feature.levels:
            choices = {"validate": "list", "source": f"={model.choices[feature.name].levels}"}
            sheet.data_validation(1, place, ROWS, place, choices | {"show_error": False})


def _write_answers(book: Book, sheet: Worksheet, saved: SavedModel, working: WorkingSheet) -> None:
    model, shaded = saved.model, _RULED | {"bg_color": "#F3F7FC"}
    header = HEADER | {"bg_color": "#2F5D8C", "font_color": "white", "align": "center"}
    titles = ["predicted", *(f"p_{name}" for name in model.outcomes), "note"]
    while titles[-1] in model.columns:
        titles[-1] += "_"
    styles: list[Style] = [{"bold": True}, *[PROBABILITY] * len(model.outcomes)]
    styles.append({"font_color": "#A33A00", "align": "left"})
    widths = [width_for(*verdicts(model.outcomes)), *map(width_for, titles[1:-1]), 64]
    columns = zip(titles, working.answers, styles, widths, strict=True)
    for place, (title, formula, style, width) in enumerate(columns, len(model.features)):
        put(sheet, 0, place, title, book.add_format(header))
        sheet.set_column(place, place, width)
        cell = book.add_format(shaded | style)
        for row in range(1, ROWS + 1):
            sheet.write_formula(row, place, formula, cell, "")
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)


def _write_about(book: Book, sheet: Worksheet, saved: SavedModel) -> None:
    model = saved.model
    rule = "The likeliest class."
    if len(model.outcomes) == 2:
        negative, positive = (model.outcomes[at] for at in saved.decision.order(model.outcomes))
        threshold = saved.decision.cut(model.outcomes)
        rule = f"{positive} if p_{positive} is above {threshold:g}, else {negative}."
    if saved.decision.losses or saved.decision.reject:
        rule = saved.decision.in_words(model.outcomes)
    origin = {"fitted": "Fitted", "edited": "Edited by hand", "drawn": "Drawn by hand"}
    made = origin[saved.origin]
    if saved.origin == "fitted" and saved.figures and "rows" in saved.figures:
        made += f" to {counted(saved.figures['rows'], 'row')}"
    priors = zip(model.outcomes, model.outcome_priors.tolist(), strict=True)
    parts = {
        "How to use it": [
            ("Type or paste", f"One case to a row of {CALCULATOR}, in rows 2 to {ROWS + 1}."),
            ("If Excel asks", "Choose Enable Editing. There are only formulas, and no macro."),
            ("Gaps", "Leave a cell empty if you do not know it. The answer rests on the others."),
            ("predicted", rule),
            ("p_…", "The probability of each class, given the row. They add up to 1."),
            ("note", "Why a row has no answer, or why to take care with it."),
        ],
        "The columns": [(feature.name, _described(feature)) for feature in model.features],
        "The model": [
            ("Kind", model.kind.title + (f", predicting {saved.label}" if saved.label else "")),
            ("Made", f"{made} in Covary {VERSION}."),
            ("Priors", ", ".join(f"{name} {formatted(prior, 3)}" for name, prior in priors)),
            ("Other sheets", "Model holds the parameters, and Working takes each row through "
             "Bayes' rule. Both are locked against slips, with no password."),
        ],
    }  # fmt: skip
    heading = book.add_format(HEADER)
    name, words = (
        book.add_format({"bold": bold, "text_wrap": True, "valign": "top", "num_format": "@"})
        for bold in (True, False)
    )
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, width_for("How to use it", *model.columns))
    sheet.set_column(1, 1, 90)
    sheet.fit_to_pages(1, 0)
    row = 0
    for title, lines in parts.items():
        sheet.write_row(row, 0, [title, ""], heading)
        for place, (term, meaning) in enumerate(lines, row + 1):
            put(sheet, place, 0, term, name)
            put(sheet, place, 1, meaning, words)
        row += len(lines) + 2


def _described(feature: Feature) -> str:
    if feature.levels:
        return f"Choose from its list: {listed(feature.levels, 12)}."
    sentences = [f"A number{' above 0' * (feature.transform == 'log')}."]
    if feature.measured:
        sentences.append("The data ran from {:g} to {:g}.".format(*feature.measured))
    if feature.transform:
        sentences.append(f"Type it as measured: the formulas take its {feature.transform}.")
    if feature.codes:
        sentences.append(f"No answer: {', '.join(f'{code:g}' for code in feature.codes)}.")
    for end, side in ((feature.floor, "less"), (feature.ceiling, "more")):
        if end is not None:
            sentences.append(f"{end:g} stands for {end:g} or {side}.")
    return " ".join(sentences)
