from collections import Counter

import pytest

from egm_studio.errors import InputError
from egm_studio.evaluation.protocols.conditions import Condition
from egm_studio.evaluation.protocols.people import Draw
from egm_studio.evaluation.protocols.registry import make_splits
from egm_studio.faces.records import Photo


def photos_of(*lights):
    """A person for each text, with a photo for each of its letters."""
    return [
        Photo(f"p{person}/{n}", f"p{person}", columns={"light": light, "sex": "fmmm"[person % 4]})
        for person, own in enumerate(lights)
        for n, light in enumerate(own)
    ]


def lights(split, role):
    return {photo.columns["light"] for photo in split.probes(role)}


@pytest.mark.parametrize("seed", range(5))
def test_the_test_condition_reaches_neither_training_nor_thresholds(seed):
    photos = photos_of(*["LLLLLRRF"] * 12, "RR", "LLL", "F")
    split = Condition.of(photos, " Light", ["l"], ["R"]).split(photos, Draw(seed))
    assert (lights(split, "train"), lights(split, "eval"), lights(split, "test")) == (
        {"L"}, {"L"}, {"R"},
    )  # fmt: skip
    evaluating, testing = (
        {photo.person for photo in split.probes(role)} - set(split.clients)
        for role in ("eval", "test")
    )
    assert evaluating == {"p13"} and "p12" in testing and len(testing) == 3
    assert {len(split.training(person)) for person in split.clients} == {3}


def test_a_side_without_values_gets_the_others():
    photos = photos_of("LLRF")

    def sides(train, test):
        condition = Condition.of(photos, "light", train, test)
        return condition.train, condition.test

    assert sides([], []) == (("l",), ("f", "r"))
    assert sides([], ["f"]) == sides(["R, L"], []) == (("l", "r"), ("f",))


def test_one_photo_under_the_training_condition_gives_no_evaluation_set():
    photos = photos_of(*["LR"] * 8)
    split = Condition.of(photos, "light", ["l"], []).split(photos, Draw(0))
    assert len(split.clients) == 6 and not split.probes("eval") and all(split.claim_counts("test"))


@pytest.mark.parametrize(
    ("key", "train", "test", "message"),
    [
        ("pose", [], [], "no column 'pose': choose from light, sex"),
        ("light", ["up"], [], "No photo has light = 'up': choose from l, r"),
        ("light", ["l"], ["L"], "cannot both train and test"),
        ("light", ["l", "r"], [], "left to test on"),
        ("sex", [], [], "this set has 0 such people of 8"),
    ],
)
def test_impossible_conditions_are_explained(key, train, test, message):
    photos = photos_of(*["LLR"] * 8)
    with pytest.raises(InputError, match=message):
        Condition.of(photos, key, train, test).split(photos, Draw(0))


@pytest.mark.parametrize("protocol", ["lausanne", "feret"])
def test_balance_gives_the_clients_the_mix_of_the_whole_set(protocol):
    photos = photos_of(*["LLLLRRRR"] * 32)

    def women(balance):
        splits = (make_splits(photos, protocol, seed, balance)[0] for seed in range(10))
        return {sum(int(p[1:]) % 4 == 0 for p in s.clients) / len(s.clients) for s in splits}

    assert women("sex") == {0.25} != women("")


def test_balance_mixes_each_clients_own_photos():
    (split,) = make_splits(photos_of(*["LLLRRRFFF"] * 12), balance="light")
    for person in split.clients:
        assert Counter(p.columns["light"] for p in split.training(person)) == Counter("LRF")
