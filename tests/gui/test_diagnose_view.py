"""The Diagnose view, driven as a user drives it, on a few of the sample's people."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from egm_studio.bundled import SAMPLE
from egm_studio.figures.diagnosis import COLUMNS, RECTANGLE_AT
from egm_studio.study.opening import open_study


def few_people(people, photos=10):
    paths = [SAMPLE / f"s{n}/{m}.pgm" for n in people for m in range(1, photos + 1)]
    return open_study(paths).using("e-nmegm", max_iterations=2, nodes=16)


@pytest.fixture(scope="module")
def study():
    return few_people(range(31, 39), 7)


@pytest.fixture
def user(open_window, study):
    return open_window(lambda: study)


def ask(user, question):
    user.choose(question)
    return user.window.views["Diagnose"].page


def test_a_region_leads_to_its_photos_and_a_photo_to_its_match(user, study):
    page, state = ask(user, "What does it rest on?"), user.state
    person = state.selection.person
    user.click_at(page.nodes, 46, 90)
    expected = study.diagnose().trial(person, "mouth")
    assert page.headline.text().split() == expected.sentence.split()
    assert [one.score for one in page.strangers.photos] == [one.score for one in expected.strangers]
    assert page.regions.currentItem().text(1).startswith(str(expected.cell.accepted))

    photo = page.strangers.photos[1]
    user.click_row(page.strangers, 1)
    match = user.window.views["Match"]
    assert match.isVisible() and match.claim.is_altered and not match.claim.is_genuine
    assert match.verdict.decision.score == pytest.approx(photo.score, rel=1e-4)
    state.select(image=photo.face.photo.path)
    user.wait()
    assert not match.claim.is_altered

    other = study.split.clients[-1]
    state.select(person=other)
    assert ask(user, "What does it rest on?").trial.cell.person == other
    state.select(person=next(one for one in study.people if one not in study.split.clients))
    user.wait()
    assert "not a client" in page.message.text() and page.view.figure() is None


def test_a_region_is_painted_by_mouse_or_keys(user, study):
    page = ask(user, "What does it rest on?")
    user.drag(page.nodes, (20, 48), (46, 48), (72, 48))
    page.nodes.setFocus()
    for key in ("Left", "Down", "Space"):
        user.press(key)
    assert user.state.selection.view == "Diagnose" and len(page.strokes) == 2
    expected = study.diagnose().trial(user.state.selection.person, page.strokes)
    assert page.trial.cell == expected.cell
    user.press("F5")
    assert page.trial.cell == expected.cell and page.regions.currentItem().text(0) == "Painted"
    user.choose("Clear painting")
    assert not page.strokes and page.trial.cell.stress.name == "hair"

    user.click_row(page.regions, 2)
    assert page.trial.cell.stress.name == "nose"
    user.state.begin(study, user.state.selection)  # As each step of a lesson does.
    user.wait()
    assert page.trial.cell.stress.name != "nose"


def test_the_matrix_by_mouse_and_keys(user, study):
    page, state = ask(user, "What breaks it?"), user.state
    fragilities = [row.fragility for row in page.rows]
    assert fragilities == sorted(fragilities, reverse=True)
    third, blur = page.rows[2], COLUMNS.index("blur")
    shares = np.nan_to_num(page.matrix.panel.layers[0].values)
    assert shares[3, blur] == 1 - third.cells["blur"].accepted.share
    assert shares[3, RECTANGLE_AT + blur] == 1 - third.cells["blur"].rectangle.share

    user.click_at(page.matrix, RECTANGLE_AT + blur, 3)
    assert state.selection.person == third.person and page.trial.cell == third.cells["blur"]
    for key in ("Up", "Right"):
        user.press(key)
    assert page.trial.cell == page.rows[1].cells[COLUMNS[blur + 1]]
    for key in ("Return", "Right", "Return"):
        user.press(key)
    assert state.selection.view == "Match" and state.selection.altered is page.photos.photos[1].face


def test_the_verdict_and_the_error_by_iteration(user, study):
    page, verdict = ask(user, "Did learning help?"), study.diagnose().verdict
    assert page.sentence.text() == verdict.sentence
    curve = page.by_iteration.panel.layers[2].y
    assert curve[[0, -1]] == pytest.approx([100 * verdict.rectangle[0], 100 * verdict.graph[0]])


def test_a_whole_face_remedy_is_adopted_and_only_then_tested(open_window, study, qtbot):
    user = open_window(lambda: study.using("eigenfaces"))
    assert len(ask(user, "What does it rest on?").own.photos) > 1
    assert ask(user, "What breaks it?").matrix.panel.layers[0].values.shape[1] == len(COLUMNS)
    assert "learns no graph" in ask(user, "Did learning help?").message.text()

    page, state = ask(user, "What cures it?"), user.state
    assert not page.remedies and not page.adopt.isEnabled()
    page.start.setFocus()
    qtbot.mouseClick(page.start, Qt.MouseButton.LeftButton)
    assert user.window.focusWidget() is not page.test
    qtbot.waitUntil(lambda: bool(page.remedies), timeout=60_000)
    user.window.cancel()
    assert page.start.isEnabled() and page.table.topLevelItemCount() == len(page.remedies)
    remedy = page.remedies[0]
    user.click(page.adopt)
    assert state.study.run.name.endswith(remedy.name) and not page.remedies
    assert all(getattr(state.study.settings, name) == remedy.set[name] for name in remedy.set)
    assert not state.study.is_tested
    user.click(page.test)
    assert state.study.is_tested and user.window.views["Evaluate"].role == "test"


def test_remedies_come_back_with_their_study(open_window):
    user = open_window(lambda: few_people((1, 2, 3), 3).using("eigenfaces"))
    page = ask(user, "Try remedies")
    tried, headline = page.remedies, page.headline.text()
    assert tried and page.rounds.isVisible()
    go_back = user.state.bookmark()  # As a lesson does.
    user.state.begin(user.state.study.using("fisherfaces"))
    user.wait()
    assert not page.remedies
    go_back()
    user.wait()
    assert (page.remedies, page.headline.text()) == (tried, headline)


def test_a_tiny_set_says_that_there_is_too_little_to_tell(open_window):
    user = open_window(lambda: few_people((1, 2), 1))
    for question in ("Did learning help?", "What does it rest on?", "Try remedies"):
        page = ask(user, question)
        labels = page.findChildren(type(page.headline))
        assert any("too little to tell" in one.text() for one in labels if one.isVisible())


def test_another_study_opens_over_a_person_s_page(user, study):
    page = ask(user, "What does it rest on?")
    other = few_people((1, 2, 3))
    user.state.begin(other)
    user.wait()
    assert page.study.data is other.data
