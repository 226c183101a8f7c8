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
