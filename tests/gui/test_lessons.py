from collections import Counter
from functools import cache

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QWidget

from egm_studio.analysis.claim_details import jet_fields
from egm_studio.analysis.explanation import explain, judge
from egm_studio.analysis.node_evidence import node_evidence
from egm_studio.bundled import MANUAL
from egm_studio.engine.scoring.likeness import Likeness
from egm_studio.gui.files.drafts import drafts_folder
from egm_studio.gui.lessons.help import LESSONS
from egm_studio.gui.lessons.slide import Control, Question
from egm_studio.gui.lessons.spotlight import _Ring
from egm_studio.gui.lessons.welcome import welcome_once
from egm_studio.study.choices.shapes import covered, widened
from egm_studio.study.file.reading import read_study
from egm_studio.study.file.writing import save_study
from egm_studio.study.opening import open_study
from egm_studio.study.regions import region_mask
from tests.gui.actions import action_named
from tests.gui.own_photos import answering, make_photos, pressing

STEPS = [
    (n, k) for n, one in enumerate(LESSONS, 1) for k in range(1, len(one.steps) + 1)
]  # fmt: skip
sample = cache(open_study)


@pytest.fixture(autouse=True)
def _own_drafts(tmp_path, monkeypatch):
    """All lessons also share one sample, so that each result is computed once."""
    monkeypatch.setenv("EGM_STUDIO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("egm_studio.gui.lessons.teacher.open_study", sample)


@cache
def slide(lesson, step):
    return LESSONS[lesson - 1].steps[step - 1](sample())


def scenes(lesson, step):
    """The step's own, or those that its control offers."""
    shown = slide(lesson, step)
    return list(getattr(shown.task, "scenes", {}).values()) or [shown.scene]


def answer(lesson, step):
    question = slide(lesson, step).task
    return question.choices[question.right]


def claim_of(scene):
    return explain(scene.study, scene.selection.person, scene.selection.image)


def decision(scene):
    return scene.study.verify(scene.selection.person, scene.selection.image)


def likeness(scene):
    return float(Likeness.under(scene.study.settings).of(decision(scene).score))


def learned(scene):
    return scene.study.learn(scene.selection.person)


def nodes_in(scene, pixels):
    x, y = learned(scene).nodes.T
    return int(pixels[y, x].sum())


def eer(study, role="eval"):
    return study.fold().scores(role).roc.eer


def says(lesson, step, *words):
    return all(str(word) in slide(lesson, step).text for word in words)


def test_no_claim_is_wrong_unless_that_is_the_point_and_no_praised_node_is_on_padding():
    wrong = set()
    for place in STEPS:
        for number, scene in enumerate(scenes(*place)):
            if scene.selection.view != "Match" or scene.mode != "match":
                continue
            claim = claim_of(scene)
            assert scene.study.split.role_of(scene.selection.image) != "test"
            verdict, graph = judge(claim), claim.graph
            if verdict.decision.accepted != claim.is_genuine:
                wrong.add((*place, number))
            x, y = graph.nodes[verdict.weightiest].T
            dx, dy = graph.offsets[claim.nearest][verdict.weightiest].T
            assert claim.client.references[claim.nearest].inside[y, x].all(), place
            assert claim.probe.inside[y + dy, x + dx].all(), place
    two_errors, fooled = {(1, 2, 0), (1, 3, 0), (1, 4, 0)}, {(3, 6, 0), (4, 7, 1)}
    assert wrong == two_errors | fooled | {(6, 4, 0), (6, 5, 1)}


def test_the_problem_has_both_errors_which_no_threshold_mends():
    impostor, client = slide(1, 3).scene, slide(1, 4).scene
    assert not claim_of(impostor).is_genuine and claim_of(client).is_genuine
    assert answer(1, 2) == "Let him in" and likeness(impostor) > likeness(client) + 20
    assert says(1, 4, f"only {likeness(client):.0f}", f"at {likeness(impostor):.0f}")
    assert answer(1, 5) == "Perfectly" and claim_of(slide(1, 6).scene).distances.min() < 1e-3


def test_the_pupil_vanishes_and_the_eye_is_cheap_but_not_alone():
    scene = slide(2, 5).scene
    claim, (x, y) = claim_of(scene), scene.pixel
    rows, columns = np.indices(claim.probe.pixels.shape)
    apart = np.hypot(columns - x, rows - y)
    pupil = claim.probe.pixels[apart <= 2].min()
    assert answer(2, 1) == "They vanish" and claim.probe.pixels[apart <= 4].max() > pupil + 50
    costs = jet_fields(claim, claim.nearest).costs_from(x, y)
    assert costs[y, x] < np.median(costs) / 3 and costs[apart > 10].min() < 2 * costs[y, x]
    assert says(2, 5, f"{costs[y, x]:.2f}")


def test_freedom_helps_both_and_learning_undoes_the_fooling():
    own, other, loose = (slide(3, step).scene for step in (2, 4, 5))
    tight = [claim_of(scene).distances.min() for scene in (own, other)]
    freed = [explain(loose.study, "s40", s.selection.image).distances.min() for s in (own, other)]
    assert (
        answer(3, 4) == "Both" and freed[0] < tight[0] < tight[1] and freed[0] < freed[1] < tight[1]
    )
    assert says(3, 5, *(f"{cost:.1f}" for cost in freed))
    impostor, owner = scenes(3, 6)
    cured = slide(4, 7).scene
    assert likeness(impostor) > likeness(owner) and cured.selection == impostor.selection
    on_learned = cured.study.verify(owner.selection.person, owner.selection.image)
    assert on_learned.accepted and on_learned.score > decision(owner).score
    assert says(4, 7, f"from {likeness(impostor):.0f} to {likeness(cured):.0f}")


def test_no_impostor_beats_the_owner_on_the_best_node_and_the_power_never_falls():
    for scene, is_best in zip(scenes(4, 1), (True, False), strict=True):
        found = node_evidence(scene.study, scene.selection.person, scene.selection.node)
        own = max(m.best_by_image().costs.max() for m in (found.genuine, found.held_out_genuine))
        other = min(m.costs.min() for m in (found.impostor, found.held_out_impostor))
        assert found.learned.allowed[found.site] and (own < other) == is_best
    assert answer(4, 3) == "No, never" and min(np.diff(learned(scene).energy)) >= 0


def test_the_thresholds_make_the_errors_that_are_quoted():
    scores = sample().fold().scores("eval")
    strict, lax = (slide(5, step).scene.threshold for step in (2, 3))
    rejected, accepted = (scores.genuine < strict).sum(), (scores.impostor >= lax).sum()
    assert scores.impostor.max() < strict and scores.genuine.min() >= lax
    assert answer(5, 1) == "More" and rejected > (scores.genuine < scores.roc.eer_threshold).sum()
    assert says(5, 2, f"{rejected} of 60") and says(5, 3, f"{accepted} of 900")
    assert eer(sample()) < eer(sample().using("nmegm"))


def test_nodes_leave_a_changing_beard_and_fall_for_steady_frames():
    once, always = (nodes_in(scene, covered("beard")) for scene in scenes(6, 2))
    before = nodes_in(slide(6, 1).scene, covered("beard"))
    assert answer(6, 1) == "They leave" and once < before / 4 and always > before
    lured = nodes_in(slide(6, 3).scene, widened(covered("frames"), 3))
    assert lured > 48 and says(6, 3, f"{lured} of") and answer(6, 3) == "Rejected"


def test_fewer_photos_raise_the_training_power_and_the_errors():
    two, three = map(learned, scenes(7, 2))
    assert (len(two.training), len(three.training), answer(7, 1)) == (2, 3, "Rise")
    assert two.energy[-1] > 3 * three.energy[-1]
    assert two.held_out_energy[-1] < 0.8 * three.held_out_energy[-1]
    studies = [scene.study for scene in scenes(7, 3)]
    assert all(study.split.probes("eval") == sample().split.probes("eval") for study in studies)
    rates, plain = ([eer(s.using(name)) for s in studies] for name in ("e-nmegm", "nmegm"))
    assert rates[0] > rates[1] > rates[2] and list(np.less(rates, plain)) == [False, False, True]


def test_later_iterations_gain_nothing():
    course = learned(slide(8, 2).scene)
    assert course.energy == sample().learn(course.person).energy and answer(8, 1) == "It may fall"
    assert course.energy[-1] > course.energy[1]
    assert course.held_out_energy[-1] < 0.95 * course.held_out_energy[1]
    ends = [one.held_out_energy[-1] / max(one.held_out_energy) for one in sample().learn_all()]
    assert np.median([end for end in ends if end < 1]) > 0.95
    start, first, *_, last = sample().diagnose().by_iteration()
    assert first.eer.estimate <= last.eer.estimate < min(start.eer.estimate, first.eer.high)


def test_the_graph_rests_on_hair_and_each_cure_does_what_is_said():
    star = slide(9, 1).scene
    nodes = learned(star).graphs[-1]
    x, y = learned(star).sites[nodes[np.argsort(-learned(star).power[nodes])[:16]]].T
    assert region_mask(("hair", "forehead"), 1)[y, x].mean() >= 0.5
    assert learned(star).held_out_gain > 2
    studies = [slide(9, step).scene.study for step in (2, 3, 5)]
    plain, masked, spread = (study.diagnose().trial("s33", "hair") for study in studies)
    assert answer(9, 1) == "Hardly any" and plain.cell.accepted.share <= 0.25
    assert masked.strangers_accepted.share <= 0.25
    passing = plain.cell.rectangle, plain.strangers_accepted, masked.cell.accepted
    assert all(t.share >= 0.75 for t in (*passing, spread.cell.accepted, spread.strangers_accepted))
    assert answer(9, 3) == "Rise" and eer(studies[2]) < eer(studies[0]) < eer(studies[1])
    assert eer(studies[2], "test") < 0.7 * eer(studies[0], "test")
    assert [place for place in STEPS if slide(*place).scene.study.tested] == STEPS[-1:]


def begin(user, number):
    user.choose(f"Lesson {number}: {LESSONS[number - 1].title}")
    return user.window.parts["help"].panel


def enter(user, number):
    user.press("T")
    user.qtbot.keyClicks(user.window.focusWidget(), str(number))
    user.press("Return")


def exercise(user, place):
    """Do the class plan's exercise for this step, and give what its answer must say."""
    learn, match, evaluate, diagnose = list(user.window.views.values())[:4]
    if place == (1, 1):
        user.press("2")
        return f"1. {Likeness('order').text(match.verdict.decision.score)}, under the threshold"
    if place == (3, 5):
        before = match.claim.distances.min()
        enter(user, 0)
        return f"2. {match.claim.distances.min():.3g}, up from {before:.3g}."
    if place == (4, 1):
        user.press("2")
        return f"3. Its p is {learn.scenes.learned.power[user.state.selection.node]:.2g}."
    if place == (5, 4):
        enter(user, 50)
        lists = evaluate.mistakes.rejects, evaluate.mistakes.accepts
        rejects, accepts = (errors.heading.text().split()[0] for errors in lists)
        return f"4. {rejects} false rejects and {accepts} false accepts"
    if place == (7, 2):
        two = learn.scenes.learned.held_out_gain
        user.press("2")
        return f"5. {two:.2f} with two photos, and {learn.scenes.learned.held_out_gain:.2f} with"
    if place == (8, 2):
        before = learn.scenes.learned.held_out_gain
        enter(user, 1)
        return f"8. It rises from {before:.2f} to {learn.scenes.learned.held_out_gain:.2f}."
    if place == (9, 2):
        user.press("T")
        user.press("Down")
        assert diagnose.page.trial.cell.stress.name == "eyes"
        return f"6. {diagnose.page.trial.cell.accepted}, against"
    return ""


def test_the_course_and_its_exercises_by_keyboard(user):
    window, plan = user.window, (MANUAL / "teaching.md").read_text(encoding="utf-8")
    panel, missing = begin(user, 1), []
    for place in STEPS:
        shown = panel.slide
        assert shown.text == slide(*place).text and shown.mentions
        for name in shown.mentions:
            user.qtbot.waitUntil(window.findChild(QWidget, name).isVisible)
        assert window.views[shown.scene.selection.view].figure() and window.messages.isHidden()
        assert not (window.people.isVisible() or window.method.isVisible())
        assert window.size().toTuple() == (1280, 720)
        if isinstance(shown.task, Control):
            assert shown.task.part in shown.mentions or panel.editor or panel.choices.buttons()
        if (expected := exercise(user, place)) not in plan:
            missing.append(expected)
        if isinstance(shown.task, Question):
            guess = place[0] % 2
            user.press(str(guess + 1))
            assert panel.outcome.isVisible() and answer(*place) in panel.outcome.text()
            assert ("As you predicted" in panel.outcome.text()) == (guess == shown.task.right)
        else:
            user.press("PgDown")
    assert not missing and panel.isHidden() and window.views["Classroom"].isVisible()
    assert not (user.state.study.all_tested or window.isWindowModified())


def options(window):
    learn, match, evaluate, diagnose, overview = list(window.views.values())[:5]
    return (
        learn.options.display, learn.editing.tool, learn.slow_motion.isChecked(), match.mode,
        match.pixel, evaluate.plot_name, evaluate.threshold, diagnose.page.kind,
        overview.order.currentData(), window.messages.label.text(), window.side.currentIndex(),
        learn.face.zoomed_spans, [dock.geometry() for dock in window.docks], window.state.selection,
        [one for one in window.findChildren(QWidget) if one.isVisible() and one.objectName()],
    )  # fmt: skip


def test_a_letter_stays_above_a_face_that_is_drawn_after_it(user):
    user.window.menus["Help"].actions()[0].trigger()
    user.wait()
    probe = user.window.findChild(QWidget, "match.probe")
    ring = probe.findChild(_Ring)
    user.qtbot.waitUntil(lambda: probe.panel is not None and probe.children()[-1] is ring)


def test_a_lesson_leaves_no_trace_and_a_step_none_on_the_next(user):
    window, state = user.window, user.state
    state.derive("One run", lambda study: study.with_runs(study.run))
    for entry in ("Slow motion", "Forbid", "Annealing", "Did learning help?", "DET"):
        action_named(window, entry).trigger()
    user.wait()
    window.views["Evaluate"].set_threshold(-30)
    user.go_to("Learn").face._box.share = (0.2, 0.6), (0.1, 0.5)
    user.go_to("Evaluate")
    state.notify("Still to be read", until="dismissed")
    user.wait()
    state.history.setClean()
    before = options(window)

    panel = begin(user, 4)
    assert window.parts["node"].isVisible() and not window.views["Learn"].toolbar.isVisible()
    user.press("Ctrl+L")
    assert window.people.isVisible() and window.views["Learn"].toolbar.isVisible()
    state.change_plan("Set seed", seed=9)
    user.press("Ctrl+L")
    user.press("PgUp")
    assert panel.slide.text == slide(3, 6).text and state.shown.plan.seed == 0
    assert window.views["Match"].mode == "match"
    for _ in range(2):
        user.press("F9")
        assert panel.isVisible() and not window.tabs.tabBar().isVisible()
    user.press("Ctrl+W")
    assert options(window) == before and user.go_to("Learn").face.zoomed_spans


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

    panel = begin(user, 1)
    user.qtbot.waitUntil(lambda: drafted_seeds() == [2])
    assert state.shown.data.source.is_sample and window.documents.path is None
    state.change_plan("Seed 9", seed=9)
    user.press("Ctrl+S")
    user.qtbot.wait(900)  # Longer than a draft takes to follow a change.
    assert drafted_seeds() == [2] and file.read_bytes() == saved

    user.click(panel.leave)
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
    panel = begin(user, 1)
    with answering(pressing("Cancel")):
        assert not user.window.close()
    user.wait()
    assert panel.isHidden() and user.state.shown.plan.seed == 4

    user.choose("Undo Set seed")
    begin(user, 1)
    user.state.change_plan("Set seed", seed=5)
    with answering():
        assert user.window.close()


def test_the_sheet_has_every_shortcut_and_none_is_used_twice(user):
    actions = [action for _, action in user.window.menus.actions()]
    keys = {key for action in actions for key in action.shortcuts() if not key.isEmpty()}
    assert all(action.iconText().strip() for action in actions)
    for view in ("Learn", "Match"):  # They share keys, which go to the one in front.
        user.state.select(view=view)
        live = [one for one in actions if one.shortcutContext() == Qt.WindowShortcut]
        uses = Counter(key.toString() for one in live if one.isEnabled() for key in one.shortcuts())
        assert len(uses) > 40 and [key for key, count in uses.items() if key and count > 1] == []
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
