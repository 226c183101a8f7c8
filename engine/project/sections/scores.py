"""How well the classifiers do."""

from collections.abc import Iterator
from functools import partial

from ...analysis.metrics import tally
from ...analysis.scoring import strange_columns
from ...messages import InputError, Notes, counted
from ...models.decision import verdicts
from ...models.kind import Kind
from ...scheduler import attempt
from ...sheets import Cell, Share, Sheet
from ...stats.arrays import Ints
from .. import logistic
from ..explanation import Explanation

BEFORE_REJECTION = "That is before rejection; Decisions has the error among the rest."


def true_errors(about: Explanation) -> Iterator[Sheet]:
    """For drawn data: how often each classifier, fitted to this sample, is really wrong."""
    if not about.page.is_drawn or about.page.settings.kind.finds_components:
        return
    found = [
        attempt(partial(about.assessment.true_error, kind))
        for kind in (None, *about.assessment.rivals)
    ]
    names = "Bayes (best possible)", *(kind.title for kind in about.assessment.rivals)
    remarks = ["The chance of misclassifying a new row. Each model is fitted to this sample."]
    remarks += [BEFORE_REJECTION] * bool(about.page.settings.decision.reject)
    if logistic.is_compared(about.page):
        names += (logistic.TITLE,)
        found.append(attempt(partial(logistic.error_of, about.assessment)))
        remarks += _logistic_remarks(about)
    best = found[0].value
    rows: list[list[Cell]] = [
        [name, one.shown_as(str), ""]
        if one.value is None
        else [
            name,
            Share(one.value),
            "" if best is None or one is found[0] else Share(one.value - best),
        ]
        for name, one in zip(names, found, strict=True)
    ]
    yield Sheet("True error", ["Model", "Error", "Above Bayes"], rows, " ".join(remarks))


def _logistic_remarks(about: Explanation) -> list[str]:
    return about.results.available(partial(logistic.remarks, about.assessment)) or []


def classifies_a_table(about: Explanation) -> bool:
    return about.page.table is not None and about.page.settings.kind.classifies


def scores_an_edit(about: Explanation) -> bool:
    """Validation refits the model, so only the other methods try the user's own parameters."""
    return about.results.is_edited and about.assessment.method in ("training", "test")


def name_of(about: Explanation, kind: Kind) -> str:
    is_own = kind is about.page.settings.kind and not about.page.is_imported
    return kind.title + " (edited)" * (is_own and scores_an_edit(about))


def comparison(about: Explanation) -> Iterator[Sheet]:
    if not classifies_a_table(about):
        return
    assessment, in_use, is_imported = (
        about.assessment,
        about.page.settings.kind,
        about.page.is_imported,
    )
    rows: list[list[Cell]] = []
    remarks: list[str] = []
    rejects = bool(about.page.settings.decision.reject)
    entrants = [
        (name_of(about, kind), partial(assessment.performance, kind), kind is in_use)
        for kind in ([in_use] if is_imported else assessment.rivals)
    ]
    if logistic.is_compared(about.page):
        entrants.append((logistic.TITLE, partial(logistic.performance_of, assessment), True))
        remarks += _logistic_remarks(about)
    for name, judge, says_why in entrants:
        outcome = attempt(judge)
        if found := outcome.value:
            rates = Share(found.accuracy), Share(1 - found.accuracy)
            rows.append([name, *rates, found.errors, found.log_loss])
            if rejects:
                rows[-1][2] = Share(found.rejected / found.tried)
            remarks.insert(0, f"{counted(found.tried, 'row')}.")
        else:
            rows.append([name, *[outcome.shown_as(str)] * 4])
        if outcome.failure:
            other = "A dash: it cannot be fitted to these columns."
            is_news = outcome.failure != attempt(lambda: about.model).failure  # Answer has that.
            remarks.append(outcome.failure if is_news and (says_why or rejects) else other)
    if about.results.is_edited and not scores_an_edit(about):
        remarks.append("Validation refits the models, so your edits play no part in it.")
    remarks += filter(None, [assessment.chosen_again])
    if assessment.method == "test":
        remarks += about.results.available(partial(_test_notes, about)) or ()
    header = ["Model", "Accuracy", "Rejected" if rejects else "Error", "Wrong", "Log loss"]
    remarks += ["Accuracy is among the rows that a model does not reject."] * rejects
    yield Sheet(assessment.method_title, header, rows, " ".join(dict.fromkeys(remarks)))


def _test_notes(about: Explanation) -> Notes:
    data = about.assessment.test_data(about.model)
    read = about.page.test.notes if about.page.test else ()
    return read + data.notes + about.results.get(strange_columns, about.model, data)


def confusion(about: Explanation) -> Iterator[Sheet]:
    if not classifies_a_table(about):
        return
    assessment, settings, names = about.assessment, about.page.settings, about.model.names
    table = about.results.get(tally, assessment.predictions(settings.kind), settings.decision)
    columns = verdicts(names) if settings.decision.reject else names
    hint = " Click a count for its rows." * (assessment.method != "test")

    def rows_behind(true: int, predicted: int) -> Ints:
        if assessment.method == "test":
            raise InputError("These rows are in the test file, not in the table.")
        return assessment.predictions(settings.kind).rows_in(true, predicted, settings.decision)

    yield Sheet(
        f"{settings.kind.title}: confusion",
        ["True \\ predicted", *columns],
        [[name, *row[: len(columns)]] for name, row in zip(names, table.tolist(), strict=True)],
        f"{counted(int(table.sum()), 'row')}.{hint}",
        rows_behind,
    )
