"""A mixture's Results: the answer, the fit table, the clusters and the other columns."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.stats import chi2_contingency, sem, ttest_ind

from engine.charts import Chart
from engine.data.table import Table
from engine.files.stored import version_2
from engine.kinds.defaults import default_settings
from engine.kinds.mixture import MIXTURE
from engine.models.settings import MixtureSettings
from engine.project import clusters, edits
from engine.project.comparison import with_its_search
from engine.project.explanation import Explanation
from engine.project.page import Page, TableSource
from engine.project.results import Results
from engine.project.scene import Scene
from engine.project.sections import RESULTS
from engine.project.sections.section import Obstacle, Offer
from engine.sheets import Sheet
from engine.stats.families import EEE, VVV
from tests.engine.project.test_comparison import saved, without_searching
from tests.helpers import SAMPLES, example


def blocks(results, title):
    section = next(section for section in RESULTS if section.title == title)
    about = Explanation(Scene(results))
    return list(section.blocks(about)) if section.applies(about) else []


def sheets(results, title):
    return {block.title: block for block in blocks(results, title) if isinstance(block, Sheet)}


def mixture(frame, columns, family=EEE, components=(2, 2), counts=False, **options):
    table = Table.of("t", {name: frame[name].cast(pl.String) for name in frame.columns})
    settings, _ = default_settings(table, MIXTURE, None, columns, counts)
    own = MixtureSettings(components, family=family, **options)
    return Results(Page(TableSource(table), replace(settings, mixture=own)))


def faithful(**options):
    return mixture(pl.read_csv(SAMPLES / "faithful.csv"), ["eruptions", "waiting"], **options)


def two_groups(rows=300):
    random = np.random.default_rng(0)
    group = random.random(rows) < 0.4
    columns = {
        "id": np.arange(1, rows + 1),
        "a": random.normal(size=rows) + 12 * group,
        "b": random.normal(size=rows),
        "age": (40 + 5 * group + 5 * random.normal(size=rows)).round(1),
        "site": random.choice(["north", "south", "west"], rows),
        "remark": [f"said something about case {row} today" for row in range(rows)],
    }
    return pl.DataFrame(columns), group


def test_the_fit_table_agrees_with_mclust():
    found = sheets(faithful(components=(1, 2)), "Number of clusters")
    one, two = found["Fit by number of clusters"].rows
    assert (one[0], two[0]) == ("1", "2*")
    assert_allclose(one[1:], [-1289.797, 5, 2589.593, 2607.623, 2591.769], atol=2e-3)
    assert_allclose(two[1:], [-1140.187, 8, 2296.374, 2325.22, 2299.854], atol=2e-3)
    _, icl, entropy, smallest = found["Separation by number of clusters"].rows[1]
    assert icl == pytest.approx(2326.709, abs=0.02)
    assert (entropy, smallest) == pytest.approx((0.9926324, 98 / 272), abs=2e-4)


def test_a_set_count_is_compared_with_others_on_request():
    results = faithful()
    offer, _ = (b for b in blocks(results, "Number of clusters") if isinstance(b, Offer))
    asked = Results(offer.change(results.page), results.scheduler)
    table, _, chart = blocks(asked, "Number of clusters")[1:4]
    assert [row[0] for row in table.rows] == ["1", "2*", "3", "4"]
    assert isinstance(chart, Chart)
    assert_allclose(chart.series[0].y[:3], [2607.623, 2325.22, 2314.30], atol=0.03)
    assert len(asked.model.names) == 2


def test_automatic_gives_converged_figures_and_saves_them(tmp_path):
    results = faithful(family=None, components=(1, 4))
    found = sheets(results, "Number of clusters")
    rows = found["Fit by number of clusters"].rows
    assert [row[0] for row in rows] == ["1", "2", "3*", "4†"]
    assert_allclose([row[1] for row in rows[:2]], [-1289.797, -1140.187], atol=1e-3)
    again = without_searching(saved(with_its_search(results), tmp_path))
    assert not any(isinstance(block, Obstacle) for block in blocks(again, "Number of clusters"))
    assert repr(sheets(again, "Number of clusters")) == repr(found)


def test_the_answer_names_what_sets_each_cluster_apart():
    frame, group = two_groups()
    results = mixture(frame, ["a", "b"], components=(1, 3))
    (answer,) = sheets(results, "Answer").values()
    assert answer.title == "2 clusters in 300 rows"
    first, second, choice, clarity = answer.caption.splitlines()
    assert first == f"Component 1 ({1 - group.mean():.1%}): low a."
    assert second == f"Component 2 ({group.mean():.1%}): high a."
    table = sheets(results, "Number of clusters")["Fit by number of clusters"]
    gap = table.rows[2][4] - table.rows[1][4]
    assert 0 < gap < 6
    assert f"2 components is close: BIC is {gap:.1f} higher with 3" in choice
    (answer,) = sheets(faithful(components=(1, 2)), "Answer").values()
    assert "2 components is clear: BIC is 282.4 higher with 1" in answer.caption
    assert "clearly (entropy 1.000)" in clarity


def test_a_merged_cluster_has_the_moments_of_its_rows():
    results = faithful(family=VVV, components=(3, 3))
    page = clusters.merge(results.page, results.model, 1, 2)
    merged = Results(page, results.scheduler)
    found, (z, _), x = (
        sheets(merged, "Clusters"),
        merged.model.posteriors(merged.data),
        merged.data.x,
    )
    means = x @ z.T / z.sum(axis=1)
    spreads = np.sqrt(x**2 @ z.T / z.sum(axis=1) - means**2)
    assert found["Means"].header == ["Cluster", "1", "2 + 3"]
    assert_allclose([row[1:] for row in found["Means"].rows], means, rtol=1e-3)
    assert_allclose([row[1:] for row in found["Standard deviations"].rows], spreads, rtol=2e-3)
    posteriors = [row[1:] for row in found["Mean posterior by assigned cluster"].rows]
    assert_allclose(posteriors, [z[:, z.argmax(axis=0) == k].mean(axis=1) for k in (0, 1)])
    assert merged.model.component_names[1:] == ("Cluster 2 + 3, part 1", "Cluster 2 + 3, part 2")


def test_noise_has_a_size_but_no_mean():
    found = sheets(example("noise"), "Clusters")
    assert [row[0] for row in found["Sizes"].rows] == ["Component 1", "Component 2", "Noise"]
    assert sum(row[1] for row in found["Sizes"].rows) == pytest.approx(1)
    assert found["Means"].header == ["Cluster", "1", "2"]


def test_latent_classes_have_chances():
    results = example("latent")
    found = sheets(results, "Clusters")
    assert "Means" not in found
    assert_allclose(
        found["Chance of each answer"].rows[0][1:], results.model.discrete[0].phi[:, -1]
    )


def test_with_no_doubt_other_columns_are_plain_means_and_tests():

    frame, group = two_groups()
    tests, means, _ = sheets(mixture(frame, ["a", "b"]), "Other columns").values()
    ages = [frame["age"].to_numpy()[group == k] for k in (0, 1)]
    assert_allclose(means.rows[0][1:], [age.mean() for age in ages])
    assert_allclose(means.rows[1][1:], [sem(age) for age in ages])
    age, site = tests.rows
    assert age[2] == pytest.approx(ttest_ind(*ages, equal_var=False).statistic ** 2)
    cross = [np.unique(frame["site"].to_numpy()[group == k], return_counts=True)[1] for k in (0, 1)]
    assert site[4] == pytest.approx(chi2_contingency(cross).pvalue)
    assert (age[5], site[5]) == ("all", "none")
    assert "“id” and “remark”" in tests.caption


def test_counts_are_repeated_rows_and_an_empty_row_has_no_cluster():
    frame = two_groups(80)[0].select(pl.col("a") / 3 + pl.col("b"), "age", "site")
    frame = frame.with_columns(n=np.arange(80) % 3, age=frame["age"].scatter([4, 5], None))
    repeated = frame[np.repeat(np.arange(80), frame["n"])].drop("n")
    frame = pl.concat([frame, frame[1].with_columns(a=None)], how="vertical_relaxed")
    for title in ("Clusters", "Other columns"):
        one, other = (
            sheets(mixture(frame, ["a"], counts="n"), title),
            sheets(mixture(repeated, ["a"]), title),
        )
        assert list(one) == list(other)
        for name in one:
            for row, same in zip(one[name].rows, other[name].rows, strict=True):
                assert row == [
                    c if isinstance(c, str) else pytest.approx(c, 5e-3, 1e-3) for c in same
                ]


def test_a_mixture_has_scores_only_for_a_test_file():
    results = faithful()
    assert not blocks(results, "Scores")
    test = results.page.table.keeping(results.data.x[0] > 3.5)
    tested = Results(edits.with_source(results.page, test=test), results.scheduler)
    (sheet,) = sheets(tested, "Scores").values()
    assert [row[1] for row in sheet.rows] == [0, len(test)]


@pytest.mark.parametrize(
    ("model", "old", "new"),
    [
        ("mixture", "BIC", "Number of clusters"),
        ("mixture", "Scores", "Clusters"),
        ("lda", "Scores", "Scores"),
    ],
)
def test_an_older_project_opens_the_same_section(model, old, new):
    page = {"source": {"type": "none"}, "settings": {"model": model}, "view": {"tab": old}}
    content = {"format": "covary-project", "version": 2, "tables": [], "pages": [page]}
    assert version_2.migrated(content)["pages"][0]["view"]["tab"] == new
