"""Partial labels and latent classes, against plain EM written out row by row."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal, norm, truncnorm

from engine.data.roles import Feature
from engine.data.row_choice import RowChoice
from engine.data.table import Table
from engine.kinds import KINDS
from engine.models.partial import expected_counts
from engine.models.settings import FitOptions, MixtureSettings, Settings
from engine.project.page import Page, Stepping, TableSource
from engine.project.results import Results
from engine.stats.families import EEE, VVI, VVV

ROWS, LIMIT = 90, -0.8
WORDS, COLOURS = ("apple", "berry", "cherry"), ("blue", "green", "red")


class Sample:
    """Two classes. A number under the limit is censored there, and −1 is no answer."""

    def __init__(self, trouble, answers=False, words=False):
        random = np.random.default_rng(1)
        self.truth = truth = np.arange(ROWS) % 2
        x = random.normal(size=(ROWS, 2)) @ [[1, 0.5], [0, 1]] + 2.5 * truth[:, None]
        self.x, self.y = x.round(3), np.where(np.arange(ROWS) < 20, truth, -1)
        chances = np.array([[0.6, 0.3, 0.1], [0.15, 0.25, 0.6]])[truth]
        self.colour = (random.random((ROWS, 1)) > chances.cumsum(axis=1)).sum(axis=1)
        self.words = random.random((ROWS, 3)) < chances
        self.has_answers, self.has_words = answers, words
        self.counts = random.integers(1, 4, ROWS) if "counts" in trouble else np.ones(ROWS, int)
        if "gaps" in trouble:
            self.x[3::7, 1], self.colour[2::9] = np.nan, -1
        self.censored = (self.x[:, 0] < LIMIT) & ("limits" in trouble)

    def page(self, kind, **settings):
        first = zip(self.x[:, 0], self.censored, strict=True)
        cells = {
            "u": [f"<{LIMIT}" if under else str(value) for value, under in first],
            "v": ["" if np.isnan(value) else str(value) for value in self.x[:, 1]],
            "colour": [(*COLOURS, "")[level] for level in self.colour],
            "text": [" ".join(["note", *np.compress(row, WORDS)]) for row in self.words],
            "n": [str(count) for count in self.counts],
            "y": [("a", "b", "")[label] for label in self.y],
        }
        columns = [Feature("u", "number"), Feature("v", "number")]
        columns += [Feature("colour", "category")] * self.has_answers
        columns += [Feature("text", "text")] * self.has_words
        rows = RowChoice(counts="n" if self.counts.max() > 1 else None)
        settings = Settings(KINDS[kind], "y", tuple(columns), rows=rows, **settings)
        return Page(TableSource(Table.of("test", cells)), settings)

    def completed(self, row, mean, covariance):
        """The log density of what is known of a row, and the mean and covariance of the row."""
        x, seen = self.x[row], ~np.isnan(self.x[row])
        seen[0] &= not self.censored[row]
        density, spread = 0.0, covariance
        if seen.any():
            known = covariance[np.ix_(seen, seen)]
            density = multivariate_normal.logpdf(x[seen], mean[seen], known)
            gain = covariance[:, seen] @ np.linalg.inv(known)
            mean, spread = mean + gain @ (x - mean)[seen], covariance - gain @ covariance[seen]
        if self.censored[row]:
            deviation = spread[0, 0] ** 0.5
            z, slope = (LIMIT - mean[0]) / deviation, spread[0] / spread[0, 0]
            centre, variance = truncnorm.stats(-np.inf, z, mean[0], deviation)
            density += norm.logcdf(z)
            mean = mean + slope * (centre - mean[0])
            spread = spread + np.outer(slope, slope) * (variance - spread[0, 0])
        return density, mean, spread

    def step(self, model, family, labelled, alpha):
        """The log-likelihood of a model, and its parameters after one iteration."""
        old = model.gaussians
        parts = [
            [self.completed(row, old.means[k], old.covariances[k]) for row in range(ROWS)]
            for k in range(2)
        ]
        joint, x, spread = (np.array([[p[i] for p in own] for own in parts]) for i in range(3))
        joint += np.log(old.priors)[:, None]
        hits = self.colour[:, None] == np.arange(3)
        words = np.column_stack([self.words, np.ones(ROWS)])
        if self.has_answers:
            assert model.discrete[0].feature.levels == COLOURS
            joint += np.log(model.discrete[0].phi) @ hits.T
        if self.has_words:
            words = words[:, [(*WORDS, "note").index(w) for w in model.discrete[1].feature.levels]]
            phi = model.discrete[1].phi
            joint += np.log(phi) @ words.T + np.log1p(-phi) @ (1 - words).T
        if labelled:
            joint[(self.y >= 0) & (self.y != np.arange(2)[:, None])] = -np.inf
        q = softmax(joint, axis=0) * self.counts
        sizes = q.sum(axis=1)
        means = np.einsum("kr,krc->kc", q, x) / sizes[:, None]
        offsets = x - means[:, None]
        scatter = np.einsum("kr,krcd->kcd", q, spread + offsets[..., None] * offsets[..., None, :])
        covariances = {
            VVV: scatter / sizes[:, None, None],
            VVI: scatter / sizes[:, None, None] * np.eye(2),
            EEE: np.array([scatter.sum(axis=0) / sizes.sum()] * 2),
        }[family]
        new = [sizes / sizes.sum(), means, covariances]
        if self.has_answers:
            new.append((q @ hits + alpha) / ((q @ hits).sum(axis=1)[:, None] + 3 * alpha))
        if self.has_words:
            new.append((q @ words + alpha) / (sizes[:, None] + 2 * alpha))
        return logsumexp(joint, axis=0) @ self.counts, new


def assert_parameters(model, right, tolerance):
    own = [*model.gaussians.parts, *(column.phi for column in model.discrete)]
    for found, wanted in zip(own, right, strict=True):
        assert found == pytest.approx(wanted, abs=tolerance)


def assert_is_plain_em(sample, page, start, family, alpha):
    """Each step is that of plain EM, and the fit is where they end."""
    labelled = page.settings.kind.classifies
    results = Results(replace(page, state=Stepping(start)))
    before, after = results.timeline.at(2).model, results.timeline.at(4).model
    assert_parameters(after, sample.step(before, family, labelled, alpha)[1], 1e-8)
    fit = Results(page).fit
    log_likelihood, again = sample.step(fit.model, family, labelled, alpha)
    assert_parameters(fit.model, again, 2e-4)
    assert fit.log_likelihood == pytest.approx(log_likelihood)
    assert fit.rows == sample.counts.sum()
    end = results.timeline.at(10_000)
    if labelled:
        assert fit.model.gaussians.means == pytest.approx(end.model.gaussians.means, abs=5e-3)
    else:  # The search may find a better optimum.
        assert fit.log_likelihood > end.log_likelihood - 1e-3


TROUBLES = ["none", "gaps", "limits", "counts", "gaps, limits and counts"]


@pytest.mark.parametrize("trouble", TROUBLES)
@pytest.mark.parametrize(("kind", "family"), [("qda", VVV), ("lda", EEE), ("nb", VVI)])
def test_unlabelled_rows_are_learnt_from_as_plain_em_does(kind, family, trouble):
    sample = Sample(trouble, answers=kind == "nb", words=kind == "nb")
    page = sample.page(kind, options=FitOptions(smoothing=0.5, unlabelled="use"))
    assert_is_plain_em(sample, page, "labels", family, 0.5)


@pytest.mark.parametrize("trouble", TROUBLES)
@pytest.mark.parametrize("family", [VVV, EEE, VVI], ids=str)
def test_latent_classes_beside_numbers_are_those_of_plain_em(family, trouble):
    sample = Sample(trouble, answers=True)
    page = sample.page("mixture", mixture=MixtureSettings((2, 2), family))
    assert_is_plain_em(sample, page, "labels", family, 0)
    results = Results(page)
    (counts,) = expected_counts(results.model, results.data)
    phi = results.model.discrete[0].phi
    assert counts.hits / counts.totals[:, None] == pytest.approx(phi, abs=2e-4)
