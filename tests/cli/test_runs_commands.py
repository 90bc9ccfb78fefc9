from pathlib import Path

import egm_studio as egm


def names(answer, key="methods"):
    return [row["name"] for row in answer.out[key]]


def test_runs_are_added_named_hidden_and_deleted(run, refusal):
    run(
        "runs photos --add nmegm --set nodes=9 --mask hair --name mine"
        " --delete nmegm-fd --save s.egm"
    )
    run("runs s.egm --run mine --note why --hide e-nmegm --hide e-nmegm-fd --save s.egm --force")
    answer = run("evaluate s.egm --against mine --json")
    assert names(answer) == ["nmegm", "mine (hair masked)"]
    plain, mine = answer.out["methods"]
    assert (mine["changes"], mine["note"]) == (["nodes=9", "hair masked"], "why")
    assert plain["test_eer"] == 100 * egm.open_study("photos").result("nmegm").eer("test")
    assert len(answer.out["comparisons"]) == 1
    assert [row["hidden"] for row in run("runs s.egm --json").out["runs"]] == [0, 1, 1, 0]
    assert "no run 'x'" in refusal("runs s.egm --delete x --save t.egm")


def test_evaluating_another_method_loses_no_run(run):
    egm.save_study(egm.open_study("photos").with_runs("nmegm").using(nodes=9), "s.egm")
    answer = run("evaluate s.egm --method eigenfaces --save s.egm --force --json")
    assert names(answer) == ["eigenfaces"]
    again = run("evaluate s.egm --json")
    assert set(names(again)) == {"eigenfaces", "nmegm (nodes=9)"}
    assert not again.out["edited_after_test"]


def test_a_sweep_of_two_runs_is_saved(run):
    line = "--setting components --values 2,3 --method eigenfaces --method fisherfaces"
    answer = run(f"sweep photos {line} --save s.egm --json")
    assert names(answer, "points") == ["eigenfaces"] * 2 + ["fisherfaces"] * 2
    study = egm.open_study("s.egm")
    two = study.with_current("eigenfaces").using(components=2)
    assert study.sweeps[-1].values == (2, 3) and not study.all_tested
    assert (
        100 * study.results.find(two.fold().scores_key("eval")).roc.eer
        == (answer.out["points"][0]["eer"])
    )


def test_score_files_of_one_name_go_by_no_more_of_their_paths_than_differs(run):
    run("evaluate photos --method eigenfaces --method fisherfaces --out out")
    files = [
        Path(f"out/{name}/scores-test.csv").absolute() for name in ("eigenfaces", "fisherfaces")
    ]
    answer = run(
        ["evaluate", "photos", "--method=eigenfaces", "--json", *(f"--scores={f}" for f in files)]
    )
    assert names(answer)[1:] == ["eigenfaces/scores-test.csv", "fisherfaces/scores-test.csv"]
