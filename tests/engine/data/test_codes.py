"""Missing codes, coded categories, limits and counts, each beside its look-alike."""

import numpy as np
import polars as pl
import pytest

from engine import api
from engine.data.codes import find_missing_codes, is_coded_category
from engine.data.frequencies import find_count_column
from engine.data.limits import bounds_in
from engine.data.table import Table


@pytest.mark.parametrize("code", [-99, 999, -9999, 99])
def test_a_code_far_from_all_other_values_is_missing(code, random):
    ages = np.append(random.integers(18, 45, 200), [code] * 6).astype(float)
    assert find_missing_codes(ages).plain == (code,)


def test_a_99_among_its_like_and_a_lone_large_value_are_not_codes(random):
    marks = np.append(random.integers(40, 99, 200), [99] * 6).astype(float)
    assert find_missing_codes(marks) == ((), ())
    assert find_missing_codes(np.append(marks, 1234)) == ((), ())


def test_scattered_whole_numbers_are_a_category_and_a_bell_of_them_is_not(random):
    y = random.integers(2, size=400)
    regions = np.where(y, random.choice([1, 4, 7], 400), random.choice([2, 3, 8], 400))
    assert is_coded_category(regions.astype(float), y)
    assert not is_coded_category(np.round(random.normal(3.5 + y, 1.1)).clip(1, 7), y)


@pytest.mark.parametrize(
    ("cell", "side", "limit"),
    [("<0.5", -1, 0.5), ("< 3", -1, 3), ("≥200", 1, 200), (">1,000", 1, 1000), ("<LOD", -1, None)],
)
def test_a_limit_is_read_with_its_side(cell, side, limit):
    bounds = bounds_in(Table.of("t", {"x": ["1.5", "2.25", cell]})["x"])
    assert (bounds.rows.tolist(), bounds.sides.tolist()) == ([2], [side])
    assert bounds.limits[0] == pytest.approx(np.nan if limit is None else limit, nan_ok=True)


def numbers(**columns):
    return Table.of("t", {name: pl.Series(np.asarray(v, float)) for name, v in columns.items()})


def test_a_frequency_table_is_found_and_a_measured_count_is_not(random):
    lengths, counts = np.arange(20, 50), random.integers(0, 40, 30)
    saved = api.fit(numbers(length=lengths, count=counts), "normal")
    assert saved.model.columns == ["length"]
    assert saved.model.gaussians.means[0, 0] == pytest.approx(np.average(lengths, weights=counts))
    assert find_count_column(numbers(size=random.normal(size=30), count=counts)) is None


def test_counts_that_may_be_measurements_are_asked_about(random):
    with pytest.raises(api.InputError, match="--counts"):
        api.fit(numbers(day=np.arange(1, 31), count=random.integers(0, 40, 30)), "normal")


@pytest.mark.parametrize("code", [9999.9, -999.25])
def test_an_instrument_s_code_is_missing(code, random):
    assert find_missing_codes(np.append(random.normal(10, 8, 200), [code] * 4)).plain == (code,)


@pytest.mark.parametrize("values", [(9.99, 19.99, 29.99, 49.99, 99.99), (1.0, 3.0, 9.0)])
def test_the_top_price_or_dose_is_no_code(values):
    assert find_missing_codes(np.tile(values, 30)).plain == ()


def test_answers_with_a_code_give_the_latent_classes_of_answers_with_gaps(random):
    answers = 1.0 + (random.random((5, 400)) < 0.15 + 0.7 * random.integers(2, size=400))
    refused = random.random(answers.shape) < 0.05
    fits = [
        api.fit(
            numbers(**dict(zip("abcde", np.where(refused, cell, answers), strict=True))), "mixture"
        )
        for cell in (99, np.nan)
    ]
    assert [f.kind for f in fits[0].model.features] == ["yes/no"] * 5
    assert fits[0].figures == pytest.approx(fits[1].figures)


def test_a_code_that_is_kept_or_declared_decides_whether_two_values_are_left(random):
    def kind(values, codes):
        table = numbers(q=np.tile(values, 20), label=random.integers(2, size=60))
        return api.fit(table, "nb", missing_codes=codes, categories=()).model.features[0].kind

    assert kind([1, 2, 99], ()) == "number"
    assert kind([1, 2, 3], [3]) == "yes/no"


@pytest.mark.parametrize(
    ("third", "declared", "classes"),
    [(-99, None, 2), (999, None, 2), (5, [5], 2), (999, (), 3), (-1, None, 3), (9, None, 3)],
)
def test_a_code_in_the_label_is_no_class(third, declared, classes, random):
    table = numbers(x=random.normal(size=60), outcome=np.tile([1, 2, third], 20))
    saved = api.fit(table, "lda", missing_codes=declared)
    assert (len(saved.model.names), saved.figures["rows"]) == (classes, 20 * classes)


@pytest.mark.parametrize("values", [("0", "1", ">1"), ("0", "1", "2", ">2")])
def test_a_top_band_is_one_of_a_category_s_values(values):
    cells = [*values[:-1]] * 12 + [values[-1]] * 12
    table = Table.of("t", {"children": cells, "class": ["a"] * (len(cells) - 12) + ["b"] * 12})
    saved = api.fit(table, "nb", categories=["children"] if len(values) > 3 else None)
    assert saved.model.features[0].levels == values
    assert api.predict(saved, table).predicted.tolist() == [0] * (len(cells) - 12) + [1] * 12


@pytest.mark.parametrize(("top", "code"), [(5, 9), (10, 99), (10, -1), (20, 999)])
def test_a_frequency_table_with_a_code_gives_the_fit_of_its_rows(top, code, random):
    scores, counts = np.arange(1, top + 1), random.integers(5, 40, top)
    table = numbers(score=[*scores, code], freq=[*counts, 20])
    saved = api.fit(table, "normal")
    assert saved.model.gaussians.means[0, 0] == pytest.approx(np.average(scores, weights=counts))


def test_a_wild_value_does_not_hide_a_frequency_table(random):
    table = numbers(length=[*range(10, 30), 250], count=[*random.integers(5, 40, 20), 1])
    assert find_count_column(table) == ("count", True)
