"""The sheets of the Working and Boundary tabs, chosen to suit the page."""

from collections.abc import Iterator

import numpy as np

from engine.analysis import equations, evidence, working
from engine.analysis.fields import best_normal, posteriors_at
from engine.cached import cached_property
from engine.data.dataset import Dataset, encode
from engine.data.roles import Feature
from engine.data.table import Table
from engine.messages import InputError
from engine.models.decision import Decision
from engine.models.model import Model
from engine.models.settings import CLASSIFIERS, TITLES
from engine.models.timeline import Step
from engine.project.scene import Scene
from engine.sheets import Cell, Sheet, formatted
from engine.stats.arrays import Floats

MOST_RESPONSIBILITIES = 30


class Explanation:
    """Of the selected `row` if there is one; else of the case tried, or of the probe."""

    def __init__(self, scene: Scene, row: int | None = None) -> None:
        self.scene, self.results, self.page, self.row = (
            scene,
            scene.results,
            scene.page,
            row,
        )

    @cached_property
    def model(self) -> Model:
        return self.results.model

    @cached_property
    def probe(self) -> Floats:
        probe, gaussians = self.page.probe, self.scene.draggable.gaussians
        if probe and len(probe) == gaussians.dimension:
            return np.array(probe)
        beside_a_lone_mean = gaussians.deviations[0] / 2 * (len(gaussians) == 1)
        centre: Floats = gaussians.means.mean(axis=0) + beside_a_lone_mean
        return centre

    @cached_property
    def cells(self) -> Table:
        """The case as written."""
        names, table = [feature.name for feature in self.model.features], self.page.table
        if self.row is not None and table is not None:
            return Table.of(
                "The row", {name: table[name].cells.slice(self.row, 1) for name in names}
            )
        typed = dict(self.page.case)
        return Table.of("The case", {name: [typed.get(name, "").strip()] for name in names})

    @cached_property
    def encoded(self) -> Dataset:
        if self.row is not None:
            return self.results.data.rows(slice(self.row, self.row + 1))
        return self.results.get("Reading", 0, _read_case, self.model.features, self.page.case)

    @cached_property
    def case(self) -> evidence.Case:
        return evidence.explain(self.model, self.encoded, self.cells)

    def working(self) -> Iterator[Sheet]:
        results, page = self.results, self.page
        if page.run:
            yield from self._em_step(results.step)
            return
        model, fitted = self.model, page.has_rows and not results.is_edited
        if model.kind == "normal" and page.has_rows and not page.imported:
            yield from self._normal()
        if page.is_drawn and len(results.truth.names) > 1 and self.row is None:
            yield self._posterior(results.truth, "True posterior")
        yield self._posterior(model, "Fitted posterior" if page.is_drawn else "Posterior")
        if model.discrete:
            places = [clue.place for clue in self.case.clues if clue.place]
            places = places or [(a, b) for a, b in evidence.ranked_bars(model)[:10].tolist()]
            stats, alpha = results.stats if fitted else None, page.settings.options.smoothing
            yield evidence.chances_sheet(model, places, stats, alpha, self.case.remarks)
        if fitted and model.kind in CLASSIFIERS:
            yield self._conventions()
        if model.kind == "lda" and len(model.names) == 2 and model.gaussians.priors.all():
            yield working.logistic_sheet(model, page.settings.decision)
        if page.has_rows and not page.imported and model.kind != "mixture":
            divisor = page.settings.options.divisor
            yield from working.estimation_sheets(results.stats, results.fit.model, divisor)

    def _posterior(self, model: Model, title: str) -> Sheet:
        if self.at_probe:
            at = ", ".join(formatted(value) for value in self.probe.tolist())
            marginal = ", from the drawn coordinates alone" if self.scene.caption else ""
            gaussians = self.scene.projection.gaussians(model)
            return working.posterior_sheet(
                f"{title} at the probe ({at}){marginal}", model.names, gaussians, self.probe
            )
        x = self.encoded.numbers(model.numeric)[:, 0]
        of = "the case tried" if self.row is None else f"row {self.row + 1:,}"
        others = self.case.others if model.discrete else None
        return working.posterior_sheet(f"{title} of {of}", model.names, model.gaussians, x, others)

    @property
    def at_probe(self) -> bool:
        return self.row is None and not self.model.discrete

    def _conventions(self) -> Sheet:
        results, settings = self.results, self.page.settings
        cost = 200 * len(self.model.numeric) ** 2.5 + 1e5 * len(self.model.discrete)
        models = results.get(
            "Fitting",
            cost,
            working.convention_models,
            results.stats,
            settings.kind,
            settings.options,
        )

        def posteriors(model: Model) -> Floats:
            if not self.at_probe:
                return model.posteriors(self.encoded)[0][:, 0]
            return posteriors_at(self.scene.projection.gaussians(model), self.probe)

        return working.conventions_sheet(self.model.names, [posteriors(model) for model in models])

    def _normal(self) -> Iterator[Sheet]:
        stats, fit = self.results.stats, self.results.fit
        if len(stats.numeric) == 1:
            moments, held = stats.complete, self.scene.draggable.gaussians
            mean, deviation = best_normal(moments).tolist()
            curves: list[tuple[str, float, float]] = [("Maximum", mean, deviation)]
            if len(held) == 1:
                curves.append(("Current", float(held.means[0, 0]), float(held.deviations[0, 0])))
            curves += [(f"Pinned {n}", *curve) for n, curve in enumerate(self.page.pinned, 1)]
            yield working.candidates_sheet(moments, curves)
        yield working.variance_sheet(fit.model.numeric[:4], stats)

    def _em_step(self, step: Step) -> Iterator[Sheet]:
        if step.e_step_model is None or step.sums is None:
            yield self._posterior(step.model, "Under the start θ(0), the posterior")
            return
        old = step.iteration - (step.phase == "M")
        first = self.row or 0
        rows = self.results.data.rows(slice(first, first + MOST_RESPONSIBILITIES))
        shares, x = (
            step.e_step_model.posteriors(rows)[0],
            rows.numbers(step.e_step_model.numeric[:4]),
        )
        table: list[list[Cell]] = [
            [number, *values]
            for number, values in enumerate(np.vstack([x, shares]).T.tolist(), first + 1)
        ]
        table.append(["Sum, all rows", *[""] * len(x), *step.sums.counts.tolist()])
        titles = [feature.title for feature in step.e_step_model.numeric[:4]]
        yield Sheet(
            f"E-step: responsibilities Q under θ({old})",
            ["Row", *titles, *(f"Q {name}" for name in step.e_step_model.names)],
            table,
        )
        if step.phase == "M":
            sums = step.sums.marginal(np.arange(min(len(step.model.numeric), working.MOST_COLUMNS)))
            yield from working.sums_sheets(step.model, sums, "mle", f": θ({old + 1}) from those Q")

    def latest_move(self) -> list[str]:
        """What EM has just done, a sentence to a line."""
        step = self.results.step
        bound = formatted(step.bound or 0.0, 7)
        move = {
            "start": "Start θ(0). Next, the E-step.",
            "E": f"E-step under θ({step.iteration}): the bound now touches the log-likelihood.",
            "M": f"M-step to θ({step.iteration}): the bound rose to {bound}.",
        }[step.phase]
        return [
            move,
            f"Log-likelihood {formatted(step.log_likelihood, 7)}.",
            *filter(None, [step.remark]),
        ]

    def boundaries(self) -> Iterator[Sheet]:
        scene, page = self.scene, self.page
        axes, truth = scene.projection.titles, scene.draggable
        sources = []
        if page.is_drawn:
            sources.append(("True boundary", truth, Decision(), truth.gaussians))
        if (model := self.results.attempt(lambda: self.model)) or not sources:
            model = model or self.model
            against = truth if page.is_drawn and model.kind in CLASSIFIERS else scene.displayed
            title = f"{TITLES[model.kind]} boundary" + (
                f" ({scene.caption.lower()})" if scene.caption else ""
            )
            if scene.decision.threshold != 0.5:
                title += f" at threshold {formatted(scene.decision.threshold)}"
            sources.append((title, scene.displayed, scene.decision, against.gaussians))
        sources = [source for source in sources if len(source[1].styles) > 1]
        if not sources:
            raise InputError("One class has no boundary.")
        for title, drawn, decision, real in sources:
            names = drawn.model.names
            if len(axes) == 1:
                rule, column = decision.rule(names, drawn.gaussians), scene.projection.features[0]
                yield equations.regions_sheet(f"{title}: cut-offs", names, rule, real, column)
            yield equations.equations_sheet(title, names, drawn.gaussians, axes, decision)
        if model and model.family.shared and len(model.numeric) > 2 and not model.discrete:
            yield equations.linear_scores_sheet(model, scene.decision)


def _read_case(features: tuple[Feature, ...], case: tuple[tuple[str, str], ...]) -> Dataset:
    typed = dict(case)
    table = Table.of("The case", {f.name: [typed.get(f.name, "").strip()] for f in features})
    return encode(table, features, None, ())
