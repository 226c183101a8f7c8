"""Ranking and selecting columns in the window."""

from engine.project import selection

TITLE = "Which columns matter"


def test_a_selection_is_adopted_and_given_up_in_one_click_each(user):
    user.example("wine")
    user.push("LDA")
    everything, view = user.page.settings.columns, user.tab(TITLE)
    assert len(view.sheets[0].rows) == 13
    assert len(view.charts) == 2
    user.push(next(text for text in view.buttons if text.startswith("Use the")))
    assert len(user.page.settings.columns) < 13
    assert user.page.settings.selection.candidates == everything
    assert user.store.assessment.chosen_again == "Each fold repeats the stepwise selection."
    user.tab(TITLE)
    user.push("Go back to all 13 columns")
    assert (user.page.settings.columns, user.page.settings.selection) == (everything, None)
    user.command("undo")
    assert selection.in_force(user.page)
