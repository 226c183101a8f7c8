"""The bootstrap for mixtures, against single fits and against sampling theory."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from engine import progress
from engine.analysis.doubt import band, cutoff_intervals, rules
from engine.analysis.projection import onto_columns
from engine.data.table import Table
from engine.kinds.defaults import default_settings
from engine.kinds.mixture import MIXTURE
from engine.messages import InputError
from engine.models.decision import Decision
from engine.models.em import run_em
from engine.models.likelihood_ratio import ratio_test, ratio_tests
from engine.models.locks import Lock
from engine.models.refits import interval, matched, refit
from engine.models.resampling import resampled, simulated
from engine.models.settings import MixtureSettings
from engine.project import bootstrap
from engine.project.comparison import with_its_search
from engine.project.page import Page, TableSource
from engine.project.results import Results
from engine.stats.families import BY_CODE, VVV
from tests.helpers import fit, random_gaussians, table_of


def two_groups(rows=200, columns=2, gap=8.0):
    x = np.random.default_rng(3).normal(size=(2 * rows, columns))
    x[rows:] += gap
    return x


def mixture(table, count=2, family=VVV, **settings):
    return fit(table, "mixture", mixture=MixtureSettings((count, count), family, **settings))


def untidy(kind):
    random, x = np.random.default_rng(5), two_groups(60, 30 if kind == "wide" else 2)
    x[60:] += 1e6 * (kind == "far")
    cells = {f"c{index}": [repr(v) for v in column] for index, column in enumerate(x.T.tolist())}
    if kind == "gaps":
        cells["c0"] = [cell if random.random() > 0.2 else "" for cell in cells["c0"]]
    if kind == "limits":
        cells["c0"] = [cell if float(cell) > -0.5 else "<-0.5" for cell in cells["c0"]]
    if kind in ("answers", "only answers"):
        chances = np.repeat([0.15, 0.85], 60)
        answers = {f"q{i}": np.where(random.random(120) < chances, "yes", "no") for i in range(5)}
        cells = (cells if kind == "answers" else {}) | {k: v.tolist() for k, v in answers.items()}
    return mixture(Table.of("test", cells), noise=kind == "noise")


KINDS = ["plain", "wide", "far", "gaps", "limits", "noise", "answers", "only answers"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_batch_of_samples_gives_what_each_would_alone(kind):
    found, random = untidy(kind), np.random.default_rng(0)
    problem, start = found.problem, found.run.gaussians
    rows = problem.whitened
    batches = [next(resampled(problem, 2, 3, random))]
    if not rows.has_hidden_cells:
        batches.append(next(simulated(problem, start[0], found.data.noise, 3, random)))
    for batch, size in batches:
        together = run_em(batch, start[[0] * size], 3)
        for index in range(size):
            own = batch.samples[index]
            if own.x is None:
                copies = rows.rows(np.repeat(np.arange(len(rows)), own.counts.astype(int)))
            else:
                answers = rows.answers and replace(rows.answers, matrix=own.indicators)
                copies = replace(rows, x=own.x, answers=answers)
            alone = run_em(replace(problem, whitened=copies), start, 3)
            assert together.log_likelihoods[index] == pytest.approx(alone.log_likelihoods[0])
            assert together.gaussians.means[index] == pytest.approx(alone.gaussians.means[0], 1e-4)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "wide"])
def test_two_groups_are_found_and_lie_within_their_intervals(kind):
    found = untidy(kind)
    assert ratio_test(found, 2, 0, 9).p_value == 0.1
    low, high = interval(refit(found, 0, 99).outcome_priors)[:, 0]
    assert 0.3 < low < 0.5 < high < 0.7


def test_simulated_rows_keep_the_gaps_and_are_censored_at_the_limits():
    def samples(kind):
        found, random = untidy(kind), np.random.default_rng(0)
        batches = simulated(found.problem, found.run.gaussians[0], None, 100, random)
        return found, found.problem.whitened, [batch.whitened for batch, _ in batches]

    _, real, drawn = samples("gaps")
    assert all((np.isnan(one.x) == np.isnan(real.x)).all() for one in drawn)
    found, real, drawn = samples("limits")
    own = found.model.gaussians
    expected = own.priors @ norm.cdf(-0.5, own.means[:, 0], own.deviations[:, 0])
    assert np.mean([one.sides[0] == -1 for one in drawn]) == pytest.approx(expected, abs=0.01)
    assert min(one.x[0].min() for one in drawn) == real.x[0].min()


def test_the_test_keeps_the_true_count_and_its_statistic_is_the_gain():
    table = table_of(two_groups())
    one, two = mixture(table, 1), mixture(table)
    first, second = tests = ratio_tests(two, 0, 99)
    assert first.statistic == pytest.approx(2 * (two.log_likelihood - one.log_likelihood))
    assert first.p_value == 0.01
    assert second.p_value > 0.05
    assert tests == ratio_tests(two, 0, 99) != ratio_tests(two, 1, 99)


@pytest.mark.parametrize("code", BY_CODE)
def test_every_family_finds_a_gap_in_few_of_many_columns(code):
    x = two_groups(100, 8, gap=0)
    x[100:, :3] += 4
    one, two = (mixture(table_of(x), count, BY_CODE[code]) for count in (1, 2))
    gain = 2 * (two.log_likelihood - one.log_likelihood)
    assert ratio_test(two, 2, 0, 1).statistic == pytest.approx(gain, rel=0.1)


def test_intervals_of_groups_far_apart_are_those_of_sampling_theory():
    x = two_groups()
    refits = refit(mixture(table_of(x)), 0)
    errors = x.reshape(2, 200, 2).std(axis=1) / np.sqrt(200)
    assert np.diff(interval(refits.gaussians.means), axis=0)[0] == pytest.approx(3.92 * errors, 0.1)
    assert interval(refits.outcome_priors)[:, 0] == pytest.approx([0.451, 0.549], abs=0.006)


def test_a_counted_row_is_resampled_as_so_many_rows():
    found = mixture(table_of(two_groups()))
    counted = replace(found.problem.whitened, counts=np.full(400, 4.0))
    found = replace(found, problem=replace(found.problem, whitened=counted), rows=1600)
    ends = interval(refit(found, 0).outcome_priors)[:, 0]
    assert ends == pytest.approx([0.4755, 0.5245], abs=0.003)
    assert ratio_test(found, 2, 0, 9).p_value == 0.1


def test_components_are_matched_to_the_fit():
    truth = random_gaussians(np.random.default_rng(0), 3, 2)
    shuffled = truth[np.array([[0, 1, 2], [2, 0, 1], [1, 0, 2]])]
    assert (matched(shuffled, truth).means == truth.means).all()


def test_the_band_on_a_line_is_the_interval_of_the_cutoff():
    found = mixture(table_of(two_groups(columns=1, gap=4)), family=BY_CODE["EEE"])
    refits, decision = refit(found, 0), Decision(0.7)
    (cutoff,) = cutoff_intervals(refits, decision)
    own = refits.gaussians
    first, second = own.means[..., 0].T
    odds = np.log(0.7 / 0.3 * own.priors[:, 0] / own.priors[:, 1])
    places = (first + second) / 2 + own.covariances[:, 0, 0, 0] * odds / (second - first)
    assert cutoff.ends == pytest.approx(np.sort(places)[[24, -25]])
    drawn = rules(refits, onto_columns(found.model.numeric), None, decision)
    _, left, right = band(drawn, ((-3.0, 7.0),))
    assert (left[:, 0].max(), right[:, 0].min()) == pytest.approx(cutoff.ends, abs=1e-3)


def test_a_cutoff_that_swaps_tails_has_no_interval():
    refits = refit(mixture(table_of(two_groups(columns=1))), 0, 199)
    found = {cutoff.winners: cutoff.ends for cutoff in cutoff_intervals(refits, Decision())}
    assert 3 < found[0, 1][0] < found[0, 1][1] < 5
    assert np.isnan(found[1, 0]).all()


def test_locks_hold_in_the_intervals_and_rule_out_the_test():
    found = mixture(table_of(two_groups()), locks=(Lock(1, "means", (0.0, 0.0)),))
    means = refit(found, 0, 39).gaussians.means
    assert np.abs(means[:, 1]).max() < 1e-12 < means[:, 0].std(axis=0).min()
    with pytest.raises(InputError, match="Locks"):
        ratio_tests(found, 0)


@pytest.mark.parametrize("work", [refit, ratio_tests])
def test_hours_of_work_are_refused_and_the_rest_can_be_cancelled(work):
    def cancel(done):
        if done:
            raise progress.Cancelled

    found = mixture(table_of(two_groups()))
    with pytest.raises(InputError, match="hours"):
        work(found, 0, 10**8)
    with progress.watched_by(cancel), pytest.raises(progress.Cancelled):
        work(found, 0)


def test_a_search_that_was_saved_gives_the_same_intervals():
    table = table_of(two_groups(40, 1))
    fresh = Results(Page(TableSource(table), default_settings(table, MIXTURE, None, None)[0]))
    before = bootstrap.refits(fresh).gaussians.means
    reopened = Results(with_its_search(fresh))
    assert MIXTURE.saved(reopened)
    assert (bootstrap.refits(reopened).gaussians.means == before).all()
