"""What Answer and Scores say of a classifier."""

from dataclasses import replace

import numpy as np
import pytest

from engine.kinds import KINDS
from engine.kinds.defaults import default_settings
from engine.project import edits
from engine.project.explanation import Explanation
from engine.project.page import Edited, Imported, Page, TableSource
from engine.project.results import Results
from engine.project.scene import Scene
from engine.project.sections import RESULTS
from engine.scheduler import Scheduler
from engine.sheets import Sheet
from tests.helpers import DATA, SAMPLES, example, load, table_of


def page_of(table, label="y", columns=None, kind="lda", **source):
    return Page(
        TableSource(table, **source), default_settings(table, KINDS[kind], label, columns)[0]
    )


def blocks(page, title, scheduler=None):
    about = Explanation(Scene(Results(page, scheduler)))
    section = next(one for one in RESULTS if one.title == title)
    assert section.applies(about)
    return list(section.blocks(about))


def answer(page, scheduler=None):
    found = blocks(page, "Answer", scheduler)
    return " ".join(one.caption if isinstance(one, Sheet) else one.text for one in found)


@pytest.fixture(scope="module")
def tested():
    test = load(SAMPLES / "cases-test.csv")
    page = page_of(load(SAMPLES / "cases.csv"), "group", validation="test", test=test)
    return edits.with_positive(page, ("case", "control"), "case")


def test_the_scores_on_a_test_file_are_those_of_r(tested):
    *_, sheet, _, curve = blocks(tested, "Scores")
    found = {name: figures for name, *figures in sheet.rows}
    assert found["Accuracy"] == pytest.approx([0.796, 0.7417463, 0.8412947])
    assert found["Area under ROC (AUC)"] == pytest.approx([0.8865941, 0.8468043, 0.926384])
    names = "Kappa κ", "Sensitivity", "Specificity", "Positive predictive value"
    expected = [0.5232219, 0.6582278, 0.8596491, 0.6842105]
    assert [found[name][0] for name in names] == pytest.approx(expected)
    threshold = curve.series[-1]
    assert [*threshold.x, *threshold.y] == pytest.approx([1 - 0.8596491, 0.6582278])
    assert answer(tested) == (
        "LDA, fitted to 250 rows, predicts “group” (2 classes) from “age”, “marker” and "
        "“pressure”. On the test file it is right for 79.6% (95% CI 74.2% to 84.1%) of 250 rows, "
        "better than the 68.4% of always naming the largest class (p < 0.001). The AUC is 0.887 "
        "(95% CI 0.847 to 0.926). Hardest is “case” (65.8% right). On the same rows, neither QDA "
        "nor Naive Bayes is clearly better or worse."
    )


def test_the_areas_of_three_classes_are_those_of_mass_and_proc():
    columns = ["Sepal.Length", "Sepal.Width"]
    page = page_of(load(DATA / "iris.csv"), "Species", columns, validation="training")
    options = replace(page.settings.options, divisor="unbiased")
    rows = blocks(replace(page, settings=replace(page.settings, options=options)), "By class")[
        -1
    ].rows
    assert rows[1][2:] == pytest.approx([0.8809, 0.828785368254, 0.933014631746])
    assert rows[2][2:] == pytest.approx([0.8937, 0.844875305512, 0.942524694488])


def test_a_rival_is_called_better_only_where_it_is(random):
    y = np.arange(400) % 2
    rings = table_of(random.normal(size=(400, 2)) * (1 + 4 * y[:, None]), y)
    assert "QDA (p < 0.001) and Naive Bayes (p < 0.001) are better." in answer(page_of(rings))
    assert "LDA (p < 0.001) is worse; Naive Bayes (p = " in answer(page_of(rings, kind="qda"))


def test_high_accuracy_on_noise_with_one_large_class_is_chance(random):
    said = answer(page_of(table_of(random.normal(size=(300, 2)), np.arange(300) < 30)))
    assert "not clearly different from the 90.0%" in said


def test_training_rows_are_not_tested(tested):
    said = answer(edits.with_source(tested, validation="training"))
    assert "Expect less on new rows" in said
    assert "(p " not in said
    assert "QDA" not in said


def test_it_says_which_model_and_which_rows_were_scored(tested):
    model = Results(tested).model
    edited = replace(tested, state=Edited(model))
    assert "the edited model is right" in answer(edited)
    assert "the unedited fit is right" in answer(edits.with_source(edited, validation="folds"))
    loaded = answer(replace(tested, state=Imported(model, model)))
    assert loaded.startswith("The loaded LDA model")
    assert "QDA" not in loaded
    assert answer(example("penguins").page).count("342 rows") == 2
    assert "The other rows have no label." in answer(example("few-labels").page)


def test_no_paragraph_waits_for_a_later_one():
    page, waiting, said = example("iris").page, [], []
    scheduler = Scheduler(defer=waiting.append)
    while not said or waiting:
        if waiting:
            scheduler.cache.put(waiting[0], waiting[0]())
            waiting.clear()
        said.append(answer(page, scheduler))
    assert any("predicts" in text and "98.0%" not in text for text in said)
    assert any("98.0%" in text and "QDA" not in text for text in said)
    assert said[-1] == answer(page)
