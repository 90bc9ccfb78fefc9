"""One claim gets one verdict, and a photo whose face is in question makes none."""

from pathlib import Path

from PIL import Image

import egm_studio as egm
from egm_studio.bundled import SAMPLE


def test_evaluate_gives_the_threshold_that_verify_uses(run):
    line = "photos --split split.csv --method robust"
    (row,) = run(f"evaluate {line} --save saved.egm --json").out["methods"]
    claim = run(f"verify {line} --person s1 --image s2/1.pgm --json").out
    assert (row["verify_threshold"], row["verify_rule"]) == (claim["threshold"], claim["rule"])
    assert claim["threshold"] not in (None, *row["thresholds"]["FAE=FRE"])
    assert f"verify uses {claim['threshold']:.6g}" in run("evaluate saved.egm").out


def test_a_probe_with_two_faces_makes_no_claims_until_one_is_picked():
    pair = Image.new("L", (224, 132), 60)
    for left, path in ((10, "s1/7.pgm"), (122, "s1/1.pgm")):
        pair.paste(Image.open(SAMPLE / path), (left, 10))
    pair.save("photos/s1/pair.png")
    before = egm.open_study("photos", split="split.csv").split.claim_counts("test")
    with Path("split.csv").open("a") as file:
        file.write("\ns1/pair.png,s1,test")
    study = egm.open_study("photos", split="split.csv")
    assert (study.unpicked, study.without_face) == (["s1/pair.png"], [])
    assert study.split.claim_counts("test") == before
    eyes = study.faces["s1/pair.png"].candidates[0]
    picked = study.edited(egm.Edits().with_eyes("s1/pair.png", eyes))
    assert picked.split.role_of("s1/pair.png") == "test" and not picked.unpicked
    others = dict.fromkeys(["s1/1.pgm", "s1/2.pgm", "s1/3.pgm"], "eval")
    alone = study.edited(egm.Edits(roles=others | {"s1/pair.png": "train"}))
    assert alone.split.clients == ("s2", "s3", "s4") and not alone.split.role_of("s1/5.pgm")
