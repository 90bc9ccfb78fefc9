from collections import Counter

import numpy as np
import pytest
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication

from egm_studio.gui.files.drafts import drafts_folder
from egm_studio.gui.lessons.help import LESSONS
from egm_studio.gui.lessons.scripts.eyeglasses import PERSON
from egm_studio.gui.lessons.welcome import welcome_once
from egm_studio.study.file.reading import read_study
from egm_studio.study.file.writing import save_study
from egm_studio.study.opening import open_study
from egm_studio.study.shapes import covered
from tests.gui.own_photos import answering, make_photos, pressing


@pytest.fixture(autouse=True)
def _own_drafts(tmp_path, monkeypatch):
    monkeypatch.setenv("EGM_STUDIO_CACHE", str(tmp_path / "cache"))


def begin(user, number):
    user.choose(f"Lesson {number}: {LESSONS[number - 1].title}")
    return user.window.parts["help"].bar


def near_frames(learned):
    frames = np.argwhere(covered("frames"))[:, ::-1]
    return int((np.linalg.norm(learned.nodes[:, None] - frames, axis=2).min(1) <= 3).sum())


def bare_scores(study):
    scores = study.fold().scores("eval")
    claims = (scores[index] for index in np.flatnonzero(scores.is_genuine))
    return np.array([claim.score for claim in claims if claim.client == PERSON])


def test_frames_trap_the_graph_and_the_mask_frees_it(user):
    bar, views, state = begin(user, 6), user.window.views, user.state
    healthy, scores = views["Learn"].scenes.learned, bare_scores(state.shown)
    impostors = state.shown.fold().scores("eval").impostor
    assert near_frames(healthy) < 20 and healthy.held_out_gain > 1 and len(scores) == 2

    user.click(bar.forward)
    trapped = views["Learn"].scenes.learned
    assert near_frames(trapped) >= 45 and trapped.held_out_gain < 1
    assert f"{near_frames(trapped)} of 64" in bar.text.text()
    assert f"{trapped.held_out_gain:.2f}" in bar.text.text()
    assert state.shown.edits.occluders[0].paths == trapped.training

    user.press("PgDown")
    first, *_ = views["Overview"].cards.cards_in_sight()
    assert views["Overview"].isVisible() and first.person == PERSON

    user.press("PgDown")
    claim, harmed = views["Match"].claim, bare_scores(state.shown)
    assert claim.is_genuine and state.shown.split.role_of(claim.probe.photo.path) == "eval"
    assert not views["Match"].verdict.decision.accepted
    assert harmed.max() < np.percentile(impostors, 90) < scores.min()
    assert all(f"{abs(score):.2f}" in bar.text.text() for score in (*scores, *harmed))

    user.click(bar.forward)
    cured = views["Learn"].scenes.learned
    assert state.shown.edits.occluders and near_frames(cured) == 0 and cured.held_out_gain > 1.2

    user.press("PgDown")
    assert views["Match"].claim.probe.photo == claim.probe.photo
    assert views["Match"].verdict.decision.accepted
    assert bare_scores(state.shown).min() > np.percentile(impostors, 97)

    user.press("PgDown")
    before, after = (result.eer("eval") for result in views["Evaluate"].results)
    assert after > before and f"from {before:.1%} to {after:.1%}" in bar.text.text()

    user.press("PgDown")
    assert views["Learn"].scenes.learned.held_out_gain < 1
    assert not bar.forward.isEnabled() and not state.study.tested


def on_show(user, bar):
    views, state = user.window.views, user.state
    front, selection = views[state.selection.view], state.selection
    assert front.isVisible() and front.figure() and bar.equation.sizeHint().width() > 50
    assert user.window.height() == 720 and bar.height() < 140
    return (
        bar.title.text(), bar.text.text(), state.shown.plan, state.shown.runs, selection.view,
        selection.person, selection.image, selection.node, views["Learn"].options.display,
        views["Learn"].editing.tool, views["Match"].mode, views["Evaluate"].page,
        views["Evaluate"].threshold,
    )  # fmt: skip


def meddle(user):
    views, state = user.window.views, user.state
    views["Evaluate"].set_threshold(-30)
    for entry in ("Stability", "Forbid", "Annealing", "DET", "Photos"):
        user.window.menus.find(entry).trigger()
    state.select(person="s40", node=5)
    state.change_plan("Set seed", seed=9)


def test_every_step_is_the_same_on_the_way_back_whatever_the_user_did(user):
    for number, lesson in enumerate(LESSONS, 1):
        bar, seen = begin(user, number), []
        assert not bar.back.isEnabled()
        for step in range(len(lesson.steps)):
            assert f"step {step + 1} of {len(lesson.steps)}" in bar.count.text()
            seen.append(on_show(user, bar))
            user.press("PgDown")
        assert on_show(user, bar) == seen[-1]
        assert len({shown[0] for shown in seen}) == len(lesson.steps)
        for shown in reversed(seen[:-1]):
            meddle(user)
            user.press("PgUp")
            assert on_show(user, bar) == shown
    user.click(bar.leave)
    assert bar.isHidden() and not user.window.isWindowModified()


def test_the_roc_lesson_moves_the_threshold_in_presentation_mode(user):
    user.press("F9")
    bar, view = begin(user, 4), user.window.views["Evaluate"]
    roc = view.results[0].folds[0].evaluation.roc
    user.press("PgDown")
    far, frr = roc.rates_at(view.threshold)
    assert far == 0 and f"{frr:.1%}" in bar.text.text()
    user.press("PgDown")
    far, frr = roc.rates_at(view.threshold)
    assert frr == 0 and f"{far:.1%}" in bar.text.text()
    assert user.window.size().toTuple() == (1280, 720)


def drafted_seeds():
    return [read_study(file).study.plan.seed for file in drafts_folder().glob("*.egm")]


def test_a_lesson_gives_back_the_study_its_history_file_and_draft(open_window, tmp_path):
    file = tmp_path / "mine.egm"
    save_study(open_study(make_photos(tmp_path / "photos")), file)
    user = open_window(paths=[file])
    window, state = user.window, user.state
    for seed in (1, 2, 3):
        state.change_plan(f"Seed {seed}", seed=seed)
        user.wait()
        if seed == 1:
            user.press("Ctrl+S")
    user.press("Ctrl+Z")
    state.select(person=list(state.shown.people)[-1], node=40)
    user.choose("Power in training")
    study, selection, saved = state.study, state.selection, file.read_bytes()

    bar = begin(user, 3)
    user.qtbot.waitUntil(lambda: drafted_seeds() == [2])
    assert state.shown.data.source.is_sample and window.documents.path is None
    state.change_plan("Seed 9", seed=9)
    user.press("Ctrl+S")
    user.qtbot.wait(900)  # Longer than a draft takes to follow a change.
    assert drafted_seeds() == [2] and file.read_bytes() == saved

    user.click(bar.leave)
    assert state.shown is study and state.selection == selection
    assert window.documents.path == file and window.isWindowModified() and drafted_seeds() == [2]
    assert window.views["Learn"].options.display.map == "training"
    assert (state.history.undoText(), state.history.redoText()) == ("Seed 2", "Seed 3")
    user.press("Ctrl+Z")
    assert state.study.plan.seed == 1 and not window.isWindowModified()
    user.press("Ctrl+Y")
    user.press("Ctrl+Y")
    user.press("Ctrl+S")
    assert read_study(file).study.plan.seed == 3


def test_quitting_a_lesson_asks_about_the_users_work_alone(user):
    user.state.change_plan("Set seed", seed=4)
    bar = begin(user, 1)
    with answering(pressing("Cancel")):
        assert not user.window.close()
    user.wait()
    assert bar.isHidden() and user.state.shown.plan.seed == 4

    user.choose("Undo Set seed")
    begin(user, 1)
    user.state.change_plan("Set seed", seed=5)
    with answering():
        assert user.window.close()


def test_the_sheet_has_every_shortcut_and_none_is_used_twice(user):
    actions = [action for _, action in user.window.menus.actions()]
    keys = Counter(key for action in actions for key in action.shortcuts() if not key.isEmpty())
    assert all(action.iconText().strip() for action in actions)
    assert len(keys) > 40 and [key.toString() for key, uses in keys.items() if uses > 1] == []
    user.press("F1")
    sheet = QApplication.activeModalWidget()
    words = sheet.page.toPlainText().split()
    sheet.close()
    assert {key.toString(QKeySequence.SequenceFormat.NativeText) for key in keys} <= set(words)

    user.choose("About EGM Studio")
    about = QApplication.activeModalWidget()
    text = about.informativeText()
    about.close()
    assert "Zafeiriou" in text and "Olivetti" in text and "not for access control" in text


def test_a_newcomer_is_pointed_to_the_lessons_once(user):
    messages = user.window.messages
    welcome_once(user.window)
    user.press("F5")
    assert "Help menu" in messages.label.text()
    user.click(messages.button)
    assert user.window.parts["help"].lesson is LESSONS[0]
    user.choose("Close the lesson")
    welcome_once(user.window)
    user.press("F5")
    assert messages.isHidden()
