"""Losses and rejection, against plain NumPy."""

import json
import runpy
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.stats import multivariate_normal, norm

from engine import api
from engine.analysis import boundary
from engine.analysis.chances import chances, true_roc
from engine.analysis.equations import equations_sheet
from engine.cli import main
from engine.data.table import Table
from engine.files.exports.outputs import to_saved
from engine.files.stored.model_reading import from_json
from engine.files.stored.model_writing import to_json
from engine.messages import InputError
from engine.models.decision import Decision
from engine.project import classes, edits, logistic
from engine.project.assessment import Assessment
from engine.project.explanation import Explanation
from engine.project.repeating import has_fan
from engine.project.results import Results
from engine.project.scene import Scene
from engine.project.sections import RESULTS
from engine.project.sections.section import Obstacle
from engine.project.view import View
from engine.sheets import Sheet
from engine.stats.gaussians import Gaussians
from engine.stats.outcomes import Outcomes

NAMES = ("A:1", "Rejected", "s")
Y = np.arange(300) % 3
X = (np.random.default_rng(0).normal(size=(2, 300)) + np.array([Y, Y == 1])).round(3)
CELLS = {"x": X[0], "z": X[1], "k": np.array(NAMES)[Y]}
TABLE = Table.of("t", {name: [*map(str, cells)] for name, cells in CELLS.items()})
LOSS = {("A:1", "Rejected"): 6, ("s", "A:1"): 0.5, ("s", "Rejected"): 2}
MATRIX = np.array([[0, 6, 1], [1, 0, 1], [0.5, 2, 0]])
DECISION = Decision(losses=tuple((*pair, loss) for pair, loss in LOSS.items()), reject=0.55)


def decided(posteriors, level=0.55):
    return np.where(posteriors.max(axis=0) < level, 3, (MATRIX.T @ posteriors).argmin(axis=0))


def file_of(means, **keys):
    size = len(means[0])
    entries = [
        {"name": name, "prior": 1 / len(means), "mean": mean, "covariance": np.eye(size).tolist()}
        for name, mean in zip(NAMES, means, strict=False)
    ]
    return from_json({"model": "lda", "columns": ["x", "z"][:size], "classes": entries} | keys)


def sheets(page, *titles):
    about = Explanation(Scene(Results(page)))
    blocks = [b for s in RESULTS if s.title in titles for b in s.blocks(about)]
    assert not [block for block in blocks if isinstance(block, Obstacle)]
    return [block for block in blocks if isinstance(block, Sheet)]


def test_predict_and_the_exports_follow_the_losses_and_reject(tmp_path):
    data, model, out, code, tidy = (
        str(tmp_path / name) for name in ("d.csv", "m.json", "o.csv", "f.py", "p.csv")
    )
    pl.DataFrame(CELLS).write_csv(data)
    options = ["--loss", "A:1:Rejected=6,s:A:1=0.5,s:Rejected=2", "--reject", "0.55"]
    assert main(["fit", data, "--model", "qda", "--label", "k", *options, "-o", model]) == 0
    assert json.loads((tmp_path / "m.json").read_text())["version"] == 3
    assert main(["predict", model, data, "-o", out]) == 0
    scored = pl.read_csv(out)
    posteriors = scored.select(f"p_{name}" for name in NAMES).to_numpy().T
    expected = np.array([*NAMES, "Rejected (no class)"])[decided(posteriors)].tolist()
    assert scored["predicted"].to_list() == expected
    assert len(set(expected)) == 4
    assert main(["export", model, "-o", code]) == main(["export", model, "-o", tidy]) == 0
    predict = runpy.run_path(code)["predict"]
    assert [predict({"x": x, "z": z}) for x, z in X.T.tolist()] == expected
    assert pl.read_csv(tidy)["value"].to_list()[-4:] == [6, 0.5, 2, 0.55]


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        ("lda", {"loss": {"s:d": 2}}, "not one mistake"),
        ("lda", {"loss": {"s:s": 2}}, "no mistake"),
        ("lda", {"loss": {"s:A:1": -1}}, "lies between"),
        ("lda", {"loss": LOSS, "threshold": 0.5}, "not both"),
        ("lda", {"reject": 80}, "below 1"),
        ("mixture", {"reject": 0.8}, "need a classifier"),
    ],
)
def test_a_rule_that_cannot_be_followed_is_refused(kind, options, cause):
    with pytest.raises(InputError, match=cause):
        api.fit(TABLE, kind, label="k", **options)


def test_validated_scores_say_which_rows_they_count():
    page = api.set_up(TABLE, "lda", label="k", loss=LOSS, reject=0.55)
    said = decided(Assessment(Results(page)).predictions(page.settings.kind).posteriors)
    kept = said < 3
    found = sheets(page, "Answer", "Scores", "Decisions", "By class", "Boundary", "Methods")
    by_title = {sheet.title: sheet for sheet in found}
    expected = [MATRIX[Y[kept], said[kept]].mean(), 1 - kept.mean(), (said != Y)[kept].mean()]
    assert [row[1] for row in by_title["What the rule costs"].rows] == pytest.approx(expected)
    counts = [[int(((k == Y) & (said == j)).sum()) for j in range(4)] for k in range(3)]
    assert [row[1:] for row in by_title["LDA: confusion"].rows] == counts
    scores = by_title["LDA: scores with 95% intervals"]
    assert scores.rows[0][1] == pytest.approx(1 - expected[2])
    assert f"{kept.sum()} rows not rejected, of 300" in scores.caption
    assert by_title["Area under ROC (AUC)"].rows[0][1] == 300


def test_rejecting_every_row_is_reported():
    page = api.set_up(TABLE, "lda", label="k", reject=1 - 1e-9)
    assert sheets(page, "Decisions")[1].rows[1] == ["Rejected", 1]
    with pytest.raises(InputError, match="Every row is rejected"):
        Assessment(Results(page)).performance(page.settings.kind)


def test_losses_set_the_threshold_until_it_is_set_by_hand():
    saved = file_of([[0], [2]], losses={"Rejected": {"A:1": 4, "Rejected": 0}})
    names, decision = saved.model.names, saved.decision
    assert decision.cut(names) == pytest.approx(0.2)
    assert decision.with_positive(names, "A:1").cut(names) == pytest.approx(0.8)
    for threshold in (0.5, 0.3):
        held = decision.with_threshold(threshold).with_positive(names, "A:1")
        back = from_json(to_json(replace(saved, decision=held))).decision
        assert back.cut(names) == pytest.approx(1 - threshold)
        assert "they call for 0.8" in back.in_words(names)
        assert back.with_loss(*names, 4).cut(names) == 0.5
    assert to_json(replace(saved, decision=Decision(0.3)))["version"] == 1


@pytest.mark.parametrize("means", [[[0], [2]], [[0, 0], [1.2, 1.6]]])
@pytest.mark.parametrize("level", [0.501, 0.8])
def test_drawn_figures_have_their_closed_form(means, level):
    model, half = file_of(means).model, np.log(level / (1 - level)) / 2
    right, wrong = norm.cdf(1 - half), norm.sf(1 + half)
    expected = np.array([[right, wrong, 1 - right - wrong], [wrong, right, 1 - right - wrong]]) / 2
    assert chances(model, model, Decision(reject=level)) == pytest.approx(expected, abs=5e-5)
    assert true_roc(model, model, None).area == pytest.approx(norm.cdf(2**0.5), abs=5e-4)


def test_three_drawn_classes_agree_with_a_grid_and_their_boundary_with_the_rule():
    means = [[-0.5, 0], [0.8, 0.3], [0, 1]]
    model, line = file_of(means).model, np.linspace(-6, 7, 700)

    def densities(points):
        return np.array([multivariate_normal(mean).pdf(points) for mean in means])

    grid = densities(np.stack(np.meshgrid(line, line), axis=-1).reshape(-1, 2))
    expected = grid @ np.eye(4)[decided(grid / grid.sum(axis=0))] / grid.sum()
    assert chances(model, model, DECISION) == pytest.approx(expected, abs=3e-4)
    points = np.vstack(boundary.curves(DECISION.rule(NAMES, Outcomes.of(model.gaussians))))
    least, next_least, _ = np.sort(MATRIX.T @ densities(points), axis=0)
    assert least == pytest.approx(next_least, rel=1e-3)


def test_renaming_or_removing_a_class_keeps_its_losses():
    page = api.set_up(TABLE, "lda", label="k", loss=LOSS)
    page = classes.rename(edits.with_source(page, unlocked=True), Results(page).model, 0, "zebra")
    order = [NAMES.index(name.replace("zebra", "A:1")) for name in Results(page).model.names]
    found = page.settings.decision.matrix(Results(page).model.names)
    assert order != [0, 1, 2]
    assert (found == MATRIX[order][:, order]).all()
    model = file_of([[0], [1], [2]]).model
    page = classes.remove(edits.with_decision(edits.drawn_from(model, View()), DECISION), model, 1)
    assert page.settings.decision == Decision(losses=(("s", "A:1", 0.5),), reject=0.55)


def drawn_with(decision, means=([0, 0], [2, 0], [1, 2])):
    return edits.with_decision(edits.drawn_from(file_of(means).model, View()), decision)


def test_the_exported_truth_keeps_the_losses_and_rejection():
    saved = from_json(to_json(to_saved(Results(drawn_with(DECISION)), truth=True)))
    scored = api.predict(saved, TABLE)
    assert (scored.predicted == decided(scored.posteriors)).all()
    assert scored.rejected.any()


def test_logistic_regressions_true_error_follows_the_losses():
    results = Results(drawn_with(DECISION))
    y = np.arange(150_000) % 3
    x = results.truth.gaussians.means[y].T + np.random.default_rng(0).normal(size=(2, len(y)))
    wrong = decided(logistic.fitted(results.data).posteriors(x), level=0) != y
    assert logistic.error_of(Assessment(results)) == pytest.approx(wrong.mean(), abs=0.004)


def test_the_fan_is_offered_only_under_losses_that_it_can_follow():
    by_class = Decision(losses=(("s", "A:1", 3), ("s", "Rejected", 3)))
    assert has_fan(drawn_with(by_class))
    assert not has_fan(drawn_with(DECISION))


def test_error_by_sample_size_says_which_decision_it_follows():
    about = Explanation(Scene(Results(drawn_with(Decision(0.9, reject=0.7), ([0], [2])))))
    (section,) = (one for one in RESULTS if one.title == "Error by sample size")
    (chart,) = section.blocks(about)
    assert "No row is rejected here. The classifiers follow the threshold" in chart.caption


def test_a_class_that_always_wins_by_a_threshold_is_not_called_likelier():
    pair = Gaussians(np.full(2, 0.5), np.zeros((2, 1)), np.array([[[4.0]], [[1.0]]]))
    sheet = equations_sheet("", ("wide", "narrow"), pair, ["x"], Decision(0.9))
    assert sheet.rows[0][1:] == ["No boundary", "wide is always preferred"]
