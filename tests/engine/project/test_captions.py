"""What each built-in page's caption says will happen does happen."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from sklearn.cluster import KMeans
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import adjusted_rand_score, roc_auc_score

from engine.analysis import bivariate
from engine.charts import Chart
from engine.files.stored.examples import examples, lessons
from engine.kinds import KINDS
from engine.models.bound import bound_curves
from engine.project import edits, logistic
from engine.project.assessment import Assessment
from engine.project.beside_em import BesideEm
from engine.project.comparison import with_its_search
from engine.project.explanation import Explanation
from engine.project.page import Stepping
from engine.project.presenting import controls_of, parts_of, section_of
from engine.project.repeating import fan
from engine.project.results import Results
from engine.project.scene import Scene
from engine.project.sections import RESULTS
from engine.project.sections.working import expected_values
from engine.sheets import Sheet
from tests.helpers import example, naive_posteriors

LDA, QDA = KINDS["lda"], KINDS["qda"]


def about(results):
    return Explanation(Scene(results))


def after(results, edit, *arguments, **changes):
    return Results(edit(results.page, *arguments, **changes))


def played(results):
    return after(results, edits.at_step, 10_000)


def named_section(results):
    return next((one for one in RESULTS if one.title == results.page.slide.section), None)


def shown(results, kind, title=""):
    blocks = named_section(results).blocks(about(results))
    return next(b for b in blocks if isinstance(b, kind) and b.title.startswith(title))


def curves(key):
    return {series.name.split()[0]: series.y for series in shown(example(key), Chart).series}


def predicted(results):
    return results.model.posteriors(results.data)[0].argmax(axis=0)


def log_likelihood(results):
    return Assessment(results).log_likelihood(results.model)


def at_probe(results):
    return naive_posteriors(results.model.gaussians, [results.page.probe] * 2)[0]


@pytest.mark.parametrize("key", examples())
def test_what_a_page_names_is_there(key):
    results = example(key)
    slide = results.page.slide
    assert set(controls_of(results.page)) == set(slide.controls)
    assert section_of(about(results)) == slide.section
    assert not slide.part or slide.part in parts_of(named_section(results), about(results))


def test_an_example_opens_in_its_lesson():
    for lesson in lessons().values():
        project = lesson[1].load()
        assert [page.title for page in project.pages] == [one.title for one in lesson]
        assert project.current == 1


@pytest.mark.parametrize("key", ["candidates", "likelihood"])
def test_the_fit_beats_every_candidate(key):
    results = example(key)
    x, best = results.data.x[0], log_likelihood(after(results, edits.fit))
    assert best == pytest.approx(stats.norm(*stats.norm.fit(x)).logpdf(x).sum())
    assert all(stats.norm(*pin).logpdf(x).sum() < best - 0.3 for pin in results.page.pinned)


def test_n_minus_one_is_visibly_wider_than_the_pin():
    by_n = example("divisors")
    unbiased = after(by_n, edits.with_options, divisor="unbiased")
    ((_, pinned),) = by_n.page.pinned
    assert by_n.model.gaussians.deviations.item() == pytest.approx(pinned)
    assert unbiased.model.gaussians.deviations.item() > 1.1 * pinned
    assert log_likelihood(unbiased) < log_likelihood(by_n) - 0.05


def test_dividing_by_n_is_too_low_by_a_fifth():
    means = [series.x[0] for series in shown(example("bias"), Chart).series if series.name]
    assert means == pytest.approx([0.8, 1, 1], abs=0.02)


def test_the_eigenvalues_are_variances_and_the_slice_keeps_its_spread():
    (covariance,) = example("eigenvectors").truth.gaussians.covariances
    values, vectors = bivariate.eigen(covariance)
    assert vectors @ covariance @ vectors.T == pytest.approx(np.diag(values))
    slices = [bivariate.given_x(example("conditional").truth.gaussians, x) for x in (0, 1, 2)]
    assert [one.means.item() for one in slices] == pytest.approx([0, 0.5, 1])
    assert [one.covariances.item() for one in slices] == pytest.approx([0.5] * 3)


def test_a_wins_only_once_its_prior_grows():
    truth, x = example("bayes").truth.gaussians, np.linspace(-10, 15, 500)[:, None]
    assert 0 not in naive_posteriors(truth, x).argmax(axis=1)
    grown = replace(truth, priors=np.array([0.3, 0.4, 0.3]))
    assert 0 in naive_posteriors(grown, x).argmax(axis=1)


def test_one_error_grows_as_the_other_shrinks():
    rules = (after(example("cut-off"), edits.with_threshold, t) for t in (0.2, 0.5, 0.8))
    errors = np.array([[row[2] for row in shown(one, Sheet, "Both").rows] for one in rules])
    assert (np.diff(errors, axis=0) * [-1, 1] > 0).all()
    assert errors.sum(axis=1).argmin() == 1


def test_the_area_nears_one_as_the_classes_part():
    near = example("roc")
    apart = replace(near.truth.gaussians, means=2 * near.truth.gaussians.means)
    far = after(near, edits.with_parameters, near.truth.with_gaussians(apart))
    for results, area in ((near, 0.92), (far, 0.998)):
        assert float(shown(results, Chart).caption[-6:-1]) == pytest.approx(area, abs=0.002)
        assert roc_auc_score(results.data.y, results.data.x[0]) == pytest.approx(area, abs=0.01)


def test_the_cut_offs_point_runs_along_the_roc_curve():
    for threshold in (0.2, 0.7):
        point = shown(after(example("roc"), edits.with_threshold, threshold), Chart).series[-1]
        cut = 1 + np.log(threshold / (1 - threshold)) / 2
        assert [*point.x, *point.y] == pytest.approx(stats.norm([0, 2]).sf(cut), abs=0.02)


def test_a_dearer_miss_lowers_the_cut_off():
    results = example("losses")
    decision, names = results.settings.decision, results.model.names
    assert decision.cut(names) == pytest.approx(1 / 6)
    assert decision.with_loss("Sick", "Healthy", 9).cut(names) == pytest.approx(0.1)
    assert np.diff(results.truth.gaussians.means[:, 0]) > 0  # So lower is further left.


def test_rejecting_more_leaves_fewer_errors():
    rules = (after(example("rejection"), edits.with_reject, level) for level in (0.8, 0.9))
    low, high = ({row[0]: row[1] for row in shown(one, Sheet, "What").rows} for one in rules)
    assert high["Rejected"] > low["Rejected"]
    assert high["Error among the rest"] < low["Error among the rest"]


def test_resampling_moves_the_fit_and_not_the_truth():
    one = example("beside")
    other = after(one, edits.resampled)
    assert other.truth is one.truth
    assert np.abs(other.model.gaussians.means - one.model.gaussians.means).max() > 0.1


def test_only_the_right_model_nears_the_bayes_error():
    for key, wrong in (("qda", ["lda"]), ("mda", ["lda", "qda", "nb"])):
        error = Assessment(example(key)).true_error
        assert error(KINDS[key]) < error(None) + 0.005
        assert all(error(KINDS[kind]) > error(None) + 0.02 for kind in wrong)


def test_lda_or_more_rows_narrow_the_fan():
    def doubt(results):
        """How often the fan's rules disagree about a row."""
        rules = fan(Scene(results))
        votes = np.mean([naive_posteriors(rules[i], x)[:, 0] > 0.5 for i in range(30)], axis=0)
        return (votes * (1 - votes)).mean()

    wide = example("fan")
    x = after(wide, edits.resampled, size=1000).data.x.T
    assert doubt(after(wide, edits.with_kind, LDA)) < 0.8 * doubt(wide)
    assert doubt(after(wide, edits.resampled, size=300)) < 0.5 * doubt(wide)


def test_lda_learns_sooner_and_qda_ends_better():
    found = curves("sample-size")
    assert found["LDA"][0] < found["QDA"][0] - 1
    assert found["QDA"][-1] < found["Bayes"][-1] + 0.2 < found["LDA"][-1] - 0.5


def test_lda_beats_logistic_regression_on_few_rows_and_loses_to_a_far_lump():
    found = curves("few-rows")
    assert (found["LDA"][:2] < found["Logistic"][:2] - 1).all()
    few, lump = (Assessment(example(key)) for key in ("few-rows", "far-lump"))
    assert few.true_error(LDA) < logistic.error_of(few) - 0.02
    assert lump.true_error(LDA) > logistic.error_of(lump) + 0.05


def test_an_edit_of_the_penguins_loses_what_fit_wins_back():
    fit = example("penguins")
    moved = replace(fit.model.gaussians, means=fit.model.gaussians.means + 1)
    edited = after(fit, edits.with_parameters, fit.model.with_gaussians(moved))
    assert log_likelihood(edited) < log_likelihood(fit) == log_likelihood(after(edited, edits.fit))


def test_the_irises_rings_do_not_depend_on_the_pair():
    petals = example("iris")
    sepals = after(petals, edits.with_axes, "columns", ("Sepal.Length", "Sepal.Width"))
    for results in (petals, sepals):
        assert np.flatnonzero(predicted(results) != results.data.y).tolist() == [70, 83, 133]


def test_no_pair_separates_the_wines_as_well():
    data = example("wine").data

    def accuracy(x):
        return LinearDiscriminantAnalysis().fit(x, data.y).score(x, data.y)

    axes = LinearDiscriminantAnalysis().fit_transform(data.x.T, data.y)
    assert max(accuracy(np.transpose(pair)) for pair in combinations(data.x, 2)) < 0.95
    assert accuracy(axes) == 1


def test_the_divisor_moves_the_posterior_of_ten_points():
    by_n = example("ten-points")
    unbiased = after(by_n, edits.with_options, divisor="unbiased")
    assert abs(at_probe(by_n)[0] - at_probe(unbiased)[0]) > 0.03


def test_the_homework_is_as_set_and_the_further_mean_wins():
    results = example("homework")
    assert results.page.slide.hides_answers
    assert results.data.x[0].tolist() == [1, 2, 3, 4, 6, 8]
    a, b = stats.norm([2, 6], np.sqrt([2 / 3, 8 / 3])).pdf(3.8)
    assert at_probe(results)[1] == pytest.approx(b / (a + b))
    assert b > a


def test_naive_bayes_stays_upright_and_is_too_sure():
    many = after(example("naive-beside"), edits.resampled, size=10_000)
    assert many.truth.gaussians.covariances[:, 0, 1].all()
    assert not many.model.gaussians.covariances[:, 0, 1].any()
    naive = example("overconfident")
    assert at_probe(naive)[1] > 0.99 > 0.95 > at_probe(after(naive, edits.with_kind, QDA))[1]


def test_votes_add_up_and_a_missing_one_drops_out():
    results = example("votes")

    def log_odds(*case):
        one, other = about(after(results, replace, case=case)).case.posteriors
        return np.log(one / other)

    prior, case = log_odds(), results.page.case
    assert prior == pytest.approx(np.log(267 / 168))
    assert log_odds(*case) - prior == pytest.approx(sum(log_odds(vote) - prior for vote in case))


def test_without_smoothing_a_word_vetoes_a_class():
    smooth = after(example("spam"), replace, case=(("message", "claim"),))
    assert about(smooth).case.posteriors.min() > 0
    assert about(after(smooth, edits.with_options, smoothing=0)).case.posteriors.min() == 0


def test_the_point_at_four_is_shared_equally():
    model = after(example("five-points"), edits.at_step, 1).step.e_step_model
    assert naive_posteriors(model.gaussians, [[4], [4]])[0] == pytest.approx([0.5, 0.5])


def test_each_bound_touches_and_is_climbed():
    timeline = played(example("bound")).timeline
    for iteration in range(3):
        timeline.at(2 * iteration + 2)
        found = bound_curves(timeline, iteration)
        bound = found.bounds[-1]
        assert bound.values[bound.touch] == pytest.approx(found.log_likelihoods[bound.touch])
        assert bound.values[bound.touch] < bound.values[bound.peak]
        assert bound.values[bound.peak] < found.log_likelihoods[bound.peak]


def test_em_finds_the_stripes_that_k_means_cuts_across():
    results = played(example("k-means"))
    x, stripe = results.data.x.T, np.arange(300) // 150
    centres = BesideEm(Scene(results)).run.centres
    theirs = KMeans(2, init=results.page.stepping.start.gaussians.means, tol=0).fit(x)
    assert centres[-1] == pytest.approx(theirs.cluster_centers_)
    assert adjusted_rand_score(stripe, predicted(results)) > 0.95
    assert adjusted_rand_score(stripe, theirs.labels_) < 0.2


def test_playing_finds_the_three_species():
    results = played(example("clusters"))
    assert adjusted_rand_score(results.data.y, predicted(results)) > 0.95


def test_a_dragged_component_escapes_the_local_optimum():
    stuck = played(example("local-optimum"))
    model = stuck.step.model
    means = model.gaussians.means.copy()
    means[1] = 8, 2
    start = model.with_gaussians(replace(model.gaussians, means=means))
    freed = played(after(stuck, replace, state=Stepping(start)))
    assert stuck.step.remark.startswith("Converged")
    assert freed.step.log_likelihood > stuck.step.log_likelihood + 30


def test_the_likelihood_is_flat_while_the_components_still_move():
    first, early, last = map(example("slow").timeline.at, (0, 20, 10_000))
    left = last.log_likelihood - early.log_likelihood
    assert left < 0.01 * (last.log_likelihood - first.log_likelihood)
    assert np.abs(last.model.gaussians.means - early.model.gaussians.means).max() > 0.25


def test_playing_ends_on_a_spike_that_fit_refuses():
    results = played(example("collapse"))
    gaussians = results.step.model.gaussians
    broad, spike = gaussians.priors / gaussians.deviations[:, 0]
    assert spike > 3 * broad
    assert "4 identical rows" in results.step.remark
    assert after(results, edits.fit).model.gaussians.deviations.min() > 0.3


def test_bic_splits_a_species_that_icl_keeps_whole():
    results = example("automatic")
    main = [np.bincount(results.data.y[predicted(results) == k]).argmax() for k in range(4)]
    assert sorted(main) == [0, 1, 2, 2]
    cells = [cell for cell in with_its_search(results).search.cells if not cell.is_spurious]
    assert min(cells, key=lambda cell: cell.icl).count == 3


def test_the_latent_classes_take_sides_as_the_parties_do():
    results = example("latent")
    agreement = (predicted(results) == results.data.y).mean()
    assert max(agreement, 1 - agreement) > 0.85
    assert sum(len({*(column.phi[:, 1] > 0.5)}) == 2 for column in results.model.discrete) > 8


def test_a_warmer_day_is_expected_to_have_had_more_ozone():
    results = example("gaps")
    warmth, ozone = results.data.x
    gaps = np.flatnonzero(np.isnan(ozone))
    rows = gaps[[warmth[gaps].argmin(), warmth[gaps].argmax()]].tolist()
    sheets = (next(iter(expected_values(Explanation(Scene(results), row)))) for row in rows)
    cool, warm = (sheet.rows[0][2] for sheet in sheets)
    assert warm > cool + 1
    assert results.fit.rows == len(ozone)


def test_limits_taken_for_gaps_raise_the_means():
    censored = gaps = example("limits")
    for name in ("copper", "zinc"):
        gaps = after(gaps, edits.with_column, name, reads_limits=False)
    assert (gaps.model.gaussians.means > censored.model.gaussians.means).all()


def test_the_crabs_are_skewed():
    data = example("counts").data
    assert (len(data), data.counts.sum()) == (29, 1000)
    assert stats.skew(np.repeat(data.x[0], data.counts.astype(int))) < -0.4


def test_without_noise_the_clusters_stretch():
    noisy = example("noise")
    plain = after(noisy, edits.with_searching, noise=False)
    areas = [np.linalg.det(one.model.gaussians.covariances).max() for one in (noisy, plain)]
    assert areas[1] > 4 * areas[0]


def test_unlabelled_penguins_give_the_classes_their_shapes():
    used = example("few-labels")
    assert np.bincount(predicted(used)) == pytest.approx([151, 68, 123], abs=10)
    alone = after(used, edits.with_options, unlabelled="ignore")
    assert (alone.model.gaussians.deviations < 0.6 * used.model.gaussians.deviations)[:, 0].all()
