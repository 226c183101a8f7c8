"""The boundaries as equations."""

from collections.abc import Iterator

from ...analysis.equations import equations_sheet, linear_scores_sheet, regions_sheet
from ...data.roles import Feature
from ...messages import InputError
from ...models.decision import Decision
from ...sheets import Sheet, formatted
from ..explanation import Explanation

NO_EQUATION = (
    "It lies where the two largest sums of π × f are equal. With noise, or several Gaussians in "
    "a class, that is no line or conic."
)


def equations(about: Explanation) -> Iterator[Sheet]:
    scene, is_drawn = about.scene, about.page.is_drawn
    axes, truth = scene.projection.titles, scene.draggable
    # Each has a title, the model, its decision, and the classes that its errors are counted under.
    sources = [("True boundary", truth, Decision(), truth)] * is_drawn
    if model := about.results.available(lambda: about.model) if is_drawn else about.model:
        title = f"{model.kind.title} boundary"
        if scene.caption:
            title += f" ({scene.caption.lower()})"
        if scene.decision.threshold != 0.5:
            title += f" at threshold {formatted(scene.decision.threshold)}"
        against = truth if is_drawn and model.kind.classifies else scene.displayed
        sources.append((title, scene.displayed, scene.decision, against))
    if not (sources := [source for source in sources if len(source[1].outcomes) > 1]):
        raise InputError("One class has no boundary.")
    for title, drawn, decision, real in sources:
        names = drawn.model.outcomes
        if len(axes) == 1:
            rule, column = decision.rule(names, drawn.outcomes), scene.projection.features[0]
            if scene.projection.is_oblique:
                column = Feature(axes[0], "number")
            yield regions_sheet(f"{title}: cut-offs", names, rule, real.outcomes, column)
        if drawn.outcomes.is_plain:
            yield equations_sheet(title, names, drawn.gaussians, axes, decision)
        elif len(axes) == 2:
            yield Sheet(title, ["Classes", "Kind"], [[", ".join(names), "A curve"]], NO_EQUATION)


def linear_scores(about: Explanation) -> Iterator[Sheet]:
    model = about.results.available(lambda: about.model)
    if model is None or model.owners is not None or model.noise:
        return
    if model.family.shared and len(model.numeric) > 2 and not model.discrete:
        yield linear_scores_sheet(model, about.scene.decision)
