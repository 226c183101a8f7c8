"""How sure a classifier's scores are: their intervals, and tests against chance and its rivals."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...analysis import metrics
from ...analysis.proportions import Estimate, kappa, wilson
from ...analysis.significance import LEVEL, holm
from ...charts import Chart, Series
from ...messages import counted, quoted
from ...models.kind import Kind
from ...scheduler import Pending, attempt
from ...sheets import Cell, PValue, Share, Sheet, formatted
from ..explanation import Explanation
from .scores import classifies_a_table, name_of
from .section import Section

NO_INTERVAL = "A dash: these rows cannot give it."
MEANINGS = {
    "Sensitivity": "Of the rows of the class, the share predicted as it.",
    "Specificity": "Of the other rows, the share not predicted as it.",
    "Positive predictive value": "Of the rows predicted as the class, the share that are of it.",
    "Negative predictive value": "Of the other predictions, the share that are not of it.",
}


class Rival(NamedTuple):
    """Another classifier, tried on the same rows as the one in use, which is the first."""

    kind: Kind
    found: metrics.Disagreement
    p: float  # Allowing for the other rivals.

    @property
    def verdict(self) -> str:
        if self.p >= LEVEL:
            return "unclear"
        return "better" if self.found.only_second > self.found.only_first else "worse"


def is_optimistic(about: Explanation) -> bool:
    return about.assessment.method == "training" and not about.page.is_imported


def basis(about: Explanation, rows: int) -> str:
    return f"{about.assessment.method_title}, {counted(rows, 'row')}."


def _decided(about: Explanation, found: metrics.Performance) -> str:
    return f"{about.assessment.method_title}, {found.rows_in_words}."


def p_in_words(p: float) -> str:
    return f"p {'' if p < 0.001 else '= '}{formatted(PValue(p))}"


def rivals(about: Explanation) -> list[Rival]:
    """Those that can be fitted. None on the training rows, where the most flexible would win."""
    assessment, settings = about.assessment, about.page.settings
    if about.page.is_imported or is_optimistic(about):
        return []

    def against(kind: Kind) -> metrics.Disagreement:
        other = assessment.predictions(kind)
        return about.results.get(metrics.disagreement, own, other, settings.decision)

    own = assessment.predictions(settings.kind)
    tried = {k: attempt(partial(against, k)) for k in assessment.rivals if k is not settings.kind}
    if any(outcome.is_pending for outcome in tried.values()):
        raise Pending("Validating")
    found = {kind: outcome.value for kind, outcome in tried.items() if outcome.value}
    return list(map(Rival, found, found.values(), holm([one.p for one in found.values()])))


def _has_a_gap(rows: list[list[Cell]]) -> bool:
    return any(isinstance(cell, float) and math.isnan(cell) for row in rows for cell in row)


def intervals(about: Explanation) -> Iterator[Sheet]:
    if not classifies_a_table(about):
        return
    assessment, settings = about.assessment, about.page.settings
    found = assessment.performance(settings.kind)
    names = assessment.predictions(settings.kind).classes
    rows: list[list[Cell]] = [
        ["Accuracy", *map(Share, found.right)],
        ["Chance", Share(found.chance), "", ""],
        ["Kappa κ", *kappa(found.confusion)],
    ]
    remarks = [
        _decided(about, found),
        "Chance is always naming the largest class; against it,",
        f"{p_in_words(found.p_against_chance)}.",
    ]
    if len(names) == 2:
        positive, curve = settings.decision.order(names)[1], attempt(lambda: assessment.roc)
        rows += [[name, *map(Share, wilson(*of))] for name, of in found.rates(positive).items()]
        area = curve.value.auc if curve.value else Estimate()
        rows.append(["Area under ROC (AUC)", *(["…"] * 3 if curve.is_pending else area)])
        remarks.insert(1, f"{quoted(names[positive])} is positive.")
        remarks += ["The AUC counts the rejected rows too."] * bool(found.rejected)
        remarks.append("Predictive values hold where the classes are as common as here.")
    yield Sheet(
        f"{name_of(about, settings.kind)}: scores with 95% intervals",
        ["Score", "Value", "Lower", "Upper"],
        rows,
        " ".join(remarks + [NO_INTERVAL] * _has_a_gap(rows)),
    )


def differences(about: Explanation) -> Iterator[Sheet]:
    if not classifies_a_table(about) or not (others := rivals(about)):
        return
    own = name_of(about, about.page.settings.kind)
    decided = " or ".join(dict.fromkeys(f"{one.found.rows:,}" for one in others))
    same = f"same {counted(others[0].found.rows, 'row')}"
    if about.page.settings.decision.reject:
        same = f"{decided} rows that neither rejects"
    allowance = f", with Holm's allowance for {len(others)} comparisons" * (len(others) > 1)
    yield Sheet(
        f"Is another classifier better than {own}?",
        ["Model", "Gains", "Loses", "p", "Verdict"],
        [
            [
                one.kind.title,
                one.found.only_second,
                one.found.only_first,
                PValue(one.p),
                one.verdict,
            ]
            for one in others
        ],
        f"Of the {same}, it gains those that only it gets "
        f"right, and loses those that only {own} does. Exact McNemar test{allowance}.",
    )


def roc_curve(about: Explanation) -> Iterator[Chart]:
    if not classifies_a_table(about) or len(names := about.model.names) != 2:
        return
    assessment, settings = about.assessment, about.page.settings
    decision, predictions = (
        replace(settings.decision, reject=0),
        assessment.predictions(settings.kind),
    )
    found, positive = (
        about.results.get(metrics.performance, predictions, decision),
        decision.order(names)[1],
    )
    if not (curve := found.sizes.all() and assessment.roc):
        return
    specificity, sensitivity = (found.confusion.diagonal() / found.sizes)[[1 - positive, positive]]
    ends, threshold = np.array([0.0, 1]), f"Threshold {decision.cut(names):.4g}"
    yield Chart(
        "ROC curve",
        "False positive rate",
        "True positive rate",
        [
            Series("Chance", ends, ends, "dashes", None),
            Series(name_of(about, settings.kind), curve.false_rates, curve.true_rates),
            Series(threshold, np.array([1 - specificity]), np.array([sensitivity]), "points", 1),
        ],
        f"{basis(about, found.rows)} {quoted(names[positive])} is positive. "
        f"The AUC is {curve.area:.3f}.",
        in_window=False,
    )


def has_many_classes(about: Explanation) -> bool:
    if not classifies_a_table(about):
        return False
    data = about.results.available(lambda: about.results.data)
    return data is not None and len(data.classes) > 2


def by_class(about: Explanation) -> Iterator[Sheet]:
    """Of more than two classes, each against the rest."""
    kind = about.page.settings.kind
    found, predictions = about.assessment.performance(kind), about.assessment.predictions(kind)
    names, source = predictions.classes, _decided(about, found)

    def sheet(title: str, rows: list[list[Cell]], meaning: str, source: str = source) -> Sheet:
        caption = " ".join([meaning, source] + [NO_INTERVAL] * _has_a_gap(rows))
        return Sheet(title, ["Class", "Rows", "Value", "Lower", "Upper"], rows, caption)

    rates = [found.rates(index) for index in range(len(names))]
    for title, meaning in MEANINGS.items():
        shares = zip(names, (own[title] for own in rates), strict=True)
        yield sheet(title, [[n, of[1], *map(Share, wilson(*of))] for n, of in shares], meaning)
    areas = zip(names, about.results.get(metrics.areas, predictions), strict=True)
    yield sheet(
        "Area under ROC (AUC)",
        [[name, found.tried, *area] for name, area in areas],
        "The chance that a row of the class gets a higher posterior for it than another row does.",
        basis(about, found.tried),
    )


BY_CLASS = Section(
    "By class", "Each class against the rest, with 95% intervals.", (by_class,), has_many_classes
)
