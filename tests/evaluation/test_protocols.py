import random
from collections import Counter

import numpy as np
import pytest

from egm_studio.datasets.catalogue import scan
from egm_studio.errors import InputError
from egm_studio.evaluation.protocols import xm2vts
from egm_studio.evaluation.protocols.registry import (
    PROTOCOLS,
    fitting_protocol,
    make_splits,
    training_only_split,
)
from egm_studio.evaluation.split import Split, missing_for_learning, missing_for_rates
from egm_studio.faces.records import Photo


def photos_of(counts, **columns):
    """Person s<i> has counts[i - 1] images; each column is a function of the image's number."""
    return [
        Photo(f"s{i}/{n}.pgm", f"s{i}", columns={k: str(f(n)) for k, f in columns.items()})
        for i, count in enumerate(counts, start=1)
        for n in range(1, count + 1)
    ]


def casts(split):
    """How many people have each (train, eval, test) number of images."""
    roles = {}
    for photo in split.photos:
        roles.setdefault(photo.person, Counter())[photo.role] += 1
    return Counter((c["train"], c["eval"], c["test"]) for c in roles.values())


def xm2vts_photos():
    impostors = xm2vts.EVALUATION_IMPOSTORS | xm2vts.TEST_IMPOSTORS
    clients = [n for n in range(372) if n not in impostors][-200:]
    return [
        Photo(f"{n:03}/{n:03}_{s}_{t}.ppm", f"{n:03}", columns={"session": s, "shot": t})
        for n in [*impostors, *clients]
        for s in "1234"
        for t in "12"
    ]


def feret_photos():
    def photo(person, name, partition):
        return Photo(f"{person:05}/{name}.ppm", f"{person:05}", columns={"partition": partition})

    return [
        *(photo(n, "fa", "fa") for n in range(994)),
        *(photo(n, "fb", "fb") for n in range(992)),
        *(photo(n, "profile", "") for n in range(994)),
        *(photo(n % 75, f"late{n}", "dup1 dup2") for n in range(228)),
        *(photo(n % 249, f"dup{n}", "dup1") for n in range(736 - 228)),
    ]


@pytest.mark.parametrize(
    ("protocol", "counts", "expected"),
    [
        ("lausanne", [10] * 40, {(3, 2, 5): 30, (0, 10, 0): 3, (0, 0, 10): 7}),
        ("lausanne", [15] * 50, {(3, 2, 10): 37, (0, 15, 0): 3, (0, 0, 15): 10}),
        ("lausanne", [3] * 4, {(1, 1, 1): 2, (0, 3, 0): 1, (0, 0, 3): 1}),
        ("lausanne", [1] * 20 + [5] * 3, {(3, 1, 1): 3, (0, 1, 0): 6, (0, 0, 1): 14}),
        ("xm2vts-1", [8] * 295, {(3, 3, 2): 200, (0, 8, 0): 25, (0, 0, 8): 70}),
        ("xm2vts-2", [8] * 295, {(4, 2, 2): 200, (0, 8, 0): 25, (0, 0, 8): 70}),
        ("xm2vts-2", [3] * 4, {(1, 1, 1): 2, (0, 3, 0): 1, (0, 0, 3): 1}),
    ],
)
def test_lausanne_styles_scale_to_the_set(protocol, counts, expected):
    (split,) = make_splits(photos_of(counts), protocol, 0)
    assert casts(split) == expected
    assert split.has_evaluation_set


@pytest.mark.parametrize(
    ("protocol", "genuine", "training"),
    [
        ("lausanne", 600, ["1_1", "2_1", "3_1"]),
        ("xm2vts-1", 600, ["1_1", "2_1", "3_1"]),
        ("xm2vts-2", 400, ["1_1", "1_2", "2_1", "2_2"]),
    ],
)
def test_xm2vts_has_the_published_claims(protocol, genuine, training):
    (split,) = make_splits([*xm2vts_photos(), Photo("logo.png", "logo")], protocol, 5)
    assert split.claim_counts("eval") == (genuine, 40_000)
    assert split.claim_counts("test") == (400, 112_000)
    assert split.claims("test").sum() == 112_400
    assert [photo.path[8:11] for photo in split.training("371")] == training
    assert (split.role_of("002/002_4_1.ppm"), split.role_of("001/001_1_1.ppm")) == ("eval", "test")


def test_feret_has_the_papers_claims():
    folds = make_splits(feret_photos(), "feret", 0)
    assert [fold.claim_counts("test") for fold in folds] == [(497, 246_015)] * 4
    assert len({fold.clients for fold in folds}) == 4
    assert not folds[0].has_evaluation_set
    for protocol, clients, probes in [("feret-dup1", 125, 736), ("feret-dup2", 38, 228)]:
        for fold in make_splits(feret_photos(), protocol, 0):
            assert (len(fold.clients), len(fold.probes("test"))) == (clients, probes)
            assert {p.columns["partition"] for p in fold.probes("train")} == {"fa"}


def test_feret_style_trains_on_the_first_image():
    for fold in make_splits(photos_of([2] * 10 + [1]), "feret", 0):
        assert casts(fold) == {(1, 0, 1): 6, (0, 0, 1): 5}
        assert all(photo.path.endswith("/1.pgm") for photo in fold.probes("train"))


@pytest.mark.parametrize(
    "columns",
    [
        {"date": lambda n: ["2001-09-01", "2000-01-01", "20000101", "000301"][n - 1]},
        {"session": lambda n: ["S10", "s1", "S1", "s2"][n - 1]},
    ],
)
def test_duplicates_are_the_later_images(columns):
    for protocol, probes in [("feret-dup1", {"1", "4"}), ("feret-dup2", {"1"})]:
        fold = make_splits(photos_of([4] * 6, **columns), protocol, 0)[0]
        assert {photo.path[3] for photo in fold.probes("train")} == {"2"}
        assert {photo.path[3] for photo in fold.probes("test")} == probes


def test_m2vts_makes_5328_claims_of_each_kind():
    folds = make_splits(photos_of([4] * 37), "m2vts", 0)
    assert np.sum([fold.claim_counts("test") for fold in folds], axis=0).tolist() == [5328, 5328]
    for fold in folds:
        assert casts(fold) == {(3, 0, 1): 36, (0, 0, 1): 1}
        assert len({photo.path[-5] for photo in fold.probes("test")}) == 1


def test_m2vts_on_a_large_set_is_bounded_and_spreads_over_sessions():
    folds = make_splits(photos_of([8] * 60, session=lambda n: (n + 1) // 2), "m2vts", 0)
    assert len(folds) == 200
    assert {photo.columns["session"] for photo in folds[0].probes("test")} == {"1"}


@pytest.mark.parametrize(
    ("sessions", "expected"),
    [(4, ["train", "train", "eval", "test"]), (2, ["train", "test"])],
)
def test_no_session_has_two_roles(sessions, expected):
    (split,) = make_splits(photos_of([8] * 9, session=lambda n: 8 + n % sessions), "sessions", 0)
    found = {(int(photo.columns["session"]) - 8, photo.role) for photo in split.photos}
    assert found == set(enumerate(expected))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_splits_depend_on_the_seed_and_not_on_the_order(protocol):
    photos = photos_of([6] * 12, session=lambda n: n % 3)
    splits = make_splits(photos, protocol, 1)
    random.Random(0).shuffle(photos)
    assert make_splits(photos, protocol, 1) == splits
    assert make_splits(photos, protocol, 2)[0].photos != splits[0].photos


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_any_set_gives_usable_folds_or_a_message(protocol):
    rng, made = random.Random(1), 0
    for seed in range(150):
        counts = [rng.choice([1, 1, 2, 3, 4, 9]) for _ in range(rng.randrange(10))]
        photos = photos_of(counts, session=lambda n: rng.choice(["1", "2", "3", "3", ""]))
        try:
            splits = make_splits(photos, protocol, seed)
        except InputError as error:
            assert "needs" in str(error)
            continue
        made += 1
        for split in splits:
            assert missing_for_rates(split, "test") is None
            assert split.has_evaluation_set == bool(split.probes("eval"))
            assert not any(evaluate and test for train, evaluate, test in casts(split) if not train)
    assert 0 < made < 150


def test_messages_name_the_cause():
    with pytest.raises(InputError, match="3 people, 1 with 3 or more"):
        make_splits(photos_of([3, 2, 2]))
    with pytest.raises(InputError, match="date or session column"):
        make_splits(photos_of([3] * 9), "feret-dup1")
    with pytest.raises(InputError, match="year-month-day"):
        make_splits(photos_of([3] * 9, date=lambda n: "01/02/2024"), "feret-dup1")
    with pytest.raises(InputError, match="choose from lausanne"):
        make_splits([], "bern")


@pytest.mark.parametrize(
    ("counts", "expected"),
    [([3] * 4, "lausanne"), ([2] * 4, "feret"), ([1] * 9, None), ([10] * 3, None), ([], None)],
)
def test_fitting_protocol(counts, expected):
    name, note = fitting_protocol(photos_of(counts))
    assert name == expected
    assert (note is None) == (name == "lausanne")


def test_a_split_says_what_it_lacks():
    assert "second person" in missing_for_learning(training_only_split(photos_of([5])))
    split = training_only_split(photos_of([5, 1]))
    assert casts(split) == {(3, 2, 0): 1, (1, 0, 0): 1}
    assert missing_for_learning(split) is None
    assert not split.has_evaluation_set
    assert "no impostor claims" in missing_for_rates(split, "eval")
    assert "no test set" in missing_for_rates(split, "test")
    stranger = Photo("x.png", "x")
    split = split.with_roles({"x.png": "test"}, known=[stranger])
    assert "no genuine claims" in missing_for_rates(split, "test")


def test_edits_change_clients_and_claims():
    split = training_only_split(photos_of([4, 2, 1]))
    edited = split.with_roles({"s3/1.pgm": "eval", "s2/2.pgm": None, "gone.pgm": "train"})
    assert (split.clients, edited.clients) == (("s1", "s2", "s3"), ("s1", "s2"))
    assert edited.role_of("s2/2.pgm") is None
    assert edited.claims("eval").tolist() == [[True, True], [False, True]]


def test_an_image_cannot_both_train_and_test():
    train, test = Photo("a.png", "a", role="train"), Photo("a.png", "a", role="test")
    assert Split.from_roles([train, train, Photo("b.png", "b")], "list.csv").photos == (train,)
    with pytest.raises(InputError, match=r"a\.png twice"):
        Split.from_roles([train, test], "list.csv")


def scanned(folder, paths):
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(b"P6 1 1 255 abc")
    return scan([folder]).photos


def test_a_folder_shaped_like_xm2vts_gets_configuration_one(tmp_path):
    (split,) = make_splits(scanned(tmp_path, [photo.path for photo in xm2vts_photos()]))
    assert split.claim_counts("eval") == (600, 40_000)
    assert split.claim_counts("test") == (400, 112_000)


def test_a_folder_shaped_like_feret_uses_its_lists(tmp_path):
    shots = {"fa": "930831_fa", "fb": "930831_fb", "dup1": "940128_fa", "": "930831_pl"}
    lists = tmp_path / "dvd1/doc/partitions"
    lists.mkdir(parents=True)
    for partition in ("fa", "fb", "dup1"):
        lines = (f"{n:05} {n:05}_{shots[partition]}.ppm\n" for n in range(8))
        (lists / f"{partition}.txt").write_text("".join(lines))
    paths = [f"dvd1/data/images/{n:05}/{n:05}_{s}.ppm" for n in range(8) for s in shots.values()]
    photos = scanned(tmp_path, paths)
    for protocol, partition in [("feret", "fb"), ("feret-dup1", "dup1")]:
        fold = make_splits(photos, protocol)[0]
        assert fold.claim_counts("test") == (4, 16)
        assert all(shots[partition] in photo.path for photo in fold.probes("test"))
