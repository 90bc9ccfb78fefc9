"""The Evaluate view, driven as a user drives it."""

import shutil
from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QFileDialog, QLineEdit

import egm_studio as egm
from egm_studio.bundled import SAMPLE
from egm_studio.drawing.scene import Markers
from egm_studio.engine.scoring.likeness import Likeness
from egm_studio.evaluation.score_files import scores_csv
from egm_studio.evaluation.table import ErrorTable
from egm_studio.evaluation.uncertainty import compare
from egm_studio.gui.shell.state import Selection
from egm_studio.gui.views.evaluate.run_table import ERRORS, NAME, NOTE, SHOWN, VERDICT
from egm_studio.gui.views.evaluate.table import HEADER_ROWS
from egm_studio.study.choices.plan import Method
from egm_studio.study.data.data_set import DataSet, Source, sample_set
from egm_studio.study.ledger import Ledger
from egm_studio.study.study import Study

QUICK = "fisherfaces", "eigenfaces"


@pytest.fixture(scope="module")
def study():
    """Quick methods, whose results all the tests share."""
    runs = (egm.Run(Method.of(m), number=n, origin=m) for n, m in enumerate(QUICK))
    return Study(sample_set(), runs=tuple(runs))


@pytest.fixture
def evaluate(open_window, study):
    def start(study=study):
        user = open_window(lambda: replace(study, ledger=Ledger()))
        return user, user.go_to("Evaluate")

    return start


def names(view):
    return [result.name for result in view.results]


def turn_to(user, view, name):
    tabs = view.header.tabs
    user.click(tabs, tabs.tabRect(list(view.pages).index(name)).center())
    return view.page


def click_cell(user, view, row, column=NAME):
    table = view.run_table
    box = table.visualItemRect(table.item(row, column))
    user.click(table.viewport(), QPoint(box.left() + 10, box.center().y()))


def table_row(table, row):
    return [item.text() for c in range(table.columnCount()) if (item := table.item(row, c))]


def assert_lists_errors(user, view, scores):
    """Against a plain count of the claims."""
    claims = [scores[n] for n in range(len(scores))]
    accepts = [c for c in claims if c.person != c.client and c.score >= view.threshold]
    rejects = [c for c in claims if c.person == c.client and c.score < view.threshold]
    for errors, wrong in ((view.mistakes.accepts, accepts), (view.mistakes.rejects, rejects)):
        assert errors.heading.text().startswith(f"{len(wrong)} false ")
        user.qtbot.waitUntil(lambda e=errors, w=wrong: len(e.faces.thumbnails) == len(w))
        listed = sorted(thumbnail.face.photo.path for thumbnail in errors.faces.thumbnails)
        assert listed == sorted(claim.probe for claim in wrong)


def test_test_results_are_a_separate_step_and_later_changes_are_flagged(evaluate):
    user, view = evaluate()
    assert (view.role, names(view)) == ("eval", ["fisherfaces", "eigenfaces"])
    assert not any(result.has("test") for result in view.results)
    assert view.minimumSizeHint().width() < 640
    assert view.minimumSizeHint().height() < 480

    user.click(view.header.test_button)
    (plot,) = view.figure().panels
    assert (view.role, plot.title, view.header.notes.text()) == ("test", "Test set", "")
    assert (
        sum(isinstance(m, Markers) and m.shape == "diamond" and not m.label for m in plot.layers)
        == 2
    )
    user.click(view.header.back_button)
    assert view.role == "eval"
    user.click(view.header.test_button)

    user.state.derive("Fewer", lambda study: study.using(components=5))
    assert view.page.plot.outdated
    assert (view.figure(), view.results, view.mistakes.isEnabled()) == (None, [], False)
    user.wait()
    assert (view.role, names(view)[-1]) == ("eval", "eigenfaces (components=5)")
    user.click(view.header.test_button)
    assert "changed after test results" in view.header.notes.text()
    assert "changed after testing" in view.figure().panels[0].badge


def test_dragging_the_threshold_lists_faces_that_lead_to_the_match(evaluate, study):
    user, view = evaluate()
    scores = study.result(test=False).folds[0].evaluation
    start = view.threshold
    assert start == study.verify("s1", "s2/1.pgm").threshold > scores.roc.eer_threshold
    assert "Match's" in view.mistakes.hint.text()
    assert_lists_errors(user, view, scores)

    here, there = (scores.rates_at(t) for t in (start, scores.impostor[-220]))
    user.drag(view.page.plot, [100 * rate for rate in here], [100 * rate for rate in there])
    assert scores.rates_at(view.threshold).far == pytest.approx(there.far, abs=0.005)
    assert_lists_errors(user, view, scores)

    likeness = Likeness.under(study.settings).of([view.threshold, scores.genuine[20]])
    user.drag(view.histogram.plot, *((x, 3) for x in likeness))
    assert view.mistakes.editor.value() == pytest.approx(likeness[1], abs=0.5)
    assert view.threshold > start
    assert_lists_errors(user, view, scores)
    user.choose("Reset the threshold")
    assert view.threshold == start

    click_cell(user, view, 0)
    scores = study.result("fisherfaces", test=False).folds[0].evaluation
    assert_lists_errors(user, view, scores)
    worst = scores[scores.false_accepts(view.threshold)[0]]
    assert view.mistakes.accepts.faces.thumbnails[0].beside.face.photo.person == worst.client
    user.click_row(view.mistakes.accepts.faces, 0)
    assert user.state.selection == Selection("Match", worst.client, worst.probe)
    assert user.state.study.run.label == "fisherfaces"
    assert names(user.go_to("Evaluate")) == ["fisherfaces", "eigenfaces"]


def test_a_notice_tells_only_of_a_claim_that_match_decides_the_other_way(evaluate, study):
    user, view = evaluate()
    notices = []
    user.state.noticed.connect(notices.append)
    scores = study.result(test=False).folds[0].evaluation
    view.set_threshold(float(scores.genuine[-1]))
    for claim, told in ((0, 0), (-1, 1)):
        user.go_to("Evaluate")
        view.mistakes.picked.emit(scores[scores.false_rejects(view.threshold)[claim]])
        user.wait()
        assert len(notices) == told
    assert "rejected at the threshold in Evaluate, but accepted" in notices[0].text


def test_table_one_with_the_published_rows_and_a_verdict_over_repeats(evaluate, study):
    repeated = study.but(repeats=2)
    user, view = evaluate(repeated)
    assert "first split alone" in view.header.notes.text()
    page = turn_to(user, view, "Table I")
    user.click(view.header.test_button)
    fisher, eigen = repeated.evaluate("fisherfaces", "eigenfaces")
    fisher, eigen = replace(fisher, name="Fisherfaces"), replace(eigen, name="Eigenfaces")
    rows = [table_row(page.table, HEADER_ROWS + row) for row in range(2)]
    assert rows == ErrorTable.of([fisher, eigen]).cells()
    assert table_row(page.table, 0) == ["", "Evaluation", "Test"]
    assert compare(eigen, fisher, "test").verdict in view.run_table.item(1, VERDICT).toolTip()
    assert "could guide your choices" in view.header.notes.text()
    assert view.figure().panels[0].title == "Test set, mean of 2 splits"

    user.click(page.published)
    assert "XM2VTS" in table_row(page.table, HEADER_ROWS + 2)[0]
    assert table_row(page.table, HEADER_ROWS + 3)[:2] == ["NMEGM", "9.20"]


def test_runs_are_copied_named_hidden_and_deleted_with_undo(evaluate, study):
    user, view = evaluate()
    table = view.run_table
    user.press("Ctrl+B")
    user.type_into(user.window.method.editors["components"], "2")
    assert names(view) == [*QUICK, "eigenfaces (components=2)"]
    before, after = view.results[1:]
    assert after.eer("eval") > before.eer("eval") == study.result(test=False).eer("eval")
    assert table.item(2, ERRORS).text().startswith(f"{after.eer('eval'):.2%} (")
    user.pick(view.header.against, "eigenfaces")
    assert [table.item(row, VERDICT).text()[:5] for row in (1, 2)] == ["", "worse"]

    user.choose("Write a note on the run")  # Left open.
    for action, text in (("Rename run", "<b>few"), ("Write a note on the run", "Too few")):
        user.choose(action)
        user.type_into(next(filter(QLineEdit.isVisible, table.findChildren(QLineEdit))), text)
    assert (names(view)[2], table.item(2, NOTE).text()) == ("<b>few", "Too few")
    colour = view.page.plot.panel.layers[-2].colour
    click_cell(user, view, 0, SHOWN)
    click_cell(user, view, 1)
    user.choose("Delete run")
    assert (names(view), table.rowCount(), user.state.study.run.name) == (["<b>few"], 2, "<b>few")
    assert view.page.plot.panel.layers[-2].colour == colour
    for _ in range(2):
        user.state.history.undo()
    user.wait()
    assert names(view) == [*QUICK, "<b>few"]


def test_a_run_of_another_split_has_a_row_but_no_curve(evaluate, study):
    user, view = evaluate(study.changing("fisherfaces", plan=study.plan.but(seed=1)))
    assert names(view) == ["eigenfaces"] and "%" in view.run_table.item(0, ERRORS).text()
    click_cell(user, view, 0)
    assert (names(view), user.state.study.plan.seed) == (["fisherfaces"], 1)
    user.choose("Move all runs to this split")
    assert names(view) == list(QUICK)


def test_a_sweep_skips_refused_values_and_a_click_adopts_one(evaluate, study):
    user, view = evaluate()
    page = turn_to(user, view, "Sweep")
    user.pick(page.setting, "Components")
    user.type_into(page.values, "0, 2, 5, 50")
    assert [point.value for point in page.points if point.eer] == [2, 5, 50]
    assert page.remarks.text().startswith("Skipped 0. The setting components cannot be 0")
    eer = study.using(components=5).result(test=False).eer("eval")
    user.click_at(page.plot, 5, 100 * eer)
    assert user.state.study.settings.components == 5
    assert view.figure().panels[0].layers[-1].points.tolist() == [[5, 100 * eer]]
    user.click(page.all_runs)
    user.type_into(page.values, "2, 5")
    assert [point.run.number for point in page.points] == [0, 0, 1, 1]


def test_another_systems_scores_are_added_and_removed(evaluate, study, tmp_path, monkeypatch):
    user, view = evaluate()
    file = tmp_path / "b&other.csv"
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(file), ""))
    notices = []
    user.state.noticed.connect(notices.append)
    file.write_text("nothing,useful\n1,2\n")
    user.choose("From a score file…")
    assert file.name in notices[-1].text
    assert len(user.state.study.runs) == 2

    file.write_text(scores_csv(study.result().folds[0].test).replace(".pgm", "x.png"))
    user.choose("From a score file…")
    assert "b&other: it has only test scores" in view.header.notes.text()
    user.click(view.header.test_button)
    assert view.results[-1].eer("test") == study.result().eer("test")
    click_cell(user, view, 2)
    assert not view.mistakes.accepts.faces.isVisible()

    user.choose("Delete run")
    assert (view.role, names(view)) == ("test", ["fisherfaces", "eigenfaces"])


def test_one_image_protocol_has_no_evaluation_set_and_a_method_that_fails(evaluate, study):
    user, view = evaluate(study.but(protocol="feret"))
    assert "has no evaluation set" in view.message.text()
    assert view.figure() is None
    user.click(view.header.test_button)
    assert names(view) == ["eigenfaces"]
    assert "Fisherfaces: " in view.header.notes.text()
    assert not view.header.back_button.isVisible()
    curves = turn_to(user, view, "Curves")
    user.pick(curves.axes, curves.axes.itemText(1))
    assert curves.plot.panel.x.log and view.plot_name == "Verification"
    user.choose("DET")
    assert curves.plot.panel.y.ticks and curves.axes.currentIndex() == 2


def test_a_set_too_small_says_what_is_missing(evaluate, study, tmp_path):
    for person in ("s1", "s2"):
        shutil.copytree(SAMPLE / person, tmp_path / person)
    _, view = evaluate(Study(DataSet.open(Source((tmp_path,)))))
    assert "Error rates need 4 people" in view.message.text()
    assert not view.header.test_button.isEnabled()


def test_errors_by_a_column_of_the_list(evaluate, study, tmp_path):
    rows = ["path,person,Glasses"]
    for person in range(1, 11):
        shutil.copytree(SAMPLE / f"s{person}", tmp_path / f"s{person}")
        rows += [f"s{person}/{n}.pgm,s{person},{'yes' if n % 2 else 'no'}" for n in range(1, 8)]
    (tmp_path / "list.csv").write_text("\n".join(rows))
    data = DataSet.open(Source((tmp_path / "list.csv",)))
    user, view = evaluate(Study(data).with_runs("eigenfaces").using(alignment="aligned"))
    page = turn_to(user, view, "Breakdown")
    view.set_threshold(-1e6)
    user.wait()
    no, yes = page.breakdown.groups
    assert (page.columns.currentText(), no.value, yes.value) == ("glasses", "no", "yes")
    assert (yes.far, yes.frr) == (1, 0)

    user.click_at(page.plot, 1, 50)
    listed = [t.face.photo.columns["glasses"] for t in view.mistakes.accepts.faces.thumbnails]
    assert listed == ["yes"] * yes.impostor
