from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.analysis import evidence
from engine.kinds import KINDS
from engine.latex import as_latex
from engine.models.decision import Decision
from engine.project import edits
from engine.project.explanation import Explanation
from engine.project.results import Results
from engine.project.scene import Scene
from engine.project.sections import BOUNDARY, sheets_of, working_sheets
from engine.sheets import Sheet, as_text, formatted
from tests.helpers import example, random_gaussians, random_rows, table_of


def explained(page, row=None):
    return Explanation(Scene(Results(page)), row)


def sheet(page, title, row=None):
    return next(s for s in working_sheets(explained(page, row)) if s.title.startswith(title))


def worked(page, title):
    """Each quantity's value, or its first row."""
    return {name: row for name, *row in sheet(page, title).rows}


def test_the_candidate_curves():
    rows = sheet(example("likelihood").page, "Log-likelihoods").rows
    assert_allclose(rows[0][1:4], [3.938844, 1.393010, -350.0811], atol=5e-5)
    assert_allclose([row[3] for row in rows[2:]], [-397.0938, -351.2904, -378.8015], atol=5e-5)


def test_both_variances_stand_side_by_side():
    by_n, unbiased = sheet(
        edits.fit(replace(example("candidates").page, pinned=())), "Two divisors"
    ).rows
    assert_allclose([by_n[1], unbiased[1]], [0.8165221946938584, 0.82476989363016])
    assert (by_n[-1], unbiased[-1]) == ("np.var, scikit-learn", "np.cov, pandas, R")


def test_the_posterior_can_be_checked_by_hand():
    _, b, _, total = sheet(example("bayes").page, "True posterior").rows
    density = np.exp(-(0.2**2) / 2) / np.sqrt(2 * np.pi * 4)
    assert_allclose(b[1:], [0.5, density, density / 2, 0.42938969])
    lines = worked(example("bayes").page, "Density of B (true)")
    assert_allclose(lines["d²"] + lines["σ²"], [0.2**2, 4])
    assert total[-1] == pytest.approx(density / 2 / 0.42938969)


def test_far_from_the_data_it_shows_logs():
    found = sheet(replace(example("bayes").page, probe=(1000.0,)), "True posterior")
    assert found.header[2] == "ln f"
    assert found.rows[0][2] == pytest.approx(-(998**2) / 2 - np.log(2 * np.pi) / 2)


def test_the_ten_points_show_their_sums_conventions_and_logistic_form():
    page = example("ten-points").page
    conventions = sheet(page, "Why is my number").rows
    assert_allclose(conventions[1][2:], [0.41807, 0.45426], atol=5e-6)
    assert conventions[3][2] == pytest.approx(1 / (1 + 1.5 * (1 / 0.41807 - 1)), abs=1e-5)
    own, pooled = worked(page, "Estimates for 0"), worked(page, "Estimates: the shared")
    assert [own[name][0] for name in ("n", "Sum", "μ")] == pytest.approx([4, 8, 2])
    assert worked(page, "Estimates: priors")["π, 0"] == [0.4]
    assert_allclose(pooled["S"] + pooled["Σ"], [53 / 6, 25 / 6, 53 / 60, 25 / 60])
    form = worked(page, "The logistic form")
    assert 1 / (1 + np.exp(-form["θ₀"][0] - 3.4 * sum(form["θ"]))) == pytest.approx(
        0.41807, abs=5e-6
    )
    assert (form["φ"][0], form["P(1 | x)"][0]) == pytest.approx((0.6, 0.41807), abs=5e-6)


def test_a_clicked_row_is_explained_by_the_whole_model():
    results = example("penguins")
    rows = sheet(results.page, "Posterior of row 1", row=0).rows
    assert_allclose([row[4] for row in rows[:2]], [0.999989659227, 1.03407728545e-05], rtol=1e-6)


def test_an_em_step_says_which_parameters_each_number_belongs_to():
    page = edits.at_step(example("five-points").page, 2)
    table = sheet(page, "E-step: responsibilities Q under θ(0)")
    assert table.rows[0][2] == pytest.approx(0.952574, abs=5e-7)
    assert_allclose(
        [worked(page, "M-step to θ(1) for")[name][0] for name in ("n", "Sum", "μ")],
        [5 * 0.479757, 5 * 0.479757 * 2.163613, 2.163613],
        rtol=2e-6,
    )


def test_the_waterfall_adds_up_and_the_counts_are_shown():
    results = example("spam")
    page = replace(results.page, case=(("message", "Claim your zyzzyva prize"),))
    case = explained(page).case
    steps = evidence.waterfall(results.model, case, 3)
    assert steps.titles[0::3] == ["Prior", "2 others"]
    assert steps.totals[-1] == pytest.approx(np.log(case.posteriors[1] / case.posteriors[0]))
    probabilities = sheet(page, "Laplace smoothing")
    assert probabilities.rows[:2] == [["φ of claim, ham", 1 / 26], ["φ of claim, spam", 6 / 18]]
    assert r"\frac{5 + 1}{16 + 2 \times 1} = 0.3333" in as_latex([probabilities])
    assert "ignored: “zyzzyva”" in probabilities.caption


def test_vetoes_are_named():
    page = edits.with_options(example("spam").page, smoothing=0)
    one = explained(replace(page, case=(("message", "prize"),))).case
    assert one.remarks == ("“ham” is vetoed by “prize”: its chance there is 0.",)
    assert explained(page).case.remarks[0].startswith("Every class is vetoed")
    assert "nan" not in as_text(working_sheets(explained(page))).lower()


def test_bars_are_ranked_by_how_well_they_separate_and_can_be_searched():
    model = example("votes").model
    assert evidence.bar_title(model, evidence.ranked_bars(model)[0]) == "physician_fee_freeze: y"
    assert [evidence.bar_title(model, place) for place in evidence.ranked_bars(model, "CRIM")] == [
        "crime: y"
    ]


def test_copies_keep_precision_and_text_stays_text():
    sheets = [Sheet("T", ["=cmd()", "-1"], [[r"\input{x}_&", 1 / 3], ["[a]\tb", 2.5e-30]])]
    assert (
        as_text(sheets) == 'T\n\'=cmd()\t-1\n\\input{x}_&\t0.3333333333333333\n"[a]\tb"\t2.5e-30\n'
    )
    latex = as_latex(sheets)
    assert r"\textbackslash{}input\{x\}\_\& & $0.3333$ \\" in latex
    assert r"$2.5 \times 10^{-30}$" in latex


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (-0.0, "0"),
        (1 / 3, "0.3333"),
        (1700000007.6, "1700000008"),
        (-1.5e-7, "−1.5e−7"),
        (np.nan, "–"),
    ],
)
def test_numbers_on_screen(value, text):
    assert formatted(value) == text


def test_the_boundary_agrees_with_the_logistic_form_and_the_threshold():
    page = edits.with_threshold(example("ten-points").page, 0.2)
    found = next(sheets_of(BOUNDARY, explained(page)))
    form = worked(page, "The logistic form")
    terms = [form["θ₀"][0], *form["θ"]]
    assert found.rows[0][0] == "1 against 0"
    assert_allclose(found.rows[0][3:6], terms)
    assert found.rows[0][2].endswith(f"= {formatted((np.log(0.25) - terms[0]) / terms[1])}")


def test_linear_scores_choose_the_predicted_class(random):
    x, y = random_rows(random, random_gaussians(random, 2, 3, spread=0.5), 200)
    page = edits.with_kind(edits.from_table(table_of(x, y)), KINDS["lda"])
    explanation = explained(edits.with_decision(page, Decision(0.2, "0")))
    weights = np.array([row[1:] for row in [*sheets_of(BOUNDARY, explanation)][-1].rows])
    by_hand = (weights[0] + x @ weights[1:]).argmax(axis=1)
    assert by_hand.tolist() == (explanation.scene.scored.posteriors[0] <= 0.2).tolist()


def test_a_cut_off_under_a_log_is_given_in_the_columns_own_units():
    page = edits.from_table(table_of([1, 10, 100, 1000], "aabb"))
    cutoffs = next(sheets_of(BOUNDARY, explained(edits.with_transform(page, "log"))))
    assert cutoffs.rows[0][-2:] == pytest.approx([0, 10**1.5])


def test_the_m_step_shows_its_weights():
    own = sheet(edits.at_step(example("five-points").page, 2), "M-step to θ(1) for")
    assert r"n &= \sum_i Q_i = 0.9526 + " in as_latex([own])


def test_the_working_of_a_huge_variance_does_not_overflow(random):
    x = random.normal(size=(20, 2)) * 1e90
    page = edits.with_kind(edits.from_table(table_of(x)), KINDS["normal"])
    assert worked(page, "Estimates")["Σ"] == pytest.approx(np.cov(x.T, bias=True)[0])
