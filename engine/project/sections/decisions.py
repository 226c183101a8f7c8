"""What a threshold, losses and rejection come to: exact for drawn classes, validated for tables."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...analysis import metrics
from ...analysis.chances import chances, true_roc
from ...charts import Chart, Series
from ...messages import InputError, quoted
from ...models.decision import Decision
from ...models.model import Model
from ...sheets import Cell, Share, Sheet, formatted
from ...stats.arrays import Floats
from .. import edits
from ..explanation import Explanation
from ..results import Results
from .certainty import basis
from .scores import name_of
from .section import Offer, Section


def applies(about: Explanation) -> bool:
    return about.page.settings.kind.classifies


def _drawn_fit(results: Results) -> Model:
    model, truth = results.model, results.truth
    if (model.numeric, model.names) != (truth.numeric, truth.names):
        raise InputError("The fit leaves a column or a class out.")
    return model


def drawn_roc(results: Results) -> metrics.Roc:
    positive = results.settings.decision.positive
    return results.get(true_roc, results.truth, _drawn_fit(results), positive)


def rule(about: Explanation) -> Iterator[Sheet | Offer]:
    decision, names = about.page.settings.decision, about.model.names
    yield Sheet("", (), (), decision.in_words(names))
    if decision.overrides_losses(names):
        best = formatted(decision.ideal.cut(names))
        yield Offer(
            f"Use the threshold of least loss, {best}",
            lambda page: edits.with_decision(page, page.settings.decision.following_losses()),
        )


def _shares(table: Floats, losses: Floats) -> list[float]:
    """The loss and the error among the rows that are decided, and the share rejected."""
    decided = table[:, :-1]
    total = float(decided.sum()) or np.nan
    wrong = float(decided.sum(where=~np.eye(len(decided), dtype=bool)))
    rejected = Share(table[:, -1].sum() / table.sum())
    return [float((decided * losses).sum()) / total, rejected, Share(wrong / total)]


def figures(about: Explanation) -> Iterator[Sheet]:
    page, results, names = about.page, about.results, about.model.names
    decision, kind = page.settings.decision, page.settings.kind
    if not page.has_rows:
        return
    if page.is_drawn:
        truth = results.truth
        table = results.get(chances, truth, _drawn_fit(results), decision)
        best = results.get(chances, truth, truth, decision.for_truth)
        tables = {kind.title: table, "Bayes": best}
        source = "For new rows from the true classes."
        remark = " Bayes knows them, and follows the losses."
    else:
        predictions = about.assessment.predictions(kind)
        table = results.get(metrics.tally, predictions, decision).astype(float)
        tables, remark = {name_of(about, kind): table}, ""
        source = basis(about, round(table.sum()))
    found = [_shares(one, decision.matrix(names)) for one in tables.values()]
    titles = ["Expected loss", "Rejected", "Error among the rest" if decision.reject else "Error"]
    rows: list[list[Cell]] = [[title, *row] for title, *row in zip(titles, *found, strict=True)]
    per = " The loss is per row that is not rejected." * bool(decision.reject)
    shown = rows if decision.reject else rows[::2]
    yield Sheet("What the rule costs", ["", *tables], shown, source + remark + per)
    yield _by_class(table, names, decision, source)


def _by_class(table: Floats, names: tuple[str, ...], decision: Decision, source: str) -> Sheet:
    sizes = table.sum(axis=1)
    wrong = table[:, :-1].sum(axis=1, where=~np.eye(len(names), dtype=bool))
    shares = np.array([table.diagonal(), wrong, table[:, -1]]) / np.where(sizes, sizes, np.nan)
    width, titles = 2 + bool(decision.reject), list(names)
    if len(names) == 2:
        titles[decision.order(names)[1]] += " (positive)"
    return Sheet(
        "Both errors" if len(names) == 2 else "Errors by class",
        ["True class", *["Right", "Wrong", "Rejected"][:width]],
        [[title, *map(Share, row)] for title, row in zip(titles, shares[:width].T, strict=True)],
        f"Shares of each true class. {source}",
    )


def roc_curve(about: Explanation) -> Iterator[Chart]:
    """For reports. The window has the curve with its handle."""
    if not about.page.is_drawn or len(names := about.model.names) != 2:
        return
    curve, ends = drawn_roc(about.results), np.array([0.0, 1])
    results, decision = about.results, replace(about.page.settings.decision, reject=0.0)
    order = list(decision.order(names))
    table = results.get(chances, results.truth, _drawn_fit(results), decision)[order]
    rates, positive = table[:, order[1]] / table.sum(axis=1), names[order[1]]
    yield Chart(
        "True ROC curve",
        "False positive rate",
        "True positive rate",
        [
            Series("Chance", ends, ends, "dashes", None),
            Series(about.model.kind.title, curve.false_rates, curve.true_rates),
            Series("The cut-off", rates[:1], rates[1:], "points", 1),
        ],
        f"For new rows. {quoted(positive)} is positive. The AUC is {curve.area:.3f}.",
        in_window=False,
    )


DECISIONS = Section(
    "Decisions", "Weigh mistakes, or reject doubtful rows.", (rule, figures, roc_curve), applies
)
