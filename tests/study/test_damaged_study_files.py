import io
import json
import random
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest

import egm_studio as egm
from egm_studio.evaluation.table import ErrorTable
from egm_studio.study.exports.graphs import iterations_csv, nodes_csv

FIXTURE = Path(__file__).parents[1] / "fixtures" / "version-1.egm"
with zipfile.ZipFile(FIXTURE) as fixture:
    MEMBERS = {name: fixture.read(name) for name in fixture.namelist()}
POWER = "graphs/0/power.npy"


@pytest.fixture
def altered(tmp_path):
    """The fixture with some members replaced, or removed where they are None."""

    def write(changes, compression=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(
            file := tmp_path / "bad.egm", "w", compression, compresslevel=1
        ) as out:
            for name, content in (MEMBERS | changes).items():
                if content is not None:
                    out.writestr(name, content)
        return file

    return write


def npy(array):
    np.save(content := io.BytesIO(), array)
    return content.getvalue()


def document_with(value, *keys):
    part = document = json.loads(MEMBERS["study.json"])
    for key in keys[:-1]:
        part = part[key]
    part[keys[-1]] = value
    return {"study.json": json.dumps(document)}


def huge_header():
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    np.lib.format.write_array_header_1_0(content := io.BytesIO(), header)
    return content.getvalue()


CASES = {
    "newer EGM Studio: it is in version 3": document_with(3, "version"),
    "newer EGM Studio: .*wings": document_with(1, "plan", "method", "settings", "wings"),
    "holds no study.json": {"study.json": None},
    "study.json cannot be read": {"study.json": "[" * 100_000},
    "not a study of EGM Studio": {"study.json": "[]"},
    "plan.seed": document_with(-1, "plan", "seed"),
    "outside the photos' folder": document_with("../README.md", "data", "photos", 0, "path"),
    "belongs to no method": document_with(9, "scores", 0, "method"),
    "power.npy is missing": {POWER: None},
    "neither numbers nor text": {POWER: npy(np.array([print], object))},
    "not of the size that its header gives": {POWER: huge_header()},
    "too much for its size": {POWER: bytes(30 * 10**6)},
}


@pytest.mark.parametrize("cause", CASES)
def test_the_cause_is_named(altered, cause):
    assert POWER in MEMBERS
    with pytest.raises(egm.InputError, match=f"^bad.egm .*{cause}"):
        egm.read_study(altered(CASES[cause]))


def test_a_member_that_understates_its_size_is_not_unpacked(tmp_path):
    with zipfile.ZipFile(file := tmp_path / "bad.egm", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("study.json", bytes(30 * 10**6))
        archive.getinfo("study.json").file_size = 10
    read_study = egm.read_study
    tracemalloc.start()
    with pytest.raises(egm.InputError, match="damaged"):
        read_study(file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * 10**6


def refused(file):
    """Whether the file is refused in one line. If not, all that it holds must be usable."""
    try:
        saved = egm.read_study(file)
    except egm.InputError as error:
        assert "\n" not in str(error)
        return True
    ErrorTable.of([*saved.outdated.results, *(r.scores for r in saved.study.runs if r.scores)])
    for learned in saved.outdated.graphs.values():
        assert nodes_csv(learned) and iterations_csv(learned)
    return False


def test_random_damage_to_the_bytes(tmp_path):
    chance, whole, outcomes = random.Random(0), FIXTURE.read_bytes(), []
    for _ in range(60):
        content = bytearray(whole)
        for _ in range(8):
            content[-chance.randrange(1, chance.choice([2000, len(whole)]))] = chance.randrange(256)
        (tmp_path / "bad.egm").write_bytes(content[: chance.choice([None, None, None, 9000, 0])])
        outcomes.append(refused(tmp_path / "bad.egm"))
    assert any(outcomes)


def test_random_values_in_the_document(altered):
    chance, outcomes = random.Random(1), set()
    odd = [None, -1, 0, 7, 10**30, 1e308, float("nan"), "", "\0", "\ud800", "a\nb", [], {}, [[]]]
    for _ in range(100):
        part, keys = json.loads(MEMBERS["study.json"]), []
        while isinstance(part, dict | list) and part and (not keys or chance.random() < 0.9):
            keys.append(chance.choice(list(part) if isinstance(part, dict) else range(len(part))))
            part = part[keys[-1]]
        outcomes.add(refused(altered(document_with(chance.choice(odd), *keys))))
    assert outcomes == {True, False}


def test_random_arrays(altered):
    chance, outcomes = random.Random(2), set()
    stale = document_with("other", "graphs", 0, "inputs")
    for name in [name for name in MEMBERS if name.startswith(("scores/1", "graphs/0"))] * 3:
        array = np.load(io.BytesIO(MEMBERS[name]))
        forms = [array[None], array.ravel()[:0], array.ravel()[1:], array.astype(str)]
        forms += [np.zeros_like(array), np.full(array.shape, -1), np.full(array.shape, 2**62)]
        outcomes.add(refused(altered(stale | {name: npy(chance.choice(forms))})))
    assert outcomes == {True, False}
