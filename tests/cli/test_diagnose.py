from pathlib import Path

import egm_studio as egm

DIAGNOSE = "diagnose photos --split split.csv"


def test_everyone_is_listed_with_the_most_fragile_first(run):
    found = run(f"{DIAGNOSE} --set nodes=16 --set spacing=8 --json").out
    assert found["learning"] == "unclear" and found["remedies"] == []
    fragility = [person["fragility"] for person in found["people"]]
    assert len(fragility) == 4 and fragility == sorted(fragility, reverse=True)
    for region in ("hair", "eyes", "mouth"):
        cell = found["people"][0]["regions"][region]
        assert 0 <= cell["accepted"] <= 1 and 0 <= cell["reliance"] <= 1


def test_remedies_come_best_first_and_their_settings_reproduce_them(run):
    found = run(f"{DIAGNOSE} --method eigenfaces --person s1 --remedies --json").out
    assert [person["person"] for person in found["people"]] == ["s1"] and found["learning"]
    errors = [remedy["eer"] for remedy in found["remedies"]]
    assert len(errors) > 1 and errors == sorted(errors)
    (robust,) = (remedy for remedy in found["remedies"] if remedy["name"] == "robust")
    typed = {name: str(value) for name, value in robust["set"].items()}
    assert egm.PRESETS["eigenfaces"].changed(**typed) == egm.PRESETS["robust"]


def test_the_words_give_counts(run, refusal):
    one, everyone = (
        run(f"{DIAGNOSE} --method eigenfaces {who}").out for who in ("--person s1", "")
    )
    assert "With s1's hair and forehead, " in one and "cross-validated" not in one
    assert "most fragile" in everyone and "cross-validated" in everyone
    assert "not a client" in refusal(f"{DIAGNOSE} --person nobody")


def test_with_no_usable_training_photo_it_says_so(refusal):
    for row in Path("split.csv").read_text().splitlines():
        if row.endswith(",train"):
            Path("photos", row.split(",")[0]).write_bytes(b"")
    assert "nothing to diagnose" in refusal(DIAGNOSE)
