import html
import re
import shlex
from pathlib import Path

from egm_studio.export.registry import EXPORTS, Export

VIEWS = [name for name, one in EXPORTS.items() if one.figure and not name.startswith("figure")]
DATA = "photos --split split.csv"


def files_in(folder):
    return {f.relative_to(folder).as_posix() for f in Path(folder).rglob("*") if f.is_file()}


def reproduces(run, file):
    report = Path(file).read_text(encoding="utf-8")
    command = html.unescape(re.sub("</?span>", "", re.search("<pre>(.*)</pre>", report)[1]))
    run(shlex.split(command)[1:])
    return Path("exported/report.html").read_text(encoding="utf-8") == report


def test_the_usual_files_agree_with_the_other_commands_and_the_report_reproduces(run):
    options = f"{DATA} --method e-nmegm --set max_iterations=1"
    written = run(f"export {options} --person s2 --format pdf --out all --json").out["written"]
    run(f"evaluate {options} --out rates")
    run(f"learn {options} --person s2 --out s2")
    assert {Path(path).relative_to("all").as_posix() for path in written} == files_in("all")
    figures = {f"figure-{number}.pdf" for number in (6, 8, 9, 11)}
    assert {*figures, "timeline.gif", "report.html"} < files_in("all")
    (scores,) = Path("all/scores").glob("*/scores-test.csv")
    assert scores.read_bytes() == Path("rates/e-nmegm/scores-test.csv").read_bytes()
    for theirs in (Path("rates/table.csv"), Path("rates/table.tex"), Path("s2/nodes.csv")):
        assert Path("all", theirs.name).read_bytes() == theirs.read_bytes()
    assert reproduces(run, "all/report.html")


def test_a_report_of_a_saved_study_keeps_the_options_that_changed_it(run):
    run(f"learn {DATA} --person s1 --save kept.egm")
    run("export kept.egm --method nmegm --set nodes=16 --what report --out changed")
    assert reproduces(run, "changed/report.html")


def test_every_view_has_a_figure(run):
    what = " ".join(f"--what {name}" for name in VIEWS)
    looks = "--map held-out --step 1 --image photos/s1/4.pgm --no-test"
    run(f"export {DATA} --method e-nmegm {what} {looks} --format svg --size column --out views")
    # Nothing was swept, and four clients are too few for a verdict.
    assert files_in("views") == {f"{name}.svg" for name in VIEWS} - {"sweep.svg", "verdict.svg"}
    for name, text in (("learn", "evaluation p"), ("match", "s1/4.pgm"), ("det", "Evaluation set")):
        svg = Path(f"views/{name}.svg").read_text(encoding="utf-8")
        assert text in svg and "Click" not in svg and "Rightly" not in svg
        assert 'width="252pt"' in svg


def test_nothing_is_overwritten_unasked_and_old_results_do_not_stay(run, refusal):
    command = f"export {DATA} --method nmegm --what scores --out out"
    run(command)
    assert "--force" in refusal(f"{command} --no-test")
    assert files_in("out/scores/nmegm") == {"scores-eval.csv", "scores-test.csv"}
    run(f"{command} --no-test --force")
    assert files_in("out/scores/nmegm") == {"scores-eval.csv"}


def test_bad_requests_name_their_cause_and_write_nothing(refusal):
    for options, cause in (
        ("--person nobody", "no person called"),
        ("--what nothing", "'nothing' is not one of"),
        ("--what node --node 99999", "no node 99999"),
        ("--what match --image absent.png", "neither a file"),
        ("--what learn --beside baseline", "There is no run 'baseline'"),
        ("--what learn --map ratio --on-photo", "not both"),
        ("--what animation --method eigenfaces", "no graph"),
        ("--repeats 2", "this split is fixed"),
    ):
        assert cause in refusal(f"export {DATA} {options} --out out")
    assert not Path("out").exists()


def test_one_entry_makes_an_export(run, monkeypatch):
    files = {"who.txt": lambda material: material.person}
    monkeypatch.setitem(EXPORTS, "who", Export("who", "graphs", "The name alone", files=files))
    assert "The name alone" in run("export --help").out
    run(f"export {DATA} --what WHO --person s2 --out out")
    assert Path("out/who.txt").read_text() == "s2"
