"""The boundaries as equations."""

from collections.abc import Iterator

from ...analysis.equations import equations_sheet, linear_scores_sheet, regions_sheet
from ...data.roles import Feature
from ...messages import InputError
from ...sheets import Sheet, formatted
from ...stats.outcomes import Outcomes
from ..explanation import Explanation

NO_EQUATION = (
    "It lies where the two largest sums of π × f are equal. With noise, or several Gaussians in "
    "a class, that is no line or conic."
)
BY_LOSSES = "It lies where the two least expected losses are equal, which is no line or conic."


def equations(about: Explanation) -> Iterator[Sheet]:
    scene, is_drawn = about.scene, about.page.is_drawn
    axes, truth = scene.projection.titles, scene.draggable
    # Each has a title, the model, its decision, and the classes that its errors are counted under.
    sources = [("True boundary", truth, scene.decision.ideal, truth)] * is_drawn
    if model := about.results.available(lambda: about.model) if is_drawn else about.model:
        title = f"{model.kind.title} boundary"
        if scene.caption:
            title += f" ({scene.caption.lower()})"
        if (threshold := scene.decision.cut(model.outcomes)) != 0.5:
            title += f" at threshold {formatted(threshold)}"
        title += " of least loss" * scene.decision.weighs(model.outcomes)
        title += ", before rejection" * bool(scene.decision.reject)
        against = truth if is_drawn and model.kind.classifies else scene.displayed
        sources.append((title, scene.displayed, scene.decision, against))
    if not (sources := [source for source in sources if len(source[1].outcomes) > 1]):
        raise InputError("One class has no boundary.")
    for title, drawn, decision, real in sources:
        names = drawn.model.outcomes
        rule = decision.rule(names, drawn.outcomes)
        if len(axes) == 1:
            column = scene.projection.features[0]
            if scene.projection.is_oblique:
                column = Feature(axes[0], "number")
            yield regions_sheet(f"{title}: cut-offs", names, rule, real.outcomes, column)
        if rule.is_plain:
            yield equations_sheet(title, names, drawn.gaussians, axes, decision)
        elif len(axes) == 2:
            why = BY_LOSSES if decision.weighs(names) else NO_EQUATION
            yield Sheet(title, ["Classes", "Kind"], [[", ".join(names), "A curve"]], why)


def linear_scores(about: Explanation) -> Iterator[Sheet]:
    model = about.results.available(lambda: about.model)
    if model is None or model.owners is not None or model.noise:
        return
    if not about.scene.decision.rule(model.names, Outcomes.of(model.gaussians)).is_plain:
        return
    if model.family.shared and len(model.numeric) > 2 and not model.discrete:
        yield linear_scores_sheet(model, about.scene.decision)
