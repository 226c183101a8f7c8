"""The Methods of a paper: the rows used and left out, each guess and choice, seed and version."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ...data.dataset import Dataset
from ...data.roles import Feature
from ...data.row_choice import LeftOut
from ...data.table import Table
from ...jobs import job
from ...messages import counted, listed, quoted
from ...models.resampling import SAMPLES
from ...models.settings import ANY_COMPONENTS, Settings
from ...sheets import Sheet, formatted
from ...version import VERSION
from .. import selection
from ..explanation import Explanation
from ..guesses import guesses
from ..page import DrawnSample, Edited, Imported, Stepping
from .bootstrap import finished_refits, finished_tests
from .section import Section

MOST_NAMED = 40  # Columns or classes in one sentence.
# How the notes begin that the paragraph on the model, or the answer, makes needless.
SAID_ELSEWHERE = "BIC chose", "BIC was still falling", "The components overlap"

NAMES = {
    "normal": "One Gaussian distribution",
    "lda": "Linear discriminant analysis (LDA)",
    "qda": "Quadratic discriminant analysis (QDA)",
    "nb": "A naive Bayes classifier",
    "mda": "Mixture discriminant analysis (MDA)",
    "mixture": "A finite mixture model",
}


def methods(about: Explanation) -> Iterator[Sheet]:
    topics = (
        (_rows,),
        (_model, _columns, _estimates, _search, _edits),
        (_decision, _validation, _statistics, _bootstrap),
        (_guesses,),
        (_repeating,),
    )
    paragraphs = (
        " ".join(line for say in topic for line in say(about) if line) for topic in topics
    )
    yield from [Sheet("", (), (), paragraph) for paragraph in paragraphs if paragraph]


def _rows(about: Explanation) -> Iterator[str]:
    page, results = about.page, about.results
    if isinstance(page.source, DrawnSample):
        classes = counted(len(results.truth.names), "known class")
        yield f"The data are {counted(page.source.size, 'row')} drawn at random from {classes}."
    if (table := page.table) is None:
        return
    yield f"The data are the {counted(len(table), 'row')} of {quoted(table.name)}."
    if page.unlocked:
        yield "The table was unlocked, so that its rows could be added to and edited by hand."
    reasons: dict[str, int] = {}
    if (left_out := results.left_out) is not None:
        unmet = (f"failed {quoted(page.in_words(one))}" for one in page.settings.rows.conditions)
        reasons |= zip((*unmet, "excluded by hand"), left_out.tally[1:], strict=True)
    if about.has_fit:
        reasons |= results.get(_unused, table, results.data, left_out, page.settings)
    if stated := [f"{count:,} {reason}" for reason, count in reasons.items() if count]:
        total = sum(reasons.values())
        if len(stated) == 1:
            yield f"Left out: {stated[0]}."
        else:
            yield f"Of these, {total:,} were left out: {'; '.join(stated)}."
    if about.has_fit:
        used, counts = about.assessment.as_fit().rows, page.settings.rows.counts
        if counts is not None:
            yield f"Each row stands for as many cases as its {quoted(counts)} says."
        is_all, noun = counts is None and used == len(table), "case" if counts else "row"
        yield f"The analysis rests on {'all of them' if is_all else counted(used, noun)}."


@job("Reading the columns", lambda table, data, *_: len(table) * (4 + len(data.x)))
def _unused(
    table: Table, data: Dataset, left_out: LeftOut | None, settings: Settings
) -> dict[str, int]:
    """Of the rows that the user kept, those that the fit does not, by their first reason."""
    kind, counts, none = settings.kind, settings.rows.counts_in(table), np.zeros(len(data), bool)
    needs_label = kind.classifies and not kind.uses_em(settings)
    is_dropped = settings.rows.missing == "drop" or not (data.fits_gaps or kind.takes_categories)
    is_counted = (data.y >= 0) & kind.classifies & kind.takes_categories  # In naive Bayes' priors.
    flags = {
        "with a count of 0": none if counts is None else counts == 0,
        "with a gap": data.has_gap if is_dropped else none,
        "with no label": data.y < 0 if needs_label else none,
        "with no value in any column of the model": data.is_blank & ~is_counted,
    }
    kept, tally = ~none if left_out is None else ~left_out.flags, {}
    for reason, applies in flags.items():
        tally[reason], kept = int((kept & applies).sum()), kept & ~applies
    return tally


def _named(features: list[Feature] | tuple[Feature, ...]) -> str:
    return listed((feature.own_title for feature in features), MOST_NAMED)


def _model(about: Explanation) -> Iterator[str]:
    model, label = about.model, about.page.settings.label
    verb = "was fitted to" if about.has_fit else "was given, with"
    columns = f"{counted(len(model.features), 'column')}: {_named(model.features)}"
    yield f"{NAMES.get(model.kind.key, model.kind.title)} {verb} {columns}."
    if about.has_fit and (made := selection.in_force(about.page)):
        chosen = listed(made.chosen, MOST_NAMED)
        yield f"Stepwise selection kept {chosen}, of {counted(len(made.candidates), 'column')}."
    if model.kind.classifies:
        source = f" of {quoted(label)}" if label and about.page.table is not None else ""
        yield f"The classes{source} are {listed(model.names, MOST_NAMED)}."
    elif label and about.page.table is not None:
        yield f"The label {quoted(label)} played no part in the fit."


def _columns(about: Explanation) -> Iterator[str]:
    groups: defaultdict[str, list[Feature]] = defaultdict(list)
    kinds = {"yes/no": "yes or no", "category": "categories", "text": "words"}
    for feature in about.model.features:
        if feature.kind in kinds:
            groups[f"Read as {kinds[feature.kind]}"].append(feature)
        elif feature.levels:
            groups[f"Read as 0 for {' and 1 for '.join(map(quoted, feature.levels))}"].append(
                feature
            )
        if feature.transform and feature.kind not in kinds:
            name = "the natural logarithm" if feature.transform == "log" else feature.transform
            groups[f"Transformed by {name}"].append(feature)
        for end, limit in (("floor", feature.floor), ("ceiling", feature.ceiling)):
            if limit is not None:
                groups[f"Censored at a {end} of {limit:.12g}"].append(feature)
    for treatment, features in groups.items():
        is_all = len(features) == len(about.model.features) > 1
        yield f"{treatment}: {'every column' if is_all else _named(features)}."


def _estimates(about: Explanation) -> Iterator[str]:
    if not about.has_fit:
        return
    model, settings = about.model, about.page.settings
    options, in_force = settings.options, settings.kind.options
    by_em = " (EM)" * (settings.kind.uses_em(settings) or "components" in in_force)
    if model.numeric and "divisor" in in_force and options.divisor == "unbiased":
        yield f"Covariances were estimated{by_em} with the unbiased divisor."
    elif model.numeric or "components" in in_force:
        divisor = ", with the divisor n" * ("divisor" in in_force)
        yield f"Parameters were estimated by maximum likelihood{by_em}{divisor}."
    if "priors" in in_force:
        rules = {"shares": "the classes' shares of the rows", "equal": "equal"}
        rule = rules[options.priors] if isinstance(options.priors, str) else "set by hand"
        priors = zip(
            model.names[:MOST_NAMED], about.results.fit.model.priors.tolist(), strict=False
        )
        values = ", ".join(f"{quoted(name)} {formatted(prior, 3)}" for name, prior in priors)
        yield f"The priors were {rule}{f' ({values})' * (options.priors != 'equal')}."
    if "shrinkage" in in_force:
        scale = "where 0 is QDA, 1 is LDA and 2 is one diagonal covariance"
        how = "chosen by cross-validation as" if settings.is_tuned else "set to"
        amount = f"{how} {options.shrinkage:g}"
        yield (
            f"The shrinkage was {amount}, {scale}."
            if options.shrinkage or settings.is_tuned
            else "No shrinkage was set."
        )
    if "smoothing" in in_force and model.discrete:
        yield f"Counts of answers and words were smoothed by adding {options.smoothing:g}."


def _search(about: Explanation) -> Iterator[str]:
    settings, results = about.page.settings, about.results
    if not about.has_fit or about.page.stepping or "components" not in settings.kind.options:
        return
    search, model = settings.searching, results.fit.model
    per_class = " in each class" * settings.kind.classifies
    usual = ANY_COMPONENTS if settings.kind.classifies else results.components
    low, high = search.components or usual
    if low == high:
        yield f"The number of components{per_class} was fixed at {low}."
    else:
        end = "until it stopped improving" if high == ANY_COMPONENTS[1] else f"to {high}"
        yield f"The number of components{per_class} was chosen by BIC, from {low} {end}."
    if model.numeric and (family := search.family):
        scaled = ", in standardised columns" * (search.standardised and family.depends_on_units)
        yield f"The covariance family was fixed: {family.label}{scaled}."
    elif model.numeric:
        yield "The covariance family was chosen by BIC, in standardised columns."
    if model.families:
        parts = zip(model.names, np.bincount(model.classes), model.families, strict=True)
        each = (f"{quoted(name)} has {count} ({own.code})" for name, count, own in parts)
        yield f"In the fit, {', '.join(each)}."
    else:
        family_found = f" ({model.family.code})" * bool(model.numeric)
        noise = " and a uniform component for noise" * bool(model.noise)
        yield f"The fit has {counted(len(model.gaussians), 'component')}{family_found}{noise}."
    if settings.kind.finds_components and model.owners is not None:
        yield f"They were merged by hand into {counted(len(model.names), 'cluster')}."
    if search.noise is False:
        yield "A component for noise was ruled out."
    if search.locks:
        parts_held = {"priors": "weight", "means": "mean", "covariances": "covariance"}
        held = (
            f"the {parts_held[lock.part]} of component {lock.component + 1}"
            for lock in search.locks
        )
        yield f"Held at values set by hand: {', '.join(held)}."
    elif not any("independent starts" in note for note in results.notes):
        yield "EM was run from several starts, and the best fit was kept."


def _edits(about: Explanation) -> Iterator[str]:
    match about.page.state:
        case Edited(model):
            own, best = about.assessment.log_likelihood(model), about.results.fit.log_likelihood
            yield (
                "The parameters were then set by hand, so the model reported is not that fit: its "
                f"log-likelihood is {formatted(own, 7)}, against {formatted(best, 7)}."
            )
        case Imported(is_edited=is_edited):
            rows = ", and not fitted to these rows" * about.page.has_rows
            origin = "set by hand" if is_edited else "loaded from a file"
            yield f"Its parameters were {origin}{rows}."
        case Stepping(step=step):
            steps = counted(step // 2, "iteration")
            yield f"EM was stepped by hand and stopped after {steps}, so it may not have converged."


def _decision(about: Explanation) -> Iterator[str]:
    names, decision, kind = about.model.names, about.page.settings.decision, about.model.kind
    if len(names) > 1 and (kind.classifies or decision.cut(names) != 0.5):
        yield decision.in_words(names, most=len(decision.losses))
        if decision.reject and about.page.table is not None:
            yield "Rejected rows count only in the log loss, the AUC and calibration."
    elif len(names) > 1:
        yield "Each row is assigned to the cluster with the highest posterior probability."


def _validation(about: Explanation) -> Iterator[str]:
    page, method = about.page, about.assessment.method
    tested = (
        "" if page.test is None else f"{counted(len(page.test), 'row')} of {quoted(page.test.name)}"
    )
    if not page.settings.kind.classifies:
        if tested:
            yield f"The model was also applied to the {tested}."
    elif page.is_drawn:
        yield "Errors were computed from the true classes."
    elif page.table is not None and page.settings.label is not None:
        yield {
            "folds": "Performance was estimated by 10-fold cross-validation, stratified by class, "
            "with the model fitted afresh in each fold.",
            "leave-one-out": "Performance was estimated by leave-one-out cross-validation.",
            "test": f"Performance was measured on a test file, the {tested}.",
            "training": "Performance was measured on the rows of the table"
            + ", which the model was fitted to, so it is optimistic" * about.has_fit
            + ".",
        }[method]
        yield about.assessment.chosen_again


def _statistics(about: Explanation) -> Iterator[str]:
    page = about.page
    if page.table is None or page.settings.label is None or not page.settings.kind.classifies:
        return
    yield "The 95% intervals are Wilson's for proportions and DeLong's for the AUC."
    if not about.has_fit or not about.model.numeric:
        return
    complete = round(about.results.own_stats.complete.counts.sum())
    if 0 < complete < about.results.fit.rows:
        yield (
            "The F tests, discriminant functions and checks of assumptions rest on only the "
            f"{counted(complete, 'complete row')}."
        )


def _bootstrap(about: Explanation) -> Iterator[str]:
    if finished_tests(about):
        yield (
            "Each number of components was tested against one fewer by the parametric bootstrap "
            f"likelihood-ratio test, with {SAMPLES} simulated samples."
        )
    if refits := finished_refits(about):
        yield (
            f"The 95% intervals are percentiles of {len(refits):,} bootstrap resamples of the "
            "rows, each refitted with its components matched to the fit's."
        )


def _guesses(about: Explanation) -> Iterator[str]:
    """A note names every column, so it is preferred to the guess that says the same."""
    notes = about.results.notes
    yield from (n.replace(", as you chose", "") for n in notes if not n.startswith(SAID_ELSEWHERE))
    for guess in guesses(about.results):
        if guess.is_question:
            yield f"This was left open, and the numbers were taken as they stand: {guess.text}"
        elif not any(note.startswith(guess.repeats) for note in notes):
            yield guess.text


def _repeating(about: Explanation) -> Iterator[str]:
    page, settings = about.page, about.page.settings
    seeds = {}
    if isinstance(page.source, DrawnSample):
        seeds["the sample"] = page.source.seed
    if about.has_fit and "seed" in settings.kind.options:
        seeds["EM's starts"] = (page.stepping or settings.searching).seed
    if finished_tests(about) or finished_refits(about):
        seeds["the bootstrap"] = settings.mixture.seed
    if page.table is not None and settings.kind.classifies and about.assessment.method == "folds":
        seeds["the folds"] = 0
    if seeds:
        yield f"The random seed was {' and '.join(f'{n} for {use}' for use, n in seeds.items())}."
    yield f"The analysis was made with Covary {VERSION}."


METHODS = Section(
    "Methods", "What was done, so that it can be repeated.", (methods,), lambda _: True
)
