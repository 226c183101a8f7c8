"""A section is known by its title, so renaming one must not silently drop what hangs on it."""

from engine.files.exports.report import plots_beside
from engine.project.sections import RESULTS
from gui.panels.results import PANELS
from gui.report.figures import PANEL_PLOTS

TITLES = [section.title for section in RESULTS]


def test_no_two_sections_share_a_title():
    assert len(set(TITLES)) == len(TITLES)


def test_every_panel_has_its_section():
    assert set(PANELS) <= set(TITLES)


def test_every_plot_of_a_panel_reaches_the_report():
    beside = {plot.name for title in TITLES for plot in plots_beside(title)}
    assert beside == set(PANEL_PLOTS) - {"Lower bound"}  # EM is a tab, which only handouts print.


def test_the_titles_that_old_projects_and_examples_open_on_exist():
    assert {"Scores", "Number of clusters", "Clusters", "Boundary"} <= set(TITLES)
