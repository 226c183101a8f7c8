"""The answer in a few plain sentences. Each paragraph waits only for its own figures."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from ...analysis.metrics import Performance
from ...analysis.proportions import Estimate
from ...analysis.significance import LEVEL
from ...messages import InputError, counted, listed, quoted
from ...scheduler import attempt
from ...sheets import Sheet, percent
from ..explanation import Explanation
from . import cluster_answer
from .certainty import is_optimistic, p_in_words, rivals
from .scores import BEFORE_REJECTION, classifies_a_table, scores_an_edit
from .section import Section, Writer

MOST_NAMED = 4


def applies(about: Explanation) -> bool:
    kind = about.page.settings.kind
    return about.page.has_rows and (kind.classifies or kind.finds_components)


def _paragraph(*sentences: str) -> Sheet:
    return Sheet("", (), (), " ".join(filter(None, sentences)))


def _with_interval(estimate: Estimate, form: Callable[[float], str] = percent) -> str:
    value, lower, upper = map(form, estimate)
    return value if math.isnan(estimate.lower) else f"{value} (95% CI {lower} to {upper})"


def drawn(about: Explanation) -> Iterator[Sheet]:
    """The sentence keeps its shape while a figure is on its way, as it may be in a drag."""
    kind = about.page.settings.kind
    if not about.page.is_drawn or not kind.classifies:
        return
    own, best = (attempt(partial(about.assessment.true_error, one)) for one in (kind, None))
    if own.failure:
        raise InputError(own.failure)
    yield _paragraph(
        f"Fitted to {counted(about.results.size, 'drawn row')}, {kind.title} misclassifies "
        f"{own.shown_as(percent)} of new rows; the best possible is {best.shown_as(percent)}.",
        BEFORE_REJECTION * bool(about.page.settings.decision.reject),
    )


def task(about: Explanation) -> Iterator[Sheet]:
    if not classifies_a_table(about):
        return
    page, results = about.page, about.results
    kind, label = page.settings.kind, page.settings.label
    if model := attempt(lambda: results.model).value:
        classes, features = model.names, model.features
    else:
        data = results.data_for(kind)
        classes, features = data.classes, data.numeric + data.discrete
    if not classes:
        return
    columns = counted(len(features), "column")
    if len(features) <= MOST_NAMED:
        columns = listed(feature.title for feature in features)
    target = counted(len(classes), "class")
    if label is not None:
        target = f"{quoted(page.heading(label).name)} ({target})"
    if page.is_imported:
        subject = f"The loaded {kind.title} model"
    else:
        fit = results.available(lambda: results.fit)
        subject = f"{kind.title}, fitted to {counted(fit.rows, 'row')}," if fit else kind.title
    yield _paragraph(f"{subject} predicts {target} from {columns}.")


def accuracy(about: Explanation) -> Iterator[Sheet]:
    if not classifies_a_table(about):
        return
    assessment, kind = about.assessment, about.page.settings.kind
    found, names = assessment.performance(kind), assessment.predictions(kind).classes
    setting = {
        "folds": "In cross-validation",
        "leave-one-out": "In leave-one-out validation",
        "test": "On the test file",
        "training": "On its own training rows" if is_optimistic(about) else "On this table",
    }[assessment.method]
    subject = "it"
    if about.results.is_edited and not about.page.is_imported:
        subject = "the edited model" if scores_an_edit(about) else "the unedited fit"
    threshold = about.page.settings.decision.cut(names)
    cut = f", at a threshold of {threshold:.3g}," * (len(names) == 2 and threshold != 0.5)
    cut += ", with the losses set," * about.page.settings.decision.weighs(names)
    area = ""
    if len(names) == 2 and found.sizes.all():
        shown = attempt(lambda: assessment.roc.auc).shown_as(
            partial(_with_interval, form="{:.3f}".format)
        )
        area = f"The AUC{', on all rows,' * bool(found.rejected)} is {shown}."
    yield _paragraph(
        f"{setting}{cut} {subject} is right for {_with_interval(found.right)} of "
        f"{found.rows_in_words}, {_against_chance(found, is_optimistic(about))}",
        _unfitted(about, found),
        area,
        _hardest(found, names),
    )


def _unfitted(about: Explanation, found: Performance) -> str:
    """Why the rows scored are not as many as those fitted."""
    if about.page.is_imported or about.assessment.method == "test":
        return ""
    fit = about.results.available(lambda: about.results.fit)
    if fit is None or found.tried == fit.rows:
        return ""
    if found.tried < fit.rows:
        data = about.results.data
        learns = about.page.settings.kind.uses_em(about.page.settings)
        lacks = ["label"] * learns + ["value to go by"] * (data.total(data.y >= 0) > found.tried)
        return f"The other rows have no {' or no '.join(lacks)}." * bool(lacks)
    return f"That counts {counted(found.tried - fit.rows, 'row')} left out of the fit for gaps."


def _against_chance(found: Performance, is_flattered: bool) -> str:
    chance = f"the {percent(found.chance)} of always naming the largest class"
    if is_flattered:
        return f"against {chance}. Expect less on new rows."
    p, verdict = found.p_against_chance, "not clearly different from"
    if p < LEVEL:
        verdict = "better than" if found.accuracy > found.chance else "worse than"
    return f"{verdict} {chance} ({p_in_words(p)})."


def _hardest(found: Performance, names: tuple[str, ...]) -> str:
    present = np.flatnonzero(found.sizes)
    if not found.errors or len(present) < 2:
        return ""
    rates = found.confusion.diagonal()[present] / found.sizes[present]
    worst, rate = present[rates == rates.min()], percent(rates.min())
    if len(worst) == len(present):
        return "The classes are equally hard."
    if len(worst) > 1:
        return f"Hardest are {listed((names[i] for i in worst), MOST_NAMED)} ({rate} right)."
    mistakes = found.confusion[worst[0]] * (np.arange(len(names)) != worst[0])
    others = listed((names[i] for i in np.flatnonzero(mistakes == mistakes.max())), MOST_NAMED)
    taken = f", most often taken for {others}" * (len(names) > 2)
    return f"Hardest is {quoted(names[worst[0]])} ({rate} right){taken}."


def alternatives(about: Explanation) -> Iterator[Sheet]:
    if not classifies_a_table(about) or not (others := rivals(about)):
        return
    if all(one.verdict == "unclear" for one in others):
        titles = " nor ".join(one.kind.title for one in others)
        verb = f"neither {titles} is" if len(others) > 1 else f"{titles} is not"
        yield _paragraph(f"On the same rows, {verb} clearly better or worse.")
        return
    clauses = []
    for verdict in ("better", "worse", "unclear"):
        named = [f"{o.kind.title} ({p_in_words(o.p)})" for o in others if o.verdict == verdict]
        if named:
            wording = "not clearly different" if verdict == "unclear" else verdict
            clauses.append(f"{' and '.join(named)} {'are' if named[1:] else 'is'} {wording}")
    yield _paragraph(f"On the same rows, {'; '.join(clauses)}.")


writers: tuple[Writer, ...] = (cluster_answer.answer, drawn, task, accuracy, alternatives)
ANSWER = Section("Answer", "", writers, applies, is_open=True)
