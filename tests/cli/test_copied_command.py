import shlex
from pathlib import Path

import pytest

import egm_studio as egm
from egm_studio.evaluation.table import ErrorTable
from egm_studio.study.command import (
    evaluate_command,
    learn_command,
    powershell_quote,
    sweep_command,
)
from egm_studio.study.ledger import Sweep

ODD = "-it's $HOME; `x`"


def assert_holds(answer, table):
    for row, wanted in zip(answer["methods"], table["methods"], strict=True):
        assert row | wanted == row


def test_options_reproduce_a_plain_study(run):
    Path("photos/s1").rename(Path("photos", ODD))
    Path("photos").rename("my photos")
    changes = {"nodes": 9, "noise_floor": 1.23456789, "mirror": True}
    study = egm.open_study("my photos").but(protocol="xm2vts-2", seed=5)
    study = study.with_runs(*(egm.Method.of(m, **changes) for m in ("e-nmegm", "mdla")))
    learn, evaluate = learn_command(study, ODD), evaluate_command(study)
    assert not (learn.needs_saving or evaluate.needs_saving)
    assert run([*learn.arguments, "--json"]).out["energy"] == study.learn(ODD).energy
    table = ErrorTable.of(study.evaluate()).to_json()
    assert_holds(run([*evaluate.arguments, "--json"]).out, table)
    assert ODD in shlex.split(learn.text) or powershell_quote(ODD) in learn.text
    assert powershell_quote(ODD) == "'-it''s $HOME; `x`'"


def test_a_sweeps_command_gives_its_points(run):
    study = egm.open_study("photos", split="split.csv").using("nmegm")
    command = sweep_command(study, Sweep(setting="nodes", values=(4, 9), runs=(study.current,)))
    points = run([*command.arguments, "--json"]).out["points"]
    wanted = [100 * study.using(nodes=n).result(test=False).eer("eval") for n in (4, 9)]
    assert [point["eer"] for point in points] == wanted


def test_the_sample_needs_no_path():
    text = learn_command(egm.open_study(), "s1").text
    assert text == "egm-studio learn --person s1 --seed 0 --method e-nmegm"


@pytest.mark.parametrize("reason", ["edits", "runs"])
def test_the_rest_needs_the_study_file(run, reason):
    study = egm.open_study("photos", split="split.csv").with_runs("nmegm")
    if reason == "edits":
        study = study.edited(egm.Edits().with_mask("hair"))
    else:
        study = study.with_run("mdla", nodes=4)
    command = evaluate_command(study, Path("mine.egm"))
    assert command.needs_saving and reason in command.note and "mine.egm" in command.note
    egm.save_study(study, "mine.egm")
    table = ErrorTable.of(study.evaluate()).to_json()
    assert_holds(run([*command.arguments, "--json"]).out, table)
