from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from egm_studio.analysis.overview import Card
from egm_studio.gui.views.overview.card_list import CardList
from egm_studio.study.opening import open_study
from egm_studio.study.regions import REGIONS
from tests.gui.actions import action_named

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture(scope="module")
def study():
    """Shared, so that the graphs are learned once."""
    return open_study()


@pytest.fixture
def user(open_window, study):
    return open_window(lambda: study)


def middle_of(cards, row):
    return cards.visualRect(cards.model().index(row, 0)).center()


def test_frames_put_a_person_first_and_a_double_click_opens_them(user, qtbot):
    view, state = user.go_to("Overview"), user.state
    cards = view.cards
    assert view.count.text() == "30 clients"
    user.pick(view.order, "Error rate, worst first")
    person = cards.cards[15].person
    paths = [photo.path for photo in state.shown.split.training(person)]

    before = state.selection
    state.edit("Draw frames", lambda edits: edits.with_occluder("frames", paths))
    assert view.figure() is None
    qtbot.mouseClick(cards.viewport(), LEFT, pos=middle_of(cards, 1))
    qtbot.keyClick(cards, Qt.Key.Key_Return)
    assert state.selection == before, "an outdated card was acted on"
    user.wait()

    first = cards.cards[0]
    assert (first.person, first.synthetic) == (person, True)
    panels = view.figure().panels
    assert (panels[0].title, panels[0].badge) == (person, "synthetic")
    assert "FR 2/2 FA 0/30" in panels[0].caption
    assert len(panels) < 30

    user.click_row(cards, 0)
    assert (state.selection.view, state.selection.person) == ("Overview", person)
    qtbot.mouseDClick(cards.viewport(), LEFT, pos=middle_of(cards, 0))
    assert (state.selection.view, state.selection.person) == ("Learn", person)


def test_sorting_and_moving_about(user):
    view, state = user.go_to("Overview"), user.state
    cards, selected = view.cards, state.selection.person

    def falls(value):
        values = [value(card) for card in cards.cards]
        return values == sorted(values, reverse=True) and values[0] > values[-1]

    assert falls(lambda card: card.row.fragility)
    assert view.figure().panels[0].caption.endswith(cards.cards[0].row.cause)
    user.pick(view.order, "Error rate, worst first")
    assert falls(lambda card: cards.errors[card.person].rate)
    user.choose("Training Eg, highest first")
    assert falls(lambda card: card.energy)
    user.choose("Nodes on eyes")
    assert falls(lambda card: card.shares[REGIONS.index("eyes")])
    assert [index.data() for index in cards.selectedIndexes()] == [selected]

    state.select(person=cards.cards[-1].person)
    assert cards.cards[-1] in cards.cards_in_sight()
    user.click_row(cards, 0)
    user.press("Right")
    assert (state.selection.view, state.selection.person) == ("Overview", cards.cards[1].person)
    user.press("Return")
    assert (state.selection.view, state.selection.person) == ("Learn", cards.cards[1].person)


def test_it_says_why_something_is_absent(user):
    view, state = user.go_to("Overview"), user.state
    state.change_plan("Protocol", protocol="feret")
    user.wait()
    assert "absent, as they need an evaluation set" in view.note.text()
    assert {card.gain for card in view.cards.cards} == {None}
    assert view.order.findData("error") == -1
    assert not action_named(user.window, "Error rate, worst first").isEnabled()

    state.derive("Method", lambda study: study.using("eigenfaces").but(protocol=None))
    user.wait()
    assert view.message.isVisible()
    assert "no graph" in view.message.text()
    assert view.figure() is None

    state.history.setIndex(0)
    user.wait()
    assert view.cards.isVisible()
    assert view.order.currentData() == "fragility"


def test_a_long_list_draws_only_what_is_seen_and_keeps_few_pictures(qtbot, study):
    card, cards = Card.of(study, study.learn("s1")), CardList()
    qtbot.addWidget(cards)
    cards.resize(250, 150)
    cards.show()
    for number in reversed(range(2000)):
        cards.add(replace(card, person=f"<b>{number}"))
    assert cards.model().stringList() == [f"<b>{number}" for number in range(2000)]
    pixmaps = cards.itemDelegate().pixmaps
    for row in range(0, 2000, 50):
        cards.scrollTo(cards.model().index(row, 0))
        qtbot.waitUntil(lambda row=row: (cards.cards[row], None) in pixmaps)
    assert len(pixmaps) < 30
