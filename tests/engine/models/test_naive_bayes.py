import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB

from engine.analysis.scoring import read_for, score
from engine.data.table import Table
from engine.data.words import words_of
from tests.helpers import DATA, fit, load, posteriors


def spelled(codes, y=None, names="0123456789"):
    cells = {f"c{j}": [names[code] for code in column] for j, column in enumerate(codes.T.tolist())}
    return Table.of("test", cells | ({} if y is None else {"y": [f"k{label}" for label in y]}))


@pytest.mark.parametrize("names", ["01", "12", "ny", ("false", "TRUE"), ("left", "right")])
def test_yes_no_columns_equal_bernoulli_nb_however_they_are_written(random, names):
    y = np.arange(120) % 3
    x = (random.random((120, 8)) < random.uniform(0.2, 0.8, (3, 8))[y]).astype(int)
    model = fit(spelled(x, y, names), "nb", smoothing=0.5).model
    expected = BernoulliNB(alpha=0.5).fit(x, y).predict_proba(x)
    assert_allclose(posteriors(model, spelled(x, names=names)), expected, atol=1e-10, rtol=0)


def test_categories_equal_categorical_nb(random):
    y = np.arange(150) % 2
    x = (random.integers(4, size=(150, 3)) + y[:, None] * random.integers(2, size=(150, 3))) % 4
    model = fit(spelled(x, y, "abcd"), "nb").model
    expected = CategoricalNB().fit(x, y).predict_proba(x)
    assert_allclose(posteriors(model, spelled(x, names="abcd")), expected, atol=1e-10, rtol=0)


def test_text_equals_bernoulli_nb_on_counted_words():
    table = load(DATA / "messages.csv")
    texts, y = table["message"].text.to_list(), table["label"].text.to_list()
    counter = CountVectorizer(token_pattern=r"\w+", binary=True).fit(texts)
    asked = ["FREE prize prize, zyzzyva!", "see you at lunch", "zyzzyva"]
    expected = (
        BernoulliNB().fit(counter.transform(texts), y).predict_proba(counter.transform(asked))
    )
    found = posteriors(fit(table, "nb").model, Table.of("q", {"message": asked}))
    assert_allclose(found, expected, atol=1e-10, rtol=0)


def test_kinds_mix_and_missing_or_unseen_cells_are_skipped():
    table = load(DATA / "penguins.csv")
    model = fit(table, "nb", "species", ["island", "body_mass_g", "sex"]).model
    cells = {"island": ["Dream", "Atlantis"], "body_mass_g": ["3700", ""], "sex": ["?", "NA"]}
    y, mass = np.array(table["species"].text), table["body_mass_g"].numbers
    island = np.unique(table["island"].text.to_list(), return_inverse=True)[1][:, None]
    has = ~np.isnan(mass)
    gaussian = GaussianNB(var_smoothing=0, priors=[1 / 3] * 3).fit(mass[has, None], y[has])
    scores = CategoricalNB().fit(island, y).predict_joint_log_proba(
        [[1]]
    ) + gaussian.predict_joint_log_proba([[3700]])
    found = posteriors(model, Table.of("q", cells))
    assert_allclose(found, [softmax(scores[0]), np.array([152, 68, 124]) / 344])


def test_words_in_any_script():
    assert words_of("Ça VA, привет Мир! नमस्ते 東京 ＡＢ") == [
        "ça",
        "va",
        "привет",
        "мир",
        "नमस्ते",
        "東",
        "京",
        "ab",
    ]


def test_thousands_of_features_do_not_underflow():
    random = np.random.default_rng(0)
    x, y = random.integers(2, size=(30, 3000)), np.arange(30) % 2
    asked = random.integers(2, size=(4, 3000))
    found = posteriors(fit(spelled(x, y), "nb").model, spelled(asked))
    assert_allclose(found, BernoulliNB().fit(x, y).predict_proba(asked), atol=1e-9)


def test_memory_follows_the_words_present():
    rows = 20_000
    texts = [f"aa{i} bb{i} cc{i % 2} dd" for i in range(rows)]
    table = Table.of("t", {"text": texts, "y": ["ab"[i % 2] for i in range(rows)]})
    tracemalloc.start()
    model = fit(table, "nb").model
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert model.discrete[0].phi.shape == (2, 2 * rows + 3)
    assert peak < 40e6  # A dense table of bits would take 800 MB.


def test_without_smoothing_a_zero_count_vetoes_and_nothing_is_nan():
    model = fit(load(DATA / "messages.csv"), "nb", smoothing=0).model
    asked = Table.of("q", {"message": ["claim your prize", "claim lunch"]})
    scored = score(model, read_for(model, asked))
    assert scored.posteriors.T.tolist() == [[0, 1], [0.6, 0.4]]
    assert scored.atypical.tolist() == [False, True]
    assert "Every class rules out 1 row" in scored.notes[0]


def test_words_of_unlabelled_rows_stay_out_of_the_model():
    table = load(DATA / "messages.csv")
    more = table.with_cells([len(table)], {"message": ["entirely novel wording"], "label": ["?"]})
    assert_allclose(
        posteriors(fit(more, "nb").model, table), posteriors(fit(table, "nb").model, table)
    )


def test_answers_match_however_the_scored_file_spells_them():
    cells = {"a": ["yes", "yes", "no", "N/A", "no"], "b": ["2.50", "2.50", "1.5", "1.5", "1.5"]}
    model = fit(Table.of("t", cells | {"y": list("ppqqq")}), "nb").model
    found = posteriors(
        model, Table.of("q", {"a": ["yes", "TRUE", "1"], "b": ["2.50", "2.5", "2.500"]})
    )
    p, q = 2 / 5 * 3 / 4 * 3 / 4, 3 / 5 * 1 / 4 * 1 / 5
    assert_allclose(found[:, 0], p / (p + q))
